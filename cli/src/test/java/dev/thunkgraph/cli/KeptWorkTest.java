package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.files.Folders;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Nothing of the user's is lost, or left to mislead. */
class KeptWorkTest extends GraphFolderTest {
  @Test
  void aFailedCommandsFolderAndWholeLogAreKeptWithinALimit() throws Exception {
    graph("thunks: {t: {run: 'echo hours > model.pt; seq 100000 >&2', outputs: [model.pkl]}}");
    assertThat(run().err()).contains("out/.thunk-failed/1/rerun", "\n1\n2\n", "\n100000\n");
    Path kept = folder.resolve("out/.thunk-failed");
    assertThat(kept.resolve("1/view/model.pt")).hasContent("hours");
    assertThat(Files.readAllLines(kept.resolve("1/stderr"))).hasSize(100_000);
    graph("thunks: {t: {foreach: [a, b, c, d, e, f, g, h, i, j, k, l], run: 'false ${item}'}}");
    assertThat(run("-k").code()).isOne();
    assertThat(kept.toFile().list()).hasSize(10).doesNotContain("1");
  }

  @Test
  void aCommandThatAFailureCutsShortIsKept() throws Exception {
    graph(
        """
        thunks:
          long: {run: echo hours > half; echo begun; touch FLAG; sleep 600}
          bad: {run: 'until [ -e FLAG ]; do sleep 0.01; done; false'}
        """
            .replace("FLAG", folder + "/flag"));
    assertThat(run("-j2", "--no-sandbox").err()).contains("interrupted $ echo hours");
    assertThat(folder.resolve("out/.thunk-failed/2/view/half")).hasContent("hours");
  }

  @Test
  void anEditedOutputIsSetAsideAndNamed() throws Exception {
    graph("thunks: {t: {run: echo report, stdout: report.md}}");
    run().output();
    for (String copy : List.of("report.md", "report.md.2")) {
      write("out/t/report.md", "my " + copy);
      assertThat(run().err()).contains("report.md was edited", ".thunk-edited/t/" + copy);
      assertThat(folder.resolve("out/.thunk-edited/t/" + copy)).hasContent("my " + copy);
      assertThat(folder.resolve("out/t/report.md")).hasContent("report");
    }
    graph("thunks: {t: {run: echo another, stdout: report.md}}");
    assertThat(run().err()).doesNotContain("edited");
  }

  @Test
  void aRebuiltIntermediateLeavesNoOldCopy() throws Exception {
    write("in", "v1");
    graph(
        """
        thunks:
          app: {run: cat in, inputs: in, stdout: app}
          test: {run: cat app, needs: app, stdout: log}
          race: {any: [app]}
        """);
    run("app").output();
    write("in", "v2");
    run("test").output();
    assertThat(folder.resolve("out/app/app")).hasContent("v2");
    write("in", "v3");
    run("race").output();
    assertThat(folder.resolve("out/app/app")).doesNotExist();
  }

  @Test
  void aDamagedLogIsAMiss() throws Exception {
    graph("thunks: {report: {run: seq 800000}}");
    String whole = run().output();
    try (RandomAccessFile log =
        new RandomAccessFile(Folders.list(folder.resolve("store/large")).get(0).toFile(), "rw")) {
      log.seek(3_000_000);
      log.write('Z');
    }
    Exit again = run();
    assertThat(again.output().equals(whole)).isTrue();
    assertThat(ran(again)).containsExactly("report");
  }

  @Test
  void gitIgnoresTheStoreAndTheOutFolderButNoFolderOfTheUsers() throws Exception {
    Tools.require("git");
    graph("thunks: {t: {run: echo, stdout: o}}");
    run().output();
    write("docs/page", "");
    Cli.thunk("run", folder, "--store", folder + "/store", "--out", folder + "/docs").output();
    String status =
        Exit.of(
                new ProcessBuilder("sh", "-c", "git init -q; git status -s")
                    .directory(folder.toFile()))
            .output();
    assertThat(status.lines()).containsExactly("?? docs/", "?? thunks.yaml");
  }

  @Test
  void aPinnedResultOutlastsACollectionAndAnyNumberOfSystems() throws Exception {
    Path system = write("system", "pinned");
    graph("thunks: {t: {run: cat %s, tools: [%<s], stdout: o}}".formatted(system));
    String store = "--store=" + folder.resolve("store");
    run().output();
    Cli.thunk("pin", "t", store).output();
    for (int i = 0; i < 10; i++) {
      write("system", "version " + i);
      run().output();
    }
    Cli.thunk("gc", "--max-size", "1K", store);
    write("system", "pinned");
    assertThat(ran(run())).isEmpty();
    assertThat(folder.resolve("out/t/o")).hasContent("pinned");
  }
}
