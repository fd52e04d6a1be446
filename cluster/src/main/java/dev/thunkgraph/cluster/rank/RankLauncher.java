package dev.thunkgraph.cluster.rank;

import dev.thunkgraph.cluster.ClusterException;
import dev.thunkgraph.cluster.Node;
import dev.thunkgraph.cluster.actors.ActorHandle;
import dev.thunkgraph.cluster.code.CodeOrigin;
import dev.thunkgraph.cluster.ignite.Grid;
import dev.thunkgraph.cluster.ignite.Rpc;
import dev.thunkgraph.cluster.session.WorkerGroup;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Starts the ranks of a program on workers, and waits for their results. */
public final class RankLauncher {
  /** Where a rank lives. */
  record Address(UUID node, UUID actor) implements Serializable {}

  private RankLauncher() {}

  @SuppressWarnings("unchecked") // The program's own type parameter typed the results.
  public static <R> List<R> run(
      WorkerGroup group, int count, CodeOrigin code, RankActor.Body<R> program)
      throws InterruptedException {
    if (count < 1) {
      throw new IllegalArgumentException("a program needs at least one rank, not " + count);
    }
    List<ActorHandle> ranks =
        spread(group, count).stream()
            .map(node -> group.session().actors().newActor(node, code))
            .toList();
    List<Address> addresses =
        ranks.stream().map(rank -> new Address(rank.node.id(), rank.id)).toList();
    try {
      // None starts before all can be sent to.
      each(
          ranks,
          number ->
              ranks
                  .get(number)
                  .start(
                      ActorHandle.pack(
                          context -> new RankActor(context, number, addresses, program))));
      List<byte[]> results = each(ranks, number -> ranks.get(number).ask(new byte[0]));
      return results.stream().map(bytes -> (R) ranks.get(0).decode(bytes)).toList();
    } finally {
      ranks.forEach(
          rank -> {
            var unused = rank.stop();
          });
    }
  }

  /** Chooses {@code count} workers, the least busy first, and each once before any twice. */
  static List<Node> spread(WorkerGroup group, int count) throws InterruptedException {
    group.awaitWorkers(1, Grid.NO_WORKER_TIMEOUT);
    Map<Node, Double> loads = new LinkedHashMap<>();
    group
        .workers()
        .forEach(
            node ->
                loads.put(node, group.session().grid().jobsAt(node.id()) / (double) node.slots()));
    List<Node> workers =
        loads.entrySet().stream()
            .sorted(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey)
            .toList();
    if (workers.isEmpty()) {
      throw group.noWorker();
    }
    return IntStream.range(0, count).mapToObj(i -> workers.get(i % workers.size())).toList();
  }

  private static List<byte[]> each(
      List<ActorHandle> ranks, IntFunction<CompletableFuture<byte[]>> call)
      throws InterruptedException {
    List<CompletableFuture<byte[]>> replies = new ArrayList<>();
    BlockingQueue<Integer> answered = new LinkedBlockingQueue<>();
    for (int i = 0; i < ranks.size(); i++) {
      int number = i;
      replies.add(call.apply(number));
      var unused = replies.get(number).whenComplete((bytes, thrown) -> answered.add(number));
    }
    for (int left = ranks.size(); left > 0; left--) {
      int number = answered.take();
      try {
        replies.get(number).get();
      } catch (ExecutionException | CancellationException e) {
        Throwable cause = e.getCause() != null ? e.getCause() : e;
        String rank = "rank " + number + " on " + ranks.get(number).node;
        throw cause instanceof Rpc.NodeLeftException
            ? new ClusterException(rank + " is lost: its worker has left the cluster")
            : new ClusterException(rank + " failed: " + cause, cause);
      }
    }
    return replies.stream().map(CompletableFuture::join).toList();
  }
}
