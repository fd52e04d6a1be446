package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Value;

/** A question that an asking operator put about its source tree, with its answer. */
public final class Reading {
  final Sources.Query query;

  /** The deepest path that holds all that was looked at. */
  final String footprint;

  private final String path;
  private final Value answer;

  Reading(Sources.Query query, String path, Value answer, String footprint) {
    this.query = query;
    this.path = path;
    this.answer = answer;
    this.footprint = footprint;
  }

  /** "file", "folder", "list" or "exists", after the method of {@link Context}. */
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
