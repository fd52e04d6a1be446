package dev.thunkgraph.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Three hosts with a worker each, of which one is cut off and comes back. That takes minutes. */
@EnabledIfSystemProperty(named = "thunkgraph.scale", matches = ".+")
@Execution(ExecutionMode.CONCURRENT)
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class PartitionTest {
  private static final List<String> NAMES = List.of("one", "two", "three");

  @TempDir Path folder;
  private Lab lab;
  private Writer submitter;

  private void tell(String line) throws Exception {
    submitter.append(line).append('\n').flush();
  }

  private void awaitWorkers(List<String> names) throws Exception {
    Lab.until(
        () -> {
          Thread.sleep(200);
          tell("workers");
          String answer = lab.nextLine("submitter");
          assertThat(answer).as("a list of workers, and no failure").matches("\\[[a-z, ]*]");
          return answer.equals(names.stream().sorted().toList().toString());
        });
  }

  /** Returns when each of so many calls is waiting on a worker. */
  private Path begin(String name, int calls) throws Exception {
    Path gate = folder.resolve(name);
    tell(gate + " " + calls);
    Lab.until(() -> Work.entered(gate).size() >= calls);
    return gate;
  }

  private void finish(Path gate, int calls) throws Exception {
    Work.open(gate);
    assertThat(lab.nextLine("submitter"))
        .isEqualTo(Collections.nCopies(calls, ScriptedSubmitter.FILE_SIZE).toString());
  }

  private void launch(Network network, int host) throws Exception {
    lab.launch(NAMES.get(host - 1), 1, Network.addressOf(host), network.enter(host), List.of());
    lab.awaitJoin(NAMES.get(host - 1));
  }

  private List<Long> pids(List<String> names) {
    return names.stream().map(lab::pid).toList();
  }

  @Test
  void theLargerSideStaysThoughItLacksTheFirstHost() throws Exception {
    workGoesOnThroughAPartitionAndItsEnd(1, 2);
  }

  @Test
  void aSubmitterOnTheSmallerSideGoesOverToTheLarger() throws Exception {
    workGoesOnThroughAPartitionAndItsEnd(3, 3);
  }

  /** {@code home} is the submitter's host. */
  private void workGoesOnThroughAPartitionAndItsEnd(int cut, int home) throws Exception {
    List<String> hosts = IntStream.rangeClosed(1, 3).mapToObj(Network::addressOf).toList();
    String lone = NAMES.get(cut - 1);
    List<String> others = NAMES.stream().filter(name -> !name.equals(lone)).toList();
    List<String> side = cut == home ? List.of(lone) : others;
    try (Network network = new Network(3);
        Lab started = new Lab(hosts, Duration.ofSeconds(10), Lab.WORKERS_PER_HOST)) {
      lab = started;
      // A submitter hears of the cluster through the worker that it has joined by: one it will
      // lose.
      int first = cut == home ? 1 : cut;
      launch(network, first);
      submitter =
          lab.launchSubmitter("submitter", network.enter(home), ScriptedSubmitter.class)
              .outputWriter(UTF_8);
      awaitWorkers(List.of(NAMES.get(first - 1)));
      for (int host = 1; host <= 3; host++) {
        if (host != first) {
          launch(network, host);
        }
      }
      awaitWorkers(NAMES);

      Path acrossTheCut = begin("cut", 3);
      assertThat(Work.entered(acrossTheCut)).hasSameElementsAs(pids(NAMES));
      network.cut(cut);
      awaitWorkers(side);
      finish(acrossTheCut, 3);
      if (cut != home) {
        // Ignite stops a lone worker, or lets it be. Either way it is then a cluster of its own.
        lab.signal(lone, "KILL");
        launch(network, cut);
      }

      Path acrossTheRejoin = begin("rejoin", side.size());
      network.connect(cut);
      awaitWorkers(NAMES);
      finish(acrossTheRejoin, side.size());
      if (cut != home) {
        assertThat(Work.entered(acrossTheRejoin))
            .as("the larger side has kept its jobs")
            .containsExactlyInAnyOrderElementsOf(pids(side));
      }
      assertThat(lab.nextLine(lone)).contains("joining again");

      Path afterwards = begin("whole", 3);
      assertThat(Work.entered(afterwards)).hasSameElementsAs(pids(NAMES));
      finish(afterwards, 3);
    }
  }
}
