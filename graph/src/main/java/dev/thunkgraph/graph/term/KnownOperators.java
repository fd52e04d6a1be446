package dev.thunkgraph.graph.term;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.code.FingerprintException;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The operators of this JVM by name, held weakly, so that a stored thunk can be made again. It is
 * bounded and may drop entries: a thunk that cannot be made again costs a rerun of whatever gave
 * it.
 */
public final class KnownOperators {
  private static final int MAX_NAMES = 10_000;
  private static final int MAX_PER_NAME = 32;

  private static final Map<String, Deque<WeakReference<AbstractOperator<?>>>> BY_NAME =
      new LinkedHashMap<>();

  private KnownOperators() {}

  public static synchronized <O extends AbstractOperator<?>> O add(O operator) {
    Deque<WeakReference<AbstractOperator<?>>> named = BY_NAME.get(operator.name());
    if (named == null) {
      if (BY_NAME.size() == MAX_NAMES) {
        BY_NAME.remove(BY_NAME.keySet().iterator().next());
      }
      named = new ArrayDeque<>(2);
      BY_NAME.put(operator.name(), named);
    }
    remove(operator);
    if (named.size() == MAX_PER_NAME) {
      named.removeLast();
    }
    named.addFirst(new WeakReference<>(operator));
    return operator;
  }

  /** Adds a variant. An original that has made no thunk was only a step toward it. */
  public static synchronized <O extends AbstractOperator<?>> O replace(
      AbstractOperator<?> original, O variant) {
    if (!original.isApplied) {
      remove(original);
    }
    return add(variant);
  }

  private static void remove(AbstractOperator<?> operator) {
    Deque<WeakReference<AbstractOperator<?>>> named = BY_NAME.get(operator.name());
    if (named != null) {
      for (Iterator<WeakReference<AbstractOperator<?>>> known = named.iterator();
          known.hasNext(); ) {
        if (known.next().refersTo(operator)) {
          known.remove();
        }
      }
    }
  }

  /** The newest operator with this identity and these settings, as {@link #describe} gives them. */
  public static @Nullable AbstractOperator<?> find(String name, Hash identity, String settings) {
    for (AbstractOperator<?> operator : live(name)) {
      try {
        if (describe(operator).equals(settings) && operator.fingerprint().hash().equals(identity)) {
          return operator;
        }
      } catch (FingerprintException namesake) {
        // An operator with no identity is not the one sought; it is refused when it is itself used.
      }
    }
    return null;
  }

  /** What {@link #find} takes as the settings of this operator. */
  public static String describe(AbstractOperator<?> operator) {
    return operator.describeSettings();
  }

  public static synchronized List<AbstractOperator<?>> all() {
    List<AbstractOperator<?>> all = new ArrayList<>();
    for (String name : BY_NAME.keySet()) {
      all.addAll(live(name));
    }
    return all;
  }

  public static synchronized List<AbstractOperator<?>> live(String name) {
    List<AbstractOperator<?>> live = new ArrayList<>();
    for (WeakReference<AbstractOperator<?>> reference :
        BY_NAME.getOrDefault(name, new ArrayDeque<>(0))) {
      AbstractOperator<?> operator = reference.get();
      if (operator != null) {
        live.add(operator);
      }
    }
    return live;
  }
}
