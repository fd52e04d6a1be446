package dev.thunkgraph.graph.history;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;

/** A value as the record of a run has it. {@link History#read} gives the value itself. */
public sealed interface RecordedValue {
  /** One line of about {@code limit} characters at most. */
  String toString(int limit);

  record Small(Value value) implements RecordedValue {
    @Override
    public String toString(int limit) {
      return value.toString(limit);
    }
  }

  /** A value that is in the store under its hash, for as long as that keeps it. */
  record Large(Hash hash, long size) implements RecordedValue {
    @Override
    public String toString(int limit) {
      return "value " + hash.abbreviated() + " (" + size + " bytes)";
    }
  }
}
