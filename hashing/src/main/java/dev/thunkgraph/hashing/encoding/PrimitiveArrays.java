package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** Encodes arrays of primitives: the JVM's letter for the type, a length, and big-endian items. */
final class PrimitiveArrays {
  private PrimitiveArrays() {}

  static void write(Object array, ByteWriter out) {
    char letter = array.getClass().descriptorString().charAt(1);
    out.writeByte(letter);
    if (array instanceof byte[] bytes) {
      out.writeBytes(bytes);
      return;
    }
    long size = (long) Array.getLength(array) * width(letter);
    ValueEncoder.checkSize(size);
    out.writeVarint(size);
    ByteBuffer items = out.claim((int) size);
    if (array instanceof int[] ints) {
      items.asIntBuffer().put(ints);
    } else if (array instanceof long[] longs) {
      items.asLongBuffer().put(longs);
    } else if (array instanceof short[] shorts) {
      items.asShortBuffer().put(shorts);
    } else if (array instanceof char[] chars) {
      items.asCharBuffer().put(chars);
    } else if (array instanceof double[] doubles) {
      for (double item : doubles) {
        items.putLong(Double.doubleToLongBits(item));
      }
    } else if (array instanceof float[] floats) {
      for (float item : floats) {
        items.putInt(Float.floatToIntBits(item));
      }
    } else {
      for (boolean item : (boolean[]) array) {
        items.put((byte) (item ? 1 : 0));
      }
    }
  }

  static Object read(ByteReader in) {
    int letter = in.readByte();
    if (letter == 'B') {
      return in.readBytes();
    }
    ByteBuffer items = in.viewBytes();
    int length = items.remaining() / width(letter);
    switch (letter) {
      case 'I' -> {
        int[] ints = new int[length];
        items.asIntBuffer().get(ints);
        return ints;
      }
      case 'J' -> {
        long[] longs = new long[length];
        items.asLongBuffer().get(longs);
        return longs;
      }
      case 'S' -> {
        short[] shorts = new short[length];
        items.asShortBuffer().get(shorts);
        return shorts;
      }
      case 'C' -> {
        char[] chars = new char[length];
        items.asCharBuffer().get(chars);
        return chars;
      }
      case 'D' -> {
        double[] doubles = new double[length];
        items.asDoubleBuffer().get(doubles);
        return doubles;
      }
      case 'F' -> {
        float[] floats = new float[length];
        items.asFloatBuffer().get(floats);
        return floats;
      }
      default -> {
        boolean[] booleans = new boolean[length];
        for (int i = 0; i < length; i++) {
          booleans[i] = items.get() != 0;
        }
        return booleans;
      }
    }
  }

  private static int width(int letter) {
    return switch (letter) {
      case 'Z' -> 1;
      case 'S', 'C' -> 2;
      case 'I', 'F' -> 4;
      case 'J', 'D' -> 8;
      default -> throw new MalformedDataException("unknown kind of array " + letter);
    };
  }
}
