package dev.thunkgraph.graph.sources;

import dev.thunkgraph.hashing.Value;

/** A question that an asking operator put about its source tree, with its answer. */
public final class SourceRead {
  public final SourceReader.Query query;

  /** The deepest path that holds all that was looked at. */
  public final String footprint;

  private final String path;
  private final Value answer;

  public SourceRead(SourceReader.Query query, String path, Value answer, String footprint) {
    this.query = query;
    this.path = path;
    this.answer = answer;
    this.footprint = footprint;
  }

  /** "file", "folder", "list" or "exists", after the method of {@code Context}. */
  public String query() {
    return query.word;
  }

  public String path() {
    return path;
  }

  public Value answer() {
    return answer;
  }
}
