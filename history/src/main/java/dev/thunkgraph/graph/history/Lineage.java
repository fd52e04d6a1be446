package dev.thunkgraph.graph.history;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Walks the steps of a computation as if nothing had been cached. Where the store answered, it goes
 * on in the computation that made the answer, which has the arguments and steps that this one
 * skipped.
 */
final class Lineage {
  private final Records records;
  private @Nullable Step upcoming;
  private Step last;
  private boolean isCutShort;

  Lineage(Records records, RunIndex run, int id) {
    this.records = records;
    last = new Step(run, id, run.firstStep(id));
    upcoming = last.row() == 0 ? null : last;
  }

  /** The next step, from the nearest run that has its arguments; null after the last. */
  @Nullable Step next() {
    Step step = upcoming;
    if (step == null) {
      return null;
    }
    last = step;
    boolean lacksArguments = step.run().tookShortcut(step.row());
    while (last.run().next(last.row()) == 0 && last.run().maker(last.row()) != null) {
      if (!lacksArguments && (last.operator().isFunction() || asker() != null)) {
        break;
      }
      Step origin = origin(last);
      if (origin == null) {
        isCutShort = true;
        break;
      }
      last = origin;
      if (lacksArguments) {
        step = origin;
        lacksArguments = origin.run().tookShortcut(origin.row());
      }
    }
    int row = last.run().next(last.row());
    upcoming = row == 0 ? null : new Step(last.run(), last.id(), row);
    return step;
  }

  /** Where the questions of the latest step are, if it is asking and they are on record. */
  @Nullable Step asker() {
    return last.operator().isAsking() && last.run().hasAsked(last.row()) ? last : null;
  }

  /** The run in which the walk has ended. */
  RunIndex lastRun() {
    return last.run();
  }

  /** The computation of {@link #lastRun} that it ended as a link to, or 0. */
  int link() {
    return last.run().link(last.id());
  }

  /** Whether it led into a run whose record is not at hand. */
  boolean isCutShort() {
    return isCutShort;
  }

  /** The keys are compared, because a reduction may have come from the runs of another store. */
  private @Nullable Step origin(Step recalled) {
    RunIndex here = recalled.run();
    Address maker = requireNonNull(here.maker(recalled.row()));
    boolean isSameRun = maker.run() == here.record.number;
    RunIndex there =
        isSameRun
            ? here
            : maker.run() < here.record.number ? records.indexIfAtHand(maker.run()) : null;
    if (there == null || !there.has(maker.id())) {
      return null;
    }
    int id = (int) maker.id();
    boolean byShortcut = here.tookShortcut(recalled.row());
    for (int row = there.firstStep(id); row != 0; row = there.next(row)) {
      // A trace serves other source trees than the one that it was made with.
      boolean isTrace =
          recalled.operator().isAsking()
              && there.operator(row).identity().equals(recalled.operator().identity());
      if (isTrace
          || (byShortcut
              ? there.key(row) == here.key(recalled.row())
              : there.resolvedKey(row) == here.resolvedKey(recalled.row()))) {
        boolean isLater =
            isSameRun && there.startPosition(row) >= here.startPosition(recalled.row());
        return isLater ? null : new Step(there, id, row);
      }
    }
    return null;
  }
}
