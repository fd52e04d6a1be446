package dev.thunkgraph.cluster.transfer;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.Lists;
import com.google.common.io.ByteStreams;
import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.cluster.ignite.Rpc;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.Contents;
import dev.thunkgraph.store.StoreException;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Downloads the blobs and trees that a store lacks from whichever node has them. The store hashes
 * all that arrives, so nothing is ever kept under a wrong hash.
 */
public final class ContentFetcher {
  /** On a worker, the submitter of this thread's work: the node most likely to have its inputs. */
  public static final ThreadLocal<@Nullable UUID> SUBMITTER = new ThreadLocal<>();

  private static final int REFS_PER_CALL = 10_000;
  private static final int TREES_REMEMBERED = 100_000;

  private final boolean remembers;
  private final Rpc rpc;
  private final ContentServer contentServer;
  private final Contents store;
  private final Supplier<Collection<UUID>> others;
  private final Map<Ref, CountDownLatch> coming = new ConcurrentHashMap<>();

  /** Trees that were found to be all here, so that the next command need not walk them. */
  private final Cache<Ref, Boolean> complete;

  /**
   * A fetcher that asks the nodes that {@code others} gives.
   *
   * @param remembers whether its owner calls {@link #forget} when content turns out to be missing
   */
  public ContentFetcher(
      Rpc rpc,
      ContentServer contentServer,
      Contents store,
      Supplier<Collection<UUID>> others,
      boolean remembers) {
    this.complete =
        Caffeine.newBuilder().maximumSize(TREES_REMEMBERED).executor(Runnable::run).build();
    this.remembers = remembers;
    this.rpc = rpc;
    this.contentServer = contentServer;
    this.store = store;
    this.others = others;
  }

  /**
   * Fetches what any node has.
   *
   * @param whole whether to go beneath the listings of trees
   * @param likely the node to try before all are asked
   * @return what none has
   * @throws CancellationException if this thread is interrupted, which it then stays
   */
  public List<Ref> fetch(Collection<? extends Ref> refs, boolean whole, @Nullable UUID likely) {
    // No collection drops what the caller has asked for, as long as it keeps these objects.
    refs.forEach(store::hold);
    Set<Ref> seen = new HashSet<>(refs);
    List<Ref> absent = new ArrayList<>();
    for (List<Ref> level = List.copyOf(seen); !level.isEmpty(); ) {
      for (List<Ref> some : Lists.partition(lacking(level), REFS_PER_CALL)) {
        absent.addAll(bring(some, likely));
      }
      level = whole ? beneath(level, seen) : List.of();
    }
    if (remembers && whole && absent.isEmpty()) {
      seen.stream().filter(Tree.class::isInstance).forEach(tree -> complete.put(tree, true));
    }
    return absent;
  }

  public void forget() {
    complete.invalidateAll();
  }

  /** Whether all of it is here or on another node. Only listings are fetched. */
  public boolean finds(Ref root) {
    Set<Ref> seen = new HashSet<>(List.of(root));
    for (List<Ref> level = List.of(root); !level.isEmpty(); level = beneath(level, seen)) {
      if (!fetch(level.stream().filter(Tree.class::isInstance).toList(), false, null).isEmpty()) {
        return false;
      }
    }
    Set<Ref> wanted = new HashSet<>(lacking(seen));
    askAll(wanted, (node, held) -> held.forEach(wanted::remove));
    return wanted.isEmpty();
  }

  private List<Ref> lacking(Collection<Ref> refs) {
    return refs.stream().filter(ref -> !ContentServer.holds(store, ref)).toList();
  }

  private List<Ref> beneath(List<Ref> level, Set<Ref> seen) {
    List<Ref> next = new ArrayList<>();
    for (Ref ref : level) {
      if (ref instanceof Tree tree && complete.getIfPresent(tree) == null) {
        ContentServer.listing(store, tree)
            .ifPresent(
                listing ->
                    ContentServer.refsIn(listing).stream().filter(seen::add).forEach(next::add));
      }
    }
    return next;
  }

  /** Downloads these, but waits for any that another thread is downloading already. */
  private List<Ref> bring(List<Ref> refs, @Nullable UUID likely) {
    List<Ref> absent = new ArrayList<>();
    for (List<Ref> left = refs; !left.isEmpty(); ) {
      CountDownLatch done = new CountDownLatch(1);
      List<Ref> mine = new ArrayList<>();
      Map<Ref, CountDownLatch> theirs = new HashMap<>();
      for (Ref ref : left) {
        CountDownLatch other = coming.putIfAbsent(ref, done);
        if (other == null) {
          mine.add(ref);
        } else {
          theirs.put(ref, other);
        }
      }
      try {
        absent.addAll(pullFromAny(lacking(mine), likely));
      } finally {
        mine.forEach(coming::remove);
        done.countDown();
      }
      try {
        for (CountDownLatch other : theirs.values()) {
          other.await();
        }
      } catch (InterruptedException e) {
        throw interrupted();
      }
      left = lacking(theirs.keySet());
    }
    return absent;
  }

  private Set<Ref> pullFromAny(List<Ref> refs, @Nullable UUID likely) {
    Set<Ref> wanted = new LinkedHashSet<>(refs);
    if (likely != null) {
      pull(likely, refs, wanted);
    }
    askAll(
        wanted,
        (node, held) -> {
          // A stream breaks off at a damaged blob, which must not take the others with it.
          if (!pull(node, held, wanted)) {
            held.stream()
                .filter(wanted::contains)
                .toList()
                .forEach(ref -> pull(node, List.of(ref), wanted));
          }
        });
    return wanted;
  }

  /** Tells {@code onHeld} what each node has of {@code wanted}, until that is empty. */
  private void askAll(Set<Ref> wanted, BiConsumer<UUID, List<Ref>> onHeld) {
    if (wanted.isEmpty()) {
      return;
    }
    List<Ref> asked = List.copyOf(wanted);
    Collection<UUID> nodes = others.get();
    BlockingQueue<Map.Entry<UUID, List<Boolean>>> answers = new LinkedBlockingQueue<>();
    for (UUID node : nodes) {
      var unused =
          rpc.call(node, new ContentServer.Want(asked))
              .exceptionally(gone -> List.of())
              .thenAccept(has -> answers.add(Map.entry(node, has)));
    }
    try {
      for (int left = nodes.size(); left > 0 && !wanted.isEmpty(); left--) {
        Map.Entry<UUID, List<Boolean>> answer = answers.take();
        List<Ref> held = new ArrayList<>();
        for (int i = 0; i < answer.getValue().size(); i++) {
          if (answer.getValue().get(i) && wanted.contains(asked.get(i))) {
            held.add(asked.get(i));
          }
        }
        onHeld.accept(answer.getKey(), held);
      }
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  /** Takes what arrives out of {@code wanted}. Returns false if the stream broke off. */
  private boolean pull(UUID node, List<Ref> refs, Set<Ref> wanted) {
    if (refs.isEmpty()) {
      return true;
    }
    try (DataInputStream in = new DataInputStream(new RemoteContentStream(rpc, node, refs))) {
      for (Ref ref : refs) {
        if (in.readBoolean()) {
          if (!receive(ref, in).equals(ref)) {
            return false;
          }
          wanted.remove(ref);
        }
      }
      return true;
    } catch (IOException | StoreException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw interrupted();
      }
      if (e instanceof StoreException own
          && !(own.getCause() instanceof RemoteContentStream.BrokenException)) {
        throw own;
      }
      return false;
    }
  }

  private Ref receive(Ref ref, DataInputStream in) throws IOException {
    if (ref instanceof Blob blob) {
      Blob stored = store.put(ByteStreams.limit(in, blob.size()));
      contentServer.countReceived(stored);
      return stored;
    }
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    @SuppressWarnings("unchecked") // A ContentServer wrote it from such a map.
    Map<String, TreeEntry> listing = MessageCodec.decode(bytes, Map.class);
    return store.putTree(listing);
  }

  private static CancellationException interrupted() {
    Thread.currentThread().interrupt();
    return new CancellationException("interrupted while fetching content");
  }
}
