package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Reduction;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One run of an asking body: its result, and its questions with the hashes of their answers. It is
 * stored as a reduction whose note holds, after its tag:
 *
 * <ol>
 *   <li>how many traces of this operator and key had been written, with it;
 *   <li>its {@link UnkeyedCode};
 *   <li>its footprint: {@link #NOTHING}, {@link #UNKNOWN}, or {@link #PATH} with a path and what
 *       was there. While that is unchanged, no question need be asked;
 *   <li>if that byte has {@link #SIGNED} added, a count and the {@link Signature}s of this trace
 *       and of those before it, newest first;
 *   <li>its steps, as {@link AskingRun} writes them.
 * </ol>
 *
 * @param slot which of the keys of its operator and key it is stored under
 * @param entry the bytes for what was at the footprint; null if the questions must be asked
 * @param stepsStart where the steps start in the note
 */
@SuppressWarnings("ArrayRecordComponent")
record Trace(
    int slot,
    Reduction stored,
    Value result,
    int written,
    Set<Class<?>> unkeyedCode,
    @Nullable String footprint,
    byte @Nullable [] entry,
    int[] signatures,
    int stepsStart) {

  private static final int NOTHING = 0;
  private static final int UNKNOWN = 1;
  private static final int PATH = 2;

  private static final int SIGNED = 4;
  static final byte[] NO_ENTRY = {};
  static final int[] NO_SIGNATURES = {};

  static byte[] note(
      int written,
      Set<Class<?>> unkeyedCode,
      @Nullable String footprint,
      byte @Nullable [] entry,
      int[] signatures,
      ByteWriter steps) {
    ByteWriter note = new ByteWriter(steps.size() + (footprint == null ? 16 : 96));
    note.writeByte(StoreMemo.TRACE);
    note.writeVarint(written);
    UnkeyedCode.write(unkeyedCode, note);
    int kind = entry == null ? UNKNOWN : footprint == null ? NOTHING : PATH;
    note.writeByte(kind | (signatures.length > 0 ? SIGNED : 0));
    if (entry != null && footprint != null) {
      note.writeString(footprint);
      note.writeBytes(entry);
    }
    if (signatures.length > 0) {
      note.writeVarint(signatures.length);
      for (int signature : signatures) {
        note.writeSigned(signature);
      }
    }
    note.writeRaw(steps.array(), 0, steps.size());
    return note.toBytes();
  }

  static int writtenOf(Reduction stored) {
    return (int) new ByteReader(stored.note(), 1, stored.note().length - 1).readVarint();
  }

  /** Null if a class that it rests on has changed. */
  static @Nullable Trace read(int slot, Reduction stored, Application<?> thunk) {
    ByteReader in = new ByteReader(stored.note(), 1, stored.note().length - 1);
    int written = (int) in.readVarint();
    Set<Class<?>> unkeyedCode = UnkeyedCode.read(in, thunk);
    Optional<Value> result = stored.value().bind(new ClassFinder(thunk));
    if (unkeyedCode == null || result.isEmpty()) {
      return null;
    }
    int flags = in.readByte();
    int kind = flags & ~SIGNED;
    String footprint = kind == PATH ? in.readString() : null;
    byte[] entry = kind == PATH ? in.readBytes() : kind == NOTHING ? NO_ENTRY : null;
    int[] signatures = kind == flags ? NO_SIGNATURES : new int[in.readCount()];
    for (int i = 0; i < signatures.length; i++) {
      signatures[i] = (int) in.readSigned();
    }
    return new Trace(
        slot,
        stored,
        result.get(),
        written,
        UnkeyedCode.withBasis(unkeyedCode, stored),
        footprint,
        entry,
        signatures,
        in.position());
  }

  static byte[] bytesOf(Optional<TreeEntry> entry) {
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

  boolean hasEntry(byte[] bytes) {
    return Arrays.equals(entry, bytes);
  }

  ByteReader steps() {
    return new ByteReader(stored.note(), stepsStart, stored.note().length - stepsStart);
  }
}
