package dev.thunkgraph.store.keptfolders;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.store.files.BootId;
import java.util.Arrays;

/**
 * Fingerprints of the files in a kept folder. A stamp is a 64-bit hash of a tree entry and of the
 * stat data of the file that was written for it. Any change moves a file's ctime, and a folder's
 * when a name in it changes, so a touched file stops matching its stamp.
 */
final class FolderStamps {
  /** After a power loss, an inode may be on the disk without its bytes. */
  private static final long BOOT = mix(0, BootId.ID);

  final long[] sorted;

  FolderStamps(long[] sorted) {
    this.sorted = sorted;
  }

  boolean contain(long stamp) {
    return Arrays.binarySearch(sorted, stamp) >= 0;
  }

  static long of(TreeEntry entry, FileStat stat) {
    long stamp = mix(mix(mix(BOOT, stat.device()), stat.inode()), stat.mode());
    return mix(mix(mix(mix(stamp, stat.size()), stat.mtime()), stat.ctime()), entry);
  }

  static long mix(long state, TreeEntry entry) {
    if (entry instanceof TreeEntry.File file) {
      return mix(mix(state, file.executable() ? 1 : 0), file.blob().hash());
    }
    return entry instanceof Tree tree
        ? mix(mix(state, 2), tree.hash())
        : mix(mix(state, 3), ((TreeEntry.Link) entry).target());
  }

  static long mix(long state, long number) {
    long mixed = ((state ^ number) + 0x9E3779B97F4A7C15L) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 29)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 32);
  }

  private static long mix(long state, Hash hash) {
    return mix(mix(state, hash.word0()), hash.word1());
  }

  private static long mix(long state, String text) {
    for (int at = 0; at < text.length(); at++) {
      state = mix(state, text.charAt(at));
    }
    return state;
  }
}
