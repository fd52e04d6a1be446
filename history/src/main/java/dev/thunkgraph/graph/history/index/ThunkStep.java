package dev.thunkgraph.graph.history.index;

import dev.thunkgraph.graph.history.RecordedValue;
import dev.thunkgraph.graph.history.record.EventReader;
import dev.thunkgraph.graph.history.record.RecordedCode;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One of the thunks that a computation was, as a row of its run's index. A computation has a
 * further step for each thunk that it reduces to.
 */
public record ThunkStep(RunIndex run, int id, int row) {
  public static final int VALUE_WIDTH = 32;

  /** The operator's name to show for a computation that was a value from the start. */
  static final String NO_OPERATOR = "value";

  public static final int ARGUMENTS_SHOWN = 3;

  /** What is printed for an argument that is a thunk. */
  public static final String THUNK = "_";

  public static final String SEPARATOR = ", ";

  public RecordedCode operator() {
    return run.operator(row);
  }

  public EventReader event() {
    return run.record.at(run.startPosition(row));
  }

  public boolean hasLabel() {
    return run.labelChecksum(row) != 0;
  }

  /**
   * This step or the earlier one, whichever names their computation better: a label wins, then an
   * operator that is not auxiliary.
   */
  ThunkStep orBetter(@Nullable ThunkStep earlier) {
    return earlier == null || rank() > earlier.rank() ? this : earlier;
  }

  private int rank() {
    return hasLabel() ? 2 : operator().auxiliary() ? 0 : 1;
  }

  public String name() {
    return hasLabel() ? run.label(row).orElseThrow() : describe(operator(), event());
  }

  /** As in {@code add(1, _)}, where the second argument is a thunk. A source tree is left out. */
  public static String describe(RecordedCode operator, EventReader became) {
    StringBuilder text = new StringBuilder(operator.name()).append('(');
    String separator = "";
    List<Optional<RecordedValue>> arguments = became.arguments(ARGUMENTS_SHOWN);
    for (Optional<RecordedValue> argument :
        arguments.subList(operator.isAsking() ? 1 : 0, arguments.size())) {
      text.append(separator).append(describe(argument));
      separator = SEPARATOR;
    }
    if (became.arity > ARGUMENTS_SHOWN) {
      text.append(", and ").append(became.arity - ARGUMENTS_SHOWN).append(" more");
    }
    return text.append(')').toString();
  }

  private static String describe(Optional<RecordedValue> argument) {
    return argument.isEmpty() ? THUNK : argument.get().toString(VALUE_WIDTH);
  }
}
