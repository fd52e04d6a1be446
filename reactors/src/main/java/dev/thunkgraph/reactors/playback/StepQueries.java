package dev.thunkgraph.reactors.playback;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.graph.Traverser;
import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.graph.history.record.StepSegments;
import dev.thunkgraph.graph.steps.ReactorShape;
import dev.thunkgraph.reactors.ProgramState;
import dev.thunkgraph.reactors.Reading;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.printing.PrintCapture;
import dev.thunkgraph.reactors.runtime.ExecutableProgram;
import dev.thunkgraph.strategies.Engine;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers the questions of {@code ReactorHistory}, each from as few segments as it can. */
public final class StepQueries {
  private final StepSegments segments;
  private final long run;

  public StepQueries(StepSegments segments, long run) {
    this.segments = segments;
    this.run = run;
  }

  public String note() {
    return playback(0).note();
  }

  private Playback playback(int number) {
    return new Playback(segments, requireNonNull(segments.get(number)));
  }

  private Optional<Tag> tagBefore(int number) {
    return Playback.tagBefore(requireNonNull(segments.get(number)));
  }

  /** The number of the segment that has a tag, or of the oldest. */
  private int segmentOf(Tag tag) {
    int number = 0;
    while (tagBefore(number).filter(before -> before.compareTo(tag) >= 0).isPresent()
        && segments.get(number + 1) != null) {
      number++;
    }
    return number;
  }

  /** The last tag before the oldest step; empty if the steps are kept from the program's start. */
  public Optional<Tag> start() {
    return tagBefore(segmentOf(Tag.ZERO));
  }

  public void forEachStep(String path, Tag from, Tag to, Consumer<RecordedStep> action) {
    for (int number = segmentOf(from), last = segmentOf(to); number >= last; number--) {
      long origin = requireNonNull(segments.get(number)).originMicros();
      play(
          number,
          instance -> instance.isWithin(path),
          from,
          to,
          played -> action.accept(lineOf(played, origin)));
    }
  }

  /** The last {@code limit} steps of the instances within a path, oldest first. */
  public List<RecordedStep> lastSteps(String path, Tag from, Tag to, int limit) {
    return lastSteps(instance -> instance.isWithin(path), from, to, limit, Integer.MAX_VALUE);
  }

  /** Likewise for one instance, from no more than the latest few segments. */
  public List<RecordedStep> lastSteps(long id, int limit, int mostSegments) {
    return lastSteps(instance -> instance.id == id, Tag.ZERO, Playback.END, limit, mostSegments);
  }

  private List<RecordedStep> lastSteps(
      Predicate<PlayedInstance> chosen, Tag from, Tag to, int limit, int mostSegments) {
    ArrayDeque<RecordedStep> lines = new ArrayDeque<>();
    for (int number = segmentOf(to);
        lines.size() < limit && number < mostSegments && segments.get(number) != null;
        number++) {
      List<Played> found = new ArrayList<>();
      play(number, chosen, from, to, found::add);
      for (int i = found.size() - 1; i >= 0 && lines.size() < limit; i--) {
        lines.addFirst(lineOf(found.get(i), requireNonNull(segments.get(number)).originMicros()));
      }
      if (tagBefore(number).filter(before -> before.compareTo(from) < 0).isPresent()) {
        break;
      }
    }
    return List.copyOf(lines);
  }

  private void play(
      int number, Predicate<PlayedInstance> chosen, Tag from, Tag to, Consumer<Played> action) {
    Map<PlayedInstance, Boolean> verdicts = new HashMap<>();
    playback(number)
        .playTo(
            to,
            played -> {
              if (played.tag.compareTo(from) >= 0
                  && verdicts.computeIfAbsent(played.instance, chosen::test)) {
                action.accept(played);
              }
            });
  }

  private static RecordedStep lineOf(Played played, long originMicros) {
    return played instanceof PlayedStep step
        ? step.toLine(originMicros)
        : ((PlayedSwitch) played).toLine();
  }

  /** {@code program} is asked only if a pure reactor has a value that the record lacks. */
  @SuppressWarnings("try")
  public ProgramState at(Tag tag, String path, Supplier<Optional<ExecutableProgram>> program) {
    int number = segmentOf(tag);
    checkKept(number, tag);
    Playback playback = playback(number).playTo(tag, played -> {});
    if (!playback.hasPlayedATag && segments.get(number + 1) != null) {
      // The ports of the tag before a segment are in the segment before.
      number++;
      boolean hasMore = playback.hasMore || number > 1;
      playback = playback(number).playTo(tag, played -> {});
      playback.hasMore = hasMore;
    } else {
      playback.hasMore |=
          number > 0
              && (number > 1 || playback(0).playTo(Playback.END, played -> {}).hasPlayedATag);
    }
    ProgramState state = stateOf(playback, path, !playback.hasMore);
    boolean hasPure =
        playback.instances.values().stream().anyMatch(instance -> instance.shape.code() != null);
    if (!hasPure || !playback.hasPlayedATag || !lacksAValue(state)) {
      return state;
    }
    // Static initialisers may print too.
    try (PrintCapture silence = new PrintCapture(true);
        Engine scratch = Engine.inMemory()) {
      Optional<ExecutableProgram> code = program.get();
      if (code.isEmpty()) {
        return state;
      }
      PureReplay replay = new PureReplay(code.get(), scratch.content());
      return stateOf(playback(number).playTo(tag, replay::accept), path, state.isLast());
    }
  }

  private void checkKept(int number, Tag tag) {
    Optional<Tag> before = tagBefore(number);
    if (before.isPresent() && before.get().compareTo(tag) > 0) {
      throw new HistoryException(
          "the record of run "
              + run
              + " begins after "
              + before.get()
              + ": the run went on from a checkpoint, or its earlier steps have been dropped");
    }
  }

  private static boolean lacksAValue(ProgramState state) {
    return state.instances().stream()
        .flatMap(
            instance ->
                Stream.of(instance.variables(), instance.ports(), instance.events())
                    .flatMap(List::stream))
        .anyMatch(reading -> reading.status() == Reading.Status.NOT_RECORDED);
  }

  private ProgramState stateOf(Playback playback, String path, boolean isLast) {
    List<ProgramState.InstanceState> states = new ArrayList<>();
    ListMultimap<Long, PlayedInstance> children = ArrayListMultimap.create();
    playback
        .instances
        .values()
        .forEach(each -> children.put(each.parent == null ? 0 : each.parent.id, each));
    Traverser<PlayedInstance> tree = Traverser.forTree(parent -> children.get(parent.id));
    for (PlayedInstance instance : tree.depthFirstPreOrder(children.get(0L))) {
      Tag end = instance.end();
      if ((end == null || end.equals(playback.tag)) && instance.isWithin(path)) {
        states.add(stateOf(instance, playback));
      }
    }
    if (states.isEmpty()) {
      throw new HistoryException(
          "run "
              + run
              + " has no instance "
              + path
              + " at "
              + playback.tag
              + "; paths start with main");
    }

    return new ProgramState(playback.tag, isLast, List.copyOf(states));
  }

  private static ProgramState.InstanceState stateOf(PlayedInstance instance, Playback playback) {

    List<Reading> ports = new ArrayList<>();
    List<Reading> events = new ArrayList<>();
    List<Reading> variables = new ArrayList<>();
    List<Reading> parameters = new ArrayList<>();
    for (ReactorShape.Part part : instance.shape.parts()) {
      List<Reading> into =
          switch (part.role()) {
            case INPUT, OUTPUT -> ports;
            case TIMER, ACTION -> events;
            case VARIABLE -> variables;
            case PARAMETER -> parameters;
          };
      boolean isTransient = part.first() < instance.firstVariable;
      int known = into.size();
      for (int cell = part.first(); cell < part.first() + part.width(); cell++) {
        Assignment last = instance.cells[cell];
        if (last != null && (!isTransient || last.tag.equals(playback.tag))) {
          into.add(last.toReading(instance.shape.nameOf(cell)));
        }
      }
      if (into.size() == known && into != events) {
        boolean isLost = isTransient && !playback.hasPlayedATag && playback.segment.time() >= 0;
        into.add(
            new Reading(
                part.name(), isLost ? Reading.Status.NOT_RECORDED : Reading.Status.ABSENT, null));
      }
    }
    return new ProgramState.InstanceState(
        instance.path(),
        instance.shape.name(),
        Optional.ofNullable(instance.mode).map(PlayedSwitch::name),
        List.copyOf(parameters),
        List.copyOf(variables),
        List.copyOf(ports),
        List.copyOf(events),
        instance.end() != null);
  }

  /** The chain behind the last value, up to a tag, of a cell or the mode of an instance. */
  public List<RecordedStep> why(String path, String name, Tag tag, int limit) {
    int first = segmentOf(tag);
    checkKept(first, tag);
    boolean exists = false;
    for (int number = first; segments.get(number) != null; number++) {
      Played last = null;
      for (PlayedInstance instance :
          playback(number).playTo(tag, played -> {}).instances.values()) {
        if (path.endsWith(instance.name) && instance.path().equals(path)) {
          exists = true;
          Played own = lastOf(instance, name);
          last = own != null ? own : last;
        }
      }
      if (last != null) {
        return new CauseChain(segments).follow(last, number, limit);
      }
    }
    if (!exists) {
      throw new HistoryException(
          "the record of run "
              + run
              + " has no instance "
              + path
              + (tag.equals(Playback.END) ? "" : " up to that tag")
              + "; paths start with main");
    }
    return List.of();
  }

  private static @Nullable Played lastOf(PlayedInstance instance, String name) {
    Assignment last = null;
    boolean isDeclared = false;
    for (int cell = 0; cell < instance.cells.length; cell++) {
      String declared = instance.shape.partAt(cell).name();
      if (name.startsWith(declared)
          && (declared.equals(name) || instance.shape.nameOf(cell).equals(name))) {
        isDeclared = true;
        Assignment own = instance.cells[cell];
        last = own != null && (last == null || own.order > last.order) ? own : last;
      }
    }
    if (isDeclared) {
      return last;
    }
    if (name.equals("mode") && instance.mode != null) {
      return instance.mode;
    }
    throw new HistoryException(
        instance.path()
            + " has no "
            + name
            + ", only "
            + instance.shape.parts().stream().map(ReactorShape.Part::name).toList());
  }
}
