package dev.thunkgraph.graph.history;

import java.util.BitSet;
import java.util.List;

/** Finds the computations of one record that bear a name, with no index and no graph. */
final class Bearers extends RunRecord.Visitor {
  private final String name;
  private final long lastRoot;
  private final BitSet found = new BitSet();

  /** Those that have been a thunk which is not auxiliary, and are known by that. */
  private final BitSet known = new BitSet();

  private int sinceLastRoot;

  private Bearers(String name, long lastRoot) {
    this.name = name;
    this.lastRoot = lastRoot;
  }

  /**
   * The ids with this label; else those that print so or are of this operator, of which more than
   * {@link Prefixes#CANDIDATES} beneath the last root may stand for all.
   */
  static BitSet in(RunRecord record, String name) {
    BitSet labelled = new BitSet();
    record.labelled(name).forEach(id -> labelled.set(id.intValue()));
    if (!labelled.isEmpty() || !hasOperator(record, name)) {
      return labelled;
    }
    List<Long> roots = record.roots();
    return record.scan(new Bearers(name, roots.isEmpty() ? 0 : roots.get(roots.size() - 1))).found;
  }

  /** Whether any may, which the directory of a long record tells. */
  static boolean mayBeIn(RunRecord record, String name) {
    return !record.labelled(name).isEmpty() || hasOperator(record, name);
  }

  private static boolean hasOperator(RunRecord record, String name) {
    return record.operators().stream().anyMatch(operator -> Step.mayBeCalled(operator, name));
  }

  @Override
  void visit(EventReader event) {
    int id = (int) event.id;
    if (event.type == Event.BECAME && !known.get(id)) {
      RecordedCode operator = operatorOf(event);
      if (!operator.auxiliary()) {
        known.set(id);
      }
      if (!found.get(id) && Step.isCalled(operator, event, name)) {
        found.set(id);
        sinceLastRoot += id >= lastRoot ? 1 : 0;
      }
    }
  }

  @Override
  boolean isSatisfied() {
    return sinceLastRoot > Prefixes.CANDIDATES;
  }
}
