package dev.thunkgraph.graph.history.results;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.graph.history.Target;
import dev.thunkgraph.graph.history.index.Lineage;
import dev.thunkgraph.graph.history.index.RunCatalog;
import dev.thunkgraph.graph.history.index.RunIndex;
import dev.thunkgraph.graph.history.index.ThunkStep;
import dev.thunkgraph.graph.history.record.RunRecord;
import dev.thunkgraph.graph.history.references.ReferenceResolver;
import dev.thunkgraph.graph.memo.Forgotten;
import dev.thunkgraph.hashing.Hash;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Turns the reference given to {@code thunk forget} into the operators or keys whose results are to
 * be dropped.
 */
public final class ForgetRequest {
  private final RunCatalog records;
  private final Set<Hash> keys = new HashSet<>();
  private final Set<Address> seen = new HashSet<>();
  private final ArrayDeque<Address> pending = new ArrayDeque<>();

  private ForgetRequest(RunCatalog records) {
    this.records = records;
  }

  public static Forgotten find(String reference, RunCatalog records, ReferenceResolver references) {
    Set<Hash> operators =
        operatorsNamed(reference.startsWith(":") ? reference.substring(1) : reference, records);
    if (!operators.isEmpty()) {
      return Forgotten.ofOperators(operators);
    }
    Target target = references.resolve(reference);
    ForgetRequest work = new ForgetRequest(records);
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
  private static Set<Hash> operatorsNamed(String name, RunCatalog records) {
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

  /** An auxiliary thunk does no work itself, so naming one means the nearest work beneath it. */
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
    List<ThunkStep> steps = new ArrayList<>();
    int first = 0;
    for (ThunkStep step = lineage.next(); step != null; step = lineage.next()) {
      steps.add(step);
      first = isNamed && step.hasLabel() && !steps.get(first).hasLabel() ? steps.size() - 1 : first;
    }
    if (isNamed && steps.isEmpty()) {
      throw new HistoryException(address + " is a value, and no work that could run again");
    }
    for (ThunkStep step : steps.subList(first, steps.size())) {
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
    if (lineage.lacksARecord()) {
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
