package dev.thunkgraph.store.records;

/** The column families of the database. */
public enum ColumnFamily {
  /** Objects, runs and tables. */
  RECORDS("default"),
  /** Apart, because their files are made outside RocksDB and would overlap all others. */
  REDUCTIONS("reductions"),
  /** Files that each hold chunks of one run. They are never merged, only deleted. */
  BULK("bulk");

  public final String title;

  ColumnFamily(String title) {
    this.title = title;
  }
}
