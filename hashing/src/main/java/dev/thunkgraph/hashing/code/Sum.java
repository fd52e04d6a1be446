package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.ValueEncoder;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.Value;
import java.io.IOException;
import java.io.InputStream;

/** The hash of a sequence of items, none of which can run into the next. */
final class Sum {
  private static final ThreadLocal<Hasher> HASHER =
      new ThreadLocal<>() {
        @Override
        protected Hasher initialValue() {
          return Digest.SHA256.newHasher();
        }
      };

  private final ByteWriter out = new ByteWriter(128);

  static Hash of(String text) {
    return new Sum().add(text).finish();
  }

  static Hash of(byte[] bytes) {
    return HASHER.get().hash(bytes, 0, bytes.length);
  }

  static Hash of(InputStream in) throws IOException {
    Hasher hasher = Digest.SHA256.newHasher();
    byte[] buffer = new byte[8192];
    for (int count; (count = in.read(buffer)) >= 0; ) {
      hasher.update(buffer, 0, count);
    }
    return hasher.finish();
  }

  static Hash of(Encoded value) {
    return value.hash(HASHER.get());
  }

  /** The hash of the canonical encoding of an object. */
  static Hash ofValue(Object object) {
    return of(ValueEncoder.encode(object).bytes());
  }

  /** Writes chars, since UTF-8 would make all lone surrogates alike. */
  Sum add(String text) {
    out.writeVarint(text.length());
    for (int i = 0; i < text.length(); i++) {
      out.writeVarint(text.charAt(i));
    }
    return this;
  }

  Sum add(long number) {
    out.writeSigned(number);
    return this;
  }

  Sum add(Hash hash) {
    out.writeHash(hash);
    return this;
  }

  Hash finish() {
    return out.drainTo(HASHER.get());
  }
}
