package dev.thunkgraph.graph.live;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Rewrite.Assigned.Origin;
import dev.thunkgraph.graph.steps.CellValue;
import dev.thunkgraph.graph.steps.ReactorShape;
import dev.thunkgraph.graph.steps.StructureEdit;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.bytes.ByteReader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads one segment of what a {@link StepPacker} has packed, as {@link Rewrite}s. Its methods throw
 * {@link MalformedDataException} if the bytes are no segment.
 */
public final class StepUnpacker {
  private static final Origin[] ORIGINS = Origin.values();
  private static final Rewrite.Reacted.Ending[] ENDINGS = Rewrite.Reacted.Ending.values();

  private static final CellValue FALSE = immutable(false);
  private static final CellValue TRUE = immutable(true);

  private record Id(long number) implements ComputationId {}

  /** The instance of the step that is being read, which is known only at the end of that. */
  private static final class StepId implements ComputationId {
    long number;

    @Override
    public long number() {
      return number;
    }
  }

  private final ComputationId root;
  private final ByteReader in;
  private final String note;
  private final Map<Integer, ReactorShape> shapes = new HashMap<>();
  private long time;
  private long microstep;

  // What has been read of the next step.
  private StepId step = new StepId();
  private List<Rewrite> effects = new ArrayList<>(2);
  private BitSet variablesRead = new BitSet(0);
  private int signals;
  private int flags;
  private int requestedMode = -1;
  private Rewrite.Reacted.@Nullable Timing timing;

  /** {@code time} and {@code microstep} are those that the segment's {@link Rewrite.Packed} had. */
  public StepUnpacker(long root, long time, long microstep, byte[] segment) {
    this.root = new Id(root);
    this.time = time;
    this.microstep = microstep;
    in = new ByteReader(segment);
    if (in.readByte() != StepPacker.NOTE) {
      throw new MalformedDataException("the steps of a run do not start with a segment");
    }
    note = in.readString();
  }

  /** See {@link StepPacker#beginSegment}. */
  public String note() {
    return note;
  }

  /** The next rewrite; null after the last. */
  public @Nullable Rewrite next() {
    Rewrite rewrite = null;
    while (rewrite == null && in.remaining() > 0) {
      rewrite = readEntry(in.readByte());
    }
    return rewrite;
  }

  /** Null if the entry is only a part of a later rewrite. */
  private @Nullable Rewrite readEntry(int type) {
    return switch (type) {
      case StepPacker.NEXT_MICROSTEP -> new Rewrite.Advanced(root, time, ++microstep);
      case StepPacker.TAG -> {
        time = in.readVarint();
        microstep = in.readVarint();
        yield new Rewrite.Advanced(root, time, microstep);
      }
      case StepPacker.INSTANTIATED -> readInstance();
      case StepPacker.ENDED -> new Rewrite.Ended(id(), null);
      case StepPacker.DETACHED -> new Rewrite.Detached(id());
      case StepPacker.ASSIGNED -> {
        ComputationId id = id();
        int cell = number();
        Origin origin = ORIGINS[number()];
        yield new Rewrite.Assigned(id, cell, value(), origin, 0, 0, 0);
      }
      case StepPacker.FIRED -> {
        ComputationId id = id();
        int cell = number();
        int age = number();
        yield new Rewrite.Assigned(id, cell, value(), Origin.EVENT, id.number(), cell, age);
      }
      case StepPacker.CARRIED ->
          new Rewrite.Assigned(id(), number(), null, Origin.WIRE, in.readVarint(), number(), 0);
      case StepPacker.DELAYED ->
          new Rewrite.Scheduled(id(), -number(), in.readVarint(), null, in.readVarint(), number());
      case StepPacker.ARRIVED -> readArrival();
      case StepPacker.POSTED -> readSchedule(id());
      case StepPacker.SWITCHED -> {
        ComputationId id = id();
        int mode = number();
        int how = number();
        yield new Rewrite.Switched(id, mode, (how & 1) != 0, (how & 2) != 0);
      }
      case StepPacker.REACTED -> endStep();
      default -> {
        readPart(type);
        yield null;
      }
    };
  }

  private void readPart(int type) {
    switch (type) {
      case StepPacker.SET, StepPacker.SET_IN_CHILD ->
          effects.add(
              new Rewrite.Assigned(
                  type == StepPacker.SET ? step : id(),
                  number(),
                  value(),
                  Origin.REACTION,
                  0,
                  0,
                  0));
      case StepPacker.SCHEDULED -> effects.add(readSchedule(step));
      case StepPacker.MUTATED ->
          effects.add(
              new Rewrite.Mutated(step, "", StructureEdit.readAll(new ByteReader(in.readBytes()))));
      case StepPacker.READ -> variablesRead.set(number());
      case StepPacker.DETAILS -> {
        signals = number();
        flags = number();
        requestedMode = number() - 1;
      }
      case StepPacker.TIMED ->
          timing = new Rewrite.Reacted.Timing(in.readVarint(), in.readVarint(), number());
      case StepPacker.SHAPE -> shapes.put(number(), readShape(new ByteReader(in.readBytes())));
      default ->
          throw new MalformedDataException("the steps of a run have the unknown entry " + type);
    }
  }

  private Rewrite endStep() {
    step.number = in.readVarint();
    int reaction = number();
    for (long mask = in.readVarint(); mask != 0; mask &= mask - 1) {
      variablesRead.set(Long.numberOfTrailingZeros(mask));
    }
    Rewrite reacted =
        new Rewrite.Reacted(
            step,
            reaction,
            signals,
            (flags & 2) != 0,
            ENDINGS[flags >> 2],
            variablesRead,
            effects,
            requestedMode,
            (flags & 1) != 0,
            timing);
    step = new StepId();
    effects = new ArrayList<>(2);
    variablesRead = new BitSet(0);
    signals = 0;
    flags = 0;
    requestedMode = -1;
    timing = null;
    return reacted;
  }

  private Rewrite readInstance() {
    ComputationId id = id();
    long parent = in.readVarint();
    int bankIndex = number();
    ReactorShape shape = shapes.get(number());
    if (shape == null) {
      throw new MalformedDataException("the steps of a run name a class that they do not declare");
    }
    return new Rewrite.Instantiated(id, parent, in.readString(), bankIndex, shape);
  }

  private Rewrite readArrival() {
    ComputationId id = id();
    int cell = number();
    long owner = in.readVarint();
    int source = -number();
    int age = number();
    return new Rewrite.Assigned(id, cell, value(), Origin.EVENT, owner, source, age);
  }

  private Rewrite readSchedule(ComputationId id) {
    int cell = number();
    return new Rewrite.Scheduled(id, cell, in.readVarint(), value(), 0, cell);
  }

  private ComputationId id() {
    return new Id(in.readVarint());
  }

  private int number() {
    return (int) in.readVarint();
  }

  private CellValue value() {
    int type = in.readByte();
    return switch (type) {
      case StepPacker.EMPTY -> CellValue.EMPTY;
      case StepPacker.UNRECORDED -> CellValue.UNRECORDED;
      case StepPacker.FALSE -> FALSE;
      case StepPacker.TRUE -> TRUE;
      case StepPacker.LONG -> immutable(in.readSigned());
      case StepPacker.INT -> immutable((int) in.readSigned());
      case StepPacker.DOUBLE ->
          immutable(Double.longBitsToDouble(Long.reverseBytes(in.readVarint())));
      case StepPacker.IMMUTABLE ->
          new CellValue(CellValue.Form.IMMUTABLE, Value.fromBytes(in.readBytes()));
      case StepPacker.FROZEN ->
          new CellValue(CellValue.Form.FROZEN, Value.fromBytes(in.readBytes()));
      default ->
          throw new MalformedDataException("the steps of a run have the unknown value " + type);
    };
  }

  private static CellValue immutable(Object value) {
    return new CellValue(CellValue.Form.IMMUTABLE, Value.of(value));
  }

  @SuppressWarnings("EnumOrdinal")
  private static ReactorShape readShape(ByteReader from) {
    String name = from.readString();
    byte[] code = from.readBytes();
    List<ReactorShape.Part> parts = new ArrayList<>();
    for (int left = from.readCount(), first = 0; left > 0; left--) {
      ReactorShape.Part part =
          new ReactorShape.Part(
              from.readString(),
              ReactorShape.Role.values()[from.readByte()],
              first,
              (int) from.readVarint());
      parts.add(part);
      first += part.width();
    }
    List<String> modes = readNames(from);
    List<ReactorShape.ReactionShape> reactions = new ArrayList<>();
    for (int left = from.readCount(); left > 0; left--) {
      reactions.add(
          new ReactorShape.ReactionShape(from.readString(), from.readByte() == 1, readNames(from)));
    }
    return new ReactorShape(
        name, code.length == 0 ? null : Hash.read(code, 0), parts, modes, reactions);
  }

  private static List<String> readNames(ByteReader from) {
    List<String> names = new ArrayList<>();
    for (int left = from.readCount(); left > 0; left--) {
      names.add(from.readString());
    }
    return names;
  }
}
