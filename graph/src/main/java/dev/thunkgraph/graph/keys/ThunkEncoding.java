package dev.thunkgraph.graph.keys;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.term.KnownOperators;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes thunks as plain data, and makes them again from the operators that this JVM has.
 *
 * <p>The data is a list of rows. An operator's row is its name, identity and settings. A thunk's is
 * the row of its operator, its optional label, and each argument: the row of a thunk, or a value in
 * a list of one.
 */
public final class ThunkEncoding {
  private final List<List<Object>> rows = new ArrayList<>();
  private final IdentityHashMap<Application<?>, Integer> thunks = new IdentityHashMap<>();
  private final Map<Operator, Integer> operators = new HashMap<>();

  /** How many more bytes the rows may take, roughly. */
  private long budget;

  public ThunkEncoding(long budget) {
    this.budget = budget;
  }

  /** The rows. An argument in them may be a collection that has kept its class. */
  public Value toValue() {
    return Value.keepingClasses(List.copyOf(rows));
  }

  /** Adds a thunk and all beneath it. Returns its row, or -1 once the budget is spent. */
  public int add(Application<?> root) {
    ArrayDeque<Application<?>> pending = new ArrayDeque<>();
    pending.push(root);
    while (!pending.isEmpty()) {
      Application<?> thunk = pending.peek();
      if (thunks.containsKey(thunk)) {
        pending.pop();
        continue;
      }
      budget -= 64 + 8L * thunk.arity();
      if (budget < 0) {
        return -1;
      }
      for (int i = 0; i < thunk.arity(); i++) {
        if (thunk.at(i) instanceof Application<?> inner && !thunks.containsKey(inner)) {
          pending.push(inner);
        }
      }
      if (pending.peek() == thunk && !addRow(thunk)) {
        return -1;
      }
    }
    return thunks.getOrDefault(root, -1);
  }

  private boolean addRow(Application<?> thunk) {
    List<Object> row = new ArrayList<>(List.of(rowOf(thunk.operator()), thunk.label()));
    for (int i = 0; i < thunk.arity(); i++) {
      if (thunk.at(i) instanceof Value value) {
        budget -= value.size();
        if (budget < 0) {
          return false;
        }
        row.add(Collections.singletonList(value.get()));
      } else {
        row.add(thunks.get((Application<?>) thunk.at(i)));
      }
    }
    thunks.put(thunk, rows.size());
    return rows.add(List.copyOf(row));
  }

  private int rowOf(Operator operator) {
    Integer row = operators.get(operator);
    if (row == null) {
      row = rows.size();
      operators.put(operator, row);
      String identity = operator.fingerprint().hash().toString();
      rows.add(List.of(operator.name(), identity, KnownOperators.describe(operator)));
    }
    return row;
  }

  /** The operator or thunk of each row; null for one that has an unknown operator in it. */
  public static @Nullable Object[] decode(List<?> rows) {
    @Nullable Object[] made = new Object[rows.size()];
    for (int i = 0; i < made.length; i++) {
      List<?> row = (List<?>) rows.get(i);
      made[i] =
          row.get(0) instanceof String name
              ? KnownOperators.find(name, Hash.parse((String) row.get(1)), (String) row.get(2))
              : decodeThunk(row, made);
    }
    return made;
  }

  /** The thunk of the last row; null if it has an unknown operator in it. */
  public static @Nullable Thunk<?> decodeLast(Value rows) {
    @Nullable Object[] made = decode((List<?>) rows.get());
    return (Thunk<?>) made[made.length - 1];
  }

  private static @Nullable Thunk<?> decodeThunk(List<?> row, @Nullable Object[] made) {
    if (!(made[(Integer) row.get(0)] instanceof Operator operator)) {
      return null;
    }
    List<Object> arguments = new ArrayList<>();
    for (Object argument : row.subList(2, row.size())) {
      if (argument instanceof List<?> value) {
        arguments.add(Value.keepingClasses(value.get(0)));
      } else if (made[(Integer) argument] instanceof Thunk<?> inner) {
        arguments.add(inner);
      } else {
        return null;
      }
    }
    Thunk<?> thunk = operator.applyTo(arguments.toArray());
    Optional<?> label = (Optional<?>) row.get(1);
    return label.isPresent() ? thunk.named((String) label.get()) : thunk;
  }
}
