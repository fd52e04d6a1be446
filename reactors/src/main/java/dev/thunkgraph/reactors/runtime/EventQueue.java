package dev.thunkgraph.reactors.runtime;

import dev.thunkgraph.reactors.plan.ChannelSets;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A priority queue of the ids of an instance's event sources and children, ordered by their next
 * tags. Each id is in it at most once. It is a binary heap in a {@code long[]}, so updates need
 * none of the garbage collector's write barriers.
 */
public sealed class EventQueue permits InstanceEvents, ModeStates.ModeQueue {
  /** Up to this many entries, a linear search is faster than an index. */
  static final int FEW = 12;

  private static final int NONE = -1;
  private static final int TIME = 0;
  private static final int MICROSTEP = 1;
  private static final int ID = 2;
  private static final int STRIDE = 3;
  private static final int LONGS_IN_A_CACHE_LINE = 8;
  private static final long[] NO_ENTRIES = {};

  private long[] heap = NO_ENTRIES;

  /**
   * By id: its position in the heap plus 1, or 0. Null until the heap has more than {@link #FEW}
   * entries.
   */
  private int @Nullable [] places;

  private int size;

  /** The first entry is kept outside the heap, since it is mostly the only one. */
  private int firstId = NONE;

  private long firstTime = Ticks.NEVER;
  private long firstMicrostep;

  /** Allocates the heap now, so that it lies next to this object in memory. */
  void expect(int entries) {
    if (entries > 1) {
      heap = new long[STRIDE * Math.min(entries - 1, FEW)];
    }
  }

  public boolean isEmpty() {
    return firstId == NONE;
  }

  /** The time of the first entry, or {@link Ticks#NEVER} if the queue is empty. */
  public long firstTime() {
    return firstTime;
  }

  public long firstMicrostep() {
    return firstMicrostep;
  }

  boolean hasDue(long time, long microstep) {
    return !Ticks.isBefore(time, microstep, firstTime, firstMicrostep);
  }

  int takeFirst() {
    int id = firstId;
    if (size == 0) {
      setFirst(NONE, Ticks.NEVER, 0);
    } else {
      promote();
    }
    return id;
  }

  /** Adds or moves an id; a time of {@link Ticks#NEVER} removes it. */
  public void put(int id, long time, long microstep) {
    if (size != 0 || id == firstId) {
      putAmongOthers(id, time, microstep);
    } else if (time != Ticks.NEVER) {
      if (firstId == NONE) {
        setFirst(id, time, microstep);
      } else {
        putAmongOthers(id, time, microstep);
      }
    }
  }

  void remove(int id) {
    put(id, Ticks.NEVER, 0);
  }

  /** See {@link DefinedInstance#prefetch}. */
  long prefetch() {
    long sum = heap.length;
    for (int i = STRIDE * Math.min(size, FEW) - 1; i > 0; i -= LONGS_IN_A_CACHE_LINE) {
      sum += heap[i];
    }
    return sum;
  }

  private void setFirst(int id, long time, long microstep) {
    firstId = id;
    firstTime = time;
    firstMicrostep = microstep;
  }

  private void promote() {
    setFirst((int) heap[ID], heap[TIME], heap[MICROSTEP]);
    removeAt(0, firstId);
  }

  private void putAmongOthers(int id, long time, long microstep) {
    if (id == firstId) {
      takeFirst();
    } else {
      int at = placeOf(id);
      if (at != NONE) {
        removeAt(at, id);
      }
    }
    if (Ticks.isBefore(time, microstep, firstTime, firstMicrostep) && time != Ticks.NEVER) {
      if (firstId != NONE) {
        settle(append(), firstId, firstTime, firstMicrostep);
      }
      setFirst(id, time, microstep);
    } else if (time != Ticks.NEVER) {
      settle(append(), id, time, microstep);
    }
  }

  private int placeOf(int id) {
    if (places != null) {
      return id < places.length ? places[id] - 1 : NONE;
    }
    int at = size - 1;
    while (at != NONE && heap[at * STRIDE + ID] != id) {
      at--;
    }
    return at;
  }

  private int append() {
    if (size == FEW && places == null) {
      places = ChannelSets.NONE;
      for (int at = 0; at < size; at++) {
        index((int) heap[at * STRIDE + ID], at);
      }
    }
    if (size * STRIDE == heap.length) {
      heap = Arrays.copyOf(heap, STRIDE * (size + size / 2 + 1));
    }
    return size++;
  }

  private void removeAt(int at, int id) {
    index(id, NONE);
    if (at < --size) {
      int last = size * STRIDE;
      settle(at, (int) heap[last + ID], heap[last + TIME], heap[last + MICROSTEP]);
    }
  }

  private void settle(int hole, int id, long time, long microstep) {
    write(size == 1 ? 0 : sift(hole, time, microstep), id, time, microstep);
  }

  /** Moves a hole to where an entry with this tag belongs. */
  private int sift(int hole, long time, long microstep) {
    int at = hole;
    while (at > 0) {
      int parent = ((at - 1) >> 1) * STRIDE;
      if (!Ticks.isBefore(time, microstep, heap[parent + TIME], heap[parent + MICROSTEP])) {
        break;
      }
      write(at, (int) heap[parent + ID], heap[parent + TIME], heap[parent + MICROSTEP]);
      at = (at - 1) >> 1;
    }
    for (int child = 2 * at + 1; child < size; child = 2 * at + 1) {
      int entry = child * STRIDE;
      if (child + 1 < size
          && isBefore(entry + STRIDE, heap[entry + TIME], heap[entry + MICROSTEP])) {
        child++;
        entry += STRIDE;
      }
      if (!isBefore(entry, time, microstep)) {
        break;
      }
      write(at, (int) heap[entry + ID], heap[entry + TIME], heap[entry + MICROSTEP]);
      at = child;
    }
    return at;
  }

  private boolean isBefore(int entry, long time, long microstep) {
    return Ticks.isBefore(heap[entry + TIME], heap[entry + MICROSTEP], time, microstep);
  }

  private void write(int at, int id, long time, long microstep) {
    heap[at * STRIDE + TIME] = time;
    heap[at * STRIDE + MICROSTEP] = microstep;
    heap[at * STRIDE + ID] = id;
    index(id, at);
  }

  private void index(int id, int at) {
    if (places != null) {
      if (id >= places.length) {
        places = Arrays.copyOf(places, Math.max(id + 1, 2 * places.length));
      }
      places[id] = at + 1;
    }
  }
}
