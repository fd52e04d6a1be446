package dev.thunkgraph.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Bytes;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Reduction;
import dev.thunkgraph.store.Store;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Sees to it that the cluster runs a key once, whoever asks. Each key has a registrar, chosen among
 * the workers by its hash, who remembers which worker claimed it; that one keeps the result. Only
 * results are shared: after a failure or a cancellation, the next in line runs the key itself.
 */
final class Claims {
  private static final int REMEMBERED = 200_000;
  private static final byte EXPANSION = 2;
  private static final byte OBSERVED = 3;

  /** Who runs this key? The asker does, if nobody has claimed it but {@code failed}. */
  record Claim(Hash key, Optional<UUID> failed) implements Calls.Request<UUID> {}

  /** What did this key come to? The reply waits while it runs. */
  record Inquiry(Hash identity, Hash key) implements Calls.Request<Optional<Outcome>> {}

  /** An outcome, and the worker that had it from another's order, if one did. */
  record Share(Outcome outcome, Optional<UUID> from) {}

  interface Body {
    /** Returns only if the call was not cancelled. */
    Outcome run() throws InterruptedException, RefusedException;
  }

  private final Grid grid;
  private final Calls rpc;
  private final Store store;
  private final Cache<Hash, UUID> claimants = Caffeine.newBuilder().maximumSize(REMEMBERED).build();
  private final Map<Hash, CompletableFuture<Optional<Outcome>>> running = new ConcurrentHashMap<>();

  Claims(Grid grid, Calls rpc, Store store) {
    this.grid = grid;
    this.rpc = rpc;
    this.store = store;
    rpc.serve(
        Claim.class, (from, claim) -> CompletableFuture.completedFuture(register(from, claim)));
    rpc.serve(
        Inquiry.class,
        (from, inquiry) ->
            CompletableFuture.completedFuture(inquiry)
                .thenComposeAsync(this::outcomeOf, grid.pool));
  }

  /**
   * Runs the body, unless the cluster has its result or is about to.
   *
   * @param givenUp completes if nobody waits for the body any more, though it may still be running
   */
  Share once(Inquiry inquiry, CompletableFuture<?> givenUp, Body body)
      throws InterruptedException, RefusedException {
    UUID self = grid.self();
    Optional<UUID> failed = Optional.empty();
    while (true) {
      Optional<Outcome> known = Calls.await(outcomeOf(inquiry));
      if (known.isPresent()) {
        return new Share(known.get(), Optional.of(self));
      }
      CompletableFuture<Optional<Outcome>> mine = new CompletableFuture<>();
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
          Outcome outcome = body.run();
          if (outcome.isShareable()) {
            remember(inquiry, outcome);
            mine.complete(Optional.of(outcome));
          }
          return new Share(outcome, Optional.empty());
        }
      } finally {
        // Nobody waits for a worker that is itself waiting, so there can be no ring of them.
        withdraw.run();
      }
      known = Calls.await(rpc.call(claimant, inquiry).exceptionally(gone -> Optional.empty()));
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
        : Calls.await(rpc.call(registrar, claim).exceptionally(gone -> self));
  }

  /** A join or a leave changes the registrar only of the keys that have the most for that node. */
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

  private CompletableFuture<Optional<Outcome>> outcomeOf(Inquiry inquiry) {
    CompletableFuture<Optional<Outcome>> coming = running.get(inquiry.key);
    return coming != null ? coming : CompletableFuture.completedFuture(recall(inquiry));
  }

  private Optional<Outcome> recall(Inquiry inquiry) {
    Reduction stored = store.reductions().get(inquiry.identity, storedKey(inquiry.key));
    if (stored == null || !stored.value().refs().stream().allMatch(store.contents()::isComplete)) {
      return Optional.empty();
    }
    byte[] note = stored.note();
    Outcome.Kind kind =
        note.length > 0 && note[0] == EXPANSION ? Outcome.Kind.EXPANSION : Outcome.Kind.VALUE;
    byte[] reads = Arrays.copyOfRange(note, Math.min(1, note.length), note.length);
    return Optional.of(new Outcome(kind, stored.value().toBytes(), 0, reads));
  }

  private void remember(Inquiry inquiry, Outcome outcome) {
    byte[] note = outcome.kind() == Outcome.Kind.VALUE ? new byte[0] : new byte[] {EXPANSION};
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

  /** These reductions lack what an engine notes in its own, so one must never find them. */
  private Hash storedKey(Hash key) {
    return store.digest().hash(("worker " + key).getBytes(UTF_8));
  }
}
