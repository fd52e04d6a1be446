package dev.thunkgraph.store.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.files.FileSync;
import dev.thunkgraph.store.files.FolderListing;
import dev.thunkgraph.store.records.Checksum;
import dev.thunkgraph.store.records.RecordKey;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The folder {@code pins}: a second copy of each pin's record, outside RocksDB, in a file that is
 * named after the SHA-256 of the pin's name. A copy is written before the record, and deleted after
 * it. So no kill leaves it the older of the two. A new one is not synced: the first writer after
 * each start of the system writes those that are missing.
 */
public final class PinFiles {
  private static final byte[] KEY = {RecordKey.PIN};

  public final Path store;
  private final Path folder;

  public PinFiles(Path store) {
    this.store = store;
    folder = store.resolve("pins");
  }

  public boolean isEmpty() {
    return FolderListing.of(folder).isEmpty();
  }

  /** The record of a pin; null if its file is absent or damaged. */
  public byte @Nullable [] get(String name) {
    Map.Entry<String, byte[]> pin = read(pathOf(name));
    return pin == null ? null : pin.getValue();
  }

  /** Whether the folder is there and has no file for a pin, not even a damaged one. */
  public boolean lacksFile(String name) {
    return Files.isDirectory(folder) && !Files.exists(pathOf(name));
  }

  /** The records of all whose files are intact, by their names. */
  public SortedMap<String, byte[]> all() {
    SortedMap<String, byte[]> pins = new TreeMap<>();
    for (String file : FolderListing.of(folder)) {
      Map.Entry<String, byte[]> pin = read(folder.resolve(file));
      if (pin != null && pathOf(pin.getKey()).endsWith(file)) {
        pins.put(pin.getKey(), pin.getValue());
      }
    }
    return pins;
  }

  /** In one write and in place, which no kill can leave half done. */
  public void put(String name, byte[] record) {
    ByteWriter out = new ByteWriter(128);
    out.writeBytes(name.getBytes(UTF_8));
    out.writeBytes(record);
    try {
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      try (RandomAccessFile file = new RandomAccessFile(pathOf(name).toFile(), "rw")) {
        file.write(Checksum.append(KEY, out.toBytes()));
      }
    } catch (IOException e) {
      throw StoreErrors.cannotUse("write to", store, e);
    }
  }

  /** Sees to it that a loss of power brings back no older copy. */
  public void sync(String name) {
    FileSync.content(store, pathOf(name));
  }

  /** For good, also through a loss of power. */
  public void remove(String name) {
    try {
      if (Files.deleteIfExists(pathOf(name))) {
        FileSync.all(store, folder);
      }
    } catch (IOException e) {
      throw StoreErrors.cannotUse("write to", store, e);
    }
  }

  /** The rest of an earlier, longer record may follow the checksum. */
  private Map.@Nullable Entry<String, byte[]> read(Path file) {
    try {
      byte[] bytes = Files.isRegularFile(file) ? Files.readAllBytes(file) : new byte[0];
      ByteReader in = new ByteReader(bytes);
      Map.Entry<String, byte[]> pin = Map.entry(new String(in.readBytes(), UTF_8), in.readBytes());
      in.skip(Checksum.SIZE);
      return Checksum.holds(KEY, bytes, in.position()) ? pin : null;
    } catch (NoSuchFileException | MalformedDataException lost) {
      return null;
    } catch (IOException e) {
      throw StoreErrors.cannotUse("read", store, e);
    }
  }

  private Path pathOf(String name) {
    return folder.resolve(Digest.SHA256.hash(name.getBytes(UTF_8)).toString());
  }
}
