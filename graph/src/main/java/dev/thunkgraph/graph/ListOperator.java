package dev.thunkgraph.graph;

import dev.thunkgraph.graph.term.Definition;
import java.util.List;

/** A built-in operator, which takes its arguments as one list. */
final class ListOperator extends Configurable<ListOperator> {
  ListOperator(Kind kind, Definition definition, Settings settings) {
    super(kind, definition, settings);
  }

  <R> Thunk<R> apply(List<? extends Thunk<?>> arguments) {
    return Application.of(this, arguments);
  }

  @Override
  ListOperator copy(Definition definition, Settings settings) {
    return new ListOperator(kind(), definition, settings);
  }
}
