package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The programs of examples/java, each run in a new JVM. */
class ExamplesTest {
  private static final Path EXAMPLES = Tools.projectRoot().resolve("examples/java");

  @TempDir Path folder;

  private void compile(String name, String original, String edited) throws IOException {
    String source = Files.readString(EXAMPLES.resolve(name + ".java"));
    assertThat(source).contains(original);
    Jvm.compile(
        folder.resolve("classes"), Map.of(name + ".java", source.replace(original, edited)));
  }

  private void compile(String name) throws IOException {
    compile(name, "", "");
  }

  private Exit run(String... arguments) throws Exception {
    List<String> all =
        new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED"));
    all.addAll(List.of(arguments));
    return Exit.of(
        Jvm.java(List.of(folder.resolve("classes")), all.toArray(String[]::new))
            .directory(folder.toFile()));
  }

  private String shell(String script) throws Exception {
    ProcessBuilder shell = new ProcessBuilder("sh", "-ec", script).directory(folder.toFile());
    shell.environment().put("LC_ALL", "C");
    return Exit.of(shell).output();
  }

  private void assertIndexes(String letters, String executed) throws Exception {
    Exit exit = run("WordIndex", "texts");
    assertThat(exit.err().strip()).matches("executed " + executed);
    String counted =
        shell(
            "find texts -type f -exec grep -ahoE '%s+' {} + | awk '{ n[$0]++ } END { for (w in n) print n[w], w }' | sort -k2"
                .formatted(letters));
    assertThat(exit.output().equals(counted)).as("the index equals the shell's").isTrue();
  }

  /** With {@code -Dthunkgraph.words=/usr/include}, all of that is indexed. */
  @Test
  @Tag("slow")
  void theWordIndexEqualsTheShellsAndFollowsEdits() throws Exception {
    Path texts =
        Tools.require(Path.of(System.getProperty("thunkgraph.words", "/usr/include/linux")));
    shell(
        "cp -R '"
            + texts
            + "' texts; mkdir -p texts/a/b; echo one > texts/a/b/new.h; echo old > texts/a/old.h");
    compile("WordIndex");
    assertIndexes("[A-Za-z]", "\\d{3,}");
    assertIndexes("[A-Za-z]", "0");
    shell("echo two >> texts/a/b/new.h");
    // The file, and an index and a merge for each of three folders.
    assertIndexes("[A-Za-z]", "7");
    compile("WordIndex", "c <= 'Z')", "c <= 'Z') || c == '_'");
    assertIndexes("[A-Za-z_]", "\\d{3,}");
  }

  @Test
  void thePortfolioAnswersWhatEitherSearchAloneCannot() throws Exception {
    Exit none = run(EXAMPLES.resolve("Portfolio.java").toString(), "3");
    assertThat(none.output()).isEqualTo("backtracking: none");
    assertThat(none.err()).contains("cancelled 2");

    compile("Portfolio");
    String placed = run("Portfolio", "200").output();
    assertThat(placed).startsWith("local search: [");
    List<Integer> columns =
        Stream.of(placed.replaceAll(".*\\[|]", "").split(", ")).map(Integer::valueOf).toList();
    for (int slope = -1; slope <= 1; slope++) {
      List<Integer> lines = new ArrayList<>();
      for (int row = 0; row < columns.size(); row++) {
        lines.add(columns.get(row) + slope * row);
      }
      assertThat(lines).hasSize(200).doesNotHaveDuplicates();
    }
  }

  @Test
  void theTiledCholeskyEqualsTheSerialOneAndIsMemoized() throws Exception {
    compile("Cholesky");
    for (String executed : List.of("executed 1", "executed 0")) {
      Exit exit = run("Cholesky", "250", "16");
      assertThat(exit.output()).isEqualTo("largest difference from the serial factor: 0.0");
      assertThat(exit.err()).contains(executed);
    }
  }

  private void writeModule(String name, String text) throws IOException {
    Files.writeString(Files.createDirectories(folder.resolve("src")).resolve(name + ".mod"), text);
  }

  private void assertChecks(String errors, String ran) throws Exception {
    Exit exit = run("ModuleChecker", "src", "m0");
    assertThat(exit.output()).isEqualTo(errors);
    assertThat(exit.err().strip()).isEqualTo("ran {" + ran + "}");
  }

  /** On a thousand modules, times the scale. */
  @Test
  @Tag("slow")
  void theCheckerRechecksOnlyWhatAnEditReaches() throws Exception {
    compile("ModuleChecker");
    assertThat(run("ModuleChecker", EXAMPLES.resolve("modules").toString(), "main").output())
        .isEqualTo("no errors");
    int modules = 1000 * Integer.getInteger("thunkgraph.scale", 1);
    int lastImporter = modules / 2 - 2;
    // Module i imports 2i+1 and 2i+2. The last, and one other, import one that is missing.
    for (int i = 0; i <= lastImporter; i++) {
      writeModule(
          "m" + i,
          "import m%d\nimport m%d\nfn f(n: Int): Int = m%1$d.f(n)\n"
              .formatted(2 * i + 1, 2 * i + 2));
    }
    for (int i = lastImporter + 1; i < modules - 1; i++) {
      writeModule(
          "m" + i,
          i < modules - 3
              ? "fn f(n: Int): Int = n"
              : "import extra\nfn f(n: Int): Int = extra.f(n)");
    }
    assertChecks(
        """
        m%d.mod:2: unknown function extra.f
        m%d.mod:2: unknown function extra.f
        extra.mod does not exist"""
            .formatted(modules - 3, modules - 2),
        "check=%d, depth=%1$d, header=%1$d, parse=%1$d, program=1".formatted(modules));

    writeModule("extra", "fn f(n: Int): Int = n");
    assertChecks("no errors", "check=3, depth=1, header=1, parse=1, program=1");

    writeModule("extra", "fn f(n: Int): Int = 42");
    assertChecks("no errors", "check=1, header=1, parse=1");

    writeModule("extra", "fn f(n: Str): Int = 42");
    assertChecks(
        """
        m%d.mod:2: extra.f takes [Str], not [Int]
        m%d.mod:2: extra.f takes [Str], not [Int]"""
            .formatted(modules - 3, modules - 2),
        "check=3, depth=1, header=1, parse=1, program=1");

    writeModule("extra", "no longer reached");
    writeModule("m" + lastImporter, "fn f(n: Int): Int = n");
    // It was on the longest chain of imports, so each module above it gets a new depth.
    int chain = Integer.toBinaryString(lastImporter + 1).length();
    assertChecks("no errors", "check=2, depth=" + chain + ", header=1, parse=1, program=1");

    int above = (lastImporter - 1) / 2;
    writeModule("m" + lastImporter, "import m" + above + "\nfn f(n: Int): Int = n");
    assertThat(run("ModuleChecker", "src", "m0").output())
        .startsWith("import cycle: ")
        .contains("depth(\"m%d\") -> depth(\"m%d\")".formatted(above, lastImporter));
  }
}
