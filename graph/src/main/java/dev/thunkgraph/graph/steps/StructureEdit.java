package dev.thunkgraph.graph.steps;

import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * One child or wire that a reactor gains or loses.
 *
 * @param first the child's name, or the channel where the wire starts, such as {@code
 *     worker.out[2]}
 * @param second the class of a new child, or the channel where the wire ends
 * @param detail a wire's delay and mode, such as {@code after 5 ms}; else empty
 */
public record StructureEdit(Kind kind, String first, String second, String detail) {
  public enum Kind {
    DISCONNECT,
    DELETE,
    CREATE,
    CONNECT
  }

  /** The wire, as in {@code a.out -> b.in after 5 ms}. */
  public String wire() {
    return first + " -> " + second + (detail.isEmpty() ? "" : " " + detail);
  }

  public static void writeAll(List<StructureEdit> edits, ByteWriter out) {
    out.writeVarint(edits.size());
    for (StructureEdit edit : edits) {
      edit.writeTo(out);
    }
  }

  @SuppressWarnings("EnumOrdinal")
  private void writeTo(ByteWriter out) {
    out.writeByte(kind.ordinal());
    out.writeString(first);
    out.writeString(second);
    out.writeString(detail);
  }

  public static List<StructureEdit> readAll(ByteReader in) {
    List<StructureEdit> edits = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      edits.add(
          new StructureEdit(
              Kind.values()[in.readByte()], in.readString(), in.readString(), in.readString()));
    }
    return edits;
  }

  @Override
  public String toString() {
    return switch (kind) {
      case DISCONNECT -> "disconnect " + wire();
      case DELETE -> "delete " + first;
      case CREATE -> "create " + second + " " + first;
      case CONNECT -> "connect " + wire();
    };
  }
}
