package dev.thunkgraph.strategies.family;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The functions of a key that describe a task family. Those that may be null are optional. */
public record Formulas<K>(
    String name,
    ToIntFunction<? super K> indegree,
    FamilyTask<? super K> task,
    BiConsumer<? super K, Consumer<K>> successors,
    @Nullable ToIntFunction<? super K> mapping,
    @Nullable Predicate<? super K> binding,
    @Nullable ToIntFunction<? super K> priority,
    boolean checking,
    @Nullable Function<? super K, String> keyName) {

  String describe(K key) {
    return keyName != null ? keyName.apply(key) : name + "(" + key + ")";
  }
}
