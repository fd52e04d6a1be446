package dev.thunkgraph.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Digest;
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
final class Header {
  /** Every store of format 1 is one of format 2 as well. */
  private static final int FORMAT = 2;

  private static final String NAME = "header";
  private static final String PARTIAL = "header.partial";
  private static final String TITLE = "thunkgraph store";

  private record Found(int format, Digest digest) {}

  private Header() {}

  /** Refuses a folder that is not this store and cannot become it. Otherwise it comes to exist. */
  static void admit(Path folder, Optional<Digest> wanted) {
    // Listed first: if another process is creating the store, its header precedes all else here.
    String[] names = folder.toFile().list();
    if (read(folder, wanted) != null) {
      return;
    }
    List<String> early = List.of(WriterLock.LOCK, WriterLock.HOLDER, PARTIAL);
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
      throw StoreException.cannot("create a store at " + folder, e);
    }
  }

  /** The store's digest, after writing the header if it is absent or older. The caller locks. */
  static Digest establish(Path folder, Optional<Digest> wanted) {
    Found found = read(folder, wanted);
    if (found != null && found.format == FORMAT) {
      return found.digest;
    }
    Digest digest = found != null ? found.digest : wanted.orElse(Digest.SHA256);
    String text =
        String.join("", TITLE, "\nformat " + FORMAT, "\ndigest ", digest.toString(), "\n");
    try (FileOutputStream out = new FileOutputStream(folder.resolve(PARTIAL).toFile())) {
      out.write(text.getBytes(UTF_8));
      out.getFD().sync();
      Files.move(folder.resolve(PARTIAL), folder.resolve(NAME), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw StoreException.cannot("create a store at " + folder, e);
    }
    return digest;
  }

  static boolean exists(Path folder) {
    return Files.isRegularFile(folder.resolve(NAME));
  }

  static Digest require(Path folder) {
    Found found = read(folder, Optional.empty());
    if (found == null) {
      throw new StoreException("there is no store at " + folder);
    }
    return found.digest;
  }

  private static @Nullable Found read(Path folder, Optional<Digest> wanted) {
    Path file = folder.resolve(NAME);
    if (!Files.isRegularFile(file)) {
      return null;
    }
    String[] lines;
    try (InputStream in = Files.newInputStream(file)) {
      lines = new String(in.readNBytes(4096), UTF_8).split("\n", -1);
    } catch (IOException e) {
      throw StoreException.cannot("read " + file, e);
    }
    int format;
    Digest digest;
    try {
      if (!lines[0].equals(TITLE)) {
        throw new IllegalArgumentException("it does not begin with '" + TITLE + "'");
      }
      format = Integer.parseUnsignedInt(field(lines, 1, "format "));
      if (format < 1 || format > FORMAT) {
        throw new StoreException(
            "the store at "
                + folder
                + " has format "
                + format
                + ", and this version of Thunkgraph reads formats up to "
                + FORMAT
                + ": use a newer version, or another folder");
      }
      digest = Digest.named(field(lines, 2, "digest "));
    } catch (IllegalArgumentException e) {
      throw new StoreException(
          folder + " is not a store, or its header is damaged: " + e.getMessage(), e);
    }
    if (wanted.orElse(digest) != digest) {
      throw new StoreException(
          "the store at "
              + folder
              + " uses "
              + digest
              + ", not "
              + wanted.get()
              + ": a store keeps its digest for life");
    }
    return new Found(format, digest);
  }

  private static String field(String[] lines, int line, String label) {
    if (line >= lines.length || !lines[line].startsWith(label)) {
      throw new IllegalArgumentException(
          "line " + (line + 1) + " does not give the " + label.strip());
    }
    return lines[line].substring(label.length());
  }
}
