package dev.thunkgraph.reactors.plan;

import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * Sets of channel numbers, as sorted int arrays. The arrays never change, so they can be shared.
 */
public final class ChannelSets {
  public static final int[] NONE = {};

  private ChannelSets() {}

  /**
   * The union of the sets. If one of them contains all the others, that array itself is returned.
   */
  static int[] union(List<int[]> sets) {
    int[] only = NONE;
    for (int[] set : sets) {
      if (set.length > 0 && only.length > 0 && set != only) {
        return merge(sets);
      }
      only = set.length > 0 ? set : only;
    }
    return only;
  }

  private static int[] merge(List<int[]> sets) {
    int[] largest = NONE;
    int total = 0;
    Set<int[]> distinct = Collections.newSetFromMap(new IdentityHashMap<>(sets.size()));
    for (int[] set : sets) {
      if (distinct.add(set)) {
        total += set.length;
        largest = set.length > largest.length ? set : largest;
      }
    }
    if (total == largest.length) {
      return largest;
    }
    int[] all = distinct.stream().flatMapToInt(Arrays::stream).sorted().distinct().toArray();
    return all.length == largest.length ? largest : all;
  }

  /** A channel of {@code set} that is not among {@code allowed}, or -1. */
  static int firstOutside(int[] set, int[] allowed) {
    for (int channel : set) {
      if (Arrays.binarySearch(allowed, channel) < 0) {
        return channel;
      }
    }
    return -1;
  }
}
