package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.bundle.BundleFormat;
import dev.thunkgraph.store.content.HashNumbering;
import dev.thunkgraph.store.content.ObjectReader;
import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.records.Chunk;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectFormat;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.OperatorSet;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionRecord;
import dev.thunkgraph.store.storage.RecordScan;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes results from a store into one file, for {@link Bundle} to read. The file appears, whole,
 * only with {@link #finish}. For one thread; it keeps collections and pins waiting until it is
 * closed.
 */
public final class BundleWriter implements AutoCloseable {
  private static final int PAGE_SIZE = 1 << 20;
  private static final int BUFFER_SIZE = 256 << 10;

  /** About so much of a store is read in order in the time of one look-up. */
  private static final long BYTES_FOR_A_LOOK_UP = 2048;

  private final Store store;
  private final Path file;
  private final Path partial;
  private final FileChannel channel;
  private final OutputStream out;
  private final Hasher heads;
  private final HashNumbering written = HashNumbering.exact();
  private final HashNumbering writtenKeys = HashNumbering.exact();
  private final Set<Item> lacking = new HashSet<>();
  private final ByteWriter page = new ByteWriter(1024);

  /** They go in only if all of them can. */
  private final List<byte[]> racePages = new ArrayList<>();

  private final ByteWriter racePage = new ByteWriter(1024);
  private @Nullable Value result;
  private boolean leavesOutRaces;
  private long position;
  private long objects;
  private long reductions;
  private long racedReductions;
  private long leftOut;
  private boolean closed;

  /** Begins a bundle that will replace {@code file}. */
  public BundleWriter(Store store, Path file) {
    this.store = store;
    this.file = file;
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new StoreException("cannot write " + file + ": it is not a regular file");
    }
    partial =
        file.resolveSibling(".partial-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    try {
      channel = FileChannel.open(partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    } catch (IOException e) {
      throw StoreErrors.cannot("write " + file, e);
    }
    out = new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_SIZE);
    heads = store.digest().newHasher();
    byte[] text = BundleFormat.text(store.digest());
    write(text, text.length);
    heads.update(text, 0, text.length);
    store.maintenance.pauseCollections();
  }

  /**
   * Sets the value that the bundle is for, and adds the content that it names.
   *
   * @throws MissingContentException if some of that is absent or damaged
   */
  public void setResult(Value value) {
    for (Ref ref : value.refs()) {
      if (!addObject(Item.of(ref))) {
        throw new MissingContentException(ref);
      }
    }
    result = value;
  }

  /** Adds an item with all that it names; false if that is not all there, and it is left out. */
  public boolean add(Item item) {
    return item.kind() == Item.Kind.THUNK
        ? writtenKeys.contains(item)
            || addReduction(item.hash(), store.reductions().stored(item.hash()))
        : addObject(item);
  }

  /** Says which reductions to add, by the run and the computation that made them. */
  public interface Makers {
    boolean contains(long run, long computation);
  }

  /** Adds the reductions of some computations, under all their keys. It reads every reduction. */
  public void addMadeBy(Makers makers) {
    store.flush();
    try {
      addBlobsInOrder(makers);
      forEachMadeBy(makers, this::addReduction);
    } catch (DamagedFileException e) {
      throw e.forUser();
    }
  }

  private void forEachMadeBy(Makers makers, BiConsumer<Hash, ReductionRecord> each) {
    RecordScan.all(
        store.storage,
        ColumnFamily.REDUCTIONS,
        (key, record) -> {
          ReductionRecord reduction = store.reductions().counted(record);
          if (reduction != null && makers.contains(reduction.run, reduction.computation)) {
            each.accept(Hash.read(key, 0), reduction);
          }
        });
  }

  /** If reductions name much of the store, reading all of its blobs beats looking each one up. */
  private void addBlobsInOrder(Makers makers) {
    HashNumbering wanted = blobsNamedBy(makers);
    if (wanted.size() * BYTES_FOR_A_LOOK_UP < store.storage.size()) {
      return;
    }
    RecordScan.kind(
        store.storage,
        RecordKey.prefix(Item.Kind.BLOB),
        (key, record) -> {
          Item blob = new Item(Item.Kind.BLOB, RecordKey.hashIn(key));
          if (wanted.find(blob.hash()) != HashNumbering.ABSENT
              && !written.contains(blob)
              && !writeBlob(blob, ObjectHead.parse(record))) {
            lacking.add(blob);
          }
        });
  }

  private HashNumbering blobsNamedBy(Makers makers) {
    LongStream.Builder words = LongStream.builder();
    forEachMadeBy(
        makers,
        (key, reduction) -> {
          for (Item item : reduction.namedIfAble()) {
            if (item.kind() == Item.Kind.BLOB) {
              // With the sign flipped, they sort as hashes do.
              words.add(item.hash().word0() ^ Long.MIN_VALUE);
            }
          }
        });
    HashNumbering blobs = HashNumbering.byFirstWord();
    words.build().sorted().forEach(word -> blobs.add(new Hash(word ^ Long.MIN_VALUE, 0, 0, 0)));
    return blobs;
  }

  /**
   * Leaves out every reduction that a race had a part in. Call it if some that are added may rest
   * on a winner that is not.
   */
  public void leaveOutRaces() {
    leavesOutRaces = true;
  }

  /** Puts the file in its place. */
  public Bundle.Summary finish() {
    endPage();
    if (!leavesOutRaces) {
      racePages.add(racePage.toBytes());
      racePages.forEach(bytes -> writeEntry(BundleFormat.RACES, bytes));
      reductions += racedReductions;
    } else {
      leftOut += racedReductions;
    }

    if (result != null) {
      writeEntry(BundleFormat.RESULT, result.toBytes());
    }
    write(BundleFormat.head(BundleFormat.END, heads.finish(), 0), BundleFormat.HEAD_SIZE);
    try {
      out.close();
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw StoreErrors.cannot("write " + file, e);
    }
    return new Bundle.Summary(
        store.digest(), objects, reductions, leftOut, position, Optional.ofNullable(result));
  }

  /** Deletes what has been written, unless it was finished. */
  @Override
  public void close() {
    if (!closed) {
      closed = true;
      store.maintenance.resumeCollections();
      try (channel) {
        Files.deleteIfExists(partial);
      } catch (IOException e) {
        throw StoreErrors.cannot("delete " + partial, e);
      }
    }
  }

  private boolean addReduction(Hash key, @Nullable ReductionRecord reduction) {
    if (reduction == null || !reduction.isWellFormed()) {
      return false;
    }
    for (Item item : reduction.named()) {
      if (!addObject(item)) {
        leftOut++;
        leavesOutRaces |= reduction.basis == Reduction.Basis.WINNER;
        return false;
      }
    }
    if (writtenKeys.add(new Item(Item.Kind.THUNK, key))) {
      if (reductions + racedReductions == 0) {
        store.flush();
        writeEntry(
            BundleFormat.OPERATORS,
            new OperatorSet(store.storage.get(RecordKey.OPERATORS)).toBytes());
      }
      boolean isRaced = reduction.basis != Reduction.Basis.KEY;
      ByteWriter to = isRaced ? racePage : page;
      to.writeHash(key);
      to.writeBytes(reduction.moved(0));
      reductions += isRaced ? 0 : 1;
      racedReductions += isRaced ? 1 : 0;
    }
    if (page.size() >= PAGE_SIZE) {
      endPage();
    }
    if (racePage.size() >= PAGE_SIZE) {
      racePages.add(racePage.toBytes());
      racePage.truncate(0);
    }
    return true;
  }

  private void endPage() {
    writeEntry(BundleFormat.REDUCTIONS, page.toBytes());
    page.truncate(0);
  }

  /** A tree or value that waits for what it names. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Open(Item item, byte[] bytes, Iterator<Item> named) {}

  private boolean addObject(Item root) {
    if (written.contains(root)) {
      return true;
    }
    Deque<Open> path = new ArrayDeque<>();
    for (Item item = root; item != null; item = nextBelow(path)) {
      RecordScan.checkInterrupt();
      if (!written.contains(item) && (lacking.contains(item) || !open(item, path))) {
        lacking.add(item);
        path.forEach(above -> lacking.add(above.item));
        return false;
      }
    }
    return true;
  }

  /** Writes the objects on the path that wait for nothing more, and gives the next to add. */
  private @Nullable Item nextBelow(Deque<Open> path) {
    while (!path.isEmpty() && !path.peek().named.hasNext()) {
      Open done = path.pop();
      byte[] head =
          BundleFormat.head(
              RecordKey.prefix(done.item.kind()), done.item.hash(), done.bytes.length);
      write(head, head.length);
      write(done.bytes, done.bytes.length);
      endObject(done.item, head);
    }
    return path.isEmpty() ? null : path.peek().named.next();
  }

  private boolean open(Item item, Deque<Open> path) {
    if (item.kind() == Item.Kind.BLOB) {
      return writeBlob(item, store.objects.head(item.kind(), item.hash()));
    }
    byte[] bytes = store.objects.read(item.kind(), item.hash());
    if (bytes == null || ObjectFormat.faultOf(item.kind(), bytes) != null) {
      return false;
    }
    path.push(new Open(item, bytes, ObjectFormat.namedBy(item.kind(), bytes).iterator()));
    return true;
  }

  private boolean writeBlob(Item blob, @Nullable ObjectHead stored) {
    if (stored == null) {
      return false;
    }
    long start = position;
    byte[] head = BundleFormat.head(RecordKey.prefix(blob.kind()), blob.hash(), stored.size());
    write(head, head.length);
    for (ObjectReader reader = store.objects.reader(blob.kind(), blob.hash(), stored);
        reader.hasNext(); ) {
      Chunk chunk = reader.next();
      if (chunk == null) {
        takeBack(start);
        return false;
      }
      write(chunk.bytes(), chunk.length());
    }
    endObject(blob, head);
    return true;
  }

  private void endObject(Item item, byte[] head) {
    heads.update(head, 0, head.length);
    written.add(item);
    objects++;
  }

  private void writeEntry(byte kind, byte[] body) {
    if (body.length > 0) {
      byte[] head = BundleFormat.head(kind, store.digest().hash(body), body.length);
      heads.update(head, 0, head.length);
      write(head, head.length);
      write(body, body.length);
    }
  }

  private void write(byte[] bytes, int length) {
    try {
      out.write(bytes, 0, length);
      position += length;
    } catch (IOException e) {
      throw StoreErrors.cannot("write " + file, e);
    }
  }

  private void takeBack(long start) {
    try {
      out.flush();
      channel.truncate(start);
      position = start;
    } catch (IOException e) {
      throw StoreErrors.cannot("write " + file, e);
    }
  }
}
