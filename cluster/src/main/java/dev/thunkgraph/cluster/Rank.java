package dev.thunkgraph.cluster;

import dev.thunkgraph.cluster.code.CodeOrigin;
import dev.thunkgraph.cluster.rank.RankActor;
import dev.thunkgraph.cluster.rank.RankLauncher;
import dev.thunkgraph.strategies.TaskFamily;
import java.io.Serializable;
import java.util.List;
import java.util.function.ToIntFunction;

/**
 * One of several copies of a program that run at once on a cluster's workers, share out the keys of
 * a {@link TaskFamily}, and send each other messages.
 *
 * <pre>{@code
 * List<Double> sums = Rank.run(cluster, 2, rank -> {
 *   Rank.Message<Tile> tile = rank.message("tile", arrived -> tiles.put(arrived.at(), arrived));
 *   rank.join(family(tile), key -> key.column() % rank.count(), starts);
 *   return checksum(tiles);
 * });
 * }</pre>
 *
 * <p>All that one rank sends to another arrives in order. So what a task sends is handled before
 * the task's successors on that rank are fulfilled. Tasks work by effect, so the death of a worker
 * fails the whole run.
 */
public final class Rank {
  /** What every rank runs. It can capture values and {@code Serializable} objects. */
  @FunctionalInterface
  public interface Program<R> extends Serializable {
    /** Returns a value. */
    R run(Rank rank) throws Exception;
  }

  /** Takes a message, on the thread that is in {@code join}: one at a time, but beside tasks. */
  @FunctionalInterface
  public interface Handler<M> {
    void handle(M payload) throws Exception;
  }

  /** A kind of active message. Tasks, handlers and the program itself may send it. */
  public interface Message<M> {
    /**
     * Takes a snapshot of a value of up to 1 GiB, for the handler on {@code rank}. It waits only
     * while many megabytes are still on their way there.
     */
    void send(int rank, M payload);
  }

  private final RankActor actor;

  private Rank(RankActor actor) {
    this.actor = actor;
  }

  /**
   * Runs a program on {@code count} ranks, each on another worker while there are enough.
   *
   * @return what each returned
   * @throws ClusterException if one throws, or its worker dies; the others are then stopped
   */
  public static <R> List<R> run(Cluster cluster, int count, Program<R> program)
      throws InterruptedException {
    return RankLauncher.run(
        cluster.group, count, CodeOrigin.of(program), actor -> program.run(new Rank(actor)));
  }

  /** From 0. */
  public int number() {
    return actor.number();
  }

  public int count() {
    return actor.count();
  }

  public Node worker() {
    return actor.worker();
  }

  /** Declares a kind of message. Each rank that is sent it must do so before it joins. */
  @SuppressWarnings("unchecked") // All ranks run one program, so a name has one type.
  public <M> Message<M> message(String name, Handler<M> handler) {
    actor.declare(name, payload -> handler.handle((M) payload));
    return (rank, payload) -> actor.send(rank, name, payload);
  }

  /**
   * Runs this rank's share of a family, and handles messages, until no rank has a task or a message
   * left. All ranks must join equally often. Keys are values.
   *
   * @param rankOf the rank that runs a key; successors on another are fulfilled by message
   * @param starts as for {@link TaskFamily#run}; those of other ranks are passed over
   * @return how many tasks ran on this rank
   */
  public <K> long join(
      TaskFamily<K> family, ToIntFunction<? super K> rankOf, Iterable<? extends K> starts)
      throws Exception {
    return actor.join(family, rankOf, starts);
  }

  /** Handles messages until no rank has a task or a message left. */
  public void join() throws Exception {
    actor.join();
  }

  /** Fulfils a key of the family that is being joined once, on whichever rank has it. */
  public void fulfil(Object key) {
    actor.fulfil(key);
  }
}
