package dev.thunkgraph.store.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.files.LockFile;
import dev.thunkgraph.store.rocks.formats.DatabaseLedger;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The file that makes a folder a store, and gives its format and digest. It is plain text outside
 * RocksDB, so that a store can be refused without opening, and thereby changing, its database.
 */
public final class StoreHeader {
  private static final int FORMAT = 3;

  /** It lacks the second copies of pins, and is otherwise the same. */
  private static final int OLDEST_FORMAT = 2;

  private static final String NAME = "header";
  private static final String PARTIAL = "header.partial";
  private static final String TITLE = "thunkgraph store";

  /**
   * What a header says.
   *
   * @param damage what is wrong with it, if this has come from the {@link DatabaseLedger} instead
   */
  public record Found(int format, Digest digest, @Nullable String damage) {
    public boolean isLatest() {
      return format == FORMAT && damage == null;
    }
  }

  private StoreHeader() {}

  /** Refuses a folder that is not this store and cannot become it. Otherwise it comes to exist. */
  public static void prepareFolder(Path folder, Optional<Digest> wanted) {
    // Listed first: if another process is creating the store, its header precedes all else here.
    String[] names = folder.toFile().list();
    if (read(folder, wanted) != null) {
      return;
    }
    List<String> early = List.of(LockFile.NAME, WriterLock.HOLDER, PARTIAL);
    if (names != null
        && names.length > 0
        && !(early.containsAll(List.of(names)) && WriterLock.hasLockFile(folder))) {
      throw new StoreException(
          folder + " is not a store, and not empty: choose a new or empty folder");
    }
    try {
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
    } catch (IOException e) {
      throw StoreErrors.cannot("create a store at " + folder, e);
    }
  }

  /** The header, which is written if the store is new. The caller locks. */
  public static Found readOrCreate(Path folder, Optional<Digest> wanted) {
    Found found = read(folder, wanted);
    return found != null ? found : write(folder, wanted.orElse(Digest.SHA256));
  }

  /** Writes one of the latest format. */
  public static Found write(Path folder, Digest digest) {
    String text =
        String.join("", TITLE, "\nformat " + FORMAT, "\ndigest ", digest.toString(), "\n");
    try (FileOutputStream out = new FileOutputStream(folder.resolve(PARTIAL).toFile())) {
      out.write(text.getBytes(UTF_8));
      out.getFD().sync();
      Files.move(folder.resolve(PARTIAL), folder.resolve(NAME), StandardCopyOption.ATOMIC_MOVE);
      Files.writeString(folder.resolve(".gitignore"), "*\n");
    } catch (IOException e) {
      throw StoreErrors.cannot("create a store at " + folder, e);
    }
    return new Found(FORMAT, digest, null);
  }

  public static boolean exists(Path folder) {
    return Files.isRegularFile(folder.resolve(NAME))
        || DatabaseLedger.read(folder.resolve("db")) != null;
  }

  public static boolean isLatest(Path folder) {
    return require(folder).isLatest();
  }

  public static Found require(Path folder) {
    Found found = read(folder, Optional.empty());
    if (found == null) {
      throw new StoreException("there is no store at " + folder);
    }
    return found;
  }

  /** Null if there is no store. */
  public static @Nullable Found read(Path folder, Optional<Digest> wanted) {
    Found found;
    try {
      found = parse(folder);
      found = found != null ? found : fromLedger(folder, "the file header is missing");
    } catch (IllegalArgumentException e) {
      found = fromLedger(folder, "the file header is damaged: " + e.getMessage());
      if (found == null) {
        throw new StoreException(
            folder + " is not a store, or its header is damaged: " + e.getMessage(), e);
      }
    }
    if (found != null && wanted.orElse(found.digest) != found.digest) {
      throw new StoreException(
          "the store at "
              + folder
              + " uses "
              + found.digest
              + ", not "
              + wanted.get()
              + ": a store keeps its digest for life");
    }
    return found;
  }

  private static @Nullable Found fromLedger(Path folder, String damage) {
    DatabaseLedger.State ledger = DatabaseLedger.read(folder.resolve("db"));
    return ledger == null ? null : new Found(FORMAT, ledger.digest(), damage);
  }

  /** Null if there is no header. It throws {@link IllegalArgumentException} for a garbled one. */
  private static @Nullable Found parse(Path folder) {
    Path file = folder.resolve(NAME);
    if (!Files.isRegularFile(file)) {
      return null;
    }
    String[] lines;
    try (InputStream in = Files.newInputStream(file)) {
      lines = new String(in.readNBytes(4096), UTF_8).split("\n", -1);
    } catch (IOException e) {
      throw StoreErrors.cannot("read " + file, e);
    }
    if (!lines[0].equals(TITLE)) {
      throw new IllegalArgumentException("it does not begin with '" + TITLE + "'");
    }
    int format = Integer.parseUnsignedInt(field(lines, 1, "format "));
    if (format < OLDEST_FORMAT || format > FORMAT) {
      throw new StoreException(
          "the store at "
              + folder
              + " has format "
              + format
              + ", and this version of Thunkgraph reads formats "
              + OLDEST_FORMAT
              + " to "
              + FORMAT
              + ": use another version, or another folder. If no other version has written to it,"
              + " delete its file header and run 'thunk verify --repair'");
    }
    return new Found(format, Digest.named(field(lines, 2, "digest ")), null);
  }

  private static String field(String[] lines, int line, String label) {
    if (line >= lines.length || !lines[line].startsWith(label)) {
      throw new IllegalArgumentException(
          "line " + (line + 1) + " does not give the " + label.strip());
    }
    return lines[line].substring(label.length());
  }
}
