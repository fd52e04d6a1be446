package dev.thunkgraph.commands.sandbox;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Counts writes in mounted inputs through inotify, so that their files need not all be checked
 * after each command. Any doubt counts as a write.
 *
 * <p>Events arrive late but in order. So it creates a marker file in a watched folder of its own:
 * once that event has arrived, so have those of all earlier writes.
 */
final class WriteWatch {
  /** What {@link #writes} gives where nothing can be watched. */
  static final long UNKNOWN = -1;

  /**
   * How long an earlier check stays valid while no event arrives. The kernel reports no write
   * through a memory mapping, or through a hard link from elsewhere.
   */
  static final Duration LIFETIME = Duration.ofSeconds(10);

  /** The types of local file system, on which this kernel sees every write. */
  private static final Set<String> LOCAL =
      Set.of("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay");

  private static final int PATIENCE_SECONDS = 5;
  private static final boolean IS_LINUX = System.getProperty("os.name").equals("Linux");

  private static @Nullable WatchService service;
  private static boolean givenUp = !IS_LINUX;
  private static long writes;
  private static long markers;

  private WriteWatch() {}

  static boolean canWatch(Path root) {
    try {
      return LOCAL.contains(Files.getFileStore(root).type());
    } catch (IOException unknownMount) {
      return false;
    }
  }

  /** Watches what lies directly in each folder, from now on. */
  static synchronized void add(List<Path> folders) {
    try {
      for (int i = 0; i < folders.size() && !givenUp; i++) {
        folders.get(i).register(service(), ENTRY_CREATE, ENTRY_DELETE, ENTRY_MODIFY);
      }
    } catch (NoSuchFileException removedMeanwhile) {
      writes++;
    } catch (IOException outOfWatches) {
      giveUp();
    }
  }

  /** A number that stays the same for as long as nothing is written in any watched folder. */
  static synchronized long writes(Path scratch) throws InterruptedException {
    if (givenUp) {
      return UNKNOWN;
    }
    try {
      Path folder = Files.createDirectories(scratch.resolve("watch"));
      WatchKey own = folder.register(service(), ENTRY_CREATE);
      Path marker = Files.createFile(folder.resolve(Long.toString(markers++)));
      Files.delete(marker);
      if (awaitReport(own, marker.getFileName())) {
        return writes;
      }
    } catch (IOException outOfWatches) {
      // The same as no report.
    }
    giveUp();
    return UNKNOWN;
  }

  private static boolean awaitReport(WatchKey own, Path marker)
      throws IOException, InterruptedException {
    boolean reported = false;
    // A write that came before the marker is queued by the time that the marker can be seen.
    for (WatchKey key;
        (key = service().poll(reported ? 0 : PATIENCE_SECONDS, TimeUnit.SECONDS)) != null; ) {
      List<WatchEvent<?>> events = key.pollEvents();
      key.reset();
      if (!key.equals(own)) {
        writes++;
        continue;
      }
      for (WatchEvent<?> event : events) {
        boolean overflow = event.context() == null;
        writes += overflow ? 1 : 0;
        reported |= overflow || marker.equals(event.context());
      }
    }
    return reported;
  }

  private static WatchService service() throws IOException {
    if (service == null) {
      service = FileSystems.getDefault().newWatchService();
    }
    return service;
  }

  /** Ends all watches. That counts as a write. */
  static synchronized void reset() {
    giveUp();
    givenUp = !IS_LINUX;
    writes++;
  }

  /** Hands the watches back, since the user's other programs share their limit. */
  private static void giveUp() {
    givenUp = true;
    try (WatchService closing = service) {
      service = null;
    } catch (IOException ignored) {
      // It is used no more.
    }
  }
}
