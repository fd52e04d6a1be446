package dev.thunkgraph.reactors.snapshot;

import dev.thunkgraph.graph.history.record.ValueFiles;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.Delay;
import dev.thunkgraph.reactors.state.MutableValues;
import dev.thunkgraph.reactors.state.SavedVariable;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The format of a snapshot, which is what a checkpoint stores: a tree with a folder for each child,
 * and files that hold encoded values. A file that would be empty is left out. Nothing in a folder
 * depends on the instance's name or siblings, so equal instances share one.
 *
 * <p>The names of these records and of their fields are stored, so renaming one changes the format.
 */
public final class SnapshotFormat {
  /** An {@link Origin}. */
  public static final String CLASS = "class" + ValueFiles.SUFFIX;

  /**
   * Each variable that has a value, or has had one from the start, by name; or a {@link Native}.
   */
  static final String STATE = "state" + ValueFiles.SUFFIX;

  /** A {@link Schedule}. */
  static final String EVENTS = "events" + ValueFiles.SUFFIX;

  /** A {@link Wiring}, once the instance has mutated. */
  static final String WIRING = "wiring" + ValueFiles.SUFFIX;

  /** Beside that, the {@link Link}s that its class declares, if there are any. */
  static final String DECLARED = "declared" + ValueFiles.SUFFIX;

  /** Only in the root: a {@link ProgramPosition} or a {@link HostedPosition}. */
  static final String POSITION = "tag" + ValueFiles.SUFFIX;

  /** Only in the root: a {@link Statics}. */
  static final String STATICS = "static" + ValueFiles.SUFFIX;

  /**
   * The suffix of a folder that holds the blobs and trees which a file refers to, so that they stay
   * in the store.
   */
  static final String REFS = ".refs";

  /**
   * The prefix of a class's hash. The first release wrote none, and its hashes cannot be compared
   * with today's.
   */
  static final String HASH_PREFIX = "2:";

  public record Origin(String reactor, String hash, Map<String, Object> parameters) {}

  /** A pending event. Its tag is in the time of its source's mode. */
  record Event(Tag tag, Object value) {}

  /**
   * The pending events and the modes of an instance.
   *
   * @param pending by the name of the timer or action, or by the end of the wire
   * @param accepted the time of the last accepted event of each action with a spacing
   * @param entry the first tag of the current mode if that is still to come, or nothing
   */
  record Schedule(
      Map<String, List<Event>> pending,
      Map<String, Long> accepted,
      String mode,
      String left,
      List<Tag> entry,
      Map<String, ModeState> modes) {}

  /**
   * {@code frozen} counts only while a mode is inactive, and {@code lag} only while it is active.
   */
  record ModeState(long lag, Tag frozen, boolean hasStarted, boolean needsReset) {}

  /** {@code created} is oldest first, and {@code wires} has the declared ones too. */
  record Wiring(List<String> created, List<String> deleted, List<Link> wires) {}

  /**
   * One wire. A delay of -1 means that it has none, and those of physical wires count down from -2.
   */
  record Link(String from, String to, long delay, int mode) {
    static long encode(@Nullable Delay delay, Object[] parameters) {
      if (delay == null) {
        return -1;
      }
      long ticks = delay.ticks(parameters);
      return delay.isPhysical && ticks != Ticks.NEVER ? -2 - ticks : ticks;
    }

    @Nullable Delay decode() {
      return delay == -1 ? null : new Delay(unused -> delay < 0 ? -2 - delay : delay, delay < 0);
    }
  }

  /**
   * See {@link StaticState}.
   *
   * @param changed see {@code ExecutableProgram.changedState}
   */
  record Statics(List<SavedVariable> variables, Map<String, String> changed) {
    static final Statics NONE = new Statics(List.of(), Map.of());

    boolean isEmpty() {
      return variables.isEmpty() && changed.isEmpty();
    }
  }

  /** In place of a state variable's value: the very object that a final static variable holds. */
  record HeldBy(String owner, String name) {}

  record Native(Object snapshot, Tag last, long skew) {}

  /** Where an execution stands. {@code inputs} are those that the host has sent for later tags. */
  public record ProgramPosition(
      Tag tag, boolean hasStarted, boolean isStopping, boolean hasEnded, List<Object> inputs) {}

  /**
   * Where a reactor that is hosted behind the ABI stands.
   *
   * @param lag how far its time is behind the program's
   * @param skew how far its microstep is ahead of the program's
   */
  public record HostedPosition(Tag tag, long lag, long skew, boolean hasStarted) {}

  /** The names under which the first release stored these classes, less their package. */
  private static final Map<String, Class<?>> RELEASED_NAMES =
      Map.ofEntries(
          Map.entry("Snapshots$Origin", Origin.class),
          Map.entry("Snapshots$Event", Event.class),
          Map.entry("Snapshots$Schedule", Schedule.class),
          Map.entry("Snapshots$ModeState", ModeState.class),
          Map.entry("Snapshots$Wiring", Wiring.class),
          Map.entry("Snapshots$Link", Link.class),
          Map.entry("Snapshots$Native", Native.class),
          Map.entry("Progression$Saved", ProgramPosition.class),
          Map.entry("Hosted$Saved", HostedPosition.class),
          Map.entry("Mutables$Frozen", MutableValues.Frozen.class),
          Map.entry("Mutables$Nothing", MutableValues.Nothing.class));

  private static final String RELEASED_PACKAGE = "dev.thunkgraph.reactors.";

  private SnapshotFormat() {}

  /** Extends a look-up of classes to the names in checkpoints of the first release. */
  static Function<String, Optional<Class<?>>> withReleasedNames(
      Function<String, Optional<Class<?>>> classes) {
    return name -> {
      Class<?> renamed =
          name.startsWith(RELEASED_PACKAGE)
              ? RELEASED_NAMES.get(name.substring(RELEASED_PACKAGE.length()))
              : null;
      return renamed != null ? Optional.of(renamed) : classes.apply(name);
    };
  }

  /** No child has a dot in its name. */
  static boolean isChild(String entry) {
    return entry.indexOf('.') < 0;
  }
}
