package dev.thunkgraph.graph.history.index;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.history.Address;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over the steps of a computation as if nothing had been cached. Where the store answered,
 * it continues in the earlier computation that made the stored result, which has the arguments and
 * steps that this one skipped.
 */
public final class Lineage {
  private final RunCatalog records;
  private @Nullable ThunkStep upcoming;
  private ThunkStep last;
  private boolean lacksARecord;

  public Lineage(RunCatalog records, RunIndex run, int id) {
    this.records = records;
    last = new ThunkStep(run, id, run.firstStep(id));
    upcoming = last.row() == 0 ? null : last;
  }

  /** The next step, from the nearest run that has its arguments; null after the last. */
  public @Nullable ThunkStep next() {
    ThunkStep step = upcoming;
    if (step == null) {
      return null;
    }
    last = step;
    boolean lacksArguments = step.run().tookShortcut(step.row());
    while (last.run().next(last.row()) == 0 && last.run().maker(last.row()) != null) {
      if (!lacksArguments && (last.operator().isFunction() || asker() != null)) {
        break;
      }
      ThunkStep origin = origin(last);
      if (origin == null) {
        lacksARecord = true;
        break;
      }
      last = origin;
      if (lacksArguments) {
        step = origin;
        lacksArguments = origin.run().tookShortcut(origin.row());
      }
    }
    int row = last.run().next(last.row());
    upcoming = row == 0 ? null : new ThunkStep(last.run(), last.id(), row);
    return step;
  }

  /**
   * The step that has the questions of the latest step, if that is asking and they are on record.
   */
  public @Nullable ThunkStep asker() {
    return last.operator().isAsking() && last.run().hasAsked(last.row()) ? last : null;
  }

  /** The run in which the walk has ended. */
  public RunIndex lastRun() {
    return last.run();
  }

  /** The computation of {@link #lastRun} that it ended as a link to, or 0. */
  public int link() {
    return last.run().link(last.id());
  }

  /** Whether the walk stopped at a run whose record is not available. */
  public boolean lacksARecord() {
    return lacksARecord;
  }

  /**
   * The step that made a stored result. Keys are compared, because the result may have been
   * imported from another store.
   */
  private @Nullable ThunkStep origin(ThunkStep recalled) {
    RunIndex here = recalled.run();
    Address maker = requireNonNull(here.maker(recalled.row()));
    boolean isSameRun = maker.run() == here.record.number;
    RunIndex there =
        isSameRun
            ? here
            : maker.run() < here.record.number ? records.indexIfAvailable(maker.run()) : null;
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
        return isLater ? null : new ThunkStep(there, id, row);
      }
    }
    return null;
  }
}
