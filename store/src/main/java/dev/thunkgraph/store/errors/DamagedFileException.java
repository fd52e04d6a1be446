package dev.thunkgraph.store.errors;

import dev.thunkgraph.store.StoreException;

/**
 * Thrown inside the store when one of RocksDB's files is lost or cannot be read to its end. {@link
 * #forUser} turns it into advice to repair.
 */
public final class DamagedFileException extends RuntimeException {
  public DamagedFileException(String complaint) {
    super(complaint);
  }

  public StoreException forUser() {
    return new StoreException(
        "a file of the store is damaged (" + getMessage() + "): run 'thunk verify --repair'", this);
  }
}
