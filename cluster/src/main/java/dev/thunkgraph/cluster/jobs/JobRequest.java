package dev.thunkgraph.cluster.jobs;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.cluster.code.OperatorPayload;
import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * What a submitter sends a worker to run: one or more calls of one operator.
 *
 * @param calls for each its key, and its arguments: 0 and an encoding, or else 1 plus an index in
 *     {@code large}
 * @param large the encodings of large arguments, which travel only if the worker lacks them
 */
@SuppressWarnings("ArrayRecordComponent")
public record JobRequest(OperatorPayload operator, Mode mode, byte[] calls, List<Blob> large) {
  /** A larger value goes by hash. */
  public static final int INLINE_SIZE = 16 << 10;

  public enum Mode {
    /** Short tasks, which cost less to run than to look up. */
    BATCH,
    /** One task, which shares any execution or stored result of its key. */
    SHARED,
    /** One task that must run. */
    FRESH
  }

  /** One call, as a worker reads it. */
  public record Call(Hash key, List<Value> arguments) {}

  /**
   * The request for some tasks. Each large argument is passed to {@code offer}, to be fetched by
   * its hash.
   */
  public static JobRequest of(
      OperatorPayload operator,
      Mode mode,
      List<Task> tasks,
      Hasher hasher,
      BiConsumer<Blob, Value> offer) {
    ByteWriter out = new ByteWriter(64 * tasks.size());
    Map<Blob, Integer> large = new LinkedHashMap<>();
    for (Task task : tasks) {
      List<Value> arguments = task.arguments();
      out.writeHash(task.key());
      out.writeVarint(arguments.size());
      for (Value argument : arguments) {
        if (argument.size() <= INLINE_SIZE) {
          out.writeVarint(0);
          out.writeVarint(argument.size());
          argument.writeTo(out);
          continue;
        }
        Blob blob = new Blob(argument.hash(hasher), argument.size());
        if (large.putIfAbsent(blob, large.size()) == null) {
          offer.accept(blob, argument);
        }
        out.writeVarint(1 + requireNonNull(large.get(blob)));
      }
    }
    return new JobRequest(operator, mode, out.toBytes(), List.copyOf(large.keySet()));
  }

  /** Reads the next call, given the values of {@link #large}. */
  public static Call read(ByteReader in, List<Value> large, ClassLoader loader) {
    Hash key = in.readHash();
    Value[] arguments = new Value[in.readCount()];
    for (int i = 0; i < arguments.length; i++) {
      int index = (int) in.readVarint();
      arguments[i] = index == 0 ? MessageCodec.bind(in.readBytes(), loader) : large.get(index - 1);
    }
    return new Call(key, List.of(arguments));
  }
}
