package dev.thunkgraph.graph.basis;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.Store;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A read whose answer has changed since the last run of a call, which is why the call ran again. It
 * is stored for {@code thunk why}.
 *
 * @param sensor who answers it; empty if it is about the arguments of an observed call
 */
public record ChangedRead(String sensor, String question, boolean wasAbsent, boolean isAbsent) {
  /** So many are kept for one computation. */
  public static final int MOST = 100;

  private static final String TABLE = "changed reads";
  private static final Set<Hash> ABSENT =
      Set.of(Sensors.hashOf(""), Sensors.hashOf(Optional.empty()));

  public static ChangedRead of(OutsideReads.Read read, @Nullable Hash now) {
    return new ChangedRead(
        read.sensor().equals(OutsideReads.ARGUMENTS) ? "" : read.sensor(),
        read.question(),
        ABSENT.contains(read.answer()),
        now != null && ABSENT.contains(now));
  }

  /** Those of one computation of a run. None, if it had no earlier result or they are collected. */
  public static List<ChangedRead> of(Store store, long run, long computation) {
    byte[] row = store.table(TABLE).get(keyOf(run, computation));
    List<ChangedRead> changes = new ArrayList<>();
    for (ByteReader in = new ByteReader(row == null ? new byte[0] : row); in.remaining() > 0; ) {
      changes.add(
          new ChangedRead(
              in.readString(), in.readString(), in.readByte() == 1, in.readByte() == 1));
    }
    return changes;
  }

  public static void save(Store store, long run, long computation, List<ChangedRead> changes) {
    ByteWriter row = new ByteWriter(256);
    for (ChangedRead change : changes) {
      row.writeString(change.sensor);
      row.writeString(change.question);
      row.writeByte(change.wasAbsent ? 1 : 0);
      row.writeByte(change.isAbsent ? 1 : 0);
    }
    store.table(TABLE).put(keyOf(run, computation), row.toBytes());
  }

  private static byte[] keyOf(long run, long computation) {
    return ByteBuffer.allocate(16).putLong(run).putLong(computation).array();
  }
}
