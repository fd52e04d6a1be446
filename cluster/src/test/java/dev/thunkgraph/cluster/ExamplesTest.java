package dev.thunkgraph.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The programs of examples/cluster, launched from source, so that their classes are in no file. */
class ExamplesTest {
  private static Exit run(String program, String... more) throws Exception {
    List<String> words = new ArrayList<>(Lab.FLAGS);
    words.add(Tools.projectRoot().resolve("examples/cluster").resolve(program).toString());
    words.add(Lab.shared().folder.toString());
    words.addAll(List.of(more));
    return Exit.of(Jvm.java(words.toArray(String[]::new)));
  }

  @Test
  @Tag("slow")
  void primesAreCountedOnWorkers() throws Exception {
    Lab lab = Lab.shared();
    long before = lab.load("a").executed() + lab.load("b").executed();
    assertThat(run("PrimeCount.java").output()).isEqualTo("9592\n9592");
    assertThat(lab.load("a").executed() + lab.load("b").executed() - before)
        .isGreaterThanOrEqualTo(10);
  }

  @Test
  @Tag("slow")
  void theTiledCholeskyOnTwoRanksEqualsTheSerialOne() throws Exception {
    assertThat(run("RankedCholesky.java", "2", "7", "24").output())
        .isEqualTo("tiles of each rank: [16, 12]\nlargest difference from the serial factor: 0.0");
  }

  @Test
  void theManualQuotesTheExamples() throws Exception {
    Path root = Tools.projectRoot();
    String examples =
        Files.readString(root.resolve("examples/cluster/PrimeCount.java"))
            + Files.readString(root.resolve("examples/cluster/RankedCholesky.java"));
    List<String> quoted =
        Pattern.compile("(?s)```java\n(.*?)```")
            .matcher(Files.readString(root.resolve("docs/cluster.md")))
            .results()
            .map(block -> block.group(1))
            .toList();
    assertThat(quoted)
        .isNotEmpty()
        .allSatisfy(block -> assertThat(examples).containsIgnoringWhitespaces(block));
  }
}
