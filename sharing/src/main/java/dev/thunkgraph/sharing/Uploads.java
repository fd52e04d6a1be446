package dev.thunkgraph.sharing;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.sharing.backend.Backend;
import dev.thunkgraph.store.Contents;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.cache.SharedCache.Result;
import dev.thunkgraph.store.records.TreeFormat;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends results to the cache in the background: first all their content, and then their entry. Two
 * machines that add to one entry at once may lose one of the results, which is then a miss.
 */
final class Uploads {
  private static final int THREADS = 32;

  /** Sending this much costs no more than asking whether the cache has it. */
  private static final int SMALL_BYTES = 32 << 10;

  /** How much content is copied into an entry for a value, and as much again for its reads. */
  private static final int COPIED_BYTES = 4 << 10;

  /** Deeper parts of a result's reads are those that many results share. */
  private static final int COPIED_LEVELS_OF_READS = 2;

  private final CacheConnection connection;
  private final Inventory inventory;
  private final CacheGeneration generation;
  private final Contents contents;
  private final Transfers transfers;
  private final Executor pool;
  private final AtomicBoolean hasWarned = new AtomicBoolean();
  private volatile boolean isDenied;

  /** The keys that have a job, each with the results that no job has taken yet. */
  private final Map<Hash, Deque<Supplier<@Nullable Result>>> waiting = new HashMap<>();

  /** How many jobs only renew the generation. */
  private int announcing;

  Uploads(
      CacheConnection connection,
      Inventory inventory,
      CacheGeneration generation,
      Contents contents) {
    this.generation = generation;
    this.connection = connection;
    this.inventory = inventory;
    this.contents = contents;
    this.transfers = new Transfers(connection, "upload");
    this.pool = connection.newPool("publish", THREADS);
  }

  synchronized void add(Hash key, Supplier<@Nullable Result> result) {
    if (isDenied || !connection.isUp()) {
      return;
    }
    boolean hasJob = waiting.containsKey(key);
    Deque<Supplier<@Nullable Result>> results =
        waiting.computeIfAbsent(key, first -> new ArrayDeque<>(1));
    results.add(result);
    if (results.size() > CacheEntry.MOST_RESULTS) {
      results.remove();
    }
    if (!hasJob) {
      schedule(key, results);
    }
  }

  /** Has the generation renewed if that is due, though there may be no result to send. */
  synchronized void announce() {
    if (!isDenied && connection.isUp()) {
      announcing++;
      var unused =
          connection
              .submit(
                  pool,
                  false,
                  () -> {
                    generation.announce(this::putGeneration);
                    return true;
                  })
              .thenRun(this::onAnnounced);
    }
  }

  private synchronized void onAnnounced() {
    announcing--;
    notifyAll();
  }

  private void schedule(Hash key, Deque<Supplier<@Nullable Result>> results) {
    var unused =
        connection
            .submit(pool, false, () -> publish(key, takeAll(results)))
            .thenRun(() -> onEnded(key, results));
  }

  private synchronized List<Supplier<@Nullable Result>> takeAll(
      Deque<Supplier<@Nullable Result>> results) {
    List<Supplier<@Nullable Result>> taken = List.copyOf(results);
    results.clear();
    return isDenied ? List.of() : taken;
  }

  private synchronized void onEnded(Hash key, Deque<Supplier<@Nullable Result>> results) {
    if (!results.isEmpty() && connection.isUp()) {
      schedule(key, results);
    } else if (waiting.remove(key) != null && waiting.isEmpty()) {
      notifyAll();
    }
  }

  /** An interrupt ends the wait, and stays pending. */
  synchronized void awaitAll() {
    try {
      while (!waiting.isEmpty() || announcing > 0) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean publish(Hash key, List<Supplier<@Nullable Result>> suppliers) throws IOException {
    generation.announce(this::putGeneration);
    if (suppliers.isEmpty()) {
      return false;
    }
    // It is taken first, since a result that is supplied now may be forgotten while it is sent.
    long madeIn = generation.ofNewResults(this::putGeneration);
    List<Result> results = new ArrayList<>();
    for (Supplier<@Nullable Result> supplier : suppliers) {
      Result result = supplier.get();
      if (result != null
          && CacheEntry.sizeOf(result) <= CacheEntry.MOST_BYTES
          && sendContent(result)) {
        results.add(result);
      }
    }
    if (results.isEmpty()) {
      return false;
    }
    // A result with no note rests on its key alone, so no other is of any use beside it.
    boolean mayReplace = generation.hasForgotten();
    CacheEntry entry =
        !mayReplace && results.stream().allMatch(result -> result.note().length == 0)
            ? CacheEntry.EMPTY
            : connection.getEntry(key);
    boolean replaces = mayReplace && results.stream().anyMatch(entry::contradicts);
    // One that is there already moves to the front, since a wrong one may have come before it.
    for (Result result : results) {
      entry = entry.with(new CacheEntry.Offer(result, madeIn, copiesFor(result)));
    }
    boolean isSent = put(CacheEntry.pathOf(key), entry.toBytes(key));
    if (isSent && replaces) {
      generation.noteReplaced();
      announce();
    }
    return isSent;
  }

  /** Returns whether the cache has all that a result names. */
  private boolean sendContent(Result result) {
    Deque<Ref> pending = new ArrayDeque<>(result.value().refs());
    if (result.reads() != null) {
      pending.add(result.reads());
    }
    Set<Ref> seen = new HashSet<>();
    List<CompletableFuture<Boolean>> sent = new ArrayList<>();
    for (Ref next = pending.poll(); next != null; next = pending.poll()) {
      Ref ref = next;
      if (!inventory.hasWhole(ref) && seen.add(ref)) {
        if (ref instanceof Tree tree && contents.hold(tree)) {
          pending.addAll(Transfers.partsOf(tree, contents));
        }
        if (!inventory.has(ref)) {
          sent.add(transfers.begin(ref, () -> send(ref)));
        }
      }
    }
    boolean haveArrived = Transfers.await(sent);
    if (haveArrived) {
      seen.forEach(inventory::noteWhole);
    }
    return haveArrived;
  }

  /** What the store lacks has been left in the cache by an earlier hit, unless it is lost. */
  private boolean send(Ref ref) throws IOException {
    String path = Inventory.pathOf(ref);
    boolean isHere = contents.hold(ref);
    boolean isLarge = ref instanceof Blob blob && blob.size() > SMALL_BYTES;
    boolean isThere =
        (isLarge || !isHere) && !inventory.isDamaged(ref) && connection.send(to -> to.has(path));
    if (!isThere && isHere) {
      isThere =
          ref instanceof Blob blob
              ? put(path, blob.size(), () -> contents.open(blob))
              : put(path, listingOf((Tree) ref));
    }
    if (isThere) {
      inventory.notePresent(ref);
    }
    return isThere;
  }

  private byte[] listingOf(Tree tree) {
    return TreeFormat.write(contents.list(tree));
  }

  private boolean putGeneration(byte[] bytes) {
    return put(CacheGeneration.PATH, bytes);
  }

  private boolean put(String path, byte[] bytes) {
    return put(path, bytes.length, () -> new ByteArrayInputStream(bytes));
  }

  private boolean put(String path, long size, Supplier<InputStream> bytes) {
    try {
      return !isDenied
          && connection.send(
              to -> {
                to.put(path, size, () -> connection.watched(bytes.get()));
                return true;
              });
    } catch (IOException failed) {
      boolean isForGood = failed instanceof Backend.DeniedException;
      if (isForGood) {
        isDenied = true;
      }
      if (connection.isUp() && !hasWarned.getAndSet(true)) {
        connection.warn(
            (isForGood ? "takes no uploads: " : "has not taken an upload of " + size + " bytes: ")
                + CacheConnection.describe(failed));
      }
      return false;
    }
  }

  private List<CacheEntry.Copy> copiesFor(Result result) {
    List<CacheEntry.Copy> copies = new ArrayList<>();
    addCopies(result.value().refs(), Integer.MAX_VALUE, copies);
    if (result.reads() != null) {
      addCopies(List.of(result.reads()), COPIED_LEVELS_OF_READS, copies);
    }
    return copies;
  }

  /** Breadth first, so that listings come before the files in them. */
  private void addCopies(List<Ref> refs, int levels, List<CacheEntry.Copy> copies) {
    Set<Ref> seen = new HashSet<>();
    long room = COPIED_BYTES;
    List<Ref> level = refs;
    for (int depth = 0; depth < levels && !level.isEmpty(); depth++) {
      List<Ref> next = new ArrayList<>();
      for (Ref ref : level) {
        byte[] bytes = room > 0 && seen.add(ref) ? bytesOf(ref, room) : null;
        if (bytes != null && bytes.length <= room) {
          room -= Math.max(Hash.SIZE, bytes.length);
          copies.add(new CacheEntry.Copy(ref instanceof Tree, bytes));
          next.addAll(ref instanceof Tree tree ? Transfers.partsOf(tree, contents) : List.of());
        }
      }
      level = next;
    }
  }

  /** Null if the store lacks it, or if it is a blob of more than {@code most} bytes. */
  private byte @Nullable [] bytesOf(Ref ref, long most) {
    if ((ref instanceof Blob blob && blob.size() > most) || !contents.hold(ref)) {
      return null;
    }
    try {
      return ref instanceof Blob blob ? contents.read(blob) : listingOf((Tree) ref);
    } catch (MissingContentException damaged) {
      return null;
    }
  }
}
