package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.Bundle;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.ComputationException;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.testing.Exit;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A store of each format and a bundle, as the product wrote them. Every later version must open
 * them whole.
 */
class FixtureTest {
  private static final int LATEST_FORMAT = 3;

  enum Colour {
    RED
  }

  record Page(String title, Colour colour, Blob text) {}

  private static final Operator1<Long, Long> SQUARE =
      Operator.of("square", (Long n) -> n * n).version("1");
  private static final Operator2<Long, Long, Long> ADD =
      Operator.of("add", (Long a, Long b) -> a + b).version("1");
  private static final Operator1<Long, Long> SQUARES =
      Operator.expanding("squares", (Long n) -> ADD.apply(SQUARE.call(n), SQUARE.call(n + 1)))
          .version("1");
  private static final Operator1<Integer, String> REPEAT =
      Operator.of("repeat", (Integer n) -> "ab".repeat(n)).version("1");
  private static final Operator1<String, Page> PAGE =
      Operator.of(
              "page",
              (String title) -> new Page(title, Colour.RED, Content.current().putText(title)))
          .version("1");
  private static final Operator1<Long, Long> INVERT =
      Operator.of("invert", (Long n) -> 1 / n).version("1");
  private static final Asking<String, Integer> LENGTH =
      Operator.<String, Integer>asking(
              "length", (context, path) -> context.readText(path).orElse("").length())
          .version("1");

  @TempDir Path folder;

  private Path store() {
    return folder.resolve("store");
  }

  private Exit thunk(Object... words) {
    return Cli.thunk(Stream.concat(Stream.of(words), Stream.of("--store", store())).toArray());
  }

  /** Has every kind of entry, and a blob of each size that is stored in its own way. */
  private static Tree sources(Content content) {
    return content.putTree(
        Map.of(
            "caf\u00e9", content.putTree(Map.of()),
            "small", new TreeEntry.File(content.putText("small"), true),
            "chunked", new TreeEntry.File(content.putText("c".repeat(300_000)), false),
            "large", new TreeEntry.File(content.putText("l".repeat(4 << 20)), false),
            "link", new TreeEntry.Link("small")));
  }

  /** The results of format 2 can be read, but lie under identities that no operator has now. */
  private static long callsThatRunAgain(int format) {
    return format == 2 ? 9 : 0;
  }

  private static void forceAll(Engine engine, Tree sources) {
    Thunk<Long> race = Thunk.any(List.of(SQUARE.call(7L)));
    assertThat(
            engine.force(
                Thunk.all(
                    List.of(
                        SQUARES.call(3L).named("nine and sixteen"),
                        ADD.apply(race, Thunk.value(1L))))))
        .containsExactly(25L, 50L);
    assertThat(engine.force(REPEAT.call(10_000))).isEqualTo("ab".repeat(10_000));
    assertThat(engine.content().readText(engine.force(PAGE.call("title")).text()))
        .isEqualTo("title");
    assertThat(engine.force(LENGTH.call(sources, "link"))).isEqualTo(5);
  }

  @ParameterizedTest
  @CsvSource({"2, 15", "3, 14"})
  void theStoreOpensWhole(int format, int reductions) throws IOException {
    unpack(format);
    assertThat(thunk("verify").output())
        .isEqualTo(
            "checked 7 objects (4.3 MiB), %d reductions, 2 runs and 2 pins: all sound", reductions);
    assertThat(thunk("log").output()).contains("first", "second");
    assertThat(thunk("graph", 2).output()).contains("nine and sixteen", "square(4)");
    assertThat(thunk("show", "invert").output()).contains("/ by zero");
    assertThat(thunk("show", "1:page").output()).contains("Page", "RED");
    thunk("gc").output();
    try (Engine engine = Engine.open(store())) {
      Tree sources = (Tree) engine.store().pins().get("sources").orElseThrow();
      assertThat(engine.content().files(sources).values())
          .map(blob -> engine.content().read(blob).length)
          .containsExactly(300_000, 4 << 20, 5);
      assertThat(engine.store().table("notes").get(new byte[] {1})).containsExactly(2);
      assertThat(sources(engine.content())).isEqualTo(sources);
      forceAll(engine, sources);
      assertThat(engine.stats().executed()).isEqualTo(callsThatRunAgain(format));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"CURRENT", "MANIFEST"})
  void aStoreOfFormat2IsRefusedAndRebuiltWithoutItsBookkeeping(String start) throws IOException {
    unpack(2);
    String pins = thunk("pin").output();
    try (Stream<Path> files = Files.list(store().resolve("db"))) {
      Path file =
          files.filter(path -> path.getFileName().toString().startsWith(start)).findAny().get();
      Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 5));
    }

    assertThat(thunk("gc").err()).contains("is damaged", "thunk verify --repair");
    assertThat(thunk("verify", "--repair").output())
        .contains("7 objects (4.3 MiB)", "2 runs and 2 pins");
    assertThat(thunk("pin").output()).isEqualTo(pins);
  }

  @Test
  void thePinsOfFormat2GetTheirSecondCopiesFromTheFirstWriter() throws IOException {
    unpack(2);
    String pins = thunk("pin").output();
    assertThat(store().resolve("header")).content().contains("format 2");

    Store.open(store()).close();
    Removal.delete(store().resolve("db"));

    assertThat(store().resolve("header")).content().contains("format 3");
    assertThat(thunk("pin").output()).isEqualTo(pins);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void theBundleGivesEveryResult(int format) throws IOException {
    unpack(format);
    try (Bundle bundle = Bundle.open(folder.resolve("bundle"));
        Engine engine = Engine.open(folder.resolve("other"))) {
      bundle.importInto(engine.store(), true);
      assertThat(engine.store().upkeep().verify().reductions()).isEqualTo(format == 2 ? 15 : 14);
      forceAll(engine, sources(engine.content()));
      assertThat(engine.stats().executed()).isEqualTo(callsThatRunAgain(format));
    }
  }

  /** With {@code -Dthunkgraph.fixture=write}, what this writes becomes the fixture. */
  @Test
  void write() throws IOException {
    for (String title : List.of("first", "second")) {
      try (Engine engine = Engine.builder().store(store()).title(title).build()) {
        Tree sources = sources(engine.content());
        engine.store().pins().put("sources", sources);
        engine.store().table("notes").put(new byte[] {1}, new byte[] {2});
        forceAll(engine, sources);
        assertThatThrownBy(() -> engine.force(INVERT.call(0L)))
            .isInstanceOf(ComputationException.class);
      }
    }
    thunk("pin", "nine and sixteen").output();
    thunk("export", "--all", folder.resolve("bundle")).output();
    thunk("verify").output();
    if ("write".equals(System.getProperty("thunkgraph.fixture"))) {
      pack();
    }
  }

  private void pack() throws IOException {
    Files.deleteIfExists(fixture(LATEST_FORMAT));
    try (FileSystem zip =
        FileSystems.newFileSystem(fixture(LATEST_FORMAT), Map.of("create", true))) {
      copy(folder, zip.getPath("/"));
    }
  }

  private static Path fixture(int format) {
    return Path.of("src/test/resources/format-" + format + ".zip");
  }

  private void unpack(int format) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(fixture(format))) {
      copy(zip.getPath("/"), folder);
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> paths = Files.walk(from)) {
      for (Path path : paths.skip(1).toList()) {
        Files.copy(path, to.resolve(from.relativize(path).toString()));
      }
    }
  }
}
