package dev.thunkgraph.cluster.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Bytes;
import dev.thunkgraph.cluster.Node;
import dev.thunkgraph.cluster.code.RefusedException;
import dev.thunkgraph.cluster.ignite.Grid;
import dev.thunkgraph.cluster.ignite.Rpc;
import dev.thunkgraph.cluster.jobs.CallOutcome;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.records.Reduction;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Makes the cluster run each call once, however many submitters ask for it. Each key has a
 * registrar, a worker chosen by rendezvous hashing, which remembers the worker that claimed the
 * key. That worker runs the call and keeps the result. Only results are shared: after a failure or
 * a cancellation, the next worker that waits runs the call itself.
 */
final class KeyClaims {
  private static final int REMEMBERED = 200_000;
  private static final byte EXPANSION = 2;
  private static final byte OBSERVED = 3;

  /**
   * Asks a key's registrar who runs it. The asker does, if nobody but {@code failed} has claimed
   * it.
   */
  record Claim(Hash key, Optional<UUID> failed) implements Rpc.Request<UUID> {}

  /** Asks for the outcome of a key. The reply waits while the call runs. */
  record OutcomeQuery(Hash identity, Hash key) implements Rpc.Request<Optional<CallOutcome>> {}

  /** An outcome, and the worker that had it from another job, if one did. */
  record Share(CallOutcome outcome, Optional<UUID> from) {}

  interface Body {
    /** Returns only if the call was not cancelled. */
    CallOutcome run() throws InterruptedException, RefusedException;
  }

  private final Grid grid;
  private final Rpc rpc;
  private final Store store;
  private final Cache<Hash, UUID> claimants = Caffeine.newBuilder().maximumSize(REMEMBERED).build();
  private final Map<Hash, CompletableFuture<Optional<CallOutcome>>> running =
      new ConcurrentHashMap<>();

  KeyClaims(Grid grid, Rpc rpc, Store store) {
    this.grid = grid;
    this.rpc = rpc;
    this.store = store;
    rpc.serve(
        Claim.class, (from, claim) -> CompletableFuture.completedFuture(register(from, claim)));
    rpc.serve(
        OutcomeQuery.class,
        (from, inquiry) ->
            CompletableFuture.completedFuture(inquiry)
                .thenComposeAsync(this::outcomeOf, grid.pool));
  }

  /**
   * Runs the body, unless the cluster has its result or is about to.
   *
   * @param givenUp completes if nobody waits for the body any more, though it may still be running
   */
  Share once(OutcomeQuery inquiry, CompletableFuture<?> givenUp, Body body)
      throws InterruptedException, RefusedException {
    UUID self = grid.self();
    Optional<UUID> failed = Optional.empty();
    while (true) {
      Optional<CallOutcome> known = Rpc.await(outcomeOf(inquiry));
      if (known.isPresent()) {
        return new Share(known.get(), Optional.of(self));
      }
      CompletableFuture<Optional<CallOutcome>> mine = new CompletableFuture<>();
      if (running.putIfAbsent(inquiry.key, mine) != null) {
        continue;
      }
      Runnable withdraw =
          () -> {
            running.remove(inquiry.key, mine);
            mine.complete(Optional.empty());
          };
      UUID claimant;
      try {
        var unused = givenUp.thenRun(withdraw);
        claimant = claim(new Claim(inquiry.key, failed), self);
        if (claimant.equals(self)) {
          CallOutcome outcome = body.run();
          if (outcome.isShareable()) {
            remember(inquiry, outcome);
            mine.complete(Optional.of(outcome));
          }
          return new Share(outcome, Optional.empty());
        }
      } finally {
        // Nobody waits for a worker that is itself waiting, so there can be no deadlock.
        withdraw.run();
      }
      known = Rpc.await(rpc.call(claimant, inquiry).exceptionally(gone -> Optional.empty()));
      if (known.isPresent()) {
        return new Share(known.get(), Optional.of(claimant));
      }
      failed = Optional.of(claimant);
    }
  }

  private UUID claim(Claim claim, UUID self) throws InterruptedException {
    UUID registrar =
        grid.workers().stream()
            .map(Node::id)
            .max(Comparator.comparingLong(id -> affinity(claim.key, id)))
            .orElse(self);
    return registrar.equals(self)
        ? register(self, claim)
        : Rpc.await(rpc.call(registrar, claim).exceptionally(gone -> self));
  }

  /**
   * A node's score for a key. A join or a leave moves only the keys for which that node scores
   * highest.
   */
  private static long affinity(Hash key, UUID node) {
    return new SplittableRandom(key.word0() ^ node.getLeastSignificantBits()).nextLong();
  }

  private UUID register(UUID asker, Claim claim) {
    return requireNonNull(
        claimants
            .asMap()
            .merge(
                claim.key,
                asker,
                (earlier, later) ->
                    claim.failed.equals(Optional.of(earlier)) || !grid.isAlive(earlier)
                        ? later
                        : earlier));
  }

  private CompletableFuture<Optional<CallOutcome>> outcomeOf(OutcomeQuery inquiry) {
    CompletableFuture<Optional<CallOutcome>> coming = running.get(inquiry.key);
    return coming != null ? coming : CompletableFuture.completedFuture(recall(inquiry));
  }

  private Optional<CallOutcome> recall(OutcomeQuery inquiry) {
    Reduction stored = store.reductions().get(inquiry.identity, storedKey(inquiry.key));
    if (stored == null || !stored.value().refs().stream().allMatch(store.contents()::isComplete)) {
      return Optional.empty();
    }
    byte[] note = stored.note();
    CallOutcome.Kind kind =
        note.length > 0 && note[0] == EXPANSION
            ? CallOutcome.Kind.EXPANSION
            : CallOutcome.Kind.VALUE;
    byte[] reads = Arrays.copyOfRange(note, Math.min(1, note.length), note.length);
    return Optional.of(new CallOutcome(kind, stored.value().toBytes(), 0, reads));
  }

  private void remember(OutcomeQuery inquiry, CallOutcome outcome) {
    byte[] note = outcome.kind() == CallOutcome.Kind.VALUE ? new byte[0] : new byte[] {EXPANSION};
    if (outcome.reads().length > 0) {
      note = Bytes.concat(new byte[] {OBSERVED}, outcome.reads());
    }
    store
        .reductions()
        .put(
            inquiry.identity,
            storedKey(inquiry.key),
            new Reduction(Value.fromBytes(outcome.bytes()), 0, 0, note));
  }

  /** A key that no engine looks up, since these reductions lack the notes that an engine needs. */
  private Hash storedKey(Hash key) {
    return store.digest().hash(("worker " + key).getBytes(UTF_8));
  }
}
