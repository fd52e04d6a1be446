package dev.thunkgraph.graph.history;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One of the thunks that computation {@code id} was: a row of a run's index. */
record Step(RunIndex run, int id, int row) {
  static final int VALUE_WIDTH = 32;

  /** What stands for the operator of a computation that was a value from the start. */
  static final String NO_OPERATOR = "value";

  static final int ARGUMENTS_SHOWN = 3;

  /** How an argument prints that is a thunk. */
  static final String THUNK = "_";

  static final String SEPARATOR = ", ";

  RecordedCode operator() {
    return run.operator(row);
  }

  EventReader event() {
    return run.record.at(run.startPosition(row));
  }

  boolean hasLabel() {
    return run.labelChecksum(row) != 0;
  }

  /** This step or an earlier one, whichever their computation is better known by. */
  Step orBetter(@Nullable Step earlier) {
    return earlier == null || rank() > earlier.rank() ? this : earlier;
  }

  private int rank() {
    return hasLabel() ? 2 : operator().auxiliary() ? 0 : 1;
  }

  String name() {
    return hasLabel() ? run.label(row).orElseThrow() : describe(operator(), event());
  }

  /** As in {@code add(1, _)}, where the second argument is a thunk. A source tree is left out. */
  static String describe(RecordedCode operator, EventReader became) {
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
