package dev.thunkgraph.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A real project, which takes minutes to compile. */
@EnabledIfSystemProperty(named = "thunkgraph.scale", matches = ".+")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class GoogletestTest extends GraphFolderTest {
  private static final String OBJECTS = "build/googletest/CMakeFiles/";
  private static final String SAMPLE1 = OBJECTS + "sample1_unittest.dir/samples/sample1.cc.o";

  private Path checkOut(String name) throws Exception {
    Path root = Files.createDirectories(folder.resolve(name));
    copy(Tools.require(Path.of("/usr/src/googletest")), root);
    Exit.of(
            new ProcessBuilder(
                    "cmake",
                    "-S.",
                    "-Bbuild",
                    "-DBUILD_GMOCK=OFF",
                    "-Dgtest_build_samples=ON",
                    "-DCMAKE_CXX_FLAGS=-g1",
                    "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
                .directory(root.toFile()))
        .output();
    Path graph = Path.of(Cli.thunk("import-compdb", root.resolve("build")).output());
    List<String> objects =
        RunningDocsTest.find(
                " -o (\\S+) ", Files.readString(root.resolve("build/compile_commands.json")))
            .stream()
            .map(object -> "build/googletest/" + object)
            .toList();
    StringBuilder links = new StringBuilder();
    for (int i = 1; i <= 10; i++) {
      String own = "sample" + i + "_unittest.dir|gtest.dir" + (i < 9 ? "|gtest_main.dir" : "");
      String needs =
          String.join(" ", objects.stream().filter(o -> o.matches(".*/(" + own + ")/.*")).toList());
      links.append(
          "  link%d: {run: c++ %s -pthread -o s, needs: [%s], outputs: s}\n"
              .formatted(i, needs, needs.replace(" ", ", ")));
      links.append("  sample%d: {run: ./s, needs: link%d}\n".formatted(i, i));
    }
    return Files.writeString(graph, links, StandardOpenOption.APPEND);
  }

  private Exit build(Path graph) {
    return Cli.thunk("run", graph, "--store", folder + "/store", "--out", folder + "/out");
  }

  @Test
  void buildsOnceForEveryCheckoutAndRelinksNothingForAComment() throws Exception {
    Tools.require("cmake", "c++");
    requireSandbox();
    Path graph = checkOut("one");
    assertThat(build(graph).output().lines().filter(line -> line.contains("[  PASSED  ]")))
        .hasSize(10);
    assertThat(ran(build(checkOut("another place")))).isEmpty();
    Files.writeString(
        graph.resolveSibling("googletest/samples/sample1.cc"),
        "// A comment.\n",
        StandardOpenOption.APPEND);
    assertThat(ran(build(graph)))
        .contains(SAMPLE1)
        .allMatch(name -> name.contains("samples/sample1.cc.o"));
  }

  @Test
  void aWrittenGraphRunsTheSamplesAndRelinksNothingForAComment() throws Exception {
    Tools.require("c++");
    copy(Tools.require(Path.of("/usr/src/googletest/googletest")), folder);
    graph(
        """
        thunks:
          library:
            foreach: src/gtest{-all,_main}.cc
            run: c++ -Iinclude -I. -c ${item}
            inputs: [include/, src/]
            outputs: ${stem}.o
          objects:
            foreach: samples/sample[1-4]{,_unittest}.cc
            run: c++ -Iinclude -c ${item}
            inputs: [include/, samples/*.h]
            outputs: ${stem}.o
          link: {run: c++ *.o -pthread -o samples, needs: [library, objects], outputs: samples}
          test: {run: ./samples, needs: link}
        """);
    assertThat(run().output()).contains("[  PASSED  ] 14 tests");

    Files.writeString(
        folder.resolve("samples/sample1.cc"), "// A comment.\n", StandardOpenOption.APPEND);
    assertThat(ran(run())).containsExactly("objects[samples/sample1.cc]");
  }

  @Test
  void withAllAsInputsAHeaderCompilesJustWhatReadsIt() throws Exception {
    Tools.require("c++");
    copy(Tools.require(Path.of("/usr/src/googletest/googletest")), folder);
    graph(
        """
        thunks:
          objects:
            foreach: "{src,samples}/{gtest-port,gtest_main,sample[124],sample[1-5]_unittest}.cc"
            run: c++ -Iinclude -I. -c ${item}
            inputs: [.]
            outputs: ${stem}.o
        """);
    List<String> all = ran(run());
    assertThat(all).hasSize(10);
    for (String header :
        List.of("samples/sample1.h", "src/gtest-internal-inl.h", "include/gtest/gtest-spi.h")) {
      List<String> readers = new ArrayList<>();
      for (String name : all) {
        String source = name.substring(name.indexOf('[') + 1, name.length() - 1);
        ProcessBuilder rule = new ProcessBuilder("c++", "-Iinclude", "-I.", "-MM", source);
        if (Exit.of(rule.directory(folder.toFile())).output().contains(header)) {
          readers.add(name);
        }
      }
      Files.writeString(folder.resolve(header), "// A comment.\n", StandardOpenOption.APPEND);
      assertThat(ran(run())).isNotEmpty().containsExactlyInAnyOrderElementsOf(readers);
    }
  }

  /** Builds and runs the samples with a new store, and gives the hash of all the programs. */
  private List<Tree> buildOn(
      @Nullable WorkerProcesses cluster,
      Path graph,
      String name,
      Map<Integer, Executable> afterCommands)
      throws Throwable {
    Path out = folder.resolve(name + "-out");
    List<Object> words =
        new ArrayList<>(
            List.of("run", graph, "--store", folder.resolve(name + "-store"), "--out", out));
    IntStream.rangeClosed(1, 10).forEach(i -> words.addAll(List.of("link" + i, "sample" + i)));
    if (cluster == null) {
      Cli.thunk(words.toArray()).output();
    } else {
      Process run = cluster.start(cluster.thunk(words.toArray()).redirectErrorStream(true));
      StringBuilder log = new StringBuilder();
      int ran = 0;
      for (String line; (line = run.inputReader(UTF_8).readLine()) != null; ) {
        log.append(line).append('\n');
        if (line.matches("\\[\\d+/\\d+] ran .*")) {
          afterCommands.getOrDefault(++ran, () -> {}).execute();
        }
      }
      assertThat(run.waitFor()).as(log.toString()).isZero();
      assertThat(log).doesNotContain("runs here").contains("[  PASSED  ]");
    }
    try (Store store = Store.inMemory(Digest.SHA256)) {
      assertThat(out.resolve("link10/s")).isExecutable();
      return IntStream.rangeClosed(1, 10)
          .mapToObj(i -> store.snapshot(out.resolve("link" + i)))
          .toList();
    }
  }

  /**
   * Runs a command as another user, on a machine that has one more package. Only a namespace of its
   * own sees the package, and a copy of the class path that this user can read.
   */
  private ProcessBuilder asAnotherUser(Path home, List<String> thunk) throws Exception {
    write(
        "extra/DEBIAN/control",
        "Package: extra\nVersion: 1\nArchitecture: all\nMaintainer: x\nDescription: x\n");
    write("extra/usr/include/extra.h", "int extra(void);\n");
    write("extra.c", "int main(void) { return 0; }\n");
    String script =
        """
        mkdir -p extra/usr/bin extra/usr/lib layers classes
        cc extra.c -o extra/usr/bin/extra
        cc extra.c -shared -Wl,-soname,libextra.so.1 -o extra/usr/lib/libextra.so.1
        dpkg-deb -b extra extra.deb >/dev/null
        mount -t tmpfs none layers
        for top in usr etc var; do
          mkdir layers/$top layers/$top.work
          mount -t overlay none /$top -o lowerdir=/$top,upperdir=layers/$top,workdir=layers/$top.work
        done
        dpkg -i extra.deb >/dev/null
        ldconfig
        grep -q libextra /etc/ld.so.cache
        n=0 IFS=:
        for entry in $CLASSES; do
          n=$((n + 1))
          [ ! -e "$entry" ] || cp -r "$entry" classes/$n.jar
          CLASSPATH=${CLASSPATH:+$CLASSPATH:}$PWD/classes/$n.jar
        done
        chmod -R a+rX .
        chown -R 65534 "$HOME"
        export CLASSPATH
        exec setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
        """;
    ProcessBuilder builder = new ProcessBuilder("unshare", "-m", "sh", "-ec", script, "sh");
    builder.command().addAll(List.of(Jvm.java().command().get(0), Main.class.getName()));
    builder.command().addAll(thunk);
    builder.environment().put("CLASSES", System.getProperty("java.class.path"));
    builder.environment().put("HOME", home.toString());
    builder.environment().put("XDG_CACHE_HOME", home + "/.cache");
    return builder.directory(folder.toFile());
  }

  @ParameterizedTest
  @EnumSource
  void anotherUserTakesWhatCiBuiltFromACache(CacheKind kind) throws Exception {
    Tools.require("cmake", "c++", "dpkg-deb", "unshare", "setpriv");
    Tools.require(System.getProperty("user.name").equals("root"), "only root can be another user");
    requireSandbox();
    Path ci = checkOut("ci").getParent();
    Path other = checkOut("another place").getParent();
    kind.with(
        folder.resolve("server"),
        variables -> {
          ProcessBuilder build = Jvm.java(Main.class.getName());
          build.command().addAll(buildingSamplesIn(ci));
          build.environment().putAll(variables);
          int commands = ran(Exit.of(build)).size();
          assertThat(commands).isGreaterThan(30);

          ProcessBuilder take = asAnotherUser(other, buildingSamplesIn(other));
          take.environment().putAll(variables);
          take.environment().merge("THUNK_CACHE", "&read-only", String::concat);
          Exit taken = Exit.of(take);
          assertThat(taken.err()).contains("thunk: 0 executed, " + commands + " cached");
          assertThat(taken.output().lines().filter(line -> line.contains("[  PASSED  ]")))
              .hasSize(10);
        });
    for (int i = 1; i <= 10; i++) {
      String program = "thunk-out/link" + i + "/s";
      assertThat(other.resolve(program)).isExecutable().hasSameBinaryContentAs(ci.resolve(program));
      assertThat(Files.getAttribute(other.resolve(program), "unix:uid")).isEqualTo(65534);
    }
  }

  private static List<String> buildingSamplesIn(Path root) {
    List<String> words = new ArrayList<>(List.of("run", root.toString()));
    words.addAll(List.of("--store", root + "/.thunk", "--out", root + "/thunk-out"));
    IntStream.rangeClosed(1, 10).forEach(i -> words.addAll(List.of("link" + i, "sample" + i)));
    return words;
  }

  private String traceOf(String name) {
    return Cli.thunk("trace", "--json", "--store", folder.resolve(name + "-store")).output();
  }

  @Test
  void twoWorkersBuildWhatIsBuiltAtHomeThoughTheyDieStopAndJoin() throws Throwable {
    Tools.require("cmake", "c++");
    requireSandbox();
    Path graph = checkOut("one");
    List<Tree> atHome = buildOn(null, graph, "home", Map.of());

    try (WorkerProcesses cluster =
        new WorkerProcesses(Files.createDirectory(folder.resolve("calm")), 60)) {
      cluster.startWorker("one");
      cluster.startWorker("two");
      assertThat(buildOn(cluster, graph, "calm", Map.of())).isEqualTo(atHome);
      assertThat(traceOf("calm")).contains("worker one", "worker two");
    }

    try (WorkerProcesses cluster =
        new WorkerProcesses(Files.createDirectory(folder.resolve("rough")), 10)) {
      Process killed = cluster.startWorker("killed");
      Process stopped = cluster.startWorker("stopped");
      Map<Integer, Executable> events =
          Map.of(
              3, killed::destroyForcibly,
              4, () -> cluster.startWorker("late"),
              10,
                  () ->
                      Exit.of(new ProcessBuilder("sh", "-c", "kill -s STOP " + stopped.pid()))
                          .output());
      assertThat(buildOn(cluster, graph, "rough", events)).isEqualTo(atHome);
      assertThat(traceOf("rough")).contains("worker stopped", "worker late");
    }
  }
}
