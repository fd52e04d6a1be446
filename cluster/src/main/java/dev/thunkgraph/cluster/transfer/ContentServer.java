package dev.thunkgraph.cluster.transfer;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import dev.thunkgraph.cluster.Traffic;
import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.cluster.ignite.Grid;
import dev.thunkgraph.cluster.ignite.Rpc;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.Contents;
import dev.thunkgraph.store.MissingContentException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.SortedMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Serves blobs and tree listings to other nodes: those in this node's stores, and blobs that are
 * offered from files or memory.
 *
 * <p>A download is one stream, sent a chunk for each request. For each reference it has a byte that
 * is 1 if the content is here, and then a blob's bytes, or the length and bytes of a listing.
 */
public final class ContentServer {
  private static final int CHUNK_SIZE = 1 << 20;

  /** Asks which of these are here. Of a tree, only the listing counts. */
  record Want(List<Ref> refs) implements Rpc.Request<List<Boolean>> {}

  record Pull(List<Ref> refs) implements Rpc.Request<Chunk> {}

  record More(long stream) implements Rpc.Request<Chunk> {}

  record Drop(long stream) implements Rpc.Request<Boolean> {}

  @SuppressWarnings("ArrayRecordComponent")
  record Chunk(long stream, byte[] bytes, boolean isLast) {}

  /** Bytes that are in no store. */
  public interface BlobSource {
    InputStream open() throws IOException;
  }

  private record Download(UUID reader, InputStream bytes, Queue<Ref> left) {
    void close() {
      // Closing a sequence opens all that is still to come.
      left.clear();
      try {
        bytes.close();
      } catch (IOException e) {
        // Nothing was written to it.
      }
    }
  }

  private Traffic traffic = new Traffic(0, 0, 0, 0);

  private final List<Contents> stores = new CopyOnWriteArrayList<>();
  private final ListMultimap<Blob, BlobSource> offers =
      Multimaps.synchronizedListMultimap(LinkedListMultimap.create());
  private final Map<Long, Download> streams = new ConcurrentHashMap<>();
  private final AtomicLong numbers = new AtomicLong();

  public ContentServer(Grid grid, Rpc rpc) {
    rpc.serveSlowly(Want.class, (from, want) -> want.refs.stream().map(this::has).toList());
    rpc.serveSlowly(Pull.class, this::start);
    rpc.serveSlowly(More.class, (from, more) -> next(more.stream));
    rpc.serveSlowly(Drop.class, (from, drop) -> drop(drop.stream));
    grid.watch(
        () ->
            streams.forEach(
                (number, stream) -> {
                  if (!grid.isAlive(stream.reader)) {
                    drop(number);
                  }
                }));
  }

  /** The blobs that this node has sent and received. */
  public synchronized Traffic traffic() {
    return traffic;
  }

  private synchronized void countSent(Blob blob) {
    traffic =
        new Traffic(
            traffic.sentBlobs() + 1,
            traffic.sentBytes() + blob.size(),
            traffic.receivedBlobs(),
            traffic.receivedBytes());
  }

  synchronized void countReceived(Blob blob) {
    traffic =
        new Traffic(
            traffic.sentBlobs(),
            traffic.sentBytes(),
            traffic.receivedBlobs() + 1,
            traffic.receivedBytes() + blob.size());
  }

  public void add(Contents store) {
    stores.add(store);
  }

  public void remove(Contents store) {
    stores.remove(store);
  }

  /** Offers a blob until the action that this returns is run. */
  public Runnable offer(Blob blob, BlobSource source) {
    offers.put(blob, source);
    return () -> offers.remove(blob, source);
  }

  /** Whether a store has a blob, or the listing of a tree. */
  static boolean holds(Contents store, Ref ref) {
    return ref instanceof Tree tree ? listing(store, tree).isPresent() : store.isComplete(ref);
  }

  public static Optional<SortedMap<String, TreeEntry>> listing(Contents store, Tree tree) {
    try {
      return Optional.of(store.list(tree));
    } catch (MissingContentException absent) {
      return Optional.empty();
    }
  }

  /** The blobs and trees that a listing names. */
  public static List<Ref> refsIn(Map<String, TreeEntry> listing) {
    List<Ref> refs = new ArrayList<>();
    for (TreeEntry entry : listing.values()) {
      if (entry instanceof Tree tree) {
        refs.add(tree);
      } else if (entry instanceof TreeEntry.File file) {
        refs.add(file.blob());
      }
    }
    return refs;
  }

  private boolean has(Ref ref) {
    return (ref instanceof Blob && offers.containsKey(ref)) || storeOf(ref).isPresent();
  }

  private Optional<Contents> storeOf(Ref ref) {
    return stores.stream().filter(store -> holds(store, ref)).findFirst();
  }

  private Chunk start(UUID reader, Pull pull) {
    long number = numbers.incrementAndGet();
    Queue<Ref> left = new ConcurrentLinkedQueue<>(pull.refs);
    Iterator<InputStream> parts =
        Iterators.transform(Iterables.consumingIterable(left).iterator(), this::open);
    streams.put(
        number,
        new Download(reader, new SequenceInputStream(Iterators.asEnumeration(parts)), left));
    return next(number);
  }

  private InputStream open(Ref ref) {
    InputStream bytes = ref instanceof Blob blob ? openBlob(blob) : openListing((Tree) ref);
    InputStream mark = new ByteArrayInputStream(new byte[] {(byte) (bytes == null ? 0 : 1)});
    return bytes == null ? mark : new SequenceInputStream(mark, bytes);
  }

  /** A store comes first, since an offered file may have changed. */
  private @Nullable InputStream openBlob(Blob blob) {
    List<BlobSource> sources = new ArrayList<>();
    storeOf(blob).ifPresent(store -> sources.add(() -> store.open(blob)));
    sources.addAll(Lists.reverse(Arrays.asList(offers.get(blob).toArray(new BlobSource[0]))));
    for (BlobSource source : sources) {
      try {
        InputStream bytes = source.open();
        countSent(blob);
        return bytes;
      } catch (IOException | MissingContentException gone) {
        // The next may still have it.
      }
    }
    return null;
  }

  private @Nullable InputStream openListing(Tree tree) {
    for (Contents store : stores) {
      // Its order is no part of a listing, and a comparator would have to travel with it.
      byte[] bytes = listing(store, tree).map(Map::copyOf).map(MessageCodec::encode).orElse(null);
      if (bytes != null) {
        return new ByteArrayInputStream(
            ByteBuffer.allocate(Integer.BYTES + bytes.length)
                .putInt(bytes.length)
                .put(bytes)
                .array());
      }
    }
    return null;
  }

  private Chunk next(long number) {
    boolean isLast = true;
    try {
      byte[] bytes =
          requireNonNull(streams.get(number), "the stream was dropped")
              .bytes
              .readNBytes(CHUNK_SIZE);
      isLast = bytes.length < CHUNK_SIZE;
      return new Chunk(number, bytes, isLast);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      if (isLast) {
        drop(number);
      }
    }
  }

  private boolean drop(long number) {
    Download stream = streams.remove(number);
    if (stream != null) {
      stream.close();
    }
    return true;
  }
}
