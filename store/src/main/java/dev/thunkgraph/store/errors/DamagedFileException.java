package dev.thunkgraph.store.errors;

import dev.thunkgraph.store.StoreException;

/** One of RocksDB's files is lost or cannot be read through. A repair deals with that. */
public final class DamagedFileException extends RuntimeException {
  public DamagedFileException(String complaint) {
    super(complaint);
  }

  public StoreException forUser() {
    return new StoreException(
        "a file of the store is damaged (" + getMessage() + "): run 'thunk verify --repair'", this);
  }
}
