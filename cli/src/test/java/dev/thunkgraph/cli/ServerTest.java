package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * The real {@code bin/thunk} with its resident server. A start takes a second, so the tests hand a
 * server on, and those that end it come last.
 */
@EnabledOnOs(OS.LINUX)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ServerTest {
  @TempDir static Path home;
  @TempDir Path folder;

  @BeforeAll
  static void install() throws Exception {
    Path bin = Files.createDirectories(home.resolve("an installation/bin"));
    try (Stream<Path> files = Files.list(Tools.projectRoot().resolve("bin"))) {
      for (Path file : files.filter(file -> !file.endsWith("build.sh")).toList()) {
        Files.copy(file, bin.resolve(file.getFileName()));
      }
    }
    writeJar();
    // A file in the way saves the making of a class archive.
    Files.createFile(Files.createDirectories(home.resolve("cache/thunkgraph")).resolve("classes"));
    Files.writeString(home.resolve("thunks.yaml"), "thunks: {t: {run: echo hi, stdout: o}}");
  }

  private static void writeJar() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest
        .getMainAttributes()
        .put(
            Attributes.Name.CLASS_PATH,
            Splitter.on(File.pathSeparator)
                .splitToStream(System.getProperty("java.class.path"))
                .map(entry -> Path.of(entry).toUri().toString())
                .collect(Collectors.joining(" ")));
    Path jar = Files.createDirectories(home.resolve("an installation/lib")).resolve("all.jar");
    Files.deleteIfExists(jar);
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
  }

  @AfterAll
  static void stop() throws Exception {
    Exit.of(shell(home, "thunk server stop")).output();
    assertThat(servers()).isEmpty();
  }

  @Test
  @Order(1)
  void aServerKeepsNoFileOrVariableOfItsFirstClientAndLetsNoOtherUserIn() throws Exception {
    String script =
        "export TOKEN=sesame; exec 4>lock; flock 4; thunk run . 2>&1; exec 4>&-; flock -n lock ls";
    assertThat(output(home, script)).contains("1 executed");
    assertThat(servers()).hasSize(1);
    assertThat(Path.of("/proc/" + servers().get(0) + "/environ"))
        .content()
        .doesNotContain("sesame");
    assertThat(Files.getPosixFilePermissions(home.resolve("cache/thunkgraph/servers")))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  @Test
  @Order(2)
  void eachCallHasItsOwnFolderEnvironmentUmaskStreamsAndStatus() throws Exception {
    long server = server();
    for (String name : List.of("a b", "é")) {
      Files.writeString(Files.createDirectories(folder.resolve(name)).resolve("in"), name);
      Files.writeString(
          folder.resolve(name).resolve("thunks.yaml"),
          "thunks: {t: {run: cp in out, inputs: [in], outputs: [out]}, bad: {run: exit 3}}");
    }
    String script =
        """
        cd 'a b'; (umask 077; THUNK_STORE=private thunk run . t 2>/dev/null); stat -c %a private
        cd ../*[!b]; (umask 022; thunk run . t 2>/dev/null); stat -c %a .thunk
        { echo before; thunk cat t out; echo after; } >log; cat log
        echo edited >in; thunk run . t 2>&1 | tail -1; cat thunk-out/t/out
        thunk run . bad >/dev/null 2>&1; echo $?
        thunk show '' 'no such' 2>/dev/null; echo $?
        thunk log 2>&1 >/dev/full | cut -d: -f2
        for i in $(seq 40); do thunk cat t out; done | grep -c edited
        THUNK_SERVER=off thunk run . t 2>&1
        """;
    assertThat(output(folder, script).lines())
        .containsExactly(
            "700",
            "755",
            "before",
            "éafter",
            "thunk: 1 executed, 0 cached",
            "edited",
            "1",
            "2",
            " cannot write to standard output",
            "40",
            "thunk: 0 executed, 1 cached");
    assertThat(servers()).containsExactly(server);
  }

  @Test
  @Order(2)
  void aCallThatNoServerCanStandInForIsNotSentToOne() throws Exception {
    String script =
        """
        . "${0%/*}/server.sh"
        ask() { if suits_server "$@"; then echo server >&3; else echo own >&3; fi; }
        exec 3>&1
        ln -s /dev/stdin piped.yaml
        ask run thunks.yaml
        ask run piped.yaml
        ask log >&-
        ask log 2>&-
        THUNK_JAVA_OPTS='-Xmx1g -Dthunk.server.idle=5' ask log
        THUNK_JAVA_OPTS=-Dhttp.proxyPassword=sesame ask log
        """;
    assertThat(output(folder, script).lines())
        .containsExactly("server", "own", "own", "own", "server", "own");
  }

  @Test
  @Order(3)
  void aBusyServerHoldsUpNoCallAndFollowsItsClientThroughSuspensionAndASignal() throws Exception {
    long server = server();
    Process client = startLongCall();
    assertThat(output(home, "thunk log")).contains("thunks.yaml");
    assertThat(servers()).containsExactly(server);

    output(home, "kill -s STOP " + client.pid());
    until(() -> stateOf(server).equals("T"));
    output(home, "kill -s CONT " + client.pid());
    until(() -> !stateOf(server).equals("T"));

    output(home, "kill -s TERM " + client.pid());
    assertThat(client.waitFor()).isEqualTo(143);
    assertThat(folder.resolve("log")).content().contains("thunk: interrupted");
    awaitEnd(server);
  }

  @Test
  @Order(4)
  void killingAClientKillsItsServerAndItsCommands() throws Exception {
    long server = server();
    Process client = startLongCall();
    ProcessHandle command = sleeperOf(server);
    client.destroyForcibly();
    awaitEnd(server);
    awaitEnd(command.pid());
    assertThat(server()).isNotEqualTo(server);
  }

  @Test
  @Order(5)
  void otherLimitsGetAServerOfTheirOwnWhichEndsWithItsStore() throws Exception {
    long server = server();
    Files.writeString(folder.resolve("thunks.yaml"), "thunks: {t: {run: ulimit -n, stdout: o}}");
    assertThat(output(folder, "ulimit -n 777; thunk run . && cat thunk-out/t/o")).isEqualTo("777");
    List<Long> others = servers().stream().filter(pid -> pid != server).toList();
    assertThat(others).hasSize(1);
    Removal.delete(folder.resolve(".thunk"));
    awaitEnd(others.get(0));
    assertThat(servers()).containsExactly(server);
  }

  @Test
  @Order(6)
  void anUpgradeBringsANewServer() throws Exception {
    long old = server();
    writeJar();
    assertThat(server()).isNotEqualTo(old);
    awaitEnd(old);
  }

  @Test
  @Order(7)
  void anIdleServerEnds() throws Exception {
    long server = server();
    output(home, "THUNK_JAVA_OPTS=-Dthunk.server.idle=1 thunk log");
    until(() -> servers().equals(List.of(server)));
  }

  /** Returns when its command runs. */
  private Process startLongCall() throws Exception {
    long server = server();
    Files.writeString(folder.resolve("thunks.yaml"), "thunks: {t: {run: [sleep, '1000']}}");
    Process client = shell(folder, "exec sh \"$0\" run . >log 2>&1").start();
    until(() -> sleeperOf(server) != null);
    return client;
  }

  private static ProcessHandle sleeperOf(long server) {
    return ProcessHandle.of(server)
        .orElseThrow()
        .descendants()
        .filter(process -> process.info().command().orElse("").endsWith("/sleep"))
        .findAny()
        .orElse(null);
  }

  /** The pid of the one server, which it starts if need be. */
  private static long server() throws Exception {
    output(home, "thunk run .");
    assertThat(servers()).hasSize(1);
    return servers().get(0);
  }

  private static List<Long> servers() throws Exception {
    String script = "cat cache/thunkgraph/servers/*/pid /dev/null 2>/dev/null; :";
    return output(home, script).lines().map(Long::valueOf).toList();
  }

  /** As {@code ps} has it; Z for a process that has gone. */
  private static String stateOf(long pid) {
    try {
      String stat = Files.readString(Path.of("/proc/" + pid + "/stat"));
      return stat.substring(stat.lastIndexOf(')') + 2).substring(0, 1);
    } catch (IOException gone) {
      return "Z";
    }
  }

  private static void awaitEnd(long pid) throws Exception {
    until(() -> stateOf(pid).equals("Z"));
  }

  private static void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(10);
    }
  }

  private static String output(Path folder, String script) throws Exception {
    return Exit.of(shell(folder, script)).output();
  }

  private static ProcessBuilder shell(Path folder, String script) {
    String thunk = home.resolve("an installation/bin/thunk").toString();
    ProcessBuilder shell =
        new ProcessBuilder("sh", "-c", "thunk() { sh \"$0\" \"$@\"; }\n" + script, thunk);
    shell.environment().keySet().removeIf(name -> name.matches("THUNK_.*|.*JAVA.*_OPTIONS"));
    shell.environment().put("XDG_CACHE_HOME", home.resolve("cache").toString());
    shell.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return shell.directory(folder.toFile());
  }

  @Test
  @Order(3)
  void underNinjasNameAConsoleStepGetsTheClientsInputAndLocale() throws Exception {
    Files.writeString(
        folder.resolve("build.ninja"),
        "rule r\n command = read x; echo $$x $$LC_ALL\n pool = console\nbuild o: r\n");
    assertThat(output(folder, "echo typed | LC_ALL=POSIX sh \"$0-ninja\" --quiet"))
        .isEqualTo("typed POSIX");
  }
}
