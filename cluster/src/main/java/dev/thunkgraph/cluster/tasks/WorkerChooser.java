package dev.thunkgraph.cluster.tasks;

import dev.thunkgraph.cluster.Node;
import dev.thunkgraph.cluster.ignite.Grid;
import dev.thunkgraph.cluster.session.WorkerGroup;
import dev.thunkgraph.hashing.Digest;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tracks the workers that one engine may use, and picks one for each job. */
final class WorkerChooser {
  private final WorkerGroup group;
  private final Digest digest;
  private final Map<UUID, WorkerState> workers = new LinkedHashMap<>();

  WorkerChooser(WorkerGroup group, Digest digest) {
    this.group = group;
    this.digest = digest;
  }

  void update() {
    List<Node> present = group.workers();
    workers.keySet().retainAll(present.stream().map(Node::id).collect(Collectors.toSet()));
    present.forEach(
        node -> workers.computeIfAbsent(node.id(), id -> new WorkerState(node, digest)));
  }

  Collection<WorkerState> all() {
    return workers.values();
  }

  Optional<WorkerState> of(UUID node) {
    return Optional.ofNullable(workers.get(node));
  }

  int room() {
    return workers.values().stream().mapToInt(WorkerState::room).sum();
  }

  int slots() {
    return workers.values().stream().mapToInt(worker -> worker.node.slots()).sum();
  }

  List<WorkerState> eligible(Object category) {
    return workers.values().stream().filter(worker -> worker.refusal(category) == null).toList();
  }

  /** Of those with room, the one that has most of the inputs, or else the least busy. */
  Optional<WorkerState> choose(List<WorkerState> among, Supplier<Map<UUID, Long>> inputs) {
    List<WorkerState> free = among.stream().filter(worker -> worker.room() > 0).toList();
    if (free.size() < 2) {
      return free.stream().findAny();
    }
    Map<UUID, Long> bytes = inputs.get();
    Grid grid = group.session().grid();
    return free.stream()
        .min(
            Comparator.<WorkerState>comparingLong(
                    worker -> -bytes.getOrDefault(worker.node.id(), 0L))
                .thenComparingDouble(worker -> worker.load(grid.jobsAt(worker.node.id()))));
  }

  /** Where Ignite may move a job that can run on {@code among}; null for anywhere. */
  @Nullable Set<UUID> allowed(List<WorkerState> among) {
    return group.filter() == null && among.size() == workers.size()
        ? null
        : among.stream().map(worker -> worker.node.id()).collect(Collectors.toSet());
  }
}
