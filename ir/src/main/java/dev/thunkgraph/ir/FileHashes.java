package dev.thunkgraph.ir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.commands.files.Disk;
import dev.thunkgraph.commands.files.Stat;
import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.storage.SideTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Remembers the hashes of files that are not stored whole, for as long as they do not change. */
final class FileHashes {
  private final Store store;
  private final SideTable table;

  FileHashes(Store store) {
    this.store = store;
    this.table = store.table("ir files");
  }

  /** Looks at a file before it is read. */
  Look look(Path file) throws IOException {
    long now = Stat.now();
    Path real = Files.isRegularFile(file) ? file.toRealPath() : null;
    return new Look(file, now, real == null ? null : Stat.of(real));
  }

  /** Empty unless it is a regular file. */
  Optional<Hash> of(Path file) throws IOException {
    Look look = look(file);
    Hash hash = look.known();
    if (hash == null && look.stat != null) {
      hash = Disk.hash(file, store.digest().newHasher());
      look.remember(hash);
    }
    return Optional.ofNullable(hash);
  }

  /** A file as it was at one time. */
  final class Look {
    private final byte[] key;
    private final @Nullable Hash known;
    private final boolean isSteady;
    private final @Nullable Stat stat;

    private Look(Path file, long time, @Nullable Stat stat) {
      this.key = file.toAbsolutePath().toString().getBytes(UTF_8);
      this.stat = stat;
      this.known = recall(table.get(key), stat);
      this.isSteady = known == null && stat != null && stat.vouchesFrom(time);
    }

    @Nullable Hash known() {
      return known;
    }

    private static @Nullable Hash recall(byte @Nullable [] row, @Nullable Stat stat) {
      if (row == null || stat == null) {
        return null;
      }
      ByteReader in = new ByteReader(row);
      return in.readFixed() == stat.signature() ? in.readHash() : null;
    }

    /** A write during the reading has changed the signature, so this row then never serves. */
    void remember(Hash hash) {
      if (stat != null && isSteady) {
        ByteWriter row = new ByteWriter(8 + Hash.SIZE);
        row.writeFixed(stat.signature());
        row.writeHash(hash);
        table.put(key, row.toBytes());
      }
    }
  }
}
