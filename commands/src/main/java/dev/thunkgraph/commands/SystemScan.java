package dev.thunkgraph.commands;

import dev.thunkgraph.commands.files.Disk;
import dev.thunkgraph.commands.files.Signature;
import dev.thunkgraph.commands.files.Stat;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * Looks at every file of the system, to make a {@link SystemIndex}.
 *
 * <p>Packages and images give files times in whole seconds, which are the same on every machine, so
 * such a file is known by its size and time. A time with a fraction shows that the file was written
 * here. That one is known by its bytes, and is watched, since it is likely to be written again.
 */
final class SystemScan {
  private static final long SECOND = 1_000_000_000;

  /** A larger file is known by its time, wherever it was written. */
  private static final long MAX_READ = 16 << 20;

  private final SystemIndex.Roots roots;
  private final long startedAt = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
  private final Map<String, SystemIndex.Watched> earlier = new HashMap<>();
  private final List<SystemIndex.Watched> watched = new ArrayList<>();
  private final Signature summary = new Signature();
  private final byte[] buffer = new byte[1 << 16];

  private SystemScan(SystemIndex.Roots roots) {
    this.roots = roots;
  }

  /** Reads no file again that is unchanged since it was among the {@code earlier} ones. */
  static SystemIndex of(SystemIndex.Roots roots, List<SystemIndex.Watched> earlier)
      throws IOException {
    SystemScan scan = new SystemScan(roots);
    for (SystemIndex.Watched file : earlier) {
      scan.earlier.put(file.name(), file);
    }
    for (Path root : roots.software()) {
      scan.visit(root, false, false);
    }
    for (Path root : roots.records()) {
      scan.visit(root, true, true);
    }
    return new SystemIndex(roots.text(), scan.startedAt, scan.summary.value(), scan.watched);
  }

  private void visit(Path path, boolean isRecord, boolean isWatched) throws IOException {
    try {
      Stat stat = Stat.of(path);
      if (stat == null || (stat.isFolder() && isLeftOut(path))) {
        return;
      }
      String name = SystemIndex.nameOf(path);
      summary.add(name).add(stat.mode() & 0170100);
      if (stat.isLink()) {
        summary.add(SystemIndex.nameOf(path.resolveSibling(Files.readSymbolicLink(path))));
      } else if (stat.isFolder()) {
        watch(name, stat, 0);
        boolean holdsPrograms = roots.programs().contains(path);
        for (Path child : Disk.list(path)) {
          visit(child, isRecord, isRecord || holdsPrograms);
        }
      } else if (stat.isFile()) {
        boolean local = stat.modified() % SECOND != 0;
        boolean byBytes = isRecord || (local && stat.size() <= MAX_READ);
        long mark = byBytes ? checksum(path, name, stat) : stat.modified();
        summary.add(stat.size()).add(mark);
        if (isWatched || local) {
          watch(name, stat, mark);
        }
      }
    } catch (AccessDeniedException | NoSuchFileException noCommandCanReadItEither) {
      // Its folder is watched.
    }
  }

  private boolean isLeftOut(Path folder) {
    return Survey.isCache(folder) || folder.equals(roots.masked());
  }

  private void watch(String name, Stat stat, long mark) {
    long changed = stat.isOlderThanATick(startedAt) ? stat.changed() : SystemIndex.UNSETTLED;
    watched.add(new SystemIndex.Watched(name, changed, mark));
  }

  /** Checksums are fast before the JIT compiler has started, which a digest is not. */
  private long checksum(Path file, String name, Stat stat) throws IOException {
    SystemIndex.Watched known = earlier.get(name);
    if (known != null && known.changed() == stat.changed()) {
      return known.mark();
    }
    if (!Files.isReadable(file)) {
      return 0;
    }
    CRC32 first = new CRC32();
    CRC32C second = new CRC32C();
    try (InputStream in = Files.newInputStream(file)) {
      for (int length; (length = in.read(buffer)) > 0; ) {
        first.update(buffer, 0, length);
        second.update(buffer, 0, length);
      }
    }
    return first.getValue() << 32 | second.getValue();
  }
}
