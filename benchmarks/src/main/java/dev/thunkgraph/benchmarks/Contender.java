package dev.thunkgraph.benchmarks;

/** A way to work out a whole shape. Its word names its method of {@link OverheadBenchmark}. */
enum Contender {
  IN_MEMORY("in memory"),
  ON_DISK("on disk"),
  FILLED_STORE("on disk, among a million other results"),
  ASKING("asking, in memory"),
  BOTTOM_UP("in memory, bottom-up"),
  BY_COLUMNS("in memory, built by columns"),
  DEPTH_FIRST("in memory, built depth first");

  final String title;

  Contender(String title) {
    this.title = title;
  }
}
