package dev.thunkgraph.store.client;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.store.disk.KeyFilter;
import dev.thunkgraph.store.protocol.Fields;
import dev.thunkgraph.store.protocol.Request;
import dev.thunkgraph.store.records.OperatorSet;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What a client knows of the reductions that others had stored when it last caught up, so that most
 * misses cost no request. It always knows their operators. Once misses have cost as much as that
 * does, it copies the owner's filter of all keys, which serves until others have written more.
 */
final class OthersReductions {
  private static final int FEWEST_MISSES = 2048;

  /** A request is taken to cost as much as copying so much. */
  private static final int BYTES_FOR_A_MISS = 8192;

  private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 16;

  private final OwnerLink link;
  private final AtomicLong misses = new AtomicLong();

  // These are written under the link's lock.
  private volatile OperatorSet operators = OperatorSet.empty();
  private volatile @Nullable KeyFilter keys;

  /** The owner's count of others' writes, as of {@link #keys}. */
  private long version;

  OthersReductions(OwnerLink link) {
    this.link = link;
  }

  boolean mayHave(Hash operator) {
    return operators.mayContain(operator);
  }

  boolean mayHave(Hash operator, Hash key) {
    KeyFilter known = keys;
    return mayHave(operator) && (known == null || known.mayContain(key));
  }

  void catchUp() {
    link.lock.lock();
    try {
      ByteReader in = link.call(Request.CATCH_UP, OwnerLink.NO_ARGUMENTS);
      if (in.readFixed() != version && keys != null) {
        keys = null;
        misses.set(0);
      }
      operators = new OperatorSet(in.readBytes());
    } finally {
      link.lock.unlock();
    }
  }

  void countMiss() {
    long count = keys == null ? misses.incrementAndGet() : 1;
    if (count % FEWEST_MISSES != 0) {
      return;
    }
    link.lock.lock();
    try {
      long most = Math.min(MOST_BYTES, count * BYTES_FOR_A_MISS);
      ByteReader in = link.call(Request.COPY_KEYS, out -> out.writeVarint(most));
      version = in.readFixed();
      byte[] filter = Fields.readRecord(in);
      keys = filter == null ? null : KeyFilter.fromBytes(filter);
    } finally {
      link.lock.unlock();
    }
  }
}
