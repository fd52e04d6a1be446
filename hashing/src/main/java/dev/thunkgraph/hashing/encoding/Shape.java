package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * What the encoding knows of a record class or an enum constant. A value starts with the table of
 * its shapes, and refers to each by an id that does not depend on the rest of the value.
 */
public final class Shape {
  public final long id;
  public final String className;
  final boolean isEnum;

  /** A record's field names, or the one name of an enum constant. */
  final List<String> names;

  public Shape(String className, boolean isEnum, List<String> names) {
    this.className = className;
    this.isEnum = isEnum;
    this.names = List.copyOf(names);
    ByteWriter description = new ByteWriter(64);
    describe(description);
    this.id = description.drainTo(Digest.SHA256.newHasher()).word0();
  }

  private Shape(long id, String className, boolean isEnum, List<String> names) {
    this.id = id;
    this.className = className;
    this.isEnum = isEnum;
    this.names = names;
  }

  int fieldCount() {
    return isEnum ? 0 : names.size();
  }

  public void write(ByteWriter out) {
    out.writeFixed(id);
    describe(out);
  }

  static Shape read(ByteReader in) {
    long id = in.readFixed();
    boolean isEnum = in.readByte() == TypeTag.ENUM;
    String className = in.readString();
    List<String> names = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      names.add(in.readString());
    }
    if (isEnum && names.size() != 1) {
      throw new MalformedDataException("a constant of " + className + " has no single name");
    }
    return new Shape(id, className, isEnum, names);
  }

  private void describe(ByteWriter out) {
    out.writeByte(isEnum ? TypeTag.ENUM : TypeTag.RECORD);
    out.writeString(className);
    out.writeVarint(names.size());
    for (String name : names) {
      out.writeString(name);
    }
  }
}
