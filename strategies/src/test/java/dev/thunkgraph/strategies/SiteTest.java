package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The generator of examples/site, in a new JVM after each kind of edit. */
class SiteTest {
  private static final Path EXAMPLE = Tools.projectRoot().resolve("examples/site");

  @TempDir Path folder;

  @Test
  void eachEditGivesTheRightSiteAndRunsOnlyWhatItReaches() throws Exception {
    String source = Files.readString(EXAMPLE.resolve("src/main/java/example/Site.java"));
    Jvm.compile(folder.resolve("classes"), Map.of("example/Site.java", source));
    Exit.of(
            new ProcessBuilder("cp", "-R", "pages", "templates", "settings.json", folder.toString())
                .directory(EXAMPLE.toFile()))
        .output();

    assertThat(generate()).filteredOn("parse"::equals).hasSize(3);
    assertThat(output("bread.html"))
        .isEqualTo(
            """
            <!DOCTYPE html>
            <title>Bread - Mill &amp; Bakery</title>
            <nav><a href="index.html">Start</a> | <a href="visit.html">Hours</a></nav>
            <h1>Bread</h1>
            <p>Flour, water, salt and <em>time</em>.</p>

            """);
    assertThat(generate()).isEmpty();

    edit("pages/bread.md", "# Bread", "# Rye");
    assertThat(generate()).containsExactlyInAnyOrder("parse", "render", "render");
    assertThat(output("bread.html")).contains("<title>Rye - ", "<h1>Rye</h1>");
    assertThat(output("index.html")).contains(">Rye</a>").doesNotContain(">Bread</a>");

    edit("templates/page.ftlh", " - ", ": ");
    assertThat(generate()).containsExactly("render", "render", "render");
    assertThat(output("mill.html")).contains("<title>The mill: Mill &amp; Bakery</title>");

    edit(
        "settings.json",
        "\"Start\": \"index.html\", \"Hours\": \"visit.html\"",
        "\"Hours\": \"visit.html\", \"Start\": \"index.html\"");
    assertThat(generate()).contains("settings").doesNotContain("parse");
    assertThat(output("visit.html")).containsSubsequence(">Hours</a>", ">Start</a>");
  }

  /** Returns the operator of each thunk that ran. */
  private List<String> generate() throws Exception {
    Exit.of(
            Jvm.java(List.of(folder.resolve("classes")), "-XX:TieredStopAtLevel=1", "example.Site")
                .directory(folder.toFile()))
        .output();
    try (Store store = Store.openReadOnly(folder.resolve(".thunk"))) {
      History history = new History(store);
      return history.statistics(List.of(history.latestRun())).operators().stream()
          .filter(operator -> !operator.auxiliary())
          .flatMap(
              operator -> Collections.nCopies((int) operator.executed(), operator.name()).stream())
          .toList();
    }
  }

  private void edit(String file, String before, String after) throws IOException {
    String text = Files.readString(folder.resolve(file));
    assertThat(text).contains(before);
    Files.writeString(folder.resolve(file), text.replace(before, after));
  }

  private String output(String file) throws IOException {
    return Files.readString(folder.resolve("out").resolve(file));
  }
}
