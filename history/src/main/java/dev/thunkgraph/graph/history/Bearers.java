package dev.thunkgraph.graph.history;

import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the computations of one record that bear a name, with no index and no graph. */
final class Bearers extends RunRecord.Visitor {
  private final SoughtName name;
  private final long lastRoot;
  private final BitSet found = new BitSet();

  /** Those that have been a thunk which is not auxiliary, and are known by that. */
  private final BitSet known = new BitSet();

  private int sinceLastRoot;

  private Bearers(String name, long lastRoot) {
    this.name = new SoughtName(name);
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
    Bearers bearers = new Bearers(name, roots.isEmpty() ? 0 : roots.get(roots.size() - 1));
    Set<Long> suspects = record.isLong() && record.hasDirectory() ? suspects(record, name) : null;
    return (suspects == null ? record.scan(bearers) : record.scan(suspects, bearers)).found;
  }

  /** Those that were ever a thunk that prints so; null if no search of the bytes tells. */
  private static @Nullable Set<Long> suspects(RunRecord record, String name) {
    List<RecordedCode> operators = record.operators();
    BitSet chunks = ChunkSearch.of(record, new SoughtName(name).traces(operators));
    if (chunks == null) {
      return null;
    }
    Bearers inChunks = new Bearers(name, Long.MAX_VALUE);
    inChunks.operators.addAll(operators);
    inChunks.knowsCode = true;
    BitSet found = record.scan(chunks, id -> true, inChunks).found;
    Set<Long> ids = new HashSet<>();
    for (int id = found.nextSetBit(0); id >= 0; id = found.nextSetBit(id + 1)) {
      ids.add((long) id);
    }
    return ids;
  }

  /** Whether any may, which the directory of a long record tells. */
  static boolean mayBeIn(RunRecord record, String name) {
    return !record.labelled(name).isEmpty() || hasOperator(record, name);
  }

  private static boolean hasOperator(RunRecord record, String name) {
    SoughtName sought = new SoughtName(name);
    for (RecordedCode operator : record.operators()) {
      if (sought.mayBeOf(operator)) {
        return true;
      }
    }
    return false;
  }

  @Override
  void visit(EventReader event) {
    int id = (int) event.id;
    if (event.type == Event.BECAME && !known.get(id)) {
      RecordedCode operator = operatorOf(event);
      if (!operator.auxiliary()) {
        known.set(id);
      }
      if (name.isOf(operator, event) && !found.get(id)) {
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
