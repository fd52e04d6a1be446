package dev.thunkgraph.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.cluster.ignite.Grid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FarmTest {
  @TempDir Path folder;
  private Lab lab;

  @BeforeEach
  void findWorkers() throws Exception {
    lab = Lab.shared();
  }

  private static List<String> names(Farm<?, ?> farm) {
    return farm.members().stream().map(Node::name).toList();
  }

  @Test
  void aFixedPoolSpreadsKeepsStateAndCloses() throws Exception {
    String closed = folder.toString();
    Farm.Factory<Integer, Integer> counter = node -> new Counter(closed);
    Grid grid = lab.cluster().group.session().grid();
    Lab.until(() -> grid.workers().stream().allMatch(node -> grid.jobsAt(node.id()) == 0));
    try (Farm<Integer, Integer> farm = Farm.fixed(lab.on("a", "b"), 4, counter)) {
      assertThat(names(farm)).containsExactlyInAnyOrder("a", "a", "b", "b");
      IntStream.rangeClosed(1, 100)
          .mapToObj(farm::submit)
          .toList()
          .forEach(CompletableFuture::join);
      assertThat(farm.broadcast(0).stream().mapToInt(CompletableFuture::join).sum())
          .isEqualTo(5050);
    }
    assertThat(folder.toFile().list()).hasSize(4);
  }

  private static final class Counter implements Farm.Member<Integer, Integer> {
    private final String folder;
    private int total;

    Counter(String folder) {
      this.folder = folder;
    }

    @Override
    public Integer work(Integer more) {
      total += more;
      return total;
    }

    @Override
    public void close() throws IOException {
      Files.createTempFile(Path.of(folder), "closed", "");
    }
  }

  /** A part of {@link FailuresTest}, in which the worker "guest" joins and then dies. */
  static void aPoolOnEveryNodeFollows(Lab lab, Lab.Event join, Lab.Event death) throws Exception {
    try (Farm<String, String> everywhere =
        Farm.everyNode(lab.cluster(), node -> job -> job + node.name())) {
      assertThat(names(everywhere)).containsExactly("a", "b");
      join.happen();
      assertThat(everywhere.broadcast("at "))
          .extracting(CompletableFuture::join)
          .containsExactly("at a", "at b", "at guest");
      death.happen();
      assertThat(names(everywhere)).containsExactly("a", "b");
    }
  }

  /** A part of {@link FailuresTest}, in which the worker "guest" dies. */
  static void aFixedPoolHeals(Lab lab, Path gate, Lab.Event death) throws Exception {
    Set<String> allowed = new CopyOnWriteArraySet<>(Set.of("guest"));
    try (Farm<String, Long> pool =
        Farm.fixed(
            lab.cluster().where(node -> allowed.contains(node.name())), 2, node -> Work::pass)) {
      CompletableFuture<Long> job = pool.submit(gate.toString());
      Lab.until(() -> Work.entered(gate).size() == 1);
      allowed.add("b");
      death.happen();
      Work.open(gate);
      assertThat(job.get()).isEqualTo(lab.pid("b"));
      assertThat(names(pool)).containsExactly("b", "b");
    }
  }

  @Test
  void aLocalPoolGrowsToItsMaximumOnThisHostOnly() throws Exception {
    try (Farm<String, Long> farm = Farm.local(lab.cluster(), 1, 3, node -> Work::pass)) {
      assertThat(names(farm)).containsExactly("a");
      List<CompletableFuture<Long>> jobs =
          IntStream.range(0, 8).mapToObj(i -> farm.submit(folder.toString())).toList();
      Lab.until(() -> Work.entered(folder).size() == 3);
      assertThat(names(farm)).containsExactly("a", "a", "a");
      Work.open(folder);
      assertThat(jobs).extracting(CompletableFuture::join).containsOnly(lab.pid("a"));
    }
  }

  @Test
  void aMemberThatHangsIsReplacedUntilItsJobFails() throws Exception {
    try (Farm<String, Long> farm =
        Farm.<String, Long>fixed(lab.on("a"), 1, node -> Work::pass)
            .timeout(Duration.ofMillis(100))) {
      assertThatThrownBy(farm.submit(folder.toString())::get)
          .hasMessageContaining("a member on a ran out of time");
      Work.open(folder);
      assertThat(farm.timeout(Duration.ofHours(1)).submit(folder.toString()).get())
          .isEqualTo(lab.pid("a"));
    }
  }

  @Test
  void mistakesComeBackAsTheyWereThrown() throws Exception {
    try (Farm<Integer, Integer> farm = Farm.fixed(lab.on("a"), 1, node -> n -> 6 / n)) {
      assertThatThrownBy(farm.submit(0)::get).hasCauseInstanceOf(ArithmeticException.class);
      assertThat(farm.submit(2).get()).isEqualTo(3);
    }
    try (Farm<Integer, Integer> farm =
        Farm.fixed(
            lab.on("a"),
            1,
            node -> {
              throw new IOException("no model");
            })) {
      assertThatThrownBy(farm.submit(0)::get)
          .hasMessageContaining("could not start on a")
          .hasRootCauseMessage("no model");
    }
    Path path = folder;
    assertThatThrownBy(
            () -> Farm.<Integer, String>fixed(lab.on("a"), 1, node -> n -> path.toString()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("Path");
  }
}
