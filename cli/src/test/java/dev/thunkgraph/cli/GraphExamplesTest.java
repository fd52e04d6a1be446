package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class GraphExamplesTest extends GraphFolderTest {
  private void open(String example) throws Exception {
    copy(Tools.projectRoot().resolve("examples").resolve(example), folder);
  }

  private void append(String path, String text) throws IOException {
    Files.writeString(folder.resolve(path), text, StandardOpenOption.APPEND);
  }

  @Test
  void wordsCountsOnlyTheTextThatChanged() throws Exception {
    open("words");
    assertThat(run().output()).startsWith("26 the\n7 and\n");
    append("texts/mill.txt", "The end.\n");
    assertThat(ran(run())).containsExactly("counts[texts/mill.txt]", "total", "top");
    assertThat(run().output()).startsWith("27 the\n");
  }

  @Test
  void aCommentInTheCProjectRelinksNothing() throws Exception {
    Tools.require("cc", "ar");
    open("c-project");
    assertThat(run().output()).isEqualTo("3999 numbers came back unchanged");
    assertThat(Exit.of(new ProcessBuilder(folder + "/out/roman/roman", "1999")).output())
        .isEqualTo("MCMXCIX");
    append("src/format.c", "/* A comment. */\n");
    assertThat(ran(run())).containsExactly("objects[src/format.c]");
  }

  @Test
  @Tag("slow")
  void editingOneOfTwoHundredCsvFilesRunsTwoCommands() throws Exception {
    Tools.require(Path.of("/usr/bin/python3"));
    open("csv");
    for (int i = 3; i < 200; i++) {
      write("data/day " + i + ".csv", "station,rain_mm\npier," + i + "\n");
    }
    assertThat(ran(run())).hasSize(201);
    Path report = folder.resolve("out/report/report.csv");
    assertThat(Files.readAllLines(report)).contains("Hill,3,21.0", "Pier,197,19897.0");
    append("data/monday.csv", "hill,1\n");
    assertThat(ran(run())).containsExactly("clean[data/monday.csv]", "report");
    assertThat(Files.readAllLines(report)).contains("Hill,4,22.0");
  }
}
