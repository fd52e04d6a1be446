package dev.thunkgraph.graph.keys;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.collections.PostOrder;
import dev.thunkgraph.graph.term.CachedKey;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Works out the keys of thunks when they are asked for, on one thread. A key is the digest of the
 * operator's kind and identity, and then of each argument: a value as {@link Value#writeKey} gives
 * it, or a tag and the key of a thunk. Each thunk keeps its key, so none is hashed twice.
 *
 * <p>A thunk is <i>settled</i> if no identity in it or beneath it holds state that can change. The
 * key of any other is worked out anew for each root, before that can change again.
 */
public final class KeyHasher {

  private static final AtomicInteger EPOCH = new AtomicInteger(1);

  private static final int KEPT_SIZE = 1 << 16;

  private final Digest digest;
  private final Hashing hashing = new Hashing();
  private @Nullable Hasher hasher;
  private ByteWriter out = new ByteWriter(256);

  public KeyHasher(Digest digest) {
    this.digest = digest;
  }

  /**
   * Has each key that holds changeable state, such as a static map that an operator reads, worked
   * out anew when it is next prepared. Call it ahead of each root.
   */
  public static void beginEpoch() {
    EPOCH.updateAndGet(epoch -> epoch + 1 == CachedKey.NO_EPOCH ? epoch + 2 : epoch + 1);
  }

  /** The hash of a value, or of a thunk as it was built. */
  public Hash hash(Thunk<?> thunk) {
    prepare(thunk);
    return thunk instanceof Application<?> application
        ? lastHash(application)
        : hash(((Constant<?>) thunk).value());
  }

  /** The hash of a thunk that has been in a graph, with the identities that it had there. */
  public Hash lastHash(Application<?> thunk) {
    Hash known = known(thunk);
    while (known == null) {
      hashing.walk(thunk);
      known = known(thunk);
    }
    return known;
  }

  /**
   * Does all that a graph would have to wait for on being given {@code thunk}: it takes the
   * identities in it, and hashes the races and what is not settled. Most thunks need nothing.
   *
   * @throws dev.thunkgraph.hashing.code.FingerprintException if something in it has no identity
   */
  public void prepare(Thunk<?> thunk) {
    if (thunk instanceof Constant<?> constant) {
      constant.value().hasSettledCode();
      constant.value().refs();
    } else if (!((Application<?>) thunk).isSettled()) {
      new Preparing().walk((Application<?>) thunk);
    }
  }

  /** As {@link #prepare}, but an earlier epoch will do. */
  public void ensure(Thunk<?> thunk) {
    if (thunk instanceof Application<?> application && application.key == CachedKey.UNPREPARED) {
      prepare(thunk);
    }
  }

  private @Nullable Hash known(Application<?> thunk) {
    Object key = thunk.key;
    if (key instanceof CachedKey kept) {
      return digest == Digest.SHA256 ? kept.sha256() : kept.blake3();
    }
    return digest == Digest.SHA256 ? (Hash) key : null;
  }

  private Object keep(@Nullable Object before, Hash key) {
    if (digest == Digest.SHA256 && !(before instanceof CachedKey)) {
      return key;
    }
    CachedKey kept =
        before instanceof CachedKey known
            ? known
            : new CachedKey(true, CachedKey.NO_EPOCH, (Hash) before, null);
    return digest == Digest.SHA256
        ? new CachedKey(kept.isSettled(), kept.epoch(), key, kept.blake3())
        : new CachedKey(kept.isSettled(), kept.epoch(), kept.sha256(), key);
  }

  private abstract static class ThunkWalk extends PostOrder<Application<?>> {
    @Override
    public final void pushChildren(Application<?> thunk) {
      for (int i = thunk.arity() - 1; i >= 0; i--) {
        if (thunk.at(i) instanceof Application<?> argument) {
          push(argument);
        }
      }
    }
  }

  private final class Hashing extends ThunkWalk {
    @Override
    public boolean isDone(Application<?> thunk) {
      return known(thunk) != null;
    }

    @Override
    public void visit(Application<?> thunk) {
      Object before = thunk.key;
      Hash key = hashOneLevel(thunk);
      // Another thread may have prepared it meanwhile, with later identities.
      if (key != null && thunk.key == before) {
        thunk.key = keep(before, key);
      }
    }
  }

  private final class Preparing extends ThunkWalk {
    private final int epoch = EPOCH.get();

    @Override
    public boolean isDone(Application<?> thunk) {
      return !(thunk.key instanceof CachedKey kept)
          || kept.isSettled()
          || (kept.epoch() != CachedKey.NO_EPOCH && kept.epoch() - epoch >= 0);
    }

    @Override
    public void visit(Application<?> thunk) {
      boolean isSettled = thunk.operator().fingerprintIn(epoch).isSettled();
      for (int i = 0, arity = thunk.arity(); i < arity; i++) {
        isSettled &=
            thunk.at(i) instanceof Application<?> argument
                ? argument.isSettled()
                : thunk.valueAt(i).hasSettledCode();
      }
      if (isSettled && !thunk.isRace()) {
        thunk.key = null;
        return;
      }
      Hash key = null;
      while (key == null) {
        for (int i = 0, arity = thunk.arity(); i < arity; i++) {
          if (thunk.at(i) instanceof Application<?> argument) {
            hashing.walk(argument);
          }
        }
        key = hashOneLevel(thunk);
      }
      thunk.key = keep(isSettled ? null : new CachedKey(false, epoch, null, null), key);
    }
  }

  /** Null if a thread with another digest has just written over an argument's key. */
  private @Nullable Hash hashOneLevel(Application<?> thunk) {
    begin(thunk.operator());
    for (int i = 0, arity = thunk.arity(); i < arity; i++) {
      if (thunk.at(i) instanceof Application<?> argument) {
        Hash key = known(argument);
        if (key == null) {
          return null;
        }
        add(key);
      } else {
        add(thunk.valueAt(i));
      }
    }
    return finish();
  }

  /** The key of the traces of an asking operator, whose thunks' keys all have two arguments. */
  public Hash ofTraces(Operator operator, Value key) {
    begin(operator);
    add(key);
    return finish();
  }

  /** The identity of an operator as the latest root has it. */
  public static Hash identityOf(Operator operator) {
    return operator.fingerprintIn(EPOCH.get()).hash();
  }

  /** What stands for a key in a {@code Question}: itself, unless its classes' state can change. */
  public Value questionKey(Operator operator, Value key) {
    return key.hasSettledCode() ? key : Value.of(ofTraces(operator, key).toBytes());
  }

  public void writeKey(Value value, ByteWriter to) {
    value.writeKey(to, hasher());
  }

  public Hash hash(Value value) {
    return value.hash(hasher());
  }

  @SuppressWarnings("EnumOrdinal")
  public void begin(Operator operator) {
    out.truncate(0);
    out.writeByte(operator.kind().ordinal());
    out.writeHash(operator.fingerprint().hash());
  }

  public void add(Value value) {
    writeKey(value, out);
  }

  public void add(Hash thunk) {
    out.writeByte(Value.UNUSED_TAG);
    out.writeHash(thunk);
  }

  public Hash finish() {
    boolean isLarge = out.size() > KEPT_SIZE;
    Hash key = out.drainTo(hasher());
    if (isLarge) {
      out = new ByteWriter(256);
    }
    return key;
  }

  private Hasher hasher() {
    if (hasher == null) {
      hasher = digest.newHasher();
    }
    return hasher;
  }

  /** The key that a result is stored under. */
  public Hash keyOf(Rewrite.Memoized result) {
    return result.digest() != null
        ? result.digest()
        : lastHash(Objects.requireNonNull(result.thunk()));
  }
}
