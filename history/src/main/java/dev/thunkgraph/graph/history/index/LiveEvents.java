package dev.thunkgraph.graph.history.index;

import dev.thunkgraph.graph.history.RecordedValue;
import dev.thunkgraph.graph.history.record.EventReader;
import dev.thunkgraph.graph.history.record.EventType;
import dev.thunkgraph.graph.history.record.RunRecord;
import dev.thunkgraph.graph.steps.StepTally;
import dev.thunkgraph.graph.steps.StructureEdit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * The part of a {@link RunIndex} that only live computations have: their wires, mutations and
 * tallies.
 */
public final class LiveEvents {
  private static final int MUTATIONS_SHOWN = 20;
  private static final int DESCRIPTION_LENGTH = 400;

  // The positions of a computation's events, each plus 1.
  private static final int WIRES = 0;
  private static final int TALLY = 2;
  private static final int CHECKPOINT = 4;

  private final RunRecord record;
  private final IntTable events = new IntTable(6);
  private final Map<Integer, List<Long>> mutations = new HashMap<>();

  LiveEvents(RunRecord record) {
    this.record = record;
  }

  void visit(int id, EventReader event) {
    if (event.type == EventType.WIRED) {
      events.setLong(id, WIRES, 1 + (event.other < 0 ? event.position() : event.other));
    } else if (event.type == EventType.TALLIED) {
      events.setLong(id, TALLY, 1 + event.position());
    } else if (event.type == EventType.REPLACED && !event.flag) {
      events.setLong(id, CHECKPOINT, 1 + event.position());
    } else {
      mutations.computeIfAbsent(id, first -> new ArrayList<>(1)).add(event.position());
    }
  }

  private Optional<EventReader> event(int id, int column) {
    long position = events.getLong(id, column);
    return position == 0 ? Optional.empty() : Optional.of(record.at(position - 1));
  }

  /** Empty if it took no step, or its end is not on record. */
  public Optional<StepTally> tally(int id) {
    return event(id, TALLY).map(EventReader::tally);
  }

  /** Its snapshot in the last checkpoint that it has changed for. */
  public Optional<RecordedValue> lastSnapshot(int id) {
    return event(id, CHECKPOINT).flatMap(EventReader::snapshot);
  }

  /** The wires that it has after its last mutation. */
  public List<StructureEdit> wires(int id) {
    Set<StructureEdit> wires =
        new LinkedHashSet<>(event(id, WIRES).map(EventReader::edits).orElse(List.of()));
    for (long position : mutations.getOrDefault(id, List.of())) {
      EventReader event = record.at(position);
      for (StructureEdit edit :
          event.type == EventType.MUTATED ? event.edits() : List.<StructureEdit>of()) {
        if (edit.kind() == StructureEdit.Kind.CONNECT) {
          wires.add(edit);
        } else if (edit.kind() == StructureEdit.Kind.DISCONNECT) {
          wires.remove(
              new StructureEdit(
                  StructureEdit.Kind.CONNECT, edit.first(), edit.second(), edit.detail()));
        }
      }
    }
    return List.copyOf(wires);
  }

  /** The description of each of its mutations. */
  public List<String> mutations(int id) {
    return mutations.getOrDefault(id, List.of()).stream()
        .map(at -> describe(at, Integer.MAX_VALUE))
        .toList();
  }

  /** Its first mutations in brief, and then how many are left out, if any are. */
  List<String> firstMutations(int id) {
    List<Long> positions = mutations.getOrDefault(id, List.of());
    List<String> shown = new ArrayList<>();
    positions.stream()
        .limit(MUTATIONS_SHOWN)
        .forEach(at -> shown.add(describe(at, DESCRIPTION_LENGTH)));
    if (positions.size() > MUTATIONS_SHOWN) {
      shown.add((positions.size() - MUTATIONS_SHOWN) + " more mutations, which show --all lists");
    }
    return List.copyOf(shown);
  }

  private String describe(long position, int length) {
    EventReader event = record.at(position);
    if (event.type != EventType.MUTATED) {
      return event.text(0);
    }
    StringJoiner text = new StringJoiner(", ", "mutation at " + event.text(0) + ": ", "");
    List<StructureEdit> edits = event.edits();
    for (StructureEdit edit : edits) {
      if (text.length() >= length) {
        return text + "; " + edits.size() + " edits in all";
      }
      text.add(edit.toString());
    }
    return text.toString();
  }
}
