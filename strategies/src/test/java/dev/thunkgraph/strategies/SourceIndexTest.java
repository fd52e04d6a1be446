package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The index of examples/index, which passes JavaParser's trees between operators. */
class SourceIndexTest {
  private static final Path EXAMPLE =
      Tools.projectRoot().resolve("examples/index/src/main/java/example");

  @TempDir Path folder;

  @Test
  void anEditParsesOnlyItsOwnFile() throws Exception {
    Jvm.compile(
        folder.resolve("classes"),
        Map.of(
            "example/SourceIndex.java", Files.readString(EXAMPLE.resolve("SourceIndex.java")),
            "example/SyntaxCodec.java", Files.readString(EXAMPLE.resolve("SyntaxCodec.java"))));
    Path sources = Files.createDirectories(folder.resolve("src/mill"));
    Files.writeString(
        sources.resolve("Wheel.java"),
        "/** Wet. */\nclass Wheel {\n  void turn() {} // slowly\n}\n");
    Files.writeString(
        sources.resolve("Stone.java"), "class Stone { enum Side { TOP; void turn() {} } }");

    assertThat(find())
        .containsExactly(
            "[mill/Stone.java:1, mill/Wheel.java:3], 8 executed",
            "[Draft.java:2, mill/Stone.java:1, mill/Wheel.java:3], 12 executed");
    Files.writeString(
        sources.resolve("Stone.java"),
        """
        record turn(int n) {
          turn {}
          int side() { return switch (n) { default: yield switch (n) { default -> 1; }; }; }
          void turn() {}
        }
        """);
    assertThat(find().get(0))
        .isEqualTo("[mill/Stone.java:1, mill/Stone.java:4, mill/Wheel.java:3], 5 executed");
  }

  private List<String> find() throws Exception {
    return Exit.of(
            Jvm.java(
                    List.of(folder.resolve("classes")),
                    "-XX:TieredStopAtLevel=1",
                    "example.SourceIndex",
                    "src",
                    "turn")
                .directory(folder.toFile()))
        .output()
        .lines()
        .toList();
  }
}
