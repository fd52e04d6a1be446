package dev.thunkgraph.cli.inspect;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.RunDetails;
import dev.thunkgraph.reactors.ProgramState.InstanceState;
import dev.thunkgraph.reactors.ReactorHistory;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The data with which the page replays one reactor program, tag by tag. A step, mode or edit is
 * <i>at</i> the index of a tag, or at -1 before them all.
 */
final class ReactorReplay {
  /** The programs of a run share this many steps, and each has its latest. */
  private static final int STEPS = 30_000;

  private static final int LEAST_STEPS = 100;
  private static final int STEP_WIDTH = 400;

  /** Each look at the modes of a tag reads a segment of the record. */
  private static final int MOST_LOOKS = 20;

  private final int main;
  private final Optional<ReactorHistory> history;
  private final Map<Address, Integer> rows;
  private final List<RecordedStep> latest;
  private final boolean isCut;

  /** The index of each tag, by its text. */
  private final Map<String, Integer> tags = new LinkedHashMap<>();

  private final List<RunDetails.Edit> edits;

  /** The instances that the program has at its end, by their rows. */
  final Map<Integer, InstanceState> lastStates = new HashMap<>();

  private ReactorReplay(
      Store store, RunDetails run, Map<Address, Integer> rows, List<Integer> members, int limit) {
    this.main = members.get(0);
    this.rows = rows;
    history = ReactorHistory.find(store, summaryOf(run, main).address());
    latest =
        history
            .map(it -> it.lastSteps("main", Tag.ZERO, ReactorHistory.END, limit + 1))
            .orElse(List.of());
    isCut = latest.size() > limit || history.flatMap(ReactorHistory::start).isPresent();
    latest.forEach(step -> tags.putIfAbsent(step.tag().toString(), tags.size()));
    Set<Integer> own = new HashSet<>(members);
    edits = run.edits().stream().filter(edit -> own.contains(edit.owner())).toList();
    Map<String, InstanceState> states = statesAt(ReactorHistory.END);
    // A path may have had several instances, of which the last has the greatest id.
    members.stream()
        .sorted(Comparator.comparingLong(row -> -summaryOf(run, row).address().id()))
        .forEach(
            row ->
                Optional.ofNullable(states.remove(summaryOf(run, row).name()))
                    .ifPresent(state -> lastStates.put(row, state)));
  }

  /** One for each program of a run. {@code rows} has the index of each entry. */
  static List<ReactorReplay> of(Store store, RunDetails run, Map<Address, Integer> rows) {
    // Each entry comes after the first that needs it, which for an instance is its parent.
    int[] mainOf = new int[run.entries().size()];
    Arrays.setAll(mainOf, row -> row);
    Map<Integer, List<Integer>> programs = new LinkedHashMap<>();
    for (int row = 0; row < mainOf.length; row++) {
      if (summaryOf(run, row).reactor()) {
        programs.computeIfAbsent(mainOf[row], first -> new ArrayList<>()).add(row);
        for (int child : run.entries().get(row).needs()) {
          mainOf[child] = mainOf[row];
        }
      }
    }
    int limit = Math.max(LEAST_STEPS, STEPS / Math.max(1, programs.size()));
    return programs.values().stream()
        .map(members -> new ReactorReplay(store, run, rows, members, limit))
        .toList();
  }

  private static ComputationSummary summaryOf(RunDetails run, int row) {
    return run.entries().get(row).history().summary();
  }

  private Map<String, InstanceState> statesAt(Tag tag) {
    Map<String, InstanceState> states = new HashMap<>();
    if (!latest.isEmpty()) {
      history.orElseThrow().at(tag, "main").instances().forEach(it -> states.put(it.path(), it));
    }
    return states;
  }

  private int indexOf(RecordedStep step) {
    return requireNonNull(tags.get(step.tag().toString()));
  }

  private @Nullable Integer rowOf(RecordedStep step) {
    return rows.get(new Address(history.orElseThrow().run(), step.id()));
  }

  Object data() {
    List<Object> changes = edits();
    return JsonOutput.object(
        "main", main,
        "tags", tags.keySet(),
        "steps", latest.stream().filter(step -> rowOf(step) != null).map(this::step).toList(),
        "modes", modes(),
        "edits", changes,
        "stepCount", latest.stream().filter(step -> !isModeChange(step)).count(),
        "isCut", isCut,
        "isRecorded", history.isPresent());
  }

  private static boolean isModeChange(RecordedStep step) {
    return step.kind() == RecordedStep.Kind.MODE_CHANGE;
  }

  /** Its tag, row and text; and if it was timed, its start, time and lane. */
  private List<Object> step(RecordedStep step) {
    String text = Text.clean(Text.cut(step.describe(), STEP_WIDTH));
    List<Object> fields =
        new ArrayList<>(List.of(indexOf(step), requireNonNull(rowOf(step)), text));
    step.timing()
        .ifPresent(
            it ->
                fields.addAll(
                    List.of(
                        it.start().toNanos() / 1000,
                        GraphPage.micros(it.time()),
                        "thread " + it.thread())));
    return fields;
  }

  /** The tag, row and name of each mode that an instance starts in or enters, in order. */
  private List<Object> modes() {
    List<Object> modes = new ArrayList<>();
    Set<Integer> changed = new HashSet<>();
    Map<Tag, Map<String, InstanceState>> looks = new HashMap<>();
    Tag current = null;
    Tag before = null;
    for (RecordedStep step : latest) {
      before = step.tag().equals(current) ? before : current;
      current = step.tag();
      Integer row = isModeChange(step) ? rowOf(step) : null;
      if (row == null) {
        continue;
      }
      if (changed.add(row) && before != null) {
        // A look at any earlier tag of its life has the mode that it started in.
        InstanceState first =
            looks.values().stream()
                .map(it -> it.get(step.path()))
                .filter(Objects::nonNull)
                .findAny()
                .orElse(null);
        if (first == null && looks.size() < MOST_LOOKS) {
          first = looks.computeIfAbsent(before, this::statesAt).get(step.path());
        }
        addMode(modes, -1, row, Optional.ofNullable(first).flatMap(InstanceState::mode));
      }
      addMode(modes, indexOf(step), row, step.mode());
    }
    lastStates.forEach(
        (row, state) ->
            addMode(modes, -1, row, state.mode().filter(any -> !changed.contains(row))));
    return modes;
  }

  private static void addMode(List<Object> modes, int at, int row, Optional<String> mode) {
    mode.ifPresent(name -> modes.add(List.of(at, row, Text.clean(name))));
  }

  /** A mutation whose tag has no step here came before all steps, unless an earlier one did not. */
  private List<Object> edits() {
    List<Object> changes = new ArrayList<>();
    boolean isEarly = isCut;
    for (RunDetails.Edit edit : edits) {
      String tag = edit.tag().orElse(null);
      isEarly &= tag == null || !tags.containsKey(tag);
      int at = tag == null || isEarly ? -1 : tags.computeIfAbsent(tag, first -> tags.size());
      changes.add(
          JsonOutput.object(
              "at", at,
              "owner", edit.owner(),
              "adds", edit.adds(),
              "from", edit.from(),
              "to", edit.to(),
              "text", Text.clean(edit.text())));
    }
    return changes;
  }
}
