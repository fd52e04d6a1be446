package dev.thunkgraph.cli.inspect;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.RunDetails;
import dev.thunkgraph.reactors.ReactorHistory;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The data with which the page replays each reactor program of a run, tag by tag. */
final class ReactorReplay {
  /** The programs of a run share this many steps, and each has its latest. */
  private static final int STEPS = 30_000;

  private static final int LEAST_STEPS = 100;
  private static final int STEP_WIDTH = 400;

  private ReactorReplay() {}

  /** {@code rows} has the index of each entry. */
  static List<Object> of(Store store, RunDetails run, Map<Address, Integer> rows) {
    List<RunDetails.Entry> entries = run.entries();
    // Each entry comes after the first that needs it, which for an instance is its parent.
    int[] mainOf = new int[entries.size()];
    Arrays.setAll(mainOf, row -> row);
    Map<Integer, List<RunDetails.Edit>> edits = new LinkedHashMap<>();
    for (int row = 0; row < entries.size(); row++) {
      if (entries.get(row).history().summary().reactor()) {
        edits.putIfAbsent(mainOf[row], new ArrayList<>());
        for (int child : entries.get(row).needs()) {
          mainOf[child] = mainOf[row];
        }
      }
    }
    run.edits()
        .forEach(
            edit ->
                edits.computeIfAbsent(mainOf[edit.owner()], any -> new ArrayList<>()).add(edit));
    int limit = Math.max(LEAST_STEPS, STEPS / Math.max(1, edits.size()));
    List<Object> programs = new ArrayList<>();
    edits.forEach(
        (main, own) -> {
          ComputationSummary summary = entries.get(main).history().summary();
          programs.add(
              program(main, ReactorHistory.find(store, summary.address()), own, rows, limit));
        });
    return programs;
  }

  private static Object program(
      int main,
      Optional<ReactorHistory> history,
      List<RunDetails.Edit> edits,
      Map<Address, Integer> rows,
      int limit) {
    List<RecordedStep> latest =
        history
            .map(it -> it.lastSteps("main", Tag.ZERO, ReactorHistory.END, limit + 1))
            .orElse(List.of());
    boolean isCut = latest.size() > limit || history.flatMap(ReactorHistory::start).isPresent();
    Map<String, Integer> tags = new LinkedHashMap<>();
    List<Object> steps = new ArrayList<>();
    for (RecordedStep step : latest) {
      int tag = tags.computeIfAbsent(step.tag().toString(), first -> tags.size());
      Integer row = rows.get(new Address(history.orElseThrow().run(), step.id()));
      if (row != null) {
        List<Object> fields =
            new ArrayList<>(List.of(tag, row, Text.clean(Text.cut(step.describe(), STEP_WIDTH))));
        step.timing()
            .ifPresent(
                it ->
                    fields.addAll(
                        List.of(
                            it.start().toNanos() / 1000,
                            GraphPage.micros(it.time()),
                            "thread " + it.thread())));
        steps.add(fields);
      }
    }
    // A mutation whose tag has no step here came before all steps, unless an earlier one did not.
    List<Object> changes = new ArrayList<>();
    boolean isEarly = isCut;
    for (RunDetails.Edit edit : edits) {
      String tag = edit.tag().orElse(null);
      isEarly &= tag == null || !tags.containsKey(tag);
      int at = tag == null || isEarly ? -1 : tags.computeIfAbsent(tag, first -> tags.size());
      changes.add(
          JsonOutput.object(
              "at",
              at,
              "owner",
              edit.owner(),
              "adds",
              edit.adds(),
              "from",
              edit.from(),
              "to",
              edit.to(),
              "text",
              Text.clean(edit.text())));
    }
    return JsonOutput.object(
        "main",
        main,
        "tags",
        tags.keySet(),
        "steps",
        steps,
        "edits",
        changes,
        "isCut",
        isCut,
        "isRecorded",
        history.isPresent());
  }
}
