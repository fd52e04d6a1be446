package dev.thunkgraph.graph.history.references;

import dev.thunkgraph.graph.history.record.ChunkSearch;
import dev.thunkgraph.graph.history.record.EventReader;
import dev.thunkgraph.graph.history.record.EventType;
import dev.thunkgraph.graph.history.record.RecordedCode;
import dev.thunkgraph.graph.history.record.RunRecord;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the computations that have a given name by scanning one run's record, without building its
 * index or graph.
 */
final class NameScan extends RunRecord.Visitor {
  private final NameMatcher name;
  private final long lastRoot;
  private final BitSet found = new BitSet();

  /**
   * The computations that have had a thunk which is not auxiliary. The first such thunk names them.
   */
  private final BitSet known = new BitSet();

  private int sinceLastRoot;

  private NameScan(String name, long lastRoot) {
    this.name = new NameMatcher(name);
    this.lastRoot = lastRoot;
  }

  /**
   * The ids with this label; else those whose thunk prints as this name, or whose operator has it.
   * The scan may stop once it has found more than {@link HashPrefixSearch#CANDIDATES} beneath the
   * last root.
   */
  static BitSet in(RunRecord record, String name) {
    BitSet labelled = new BitSet();
    record.labelled(name).forEach(id -> labelled.set(id.intValue()));
    if (!labelled.isEmpty() || !hasOperator(record, name)) {
      return labelled;
    }
    List<Long> roots = record.roots();
    NameScan bearers = new NameScan(name, roots.isEmpty() ? 0 : roots.get(roots.size() - 1));
    Set<Long> suspects = record.isLong() && record.hasDirectory() ? candidates(record, name) : null;
    return (suspects == null ? record.scan(bearers) : record.scan(suspects, bearers)).found;
  }

  /** The ids that ever had a thunk which prints as this name; null if a byte search cannot tell. */
  private static @Nullable Set<Long> candidates(RunRecord record, String name) {
    List<RecordedCode> operators = record.operators();
    BitSet chunks = ChunkSearch.of(record, new NameMatcher(name).searchPatterns(operators));
    if (chunks == null) {
      return null;
    }
    NameScan inChunks = new NameScan(name, Long.MAX_VALUE);
    inChunks.operators.addAll(operators);
    inChunks.knowsCode = true;
    BitSet found = record.scan(chunks, id -> true, inChunks).found;
    Set<Long> ids = new HashSet<>();
    for (int id = found.nextSetBit(0); id >= 0; id = found.nextSetBit(id + 1)) {
      ids.add((long) id);
    }
    return ids;
  }

  /** A quick test of whether the record may have the name, by its labels and operators. */
  static boolean mayBeIn(RunRecord record, String name) {
    return !record.labelled(name).isEmpty() || hasOperator(record, name);
  }

  private static boolean hasOperator(RunRecord record, String name) {
    NameMatcher sought = new NameMatcher(name);
    for (RecordedCode operator : record.operators()) {
      if (sought.mayBeOf(operator)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void visit(EventReader event) {
    int id = (int) event.id;
    if (event.type == EventType.BECAME && !known.get(id)) {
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
  public boolean isSatisfied() {
    return sinceLastRoot > HashPrefixSearch.CANDIDATES;
  }
}
