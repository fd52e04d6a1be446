package dev.thunkgraph.graph.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the {@link Event}s of one chunk, each into this object's fields. It allocates nothing
 * until text or a value is asked for, since a run may have many millions.
 */
final class EventReader {
  private static final int THUNK = 0;
  private static final int LARGE = 1;
  private static final int INLINE = 2;

  private final int chunk;
  private final byte[] bytes;
  private final ByteReader in;
  private int start;
  private long lastId;
  private int labelAt;
  private int labelLength;

  /** Where the event's hash is, and where its strings, parts or values start. */
  private int hashAt;

  private int restAt;
  private int lastArgumentAt;

  int type;

  // These two are right only if the chunk is read from its start.
  long id;
  long micros;

  /** The argument, the target of a link, or the computation that made a reduction. */
  long other;

  /** The operator, the position of an argument, the thread, or the run that made a reduction. */
  long number;

  long nanos;
  Optional<String> worker = Optional.empty();
  long resultSize;
  int arity;

  /** By shortcut; done before the latest root; failed by its own throw; or a mutation. */
  boolean flag;

  EventReader(int chunk, byte[] bytes, int offset, int end) {
    this.chunk = chunk;
    this.bytes = bytes;
    this.in = new ByteReader(bytes, offset, end - offset);
  }

  EventReader(int chunk, byte[] bytes, int offset) {
    this(chunk, bytes, offset, bytes.length);
  }

  /** The chunk and offset of the event. Later events have greater positions. */
  long position() {
    return (long) chunk << 32 | start;
  }

  boolean isOfComputation() {
    return type >= Event.ROOT && type != Event.TRUNCATED && type != Event.DIRECTORY;
  }

  boolean next() {
    if (in.remaining() == 0) {
      return false;
    }
    start = in.position();
    type = in.readByte();
    if (isOfComputation()) {
      id = id();
    }
    restAt = in.position();
    switch (type) {
      case Event.BECAME -> readThunk();
      case Event.NEEDS -> {
        number = in.readVarint();
        other = id();
      }
      case Event.RESOLVED -> hashAt = in.skip(Hash.SIZE);
      case Event.EXECUTED, Event.VISITED -> {
        micros += in.readSigned();
        nanos = in.readVarint();
        number = in.readVarint();
        worker = type == Event.VISITED ? Optional.of(in.readString()) : Optional.empty();
        type = Event.EXECUTED;
      }
      case Event.DONE -> resultSize = skipValue(in);
      case Event.LINKED -> other = id();
      default -> readRareEvent();
    }
    return true;
  }

  private long id() {
    lastId += in.readSigned();
    return lastId;
  }

  private void readThunk() {
    number = in.readVarint();
    hashAt = in.skip(Hash.SIZE);
    skipLabel();
    arity = in.readCount();
    restAt = in.position();
    for (int i = 0; i < arity; i++) {
      lastArgumentAt = in.position();
      skipValue(in);
    }
  }

  private void readRareEvent() {
    switch (type) {
      case Event.RECALLED -> {
        flag = in.readByte() == 1;
        number = in.readVarint();
        other = in.readVarint();
      }
      case Event.CONVERGED -> {
        number = in.readVarint();
        flag = in.readByte() == 1;
        skipLabel();
      }
      case Event.ROOT -> micros += in.readSigned();
      case Event.RUNNING -> {
        micros += in.readSigned();
        number = in.readVarint();
      }
      case Event.READ -> {
        for (int left = in.readCount(); left > 0; left--) {
          skipBytes();
          skipBytes();
          skipValue(in);
        }
      }
      case Event.REPLACED -> {
        skipBytes();
        lastArgumentAt = in.position();
        flag = bytes[lastArgumentAt] == THUNK;
        skipValue(in);
      }
      case Event.FAILED -> {
        flag = skipBytes() > 0;
        skipBytes();
      }
      case Event.OPERATOR, Event.CLASS -> skipCode();
      case Event.DIRECTORY -> skipBytes();
      case Event.CANCELLED, Event.TRUNCATED -> {}
      default -> throw new MalformedDataException("a run's record has the unknown event " + type);
    }
  }

  private void skipCode() {
    skipBytes();
    if (type == Event.OPERATOR) {
      skipBytes();
      flag = in.readByte() == 1;
    }
    hashAt = in.skip(Hash.SIZE);
    for (int parts = in.readCount(); parts > 0; parts--) {
      skipBytes();
      in.skip(Hash.SIZE);
    }
  }

  private int skipBytes() {
    int length = in.readCount();
    in.skip(length);
    return length;
  }

  private void skipLabel() {
    labelLength = in.readCount();
    labelAt = in.skip(labelLength);
  }

  /** Returns the size of its encoding; 0 for a thunk. */
  private static long skipValue(ByteReader from) {
    long form = from.readVarint();
    if (form >= INLINE) {
      from.skip((int) (form - INLINE));
      return form - INLINE;
    }
    if (form == THUNK) {
      return 0;
    }
    from.skip(Hash.SIZE);
    return from.readVarint();
  }

  /** Stands for the result, or for all that was read, in comparisons. */
  long checksum() {
    return checksum(0, bytes, restAt, in.position() - restAt);
  }

  /** Stands for the arguments that are values, wherever among them the thunks are. */
  long literalsChecksum() {
    ByteReader rest = from(restAt);
    long sum = 0;
    for (int i = 0; i < arity; i++) {
      int from = rest.position();
      if (skipValue(rest) > 0) {
        sum = checksum(sum, bytes, from, rest.position() - from);
      }
    }
    return sum;
  }

  /** The encoding of an argument, which is empty for a thunk; null if it is a large value. */
  @Nullable ByteReader inlineArgument(int position) {
    ByteReader rest = from(restAt);
    for (int i = 0; i < position; i++) {
      skipValue(rest);
    }
    long form = rest.readVarint();
    int length = form == THUNK ? 0 : (int) (form - INLINE);
    return form == LARGE ? null : new ByteReader(bytes, rest.position(), length);
  }

  static long checksum(long seed, byte[] bytes, int from, int length) {
    long sum = seed;
    for (int i = from; i < from + length; i++) {
      sum = (sum + bytes[i] + 129) * 0x9E3779B97F4A7C15L;
      sum ^= sum >>> 29;
    }
    return sum;
  }

  /** That of {@link #hash}. A handle to read it with would be slow until it is compiled. */
  long firstWord() {
    byte[] all = bytes;
    int at = hashAt;
    int high = all[at] << 24 | (all[at + 1] & 0xFF) << 16 | (all[at + 2] & 0xFF) << 8;
    int low = all[at + 4] << 24 | (all[at + 5] & 0xFF) << 16 | (all[at + 6] & 0xFF) << 8;
    return (long) (high | (all[at + 3] & 0xFF)) << 32
        | ((low | (all[at + 7] & 0xFF)) & 0xFFFFFFFFL);
  }

  Hash hash() {
    return Hash.read(bytes, hashAt);
  }

  /** Stands for a thunk's last argument; 0 if that is a thunk. */
  long lastArgumentChecksum() {
    return bytes[lastArgumentAt] == THUNK
        ? 0
        : checksum(0, bytes, lastArgumentAt, in.position() - lastArgumentAt);
  }

  List<RecordedRewrite.Answer> answers() {
    ByteReader rest = from(restAt);
    List<RecordedRewrite.Answer> answers = new ArrayList<>();
    for (int left = rest.readCount(); left > 0; left--) {
      answers.add(
          new RecordedRewrite.Answer(
              rest.readString(), rest.readString(), readValue(rest).orElseThrow()));
    }
    return answers;
  }

  /** Whether it is of a type that has a place for a label. */
  boolean mayHaveLabel() {
    return type == Event.BECAME || type == Event.CONVERGED;
  }

  boolean hasLabel() {
    return labelLength > 0;
  }

  long labelChecksum() {
    return checksum(0, bytes, labelAt, labelLength);
  }

  Optional<String> label() {
    return hasLabel()
        ? Optional.of(new String(bytes, labelAt, labelLength, UTF_8))
        : Optional.empty();
  }

  /** The event's first two strings: a name and a kind, or an exception's class and message. */
  String text(int index) {
    ByteReader rest = from(restAt);
    String first = rest.readString();
    return index == 0 ? first : rest.readString();
  }

  SortedMap<String, Hash> parts() {
    ByteReader rest = from(hashAt + Hash.SIZE);
    SortedMap<String, Hash> parts = new TreeMap<>();
    for (int left = rest.readCount(); left > 0; left--) {
      parts.put(rest.readString(), rest.readHash());
    }
    return parts;
  }

  /** The first {@code limit} arguments, each empty if it is a thunk. */
  List<Optional<RecordedValue>> arguments(int limit) {
    ByteReader rest = from(restAt);
    List<Optional<RecordedValue>> arguments = new ArrayList<>();
    for (int i = 0; i < Math.min(arity, limit); i++) {
      arguments.add(readValue(rest));
    }
    return arguments;
  }

  /** What a live computation was replaced by; empty for a mutation. */
  Optional<RecordedValue> snapshot() {
    return readValue(from(lastArgumentAt));
  }

  RecordedValue result() {
    return readValue(from(restAt)).orElseThrow();
  }

  private static Optional<RecordedValue> readValue(ByteReader rest) {
    long form = rest.readVarint();
    if (form == THUNK) {
      return Optional.empty();
    }
    return Optional.of(
        form == LARGE
            ? new RecordedValue.Large(rest.readHash(), rest.readVarint())
            : new RecordedValue.Small(Value.fromBytes(rest.readRaw((int) (form - INLINE)))));
  }

  private ByteReader from(int offset) {
    return new ByteReader(bytes, offset, bytes.length - offset);
  }
}
