package dev.thunkgraph.graph.steps;

import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What one reactor instance did in an execution.
 *
 * @param steps how many times a reaction or mutation of its own was due
 * @param reused how many of those the store answered
 * @param isPure whether all its reactions are declared pure
 * @param bounds for a main reactor, where the execution started and ended, as text by name
 */
public record StepTally(long steps, long reused, boolean isPure, SortedMap<String, String> bounds) {
  /** How many of its steps ran. */
  public long executed() {
    return steps - reused;
  }

  /** Whether it took steps, and none of them ran. */
  public boolean isAllReused() {
    return steps > 0 && reused == steps;
  }

  public void writeTo(ByteWriter out) {
    out.writeVarint(steps);
    out.writeVarint(reused);
    out.writeByte(isPure ? 1 : 0);
    out.writeVarint(bounds.size());
    bounds.forEach(
        (name, text) -> {
          out.writeString(name);
          out.writeString(text);
        });
  }

  public static StepTally read(ByteReader in) {
    long steps = in.readVarint();
    long reused = in.readVarint();
    boolean isPure = in.readByte() == 1;
    SortedMap<String, String> bounds = new TreeMap<>();
    for (int left = in.readCount(); left > 0; left--) {
      bounds.put(in.readString(), in.readString());
    }
    return new StepTally(steps, reused, isPure, bounds);
  }
}
