package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ClusterTest extends GraphFolderTest {
  @Test
  @Tag("slow")
  void aGraphAndAReactorProgramRunOnAWorker() throws Exception {
    graph(
        """
        thunks:
          greet: {run: echo hello, stdout: greeting}
          shout: {run: tr a-z A-Z < greeting, needs: [greet], stdout: loud}
        """);
    Path program =
        write(
            "Pair.lf",
            """
            target Java { timeout: 2 ms, fast: true }
            preamble {= record Count(long value) {} =}
            reactor Echo {
              output out: Count
              timer tick(0, 1 ms)
              reaction(tick) -> out {= System.out.println("tick"); out.set(new Count(7)); =}
            }
            main reactor {
              echo = new Echo()
              reaction(echo.out) {= System.out.println(echo.out.get()); =}
            }
            """);
    Object[] pair = {"reactor", "run", program, "--store", folder.resolve("pair")};

    try (WorkerProcesses workers = new WorkerProcesses(folder, 120)) {
      Process worker = workers.startWorker("hand");
      assertThat(ran(Exit.of(workers.thunk(arguments("--on", "hand").toArray()))))
          .containsExactly("greet", "shout");
      assertThat(folder.resolve("out/shout/loud")).hasContent("HELLO");
      String store = folder + "/store";
      assertThat(Cli.thunk("show", "shout", "--store", store).output())
          .contains("on worker hand, slot 1");
      assertThat(Cli.thunk("trace", "--store", store).output()).containsPattern("shout +hand");
      assertThat(Cli.thunk("trace", "--json", "--store", store).output())
          .contains("\"worker hand\"");
      assertThat(Cli.thunk("verify", "--store", store).code()).isZero();
      assertThat(ran(run())).isEmpty();

      String alone = Cli.thunk(pair).output();
      assertThat(Exit.of(workers.thunk(pair)).output())
          .isEqualTo("tick\nCount[value=7]\n".repeat(3).strip())
          .isEqualTo(alone);
      assertThat(Exit.of(workers.thunk("cluster", "status")).output())
          .containsPattern(
              "(?m)^hand +127.0.0.1 +0/1 +0 +2 .* " + Runtime.version().feature() + "$");

      worker.destroy();
      assertThat(worker.waitFor()).isEqualTo(128 + 15);
    }
  }

  /** The test above runs their like on a free port. */
  @Test
  void theManualsCommandLinesParse() throws Exception {
    String manual = Files.readString(Tools.projectRoot().resolve("docs/cluster.md"));
    List<String> lines = manual.lines().filter(line -> line.startsWith("thunk ")).toList();
    assertThat(lines).hasSize(4);
    for (String line : lines) {
      String[] words = line.replaceAll(" *[&#].*", "").split(" ", -1);
      assertThat(
              Subcommands.load(words[1])
                  .parseArgs(Arrays.copyOfRange(words, 2, words.length))
                  .unmatched())
          .isEmpty();
    }
  }

  @Test
  void mistakesAreNamedBeforeAnyNodeStarts() throws Exception {
    graph("thunks: {a: {run: 'true'}}");
    Map.of(
            run("--cluster", folder.toString()), "has no cluster.properties",
            run("--on", "gpu"), "give --cluster too",
            Cli.thunk("cluster", "status"), "give the cluster's folder",
            Cli.thunk("cluster", "init", folder), "is not empty",
            Cli.thunk("cluster", "init", folder.resolve("new"), "--port", 80),
                "port must be from 1024",
            Cli.thunk("worker", "--cluster", folder, "--store", folder.resolve("s"), "-j", 0),
                "from 1 to 4096 slots")
        .forEach(
            (exit, message) -> {
              assertThat(exit.code()).isEqualTo(ExitCode.USAGE);
              assertThat(exit.err()).contains(message).doesNotContain("\tat ");
            });
  }
}
