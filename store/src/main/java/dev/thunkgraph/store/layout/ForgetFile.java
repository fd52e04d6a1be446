package dev.thunkgraph.store.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.files.FileSync;
import dev.thunkgraph.store.records.Checksum;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The file {@code forgotten}: a second copy of the record {@link
 * dev.thunkgraph.store.records.RecordKey#FORGET_MARKS}, outside RocksDB. A database that loses a
 * file may lose the removal of a forgotten result, and keep the result. This file tells a salvage
 * which results to distrust.
 *
 * @param latestRun the latest run when anything was last forgotten
 */
@SuppressWarnings("ArrayRecordComponent")
public record ForgetFile(long latestRun, byte[] marks) {
  private static final String NAME = "forgotten";
  private static final byte[] KEY = NAME.getBytes(UTF_8);

  /** Null if the file is absent or damaged. */
  public static @Nullable ForgetFile read(Path store) {
    try {
      byte[] file = Files.readAllBytes(store.resolve(NAME));
      byte[] fields = Checksum.strip(KEY, file, file.length);
      return fields == null || fields.length < Long.BYTES
          ? null
          : new ForgetFile(
              ByteBuffer.wrap(fields).getLong(),
              Arrays.copyOfRange(fields, Long.BYTES, fields.length));
    } catch (NoSuchFileException absent) {
      return null;
    } catch (IOException e) {
      throw StoreErrors.cannotUse("read", store, e);
    }
  }

  /** Replaces the file in one step, which survives a loss of power. */
  public void write(Path store) {
    byte[] fields =
        ByteBuffer.allocate(Long.BYTES + marks.length).putLong(latestRun).put(marks).array();
    Path partial = store.resolve("incoming").resolve(NAME);
    try {
      Files.write(partial, Checksum.append(KEY, fields));
      FileSync.content(store, partial);
      Files.move(partial, store.resolve(NAME), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw StoreErrors.cannotUse("write to", store, e);
    }
    FileSync.all(store, store);
  }
}
