package dev.thunkgraph.store;

/** The column families of the database. */
enum Family {
  /** Objects, runs and tables. */
  RECORDS("default"),
  /** Apart, because their files are made outside RocksDB and would overlap all others. */
  REDUCTIONS("reductions"),
  /** Files that each hold chunks of one run. They are never merged, only deleted. */
  BULK("bulk");

  final String title;

  Family(String title) {
    this.title = title;
  }
}
