package dev.thunkgraph.store.layout;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.files.FileSync;
import dev.thunkgraph.store.files.FolderListing;
import dev.thunkgraph.store.records.Checksum;
import dev.thunkgraph.store.records.Chunk;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.RecordKey;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The folder {@code large}: a plain file for each large object, named after its owner, of chunks
 * that each end with their checksum. RocksDB would make the writer wait for the disk, and then drop
 * the bytes from the system's cache.
 *
 * <p>An interrupt closes a channel, so only the store's own threads read through one.
 */
public final class LargeFiles implements AutoCloseable {

  private record Held(FileChannel channel, long length) {}

  private final Path store;
  private final Path folder;

  /** A reader holds every file open, as the writer may delete any of them. */
  private final Map<Hash, Held> held = new ConcurrentHashMap<>();

  public LargeFiles(Path store) {
    this.store = store;
    this.folder = store.resolve("large");
  }

  /** Keeps the files that are there now readable until {@link #close}. */
  public void holdAll() {
    for (Hash owner : owners()) {
      try {
        if (!held.containsKey(owner)) {
          long length = Files.size(pathOf(owner));
          held.put(owner, new Held(FileChannel.open(pathOf(owner)), length));
        }
      } catch (NoSuchFileException collected) {
        // A collection has deleted it since the listing.
      } catch (IOException e) {
        throw StoreErrors.cannotUse("read", store, e);
      }
    }
  }

  /** Reads a chunk into {@code buffer}; null if it is absent or damaged. */
  public @Nullable Chunk read(Hash owner, int index, byte[] buffer) {
    try {
      Held open = held.get(owner);
      if (open != null) {
        return read(open.channel, owner, index, buffer);
      }
      try (FileChannel file = FileChannel.open(pathOf(owner))) {
        return read(file, owner, index, buffer);
      }
    } catch (NoSuchFileException absent) {
      return null;
    } catch (IOException e) {
      throw StoreErrors.cannotUse("read", store, e);
    }
  }

  private static @Nullable Chunk read(FileChannel file, Hash owner, int index, byte[] buffer)
      throws IOException {
    ByteBuffer to = ByteBuffer.wrap(buffer, 0, ObjectHead.STRIDE);
    long start = (long) index * ObjectHead.STRIDE;
    while (to.hasRemaining() && file.read(to, start + to.position()) >= 0) {}
    return Checksum.holds(RecordKey.chunk(owner, index), buffer, to.position())
        ? new Chunk(buffer, to.position() - Checksum.SIZE)
        : null;
  }

  /** Whether an object's file is there, and of its length. */
  public boolean has(ObjectHead head) {
    Held open = held.get(head.owner());
    long length = open != null ? open.length : pathOf(head.owner()).toFile().length();
    return length >= head.size() + (long) Checksum.SIZE * head.chunks();
  }

  /** Gives the key and the head of the blob that a file holds, unless that is damaged. */
  public void identify(Hash owner, Digest digest, BiConsumer<byte[], byte[]> heads) {
    Hasher hasher = digest.newHasher();
    long size = 0;
    try (InputStream in = Files.newInputStream(pathOf(owner))) {
      byte[] buffer = new byte[ObjectHead.STRIDE];
      for (int index = 0, length;
          (length = in.readNBytes(buffer, 0, ObjectHead.STRIDE)) > 0;
          index++) {
        if (!Checksum.holds(RecordKey.chunk(owner, index), buffer, length)) {
          return;
        }
        hasher.update(buffer, 0, length - Checksum.SIZE);
        size += length - Checksum.SIZE;
      }
    } catch (NoSuchFileException collected) {
      return;
    } catch (IOException e) {
      throw StoreErrors.cannotUse("read", store, e);
    }
    if (size >= ObjectHead.BULK_SIZE) {
      heads.accept(
          RecordKey.object(Item.Kind.BLOB, hasher.finish()),
          new ObjectHead(size, 0, owner.toBytes()).toBytes());
    }
  }

  /** Each reader lists it, and it costs more to learn why a folder cannot be listed. */
  public void createFolder() throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectory(folder);
    }
  }

  public void moveIn(Path file, Hash owner) throws IOException {
    createFolder();
    Files.move(file, pathOf(owner));
  }

  public boolean exists(Hash owner) {
    return Files.exists(pathOf(owner));
  }

  /** Makes a file and its name survive a loss of power. */
  public void sync(Hash owner) {
    FileSync.all(store, pathOf(owner), folder, store);
  }

  public void delete(Hash owner) {
    try {
      Files.deleteIfExists(pathOf(owner));
    } catch (IOException e) {
      throw StoreErrors.cannotUse("write to", store, e);
    }
  }

  public List<Hash> owners() {
    List<Hash> owners = new ArrayList<>();
    for (String name : FolderListing.of(folder)) {
      try {
        owners.add(Hash.parse(name));
      } catch (IllegalArgumentException foreign) {
        // Such as a file manager's notes.
      }
    }
    return owners;
  }

  public long size() {
    return FolderListing.files(folder).stream().mapToLong(File::length).sum();
  }

  @Override
  public void close() {
    try {
      for (Held file : held.values()) {
        file.channel.close();
      }
    } catch (IOException e) {
      throw StoreErrors.cannotUse("close", store, e);
    }
  }

  private Path pathOf(Hash owner) {
    return folder.resolve(owner.toString());
  }
}
