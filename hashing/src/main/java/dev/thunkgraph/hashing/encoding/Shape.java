package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * What the encoding knows of a record class, a plain class, an enum constant or an adapter. A value
 * starts with the table of its shapes, and refers to each by an id that does not depend on the rest
 * of the value.
 */
public final class Shape {
  public final long id;
  public final String className;

  /**
   * {@link TypeTag#RECORD}, also for a plain class; {@link TypeTag#ENUM}; or {@link
   * TypeTag#ADAPTED}.
   */
  final int tag;

  /** The names of the fields, or the one name of the constant or adapter. */
  final List<String> names;

  /**
   * A class is bound to stored bytes only if its {@code schema} is the same, which is not stored.
   */
  public Shape(String className, int tag, List<String> names, String schema) {
    this.className = className;
    this.tag = tag;
    this.names = List.copyOf(names);
    ByteWriter description = new ByteWriter(64);
    describe(description);
    if (!schema.isEmpty()) {
      description.writeString(schema);
    }
    this.id = description.drainTo(Digest.SHA256.newHasher()).word0();
  }

  private Shape(long id, String className, int tag, List<String> names) {
    this.id = id;
    this.className = className;
    this.tag = tag;
    this.names = names;
  }

  /** How many values follow its id. */
  int fieldCount() {
    return tag == TypeTag.ENUM ? 0 : names.size();
  }

  public void write(ByteWriter out) {
    out.writeFixed(id);
    describe(out);
  }

  static Shape read(ByteReader in) {
    long id = in.readFixed();
    int tag = in.readByte();
    String className = in.readString();
    List<String> names = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      names.add(in.readString());
    }
    if (tag != TypeTag.RECORD && names.size() != 1) {
      throw new MalformedDataException("a constant of " + className + " has no single name");
    }
    return new Shape(id, className, tag, names);
  }

  private void describe(ByteWriter out) {
    out.writeByte(tag);
    out.writeString(className);
    out.writeVarint(names.size());
    for (String name : names) {
      out.writeString(name);
    }
  }
}
