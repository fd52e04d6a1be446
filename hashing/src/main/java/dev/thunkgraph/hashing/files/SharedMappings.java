package dev.thunkgraph.hashing.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Knows which files some process can write through a shared mapping. Only the first write to a
 * mapped page moves a file's times, so the stat data of such a file says nothing of its bytes.
 *
 * <p>It sees the processes whose {@code /proc/PID/maps} this user may read.
 */
final class SharedMappings {
  private static final long SECOND = 1_000_000_000;

  private static Set<Long> inodes = Set.of();
  private static long listedAt = Long.MIN_VALUE;

  private SharedMappings() {}

  /**
   * Whether a file may change from now on and keep its ctime. Ask before reading it.
   *
   * @param ctime in nanoseconds since 1970. The mapping that wrote then was made earlier, so one
   *     list of the mappings serves all files that are older than it
   */
  static synchronized boolean mayWrite(long inode, long ctime) {
    long now = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
    boolean isOld = listedAt < now - SECOND;
    boolean isSince = ctime >= listedAt - SECOND / 50 && ctime < now - SECOND / 20;
    if (listedAt == Long.MIN_VALUE || isSince || (isOld && inodes.contains(inode))) {
      listedAt = now;
      inodes = list();
    }
    return ctime >= listedAt - SECOND / 50 || inodes.contains(inode);
  }

  /** Devices are left out: overlays and subvolumes show other numbers here than stat does. */
  private static Set<Long> list() {
    Set<Long> found = new HashSet<>();
    for (String name : Objects.requireNonNullElse(new File("/proc").list(), new String[0])) {
      if (Character.isDigit(name.charAt(0))) {
        try (InputStream in = new FileInputStream("/proc/".concat(name).concat("/maps"))) {
          addWritable(new String(in.readAllBytes(), ISO_8859_1), found);
        } catch (IOException endedOrAnotherUsers) {
          // Nothing can be known of it.
        }
      }
    }
    return found;
  }

  /** A line is: addresses, permissions, offset, device, inode, path. */
  private static void addWritable(String maps, Set<Long> found) {
    for (int at = maps.indexOf("s "); at >= 0; at = maps.indexOf("s ", at + 1)) {
      int start = maps.lastIndexOf('\n', at) + 1;
      if (maps.indexOf(' ', start) == at - 4 && maps.charAt(at - 2) == 'w') {
        found.add(
            Long.parseUnsignedLong(maps.substring(at, maps.indexOf('\n', at)).split(" ", 5)[3]));
      }
    }
  }
}
