package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.SizeConverter;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UpkeepCommandsTest extends GraphFolderTest {
  private static final String GRAPH =
      """
      thunks:
        big: {run: yes $(cat seed) | head -c 5000000 > big, inputs: seed, outputs: big}
        other: {run: echo other > o; echo more > p, outputs: [o, p]}
        sum: {run: cat big o extra | cksum > sum, inputs: extra, needs: [big, other], outputs: sum}
      """;

  private Exit thunk(Object... arguments) {
    return thunkAt("store", arguments);
  }

  private Exit thunkAt(String store, Object... arguments) {
    return Cli.thunk(
        Stream.concat(Stream.of(arguments), Stream.of("--store", folder.resolve(store))).toArray());
  }

  private List<String> build(String seed, String extra, String... more) throws IOException {
    graph(GRAPH);
    write("seed", seed);
    write("extra", extra);
    return ran(run(more));
  }

  private long size() {
    try (Store store = Store.openReadOnly(folder.resolve("store"))) {
      return store.upkeep().size();
    }
  }

  private static void assertRefused(Exit exit, String... words) {
    assertThat(exit.code()).as(exit.err()).isEqualTo(ExitCode.USAGE);
    assertThat(exit.err()).contains(words).doesNotContain("\tat ");
  }

  @Test
  void whatIsPutComesBackAndOutlivesEveryCollectionUntilItIsUnpinned() throws IOException {
    String blob = thunk("put", write("test.txt", "test")).output();
    assertThat(blob).isEqualTo("9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08");
    write("data/a", "first");
    write("data/inner/b", "second");
    String tree = thunk("put", folder.resolve("data"), "--name", "my data").output();
    assertThat(thunk("gc", "--max-size", "0").err()).contains("is pinned");

    assertThat(thunk("pin").output().lines())
        .containsExactly("blob:" + blob, "tree:" + tree + "  my data");
    assertThat(thunk("cat", "9f86d081").out()).isEqualTo("test");
    assertThat(thunk("cat", blob, "--json").output())
        .endsWith("\"size\":4,\"base64\":\"dGVzdA==\"}");
    assertThat(thunk("cat", tree, "inner/b").out()).isEqualTo("second");
    thunk("get", tree, folder.resolve("copy")).output();
    assertThat(folder.resolve("copy/inner/b")).hasContent("second");
    assertRefused(thunk("get", tree, folder.resolve("copy")), "is there already");
    assertRefused(thunk("get", blob, folder.resolve("data/a")), "is there already");
    assertRefused(thunk("cat", tree), "is a folder", "inner");
    assertRefused(thunk("cat", tree, "c"), "has no 'c'", "inner");

    assertThat(thunk("unpin", "my data").output()).isEqualTo("unpinned my data");
    assertThat(thunk("unpin", "9f86d081").output()).isEqualTo("unpinned blob:" + blob);
    assertRefused(thunk("unpin", blob), "is not pinned");
    assertThat(thunk("gc", "--json").output()).contains("\"objects\":5");
    assertRefused(thunk("cat", blob), "no hash starts with");
  }

  @Test
  void aPinsNameIsAReferenceThatHidesNoLaterResult() throws IOException {
    build("a", "first");
    String first = thunk("cat", "sum").output();
    thunk("pin", "sum", "--name", "release").output();
    thunk("pin", "sum", "--name", "sum").output();
    thunk("put", folder.resolve("extra"), "--name", "7").output();
    build("a", "second");

    assertThat(thunk("cat", "release").output()).isEqualTo(first);
    assertThat(thunk("cat", "sum").output()).isNotEqualTo(first);
    assertThat(thunk("cat", "pin:sum").output()).isEqualTo(first);
    assertThat(thunk("cat", "7").output()).isEqualTo("first");
    thunk("gc", "--max-size", "0").output();
    thunk("get", "release", folder.resolve("copy")).output();
    thunk("export", "release", folder.resolve("bundle")).output();
    assertThat(folder.resolve("copy/sum")).hasContent(first);
    assertThat(thunk("show", "release").output())
        .contains("outputs:")
        .doesNotContain("CommandResult");
    assertThat(thunk("unpin", "pin:release").output()).isEqualTo("unpinned release");
  }

  @Test
  void standardInputCanBePut() throws Exception {
    ProcessBuilder put = Jvm.java(Main.class.getName(), "put", "-", "--store", folder + "/store");
    String blob = Exit.of(put.redirectInput(write("in", "piped").toFile())).output();
    assertThat(thunk("cat", blob).out()).isEqualTo("piped");
  }

  @Test
  void aCollectionKeepsTheLatestAndThePinnedResults() throws IOException {
    build("1", "");
    thunk("pin", "big", "--name", "first").output();
    build("2", "");
    build("3", "");
    assertThat(thunk("gc").output()).startsWith("dropped 0 reductions, 0 objects and 0 runs");
    thunk("gc", "--max-size", "11MB").output();
    assertThat(size()).isBetween(10_000_000L, 11_000_000L);
    assertThat(thunk("verify").output()).endsWith("1 pin: all sound");
    assertThat(build("3", "x")).containsExactly("sum");
    assertThat(build("1", "x")).containsExactly("sum");
    assertThat(build("2", "x")).containsExactly("big", "sum");
    assertThat(thunk("cat", "sum").out())
        .isEqualTo(Files.readString(folder.resolve("out/sum/sum")));
    assertThat(thunk("cat", "other", "p").out()).isEqualTo("more\n");
  }

  @Test
  void aRunWithACapBelowItsWorkingSetIsRightAndEndsUnderTheCap() throws IOException {
    assertThat(build("1", "", "--max-size", "1M")).containsExactlyInAnyOrder("big", "other", "sum");
    assertThat(folder.resolve("out/sum/sum")).content().endsWith(" 5000006\n");
    assertThat(size()).isLessThan(1 << 20);
    thunk("verify").output();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDamagedBlobIsFoundAndMadeAgainWithOrWithoutARepair(boolean repair) throws IOException {
    build("1", "");
    try (Stream<Path> files = Files.list(folder.resolve("store/large"))) {
      Path largest =
          files.max(Comparator.comparingLong(file -> file.toFile().length())).orElseThrow();
      byte[] bytes = Files.readAllBytes(largest);
      bytes[bytes.length / 2] ^= 1;
      Files.write(largest, bytes);
    }
    Exit found = thunk("verify");
    assertThat(found.code()).isEqualTo(ExitCode.FAILED);
    assertThat(found.out()).containsPattern("blob:\\w{64} is damaged\n").contains("--repair");
    assertThat(thunk("cat", "big").code()).isEqualTo(ExitCode.FAILED);
    if (repair) {
      assertThat(thunk("verify", "--repair", "--json").output()).contains("\"sound\":true");
    }
    assertThat(build("1", "x")).containsExactly("big", "sum");
    assertThat(folder.resolve("out/sum/sum")).content().endsWith(" 5000007\n");
    thunk("verify").output();
  }

  @Test
  void aBundleSavesAnotherStoreTheWorkOnlyIfItIsTrusted() throws IOException {
    build("1", "");
    build("1", "");
    Path bundle = folder.resolve("bundle");
    thunk("export", "2", bundle).output();
    Files.move(folder.resolve("store"), folder.resolve("first"));

    assertThat(thunk("import", bundle).err()).contains("--trust would take");
    assertThat(run("--dry-run").output().lines()).containsExactlyInAnyOrder("big", "other");
    assertThat(thunk("import", bundle, "--trust").output()).contains("and 0 objects");
    assertThat(build("1", "")).isEmpty();
    assertThat(build("1", "x")).containsExactly("sum");
    for (String question : List.of("graph", "why", "show", "stats", "verify")) {
      thunk(question).output();
    }
  }

  @Test
  void aCutOrAlteredBundleChangesNothing() throws IOException {
    build("1", "");
    Path bundle = folder.resolve("bundle");
    thunk("export", "--all", bundle).output();
    byte[] bytes = Files.readAllBytes(bundle);
    thunkAt("second", "put", folder.resolve("seed")).output();
    Map<Path, Object> before = filesOf("second");

    Files.write(bundle, Arrays.copyOf(bytes, bytes.length - 50));
    assertRefused(thunkAt("second", "import", bundle, "--trust"), "cut short");
    assertRefused(thunkAt("third", "import", bundle), "cut short");
    bytes[bytes.length / 2] ^= 1;
    Files.write(bundle, bytes);
    assertRefused(thunkAt("second", "import", bundle, "--trust"), "altered");
    assertThat(filesOf("second")).isEqualTo(before);
    assertThat(folder.resolve("third")).doesNotExist();
  }

  private Map<Path, Object> filesOf(String store) throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve(store))) {
      return files.collect(
          Collectors.toMap(
              file -> file, file -> List.of(file.toFile().length(), file.toFile().lastModified())));
    }
  }

  @Test
  void theManualsCommandsWork() throws IOException {
    graph("thunks: {app: {run: echo app > app, outputs: app}}");
    String manual = Files.readString(Path.of("../docs/upkeep.md"));
    List<String> lines = manual.lines().filter(line -> line.startsWith("thunk ")).toList();
    for (String line : lines) {
      Stream<Object> words =
          Stream.of(line.replaceAll(" *#.*", "").split(" "))
              .skip(1)
              .map(word -> word.contains(".") || word.equals("copy") ? folder.resolve(word) : word);
      Stream<Object> out =
          line.startsWith("thunk run") ? Stream.of("--out", folder.resolve("out")) : Stream.of();
      thunk(Stream.concat(words, out).toArray()).output();
    }
    assertThat(folder.resolve("copy/app")).hasContent("app");
  }

  @Test
  void aMistypedStoreOrPathCreatesNothing() {
    for (String line :
        List.of(
            "gc",
            "verify",
            "verify --repair",
            "pin",
            "pin abc",
            "unpin abc",
            "cat abc",
            "get abc x",
            "export 1 x")) {
      assertRefused(thunk((Object[]) line.split(" ")), "there is no store at");
    }
    assertRefused(thunk("put", folder.resolve("absent")), "no such file");
    assertRefused(thunk("gc", "--max-size", "1,5G"), "is no size");
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({
    "12, 12",
    "2k, 2048",
    "2KB, 2000",
    "1.5 GiB, 1610612736",
    "99999999999T, 9223372036854775807"
  })
  void sizesAreReadAsPeopleWriteThem(String text, long bytes) {
    assertThat(new SizeConverter().convert(text)).isEqualTo(bytes);
  }

  @Test
  @Tag("slow")
  void aRecordWhoseClassChangedIsAMissAndUpkeepNeedsNoneOfTheUsersClasses() throws Exception {
    String program =
        """
        import dev.thunkgraph.graph.*;
        import dev.thunkgraph.hashing.Blob;
        import dev.thunkgraph.strategies.Engine;
        public class Program {
          record Page(Blob text%s) {}
          public static void main(String[] arguments) {
            try (Engine engine = Engine.open(java.nio.file.Path.of(arguments[0]))) {
              engine.force(Operator.of("page", (String text) -> new Page(Content.current().putText(text)%s))
                  .version("1").call("hello"));
              System.out.println(engine.stats().executed());
            }
          }
        }
        """;
    for (List<String> edit : List.of(List.of("", ""), List.of(", int number", ", 1"))) {
      Path classes = folder.resolve("classes");
      Jvm.compile(classes, Map.of("Program.java", program.formatted(edit.toArray())));
      assertThat(Exit.of(Jvm.java(List.of(classes), "Program", folder + "/store")).output())
          .isEqualTo("1");
      thunk("gc", "--keep-runs", "1").output();
      thunk("verify").output();
      assertThat(thunk("export", "page", folder.resolve("bundle")).output())
          .startsWith("wrote 1 reduction and 1 object");
      assertThat(thunk("cat", "page").out()).isEqualTo("hello");
    }
  }

  @Test
  void duringARunAllElseWorksAndItsCommandIsBegunByAnotherOnlyOnceItIsKilled() throws Exception {
    String blob = thunk("put", write("kept", "kept")).output();
    String slow =
        "a: {run: 'if mkdir %s/started; then sleep 600; fi; echo second'}".formatted(folder);
    graph("thunks: {" + slow + "}");
    Process holder = process(List.of(), "--no-sandbox").start();
    Process second = null;
    try {
      while (!Files.exists(folder.resolve("started"))) {
        assertThat(holder.isAlive()).isTrue();
        Thread.sleep(10);
      }
      assertThat(thunk("cat", blob).out()).isEqualTo("kept");
      thunk("verify").output();
      thunk("export", "--all", folder.resolve("bundle")).output();
      thunk("put", write("more", "more")).output();
      thunk("gc").output();
      graph("{thunks: {" + slow + ", b: {run: echo other}}, default: [a, b]}");
      second = process(List.of(), "--no-sandbox", "-j1").start();
      assertThat(second.inputReader().readLine()).isEqualTo("other");
      holder.destroyForcibly();
      assertThat(second.inputReader().readLine()).isEqualTo("second");
      assertThat(second.waitFor()).isZero();
    } finally {
      holder.destroyForcibly().waitFor();
      if (second != null) {
        second.destroyForcibly().waitFor();
      }
    }
    thunk("gc").output();
  }
}
