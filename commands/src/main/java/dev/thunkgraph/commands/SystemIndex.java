package dev.thunkgraph.commands;

import dev.thunkgraph.commands.files.Stat;
import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.store.Removal;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link SystemScan} found, and how to tell that it still holds without another.
 *
 * <p>A scan takes a second or two, which is too much for a run with nothing to do. Such a run looks
 * only at the ctime of each folder, which moves when a file is added, removed or replaced, and of
 * the files that may well be written in place. Other files are covered by {@link #LIFETIME}.
 *
 * @param roots the text of its {@link Roots}
 * @param scannedAt in nanoseconds since 1970
 * @param summary of all that was found; the same on machines that were made from one image
 */
record SystemIndex(String roots, long scannedAt, long summary, List<Watched> watched) {
  /** Bounds how long a write in place to a file that is not watched goes unseen. */
  static final Duration LIFETIME = Duration.ofMinutes(10);

  /** Stands for a ctime so recent that another write might not move it. */
  static final long UNSETTLED = Long.MIN_VALUE;

  private static final int FORMAT = 1;

  /**
   * Where the system is.
   *
   * @param masked a folder within the software that commands do not see
   * @param programs the folders within it whose files are all watched
   * @param records package databases and settings, which are known by their bytes
   */
  record Roots(List<Path> software, Path masked, List<Path> programs, List<Path> records) {
    /** Another user may be able to read other files. */
    String text() {
      return List.of(System.getProperty("user.name"), software, masked, records).toString();
    }
  }

  /**
   * A folder or file that each run looks at.
   *
   * @param changed its ctime
   * @param mark what stands for a file's bytes
   */
  record Watched(String name, long changed, long mark) {
    private boolean isUnchanged() {
      try {
        return Stat.changed(name.charAt(0) == '/' ? Path.of(name) : Path.of(URI.create(name)))
            == changed;
      } catch (IOException removed) {
        return false;
      }
    }
  }

  /** A text for an absolute path that does not depend on the locale, and leads back to it. */
  static String nameOf(Path path) {
    String text = path.toString();
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) > 127) {
        return path.toUri().toASCIIString();
      }
    }
    return text;
  }

  /** Whether a scan at {@code now} would find the same. */
  boolean holdsFor(Roots current, long now) {
    return roots.equals(current.text())
        && now >= scannedAt
        && now - scannedAt <= LIFETIME.toNanos()
        && watched.parallelStream().allMatch(Watched::isUnchanged);
  }

  /** Null if the file is absent, damaged, or of another format. */
  static @Nullable SystemIndex read(Path file) {
    try {
      byte[] bytes = Files.readAllBytes(file);
      int length = bytes.length - Long.BYTES;
      if (length < 0
          || new ByteReader(bytes, length, Long.BYTES).readFixed() != checksum(bytes, length)) {
        return null;
      }
      ByteReader in = new ByteReader(bytes, 0, length);
      if (in.readVarint() != FORMAT) {
        return null;
      }
      SystemIndex index =
          new SystemIndex(in.readString(), in.readFixed(), in.readFixed(), new ArrayList<>());
      while (in.remaining() > 0) {
        index.watched.add(new Watched(in.readString(), in.readFixed(), in.readSigned()));
      }
      return index;
    } catch (IOException | MalformedDataException scanAgain) {
      return null;
    }
  }

  /** Writes the file if it can. Without it, the next process scans again. */
  void save(Path file) {
    ByteWriter out = new ByteWriter(1 << 20);
    out.writeVarint(FORMAT);
    out.writeString(roots);
    out.writeFixed(scannedAt);
    out.writeFixed(summary);
    for (Watched one : watched) {
      out.writeString(one.name);
      out.writeFixed(one.changed);
      out.writeSigned(one.mark);
    }
    out.writeFixed(checksum(out.array(), out.size()));
    Path partial = file.resolveSibling("partial-" + UUID.randomUUID());
    try {
      Files.createDirectories(file.resolve("..").normalize());
      Files.move(Files.write(partial, out.toBytes()), file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException readOnlyOrFull) {
      Removal.discard(partial);
    }
  }

  private static long checksum(byte[] bytes, int length) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes, 0, length);
    return checksum.getValue();
  }
}
