package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Value;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The built-in short circuits. */
final class Deciders {
  private Deciders() {}

  static final class Any implements Decider<Object, Object> {
    @Override
    public Optional<Thunk<Object>> onValue(int arm, Object value) {
      return Optional.of(new Constant<>(Value.keepingClasses(value)));
    }
  }

  /** Arm 0 is a constant, and so is shown first: how many of the others must succeed. */
  static final class Quorum implements Decider<Object, List<Object>> {
    private final SortedMap<Integer, Object> values = new TreeMap<>();
    private int possible;
    private int needed;

    Quorum(int arms) {
      possible = arms - 1;
    }

    @Override
    public Optional<Thunk<List<Object>>> onValue(int arm, Object value) {
      if (arm == 0) {
        needed = (Integer) value;
      } else {
        values.put(arm, value);
      }
      return values.size() == needed
          ? Optional.of(new Constant<>(Value.keepingClasses(values.values().stream().toList())))
          : Optional.empty();
    }

    @Override
    public boolean onFailure(int arm) {
      return --possible >= needed;
    }
  }

  /** {@code or} if true decides, {@code and} if false does. */
  static final class Junction implements Decider<Boolean, Boolean> {
    private final boolean decisive;
    private int unseen;

    Junction(boolean decisive, int arms) {
      this.decisive = decisive;
      this.unseen = arms;
    }

    @Override
    public Optional<Thunk<Boolean>> onValue(int arm, Boolean value) {
      Objects.requireNonNull(
          value, () -> "arm " + arm + " of " + (decisive ? "or" : "and") + " gave null");
      return value == decisive || --unseen == 0
          ? Optional.of(Thunk.value(value))
          : Optional.empty();
    }
  }
}
