package dev.thunkgraph.store.storage;

import dev.thunkgraph.hashing.Hash;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** A {@link Storage} that this process reaches itself, with what upkeep and pins need of that. */
public interface LocalStorage extends Storage {
  /**
   * Frees the large chunks of an object or run, at once and not in order with other writes.
   *
   * @param chunk the key of any of them
   */
  void dropBulk(byte[] chunk);

  /** For each object or run that has large chunks, the key of one or more; uploads left out. */
  List<byte[]> bulkChunks();

  /** Gives the key and a new head for the large chunks of an owner, if they are intact. */
  void identifyBulk(Hash owner, BiConsumer<byte[], byte[]> heads);

  /** The part of {@link #size()} that no record accounts for. */
  long overhead();

  /** Runs work that frees space, with the room that the store keeps for that. */
  <T> T withReserve(Supplier<T> work);

  /**
   * Gives the space of removed records back. It throws {@link
   * dev.thunkgraph.store.errors.DamagedFileException}. Returns false if the disk lacks the room to
   * finish.
   */
  boolean reclaim();

  /** Replaces damaged files with what can still be read of them. */
  void salvage();

  /** Waits until the chunks of all large objects survive a loss of power. */
  void syncBulk();

  /** Flushes, and makes the records survive a loss of power too. */
  void sync();
}
