package dev.thunkgraph.store;

/** One of RocksDB's files is lost or cannot be read through. A repair deals with that. */
final class DamagedFileException extends RuntimeException {
  DamagedFileException(String complaint) {
    super(complaint);
  }

  StoreException forUser() {
    return new StoreException(
        "a file of the store is damaged (" + getMessage() + "): run 'thunk verify --repair'", this);
  }
}
