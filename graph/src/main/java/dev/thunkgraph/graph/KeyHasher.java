package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.Value;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Computes the keys of thunks, for one thread. A key is the digest of the operator's kind and
 * identity, and then of each argument: a value as {@link Value#writeKey} gives it, or a tag and the
 * key of a thunk.
 */
public final class KeyHasher {
  /** A key that holds state which can change. Any other is kept as a bare {@link Hash}. */
  private record Dated(Hash key, int epoch) {}

  private static final AtomicInteger EPOCH = new AtomicInteger();

  /** After so many thunks, another thread is worth waking. */
  private static final int HASHED_ALONE = 1 << 14;

  private static final @Nullable Application<?>[] NO_PATH = {};
  private static final int[] NO_POSITIONS = {};
  private static final int KEPT_SIZE = 1 << 16;

  private final Digest digest;
  private final Hasher hasher;
  private ByteWriter out = new ByteWriter(256);

  public KeyHasher(Digest digest) {
    this.digest = digest;
    this.hasher = digest.newHasher();
  }

  /**
   * Has each key that holds changeable state, such as a static map that an operator reads, worked
   * out anew when it is next prepared. Call it ahead of each root.
   */
  public static void beginEpoch() {
    EPOCH.incrementAndGet();
  }

  /** The hash of a value, or of a thunk as it was built. */
  public Hash hash(Thunk<?> thunk) {
    prepare(thunk);
    return thunk instanceof Application<?> application
        ? submitted(application)
        : ((Constant<?>) thunk).value().hash(hasher);
  }

  /**
   * Does now whatever hashing a graph would do on being given {@code thunk}. Each thunk keeps its
   * key, so this costs only what has not been hashed before.
   */
  public void prepare(Thunk<?> thunk) {
    prepare(thunk, null);
  }

  /**
   * As {@link #prepare(Thunk)}. A large graph is shared with {@code helper}, which may never run.
   */
  public void prepare(Thunk<?> thunk, @Nullable Executor helper) {
    if (thunk instanceof Application<?> application) {
      int epoch = EPOCH.get();
      if (!isHashed(application, epoch)) {
        hashBeneath(application, epoch, helper, false);
      }
    } else {
      ((Constant<?>) thunk).value().prepareKey(hasher);
    }
  }

  /** As {@link #prepare}, but a key from an earlier epoch will do. */
  void ensure(Thunk<?> thunk) {
    if (!(thunk instanceof Application<?> application) || application.key(digest) == null) {
      prepare(thunk);
    }
  }

  /** The key that the thunk was last given, even in an earlier epoch. */
  Hash submitted(Application<?> root) {
    Object known = root.key(digest);
    return known != null ? keyIn(known) : hashBeneath(root, EPOCH.get(), null, false);
  }

  private static Hash keyIn(Object kept) {
    return kept instanceof Hash key ? key : ((Dated) kept).key;
  }

  private boolean isHashed(Application<?> thunk, int epoch) {
    Object kept = thunk.key(digest);
    return kept instanceof Hash || (kept instanceof Dated dated && dated.epoch - epoch >= 0);
  }

  /** A helper takes the arguments backwards, so that the two threads meet in the middle. */
  private Hash hashBeneath(
      Application<?> root, int epoch, @Nullable Executor helper, boolean backwards) {
    // The path from the root, with the position to go on from in each thunk on it.
    @Nullable Application<?>[] path = NO_PATH;
    int[] positions = NO_POSITIONS;
    int depth = 0;
    int hashed = 0;
    boolean hasBranched = false;
    Application<?> thunk = root;
    int position = 0;
    while (true) {
      int arity = thunk.arity();
      if (position < arity) {
        boolean fromLast = backwards != thunk.isLastArgumentOldest();
        Object argument = thunk.at(fromLast ? arity - ++position : position++);
        if (argument instanceof Application<?> child && !isHashed(child, epoch)) {
          hasBranched |=
              position < arity && (fromLast || thunk.at(arity - 1) instanceof Application);
          if (depth == path.length) {
            path = Arrays.copyOf(path, 2 * depth + 4);
            positions = Arrays.copyOf(positions, path.length);
          }
          path[depth] = thunk;
          positions[depth++] = position;
          thunk = child;
          position = 0;
        }
        continue;
      }
      Hash key = hashOneLevel(thunk, epoch);
      if (depth == 0) {
        return key;
      }
      if (++hashed == HASHED_ALONE && hasBranched && helper != null) {
        helper.execute(() -> new KeyHasher(digest).hashBeneath(root, epoch, null, true));
      }
      thunk = Objects.requireNonNull(path[--depth]);
      position = positions[depth];
    }
  }

  private Hash hashOneLevel(Application<?> thunk, int epoch) {
    boolean isSettled = thunk.operator().fingerprintIn(epoch).isSettled();
    begin(thunk.operator());
    for (int i = 0, arity = thunk.arity(); i < arity; i++) {
      Object argument = thunk.at(i);
      if (argument instanceof Application<?> child) {
        Object kept = Objects.requireNonNull(child.key(digest));
        add(keyIn(kept));
        isSettled &= kept instanceof Hash;
      } else {
        add((Value) argument);
        isSettled &= ((Value) argument).hasSettledCode();
      }
    }
    Hash key = finish();
    if (isSettled || !isHashed(thunk, epoch)) {
      thunk.setKey(digest, isSettled ? key : new Dated(key, epoch));
    }
    return key;
  }

  Hash resolved(Operator operator, Value[] arguments) {
    begin(operator);
    for (Value argument : arguments) {
      add(argument);
    }
    return finish();
  }

  /** The key of the traces of an asking operator, whose thunks' keys all have two arguments. */
  Hash ofTraces(Operator operator, Value key) {
    begin(operator);
    add(key);
    return finish();
  }

  void writeKey(Value value, ByteWriter to) {
    value.writeKey(to, hasher);
  }

  Hash hash(Value value) {
    return value.hash(hasher);
  }

  @SuppressWarnings("EnumOrdinal")
  void begin(Operator operator) {
    out.truncate(0);
    out.writeByte(operator.kind().ordinal());
    out.writeHash(operator.fingerprint().hash());
  }

  void add(Value value) {
    value.writeKey(out, hasher);
  }

  void add(Hash thunk) {
    out.writeByte(Value.UNUSED_TAG);
    out.writeHash(thunk);
  }

  Hash finish() {
    boolean isLarge = out.size() > KEPT_SIZE;
    Hash key = out.drainTo(hasher);
    if (isLarge) {
      out = new ByteWriter(256);
    }
    return key;
  }
}
