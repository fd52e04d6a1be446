package dev.thunkgraph.hashing;

import dev.thunkgraph.hashing.bytecode.Encoded;
import dev.thunkgraph.hashing.bytecode.WeakIdentityMap;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.encoding.Binding;
import dev.thunkgraph.hashing.encoding.Encoding;
import dev.thunkgraph.hashing.encoding.Shape;
import dev.thunkgraph.hashing.encoding.TypeTag;
import dev.thunkgraph.hashing.encoding.ValueDecoder;
import dev.thunkgraph.hashing.identity.Fingerprints;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A value held as bytes. What is derived from them is kept, and threads may race to derive it. */
final class EncodedValue extends Value implements Encoded {
  /** In a longer encoding, following the framing is quicker than looking at each byte. */
  private static final int MOST_SEARCHED = 1024;

  /** Encoding and hashing a smaller value again costs about as much as remembering it. */
  private static final int LEAST_REMEMBERED = 4096;

  /** Large values by their immutable objects, which an operator may pass on or return. */
  private static final WeakIdentityMap<WeakReference<EncodedValue>> OF_SHARED =
      new WeakIdentityMap<>();

  private static volatile boolean hasRemembered;

  private final byte[] bytes;

  /** Null until the value is bound. */
  private final @Nullable List<Binding> bindings;

  /** Whether the bytes are of an object of this JVM, so that they are known to fit its classes. */
  private final boolean isOwn;

  /** How deep it nests, if it {@link #isOwn}. */
  private final int depth;

  private volatile @Nullable Object shared;
  private volatile @Nullable List<Ref> refs;
  private @Nullable Hash sha256;
  private @Nullable Hash blake3;
  private @Nullable Hash code;

  EncodedValue(Encoding encoding) {
    this.isOwn = true;
    this.depth = encoding.depth();
    this.bytes = encoding.bytes();
    this.bindings = encoding.bindings();
    this.refs = encoding.refs();
    if (encoding.snapshot() != null) {
      share(encoding.snapshot());
    }
  }

  EncodedValue(byte[] bytes, @Nullable List<Binding> bindings, @Nullable List<Ref> refs) {
    this.isOwn = false;
    this.depth = 0;
    this.bytes = bytes;
    this.bindings = bindings;
    this.refs = refs;
  }

  /** How an object that a value gave out was encoded in this JVM; null if that is not known. */
  static @Nullable Encoding encodingOf(Object object) {
    EncodedValue value = ofShared(object);
    return value == null || !value.isOwn
        ? null
        : new Encoding(value.bytes, value.bound(), value.refs(), object, value.depth);
  }

  /** The value that gave out this very object, if it is large and still in use; else null. */
  static @Nullable EncodedValue ofShared(Object object) {
    boolean isSmall =
        !hasRemembered || (object instanceof String text && text.length() < LEAST_REMEMBERED / 4);
    WeakReference<EncodedValue> known = isSmall ? null : OF_SHARED.get(object);
    return known == null ? null : known.get();
  }

  private void share(Object object) {
    shared = object;
    if (bytes.length >= LEAST_REMEMBERED) {
      OF_SHARED.put(object, new WeakReference<>(this));
      hasRemembered = true;
    }
  }

  @Override
  public Object get() {
    Object object = shared;
    return object != null ? object : decode(true);
  }

  private Object decode(boolean isKnownToFit) {
    ValueDecoder decoder = new ValueDecoder(bytes, bound()).reusing(refs, isKnownToFit);
    Object object = decoder.decode();
    if (refs == null) {
      refs = List.copyOf(decoder.refs());
    }
    if (object != null && !decoder.isMutable()) {
      share(object);
    }
    return object;
  }

  @Override
  public Object view() {
    return new ValueDecoder(bytes, List.of()).decode();
  }

  @Override
  public Optional<Value> bind(Function<String, Optional<Class<?>>> classes) {
    if (!ValueDecoder.hasShapes(bytes)) {
      return Optional.of(this);
    }
    try {
      List<Binding> found = new ArrayList<>();
      for (Shape shape : new ValueDecoder(bytes, List.of()).shapes()) {
        Optional<Class<?>> type = classes.apply(shape.className);
        Binding binding = type.isEmpty() ? null : Binding.find(type.get(), shape);
        if (binding == null) {
          return Optional.empty();
        }
        found.add(binding);
      }
      EncodedValue value = new EncodedValue(bytes, found, refs);
      value.sha256 = sha256;
      value.blake3 = blake3;
      // Only a constructor can tell whether the types and checks of its fields still fit.
      value.decode(false);
      return Optional.of(value);
    } catch (MalformedDataException | UnencodableException | LinkageError changed) {
      return Optional.empty();
    }
  }

  @Override
  public List<Class<?>> classes() {
    if (bound().size() < 2) {
      return bound().isEmpty() ? List.of() : List.of(bound().get(0).type);
    }
    Set<Class<?>> classes = new LinkedHashSet<>();
    for (Binding binding : bound()) {
      classes.add(binding.type);
    }
    return List.copyOf(classes);
  }

  @Override
  public List<Ref> refs() {
    List<Ref> found = refs;
    if (found == null) {
      found = mayHaveRefs() ? List.copyOf(new ValueDecoder(bytes, List.of()).scan()) : List.of();
      refs = found;
    }
    return found;
  }

  private boolean mayHaveRefs() {
    if (bytes.length <= Hash.SIZE || bytes[0] < TypeTag.LIST) {
      return false;
    }
    if (bytes.length > MOST_SEARCHED) {
      return true;
    }
    for (int at = 0; at < bytes.length - Hash.SIZE; at++) {
      if (bytes[at] == TypeTag.BLOB || bytes[at] == TypeTag.TREE) {
        return true;
      }
    }
    return false;
  }

  @Override
  public int size() {
    return bytes.length;
  }

  @Override
  public void writeTo(ByteWriter out) {
    out.writeRaw(bytes, 0, bytes.length);
  }

  @Override
  public Hash hash(Hasher hasher) {
    Hash hash = hasher.digest() == Digest.SHA256 ? sha256 : blake3;
    if (hash == null) {
      hash = hasher.hash(bytes, 0, bytes.length);
      noteHash(hasher.digest(), hash);
    }
    return hash;
  }

  void noteHash(Digest digest, Hash hash) {
    if (digest == Digest.SHA256) {
      sha256 = hash;
    } else {
      blake3 = hash;
    }
  }

  @Override
  public void writeKey(ByteWriter out, Hasher hasher) {
    if (!bound().isEmpty()) {
      out.writeByte(TypeTag.CODE);
      out.writeHash(code());
    }
    if (bytes.length <= INLINE_SIZE) {
      writeTo(out);
    } else {
      out.writeByte(TypeTag.HASHED);
      out.writeHash(hash(hasher));
    }
  }

  @Override
  public boolean hasSettledCode() {
    if (code == null && !bound().isEmpty()) {
      code();
    }
    return code != null || bound().isEmpty();
  }

  @Override
  public boolean isKnownSettled() {
    return code != null || bound().isEmpty();
  }

  @Override
  public long quickHash() {
    long hash = bytes.length;
    for (int at = 0; at < bytes.length; ) {
      boolean isWord = bytes.length - at >= Long.BYTES;
      hash += isWord ? (long) ByteWriter.FIXED.get(bytes, at) : bytes[at];
      hash = (hash ^ (hash >>> 32)) * 0x9E3779B97F4A7C15L;
      at += isWord ? Long.BYTES : 1;
    }
    return hash;
  }

  @Override
  public void prepareKey(Hasher hasher) {
    if (!bound().isEmpty()) {
      code();
    }
    if (bytes.length > INLINE_SIZE) {
      hash(hasher);
    }
  }

  @Override
  public byte[] toBytes() {
    return bytes.clone();
  }

  @Override
  byte[] bytes() {
    return bytes;
  }

  private Hash code() {
    Hash hash = code;
    if (hash == null) {
      ByteWriter all = new ByteWriter(2 * Hash.SIZE);
      boolean isSettled = true;
      for (Class<?> type : classes()) {
        Fingerprint fingerprint = Fingerprints.ofClass(type);
        all.writeHash(fingerprint.hash());
        isSettled &= fingerprint.isSettled();
      }
      hash =
          all.size() == Hash.SIZE
              ? Hash.read(all.array(), 0)
              : all.drainTo(Digest.SHA256.newHasher());
      code = isSettled ? hash : null;
    }
    return hash;
  }

  private List<Binding> bound() {
    if (bindings == null) {
      throw new IllegalStateException("this value has records or enums: bind it to their classes");
    }
    return bindings;
  }
}
