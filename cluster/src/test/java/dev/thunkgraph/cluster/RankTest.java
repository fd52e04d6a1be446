package dev.thunkgraph.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.strategies.TaskFamily;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class RankTest {
  record Cell(int row, int col) {}

  @TempDir Path folder;
  private Cluster cluster;

  @BeforeEach
  void findWorkers() throws Exception {
    cluster = Lab.shared().on("a", "b");
  }

  private static TaskFamily.Builder<Cell> wavefront(int side) {
    return TaskFamily.<Cell>builder("wave")
        .indegree(cell -> (cell.row > 0 ? 1 : 0) + (cell.col > 0 ? 1 : 0))
        .successors(
            (cell, fulfil) ->
                Stream.of(new Cell(cell.row + 1, cell.col), new Cell(cell.row, cell.col + 1))
                    .filter(next -> next.row < side && next.col < side)
                    .forEach(fulfil));
  }

  @Test
  void whatATaskSendsIsThereBeforeItsSuccessorRuns() throws Exception {
    List<List<Long>> results =
        Rank.run(
            cluster,
            3,
            rank -> {
              Map<Cell, Long> paths = new ConcurrentHashMap<>();
              Rank.Message<List<Object>> edge =
                  rank.message("edge", sent -> paths.put((Cell) sent.get(0), (Long) sent.get(1)));
              TaskFamily<Cell> family =
                  wavefront(21)
                      .task(
                          cell -> {
                            paths.put(
                                cell,
                                cell.row == 0 || cell.col == 0
                                    ? 1
                                    : paths.get(new Cell(cell.row - 1, cell.col))
                                        + paths.get(new Cell(cell.row, cell.col - 1)));
                            edge.send((cell.row + 1) % 3, List.of(cell, paths.get(cell)));
                          })
                      .build();
              long ran = rank.join(family, cell -> cell.row % 3, List.of(new Cell(0, 0)));
              return List.of(ran, paths.getOrDefault(new Cell(20, 20), 0L), Work.pid());
            });
    assertThat(results).extracting(result -> result.get(0)).containsOnly(147L);
    assertThat(results.get(2).get(1)).isEqualTo(137_846_528_820L);
    assertThat(results.get(0).get(2)).isNotEqualTo(results.get(1).get(2));
  }

  @Test
  void aJoinOutlastsEveryMessageAndTheNextStartsClean() throws Exception {
    List<List<Integer>> handled =
        Rank.run(
            cluster,
            2,
            rank -> {
              int[] count = {0};
              AtomicReference<Rank.Message<Integer>> ball = new AtomicReference<>();
              ball.set(
                  rank.message(
                      "ball",
                      left -> {
                        count[0]++;
                        if (left > 1) {
                          ball.get().send(1 - rank.number(), left - 1);
                        }
                      }));
              List<Integer> counts = new ArrayList<>();
              for (int round = 0; round < 4; round++) {
                if (rank.number() == round % 2) {
                  ball.get().send(1 - rank.number(), 50);
                }
                rank.join();
                counts.add(count[0]);
              }
              return counts;
            });
    assertThat(handled).containsOnly(List.of(25, 50, 75, 100));
  }

  @Test
  void aHandlerFulfilsAKeyWithALargePayload() throws Exception {
    int size = 40 << 20;
    List<Integer> hashes =
        Rank.run(
            cluster,
            2,
            rank -> {
              byte[][] buffer = {new byte[0]};
              Rank.Message<byte[]> large =
                  rank.message(
                      "large",
                      bytes -> {
                        buffer[0] = bytes;
                        rank.fulfil(1);
                      });
              int[] hash = {0};
              TaskFamily<Integer> family =
                  TaskFamily.<Integer>builder("pair")
                      .indegree(key -> key)
                      .task(
                          key -> {
                            if (key == 0) {
                              large.send(1, Work.noise(1, size));
                            }
                            hash[0] = Arrays.hashCode(buffer[0]);
                          })
                      .successors((key, fulfil) -> {})
                      .build();
              rank.join(family, key -> key, List.of(0));
              return hash[0];
            });
    assertThat(hashes).containsExactly(1, Arrays.hashCode(Work.noise(1, size)));
  }

  @Test
  void aFailureNamesItsRankAndKeyAndStopsTheOthers() throws Exception {
    String gate = folder.toString();
    assertThatThrownBy(
            () ->
                Rank.run(
                    cluster,
                    2,
                    rank ->
                        rank.join(
                            TaskFamily.<Integer>builder("job")
                                .indegree(key -> 0)
                                .successors((key, fulfil) -> {})
                                .task(
                                    key -> {
                                      if (key == 0) {
                                        Work.pass(gate);
                                      }
                                      while (Work.entered(Path.of(gate)).isEmpty()) {
                                        Thread.sleep(5);
                                      }
                                      throw new IOException("disk");
                                    })
                                .build(),
                            key -> key,
                            List.of(0, 1))))
        .isInstanceOf(ClusterException.class)
        .hasMessageMatching("rank 1 on . failed: .*job\\(1\\) failed: .*disk");
    Lab.until(() -> Files.exists(folder.resolve("interrupted")));
  }

  @Test
  void mistakesAreErrorsAndNotHangs() {
    assertThatThrownBy(
            () ->
                Rank.run(
                    cluster,
                    2,
                    rank ->
                        rank.join(
                            wavefront(3)
                                .indegree(cell -> cell.row + cell.col)
                                .task(cell -> {})
                                .build(),
                            cell -> cell.row % 2,
                            List.of(new Cell(0, 0)))))
        .hasMessageContaining("an indegree is too high");
    assertThatThrownBy(
            () ->
                Rank.run(
                    cluster,
                    2,
                    rank ->
                        rank.join(
                            wavefront(3).task(cell -> {}).build(),
                            Cell::row,
                            List.of(new Cell(0, 0)))))
        .hasMessageContaining("is mapped to rank 2, but there are 2");
    assertThatThrownBy(
            () ->
                Rank.run(
                    cluster,
                    2,
                    rank -> {
                      if (rank.number() == 0) {
                        rank.join();
                      }
                      return 0;
                    }))
        .hasMessageContaining("all must join equally often");
    assertThatThrownBy(
            () ->
                Rank.run(
                    cluster,
                    2,
                    rank -> {
                      rank.<Integer>message("from " + rank.number(), n -> {})
                          .send(1 - rank.number(), 1);
                      rank.join();
                      return 0;
                    }))
        .hasMessageContaining("which it has not declared");
  }
}
