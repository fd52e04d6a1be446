package dev.thunkgraph.graph.memo;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.basis.Answers;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.basis.Trace;
import dev.thunkgraph.graph.keys.ClassFinder;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.sources.SourceRead;
import dev.thunkgraph.graph.sources.SourceReader;
import dev.thunkgraph.graph.term.AbstractOperator;
import dev.thunkgraph.graph.term.KnownOperators;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.records.Reduction;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Trace} in the store: a reduction whose note holds, after its tag:
 *
 * <ol>
 *   <li>how many traces of this operator and key had been written, with it;
 *   <li>the classes of its basis;
 *   <li>its footprint: {@link #NOTHING}, {@link #UNKNOWN}, or {@link #PATH} with a path and what
 *       was there;
 *   <li>if that byte has {@link #SIGNED} added, as in older stores, a count and as many numbers to
 *       skip;
 *   <li>if it has {@link #CHECKED} added, the expiry and outside reads of its basis;
 *   <li>its steps. One is a {@link SourceReader.Query} with a path, or {@link #ASK} with an
 *       operator and its keys; the answers follow as parts of a key.
 * </ol>
 *
 * @param slot which of the keys of its operator and key it is stored under
 * @param maker its result and basis
 * @param stepsStart where the steps start in the note
 */
@SuppressWarnings("ArrayRecordComponent")
public record StoredTrace(
    int slot,
    Memo.Entry maker,
    @Nullable String footprint,
    byte @Nullable [] entry,
    byte[] note,
    int stepsStart) {
  /** Puts the questions of a trace again. Each method gives null if there is no answer now. */
  public interface Asker {
    @Nullable SourceRead readAgain(SourceReader.Query query, String path);

    @Nullable Answers askAgain(Asking<?, ?> operator, Object[] keys);
  }

  private static final int NOTHING = 0;
  private static final int UNKNOWN = 1;
  private static final int PATH = 2;
  private static final int SIGNED = 4;
  private static final int CHECKED = 8;
  private static final int ASK = 0x10;
  private static final List<SourceReader.Query> QUERIES = List.of(SourceReader.Query.values());

  public static final byte[] NO_ENTRY = {};

  static byte[] note(int written, Trace trace, byte[] steps, int length, StoredBases bases) {
    ByteWriter note = new ByteWriter(length + (trace.footprint == null ? 16 : 96));
    note.writeByte(ReductionNotes.TRACE);
    note.writeVarint(written);
    StoredBases.writeClasses(trace.basis, note);
    int kind = trace.entry == null ? UNKNOWN : trace.footprint == null ? NOTHING : PATH;
    note.writeByte(kind | (trace.basis.needsCheck() ? CHECKED : 0));
    if (trace.entry != null && trace.footprint != null) {
      note.writeString(trace.footprint);
      note.writeBytes(trace.entry);
    }
    if (trace.basis.needsCheck()) {
      bases.writeChecks(trace.basis, note);
    }
    note.writeRaw(steps, 0, length);
    return note.toBytes();
  }

  /** The note of a trace with no count of those before it, which differs between stores. */
  static byte[] asFirst(Reduction stored) {
    ByteReader in = new ByteReader(stored.note(), 1, stored.note().length - 1);
    in.readVarint();
    ByteWriter note = new ByteWriter(stored.note().length);
    note.writeByte(ReductionNotes.TRACE);
    note.writeVarint(1);
    note.writeRaw(stored.note(), in.position(), in.remaining());
    return note.toBytes();
  }

  static int writtenOf(Reduction stored) {
    return (int) new ByteReader(stored.note(), 1, stored.note().length - 1).readVarint();
  }

  /** Null if something that it rests on has changed or is gone. */
  static @Nullable StoredTrace read(
      int slot, Reduction stored, Application<?> thunk, StoreMemo memo) {
    ByteReader in = new ByteReader(stored.note(), 1, stored.note().length - 1);
    in.readVarint();
    Basis basis = StoredBases.readClasses(in, thunk);
    Optional<Value> result = stored.value().bind(new ClassFinder(thunk));
    if (basis == null || result.isEmpty() || !memo.isUsable(result.get())) {
      return null;
    }
    int flags = in.readByte();
    int kind = flags & ~(SIGNED | CHECKED);
    String footprint = kind == PATH ? in.readString() : null;
    byte[] entry = kind == PATH ? in.readBytes() : kind == NOTHING ? NO_ENTRY : null;
    for (int left = (flags & SIGNED) == 0 ? 0 : in.readCount(); left > 0; left--) {
      in.readSigned();
    }
    basis = (flags & CHECKED) == 0 ? basis : memo.bases.readChecks(basis, in);
    if (basis == null) {
      return null;
    }
    Memo.Entry maker = memo.entryOf(new Constant<>(result.get()), basis, stored);
    return new StoredTrace(slot, maker, footprint, entry, stored.note(), in.position());
  }

  public static byte[] bytesOf(Optional<TreeEntry> entry) {
    if (entry.isEmpty()) {
      return NO_ENTRY;
    }
    ByteWriter out = new ByteWriter(48);
    if (entry.get() instanceof TreeEntry.File file) {
      out.writeByte('f');
      out.writeHash(file.blob().hash());
    } else if (entry.get() instanceof TreeEntry.Link link) {
      out.writeByte('l');
      out.writeString(link.target());
    } else {
      out.writeByte('t');
      out.writeHash(((Tree) entry.get()).hash());
    }
    return out.toBytes();
  }

  /** Writes a {@link SourceRead}, or {@link Answers}, as {@code asker} put it. */
  @SuppressWarnings("EnumOrdinal")
  static void writeStep(Object step, Operator asker, KeyHasher keys, ByteWriter out) {
    if (step instanceof SourceRead reading) {
      out.writeByte(reading.query.ordinal());
      out.writeString(reading.path());
      keys.writeKey(reading.answer(), out);
      return;
    }
    Answers questions = (Answers) step;
    AbstractOperator<?> operator = Objects.requireNonNull(questions.operator());
    out.writeByte(ASK);
    if (operator.definition == asker.definition) {
      out.writeVarint(0);
    } else {
      out.writeString(operator.name());
      out.writeHash(operator.fingerprint().hash());
      out.writeString(KnownOperators.describe(operator));
    }
    out.writeVarint(questions.size());
    for (int i = 0; i < questions.size(); i++) {
      out.writeVarint(questions.key(i).size());
      questions.key(i).writeTo(out);
    }
    for (int i = 0; i < questions.size(); i++) {
      keys.writeKey(Objects.requireNonNull(questions.value(i)), out);
    }
  }

  /** Whether putting its questions again writes its own bytes again. */
  public boolean replay(Asker run, Application<?> thunk, StoreMemo memo, KeyHasher keys) {
    ByteWriter out = new ByteWriter(64);
    for (ByteReader in = new ByteReader(note, stepsStart, note.length - stepsStart);
        in.remaining() > 0; ) {
      int start = in.position();
      Object step;
      try {
        step = replayStep(in, run, thunk, memo);
      } catch (MalformedDataException asFromASharedCache) {
        return false;
      }
      if (step == null) {
        return false;
      }
      out.truncate(0);
      writeStep(step, thunk.operator(), keys, out);
      int end = start + out.size();
      if (end > note.length || !Arrays.equals(note, start, end, out.array(), 0, out.size())) {
        return false;
      }
      in.skip(end - in.position());
    }
    return true;
  }

  private static @Nullable Object replayStep(
      ByteReader in, Asker run, Application<?> thunk, StoreMemo memo) {
    int kind = in.readByte();
    if (kind != ASK) {
      return kind < QUERIES.size() ? run.readAgain(QUERIES.get(kind), in.readString()) : null;
    }
    String name = in.readString();
    AbstractOperator<?> operator =
        name.isEmpty()
            ? thunk.operator()
            : KnownOperators.find(name, in.readHash(), in.readString());
    if (!(operator instanceof Asking<?, ?> asking)) {
      return null;
    }
    Object[] keys = new Object[in.readCount()];
    for (int i = 0; i < keys.length; i++) {
      Optional<Value> key = Value.fromUntrustedBytes(in.readBytes()).bind(new ClassFinder(thunk));
      if (key.isEmpty() || !memo.isUsable(key.get())) {
        return null;
      }
      keys[i] = key.get();
    }
    return run.askAgain(asking, keys);
  }
}
