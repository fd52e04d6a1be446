package dev.thunkgraph.hashing.state;

import dev.thunkgraph.hashing.bytecode.WeakIdentityMap;
import dev.thunkgraph.hashing.effects.Effect;
import dev.thunkgraph.hashing.state.ContainerHasher.Mode;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The images of static fields and of large containers, which all identities share. An image is
 * served if its {@link StateWatch} finds no change, and the function gives the same answers about
 * its {@link FunctionFacts}. The cache is weak: an image lives as long as a fingerprint that it
 * went into.
 *
 * <p>An instance is one {@link ObjectHasher}'s access to it, and is told what that snapshot meets.
 */
public final class ObjectHashCache {
  /**
   * Keys are containers, and the fields that {@link
   * dev.thunkgraph.hashing.classpath.ClassFile#declaredField} gives.
   */
  private static final WeakIdentityMap<List<WeakReference<Entry>>> ENTRIES =
      new WeakIdentityMap<>();

  private static final int MOST_FOR_ONE_KEY = 4;

  /** A container with fewer objects in it, at any depth, is taken anew each time. */
  private static final int FEWEST_OBJECTS = 200;

  /** In the place of a time. The image of a cycle depends on where the snapshot began. */
  static final long CYCLE = -1;

  private static final long UNHASHABLE = -2;

  public record Entry(
      ObjectHash image,
      Mode mode,
      List<FunctionFacts.Answer> answers,
      StateWatch watch,
      List<Effect> effects) {}

  /** How far a snapshot had come when it began on a field or a container. */
  record Start(long time, long asked, int cells, int effects, long oldestMet) {}

  private final ObjectHasher snapshot;
  private final Observations found;
  private final FunctionFacts usage;
  private final List<Effect> effects = new ArrayList<>(0);

  /** The number of objects that the snapshot has come to. */
  private long time;

  /** When the first was taken of the objects that have been met again since the latest start. */
  private long oldestMet = Long.MAX_VALUE;

  ObjectHashCache(ObjectHasher snapshot, FunctionFacts usage) {
    this.snapshot = snapshot;
    this.found = snapshot.found;
    this.usage = usage;
  }

  long time() {
    return time;
  }

  void count(int objects) {
    time += objects;
  }

  /** The cells and answers of an object lie in the part of the snapshot that first met it. */
  void onMetAgain(long takenAt) {
    count(1);
    oldestMet = Math.min(oldestMet, takenAt);
  }

  void onUnhashable() {
    oldestMet = UNHASHABLE;
  }

  void add(Effect effect) {
    effects.add(effect);
    found.findings.add(effect, "");
  }

  /** If there is an image, the identity has been given all that taking it would give. */
  @Nullable ObjectHash find(Object key, Mode mode) {
    for (WeakReference<Entry> reference : entriesOf(key)) {
      Entry entry = reference.get();
      if (entry != null
          && entry.mode == mode
          && usage.agreesWith(entry.answers)
          && entry.watch.findChange(false) == null) {
        for (Effect effect : entry.effects) {
          add(effect);
        }
        count(FEWEST_OBJECTS);
        use(entry);
        return entry.image;
      }
    }
    return null;
  }

  Start start() {
    Start start = new Start(time, usage.now(), found.watch.size(), effects.size(), oldestMet);
    oldestMet = Long.MAX_VALUE;
    return start;
  }

  /** Keeps the image of all since {@code start}, if it stands on its own and is worth that. */
  void finish(Start start, Object key, Mode mode, ObjectHash image) {
    boolean isKept =
        key instanceof Field
            ? oldestMet != UNHASHABLE
            : oldestMet >= start.time && time - start.time >= FEWEST_OBJECTS && !hasCallee(image);
    oldestMet = Math.min(oldestMet, start.oldestMet);
    if (!isKept) {
      return;
    }
    Entry entry =
        new Entry(
            image,
            mode,
            usage.answersSince(start.asked),
            found.watch.cut(start.cells, snapshot.where()),
            List.copyOf(effects.subList(start.effects, effects.size())));
    use(entry);
    List<WeakReference<Entry>> entries = new ArrayList<>(List.of(new WeakReference<>(entry)));
    for (WeakReference<Entry> older : entriesOf(key)) {
      if (entries.size() < MOST_FOR_ONE_KEY && !older.refersTo(null)) {
        entries.add(older);
      }
    }
    ENTRIES.put(key, entries);
  }

  /**
   * {@link dev.thunkgraph.hashing.identity.RecursiveGroups} would keep a function alive whose own
   * fingerprint led back to it.
   */
  private static boolean hasCallee(ObjectHash image) {
    for (Object ref : image.refs()) {
      if (ref instanceof Callee) {
        return true;
      }
    }
    return false;
  }

  private static List<WeakReference<Entry>> entriesOf(Object key) {
    List<WeakReference<Entry>> entries = ENTRIES.get(key);
    return entries != null ? entries : List.of();
  }

  private void use(Entry entry) {
    found.images.add(entry);
    if (!entry.watch.isEmpty()) {
      found.watch.addAll(snapshot.where(), entry.watch);
    }
  }
}
