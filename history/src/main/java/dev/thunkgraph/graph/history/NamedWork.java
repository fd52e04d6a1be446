package dev.thunkgraph.graph.history;

import dev.thunkgraph.graph.Forgotten;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.Hash;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the work that a user means to have run again by a reference. */
final class NamedWork {
  private final Records records;
  private final Set<Hash> keys = new HashSet<>();
  private final Set<Address> seen = new HashSet<>();
  private final ArrayDeque<Address> pending = new ArrayDeque<>();

  private NamedWork(Records records) {
    this.records = records;
  }

  static Forgotten find(String reference, Records records, References references) {
    Set<Hash> operators =
        operatorsNamed(reference.startsWith(":") ? reference.substring(1) : reference, records);
    if (!operators.isEmpty()) {
      return Forgotten.ofOperators(operators);
    }
    Target target = references.resolve(reference);
    NamedWork work = new NamedWork(records);
    if (target instanceof Target.Computation computation) {
      work.add(computation.address());
    } else if (target instanceof Target.Key key) {
      work.keys.add(key.hash());
    } else {
      throw new HistoryException(
          "'" + reference + "' is " + target + ": only a thunk or an operator can be forgotten");
    }
    return Forgotten.ofKeys(work.keys);
  }

  /** Every identity that an operator of this name has had; none if the name is a label. */
  private static Set<Hash> operatorsNamed(String name, Records records) {
    Set<Hash> identities = new HashSet<>();
    List<RunRecord> kept =
        records.newestFirst().stream().filter(records::isKept).map(records::record).toList();
    for (RunRecord record : kept) {
      record.operators().stream()
          .filter(operator -> !operator.isLive() && operator.name().equals(name))
          .forEach(operator -> identities.add(operator.identity()));
    }
    return identities.isEmpty() || kept.stream().anyMatch(run -> !run.labelled(name).isEmpty())
        ? Set.of()
        : identities;
  }

  /** Glue does no work itself, so it stands for the nearest work beneath it. */
  private void add(Address named) {
    visit(named, true);
    while (!pending.isEmpty()) {
      visit(pending.remove(), false);
    }
  }

  private void visit(Address address, boolean isNamed) {
    RunIndex run = records.index(address.run());
    if (!run.has(address.id())) {
      return;
    }
    Lineage lineage = new Lineage(records, run, (int) address.id());
    List<Step> steps = new ArrayList<>();
    int first = 0;
    for (Step step = lineage.next(); step != null; step = lineage.next()) {
      steps.add(step);
      first = isNamed && step.hasLabel() && !steps.get(first).hasLabel() ? steps.size() - 1 : first;
    }
    if (isNamed && steps.isEmpty()) {
      throw new HistoryException(address + " is a value, and no work that could run again");
    }
    for (Step step : steps.subList(first, steps.size())) {
      if (step.operator().isLive()) {
        throw new HistoryException(step.name() + " is a reactor, which has no stored result");
      }
      if (isNamed || !step.operator().auxiliary()) {
        keys.add(step.event().hash());
      }
      if (!step.operator().auxiliary()) {
        return;
      }
      // The arguments of an expansion are what it waited for, and its work comes after it.
      if (step.operator().kind() != Operator.Kind.EXPANDING) {
        for (int edge : step.run().edges(step.row())) {
          push(step.run(), step.run().target(edge));
        }
      }
    }
    if (lineage.isCutShort()) {
      throw new HistoryException(
          "the work beneath " + address + " is no longer on record: forget its operator");
    }
    if (lineage.link() != 0) {
      push(lineage.lastRun(), lineage.link());
    }
  }

  private void push(RunIndex run, int id) {
    Address address = new Address(run.record.number, id);
    if (seen.add(address)) {
      pending.add(address);
    }
  }
}
