package dev.thunkgraph.graph;

import dev.thunkgraph.graph.term.Definition;
import dev.thunkgraph.hashing.Tree;

/**
 * An operator on a source tree and a key, which finds out what it needs through a {@link Context}.
 * With a new tree its questions are asked again in order, and its body runs only if an answer
 * differs.
 */
public final class Asking<K, R> extends Configurable<Asking<K, R>> {

  Asking(Definition definition, Settings settings) {
    super(Kind.ASKING, definition, settings);
  }

  /**
   * The result for {@code key} in {@code sources}. Nothing runs yet.
   *
   * @throws dev.thunkgraph.hashing.UnencodableException if the key is not a value
   */
  public Thunk<R> call(Tree sources, K key) {
    return new Application<>(this, encode(sources, 1), encode(key, 2), null);
  }

  public Thunk<R> apply(Thunk<Tree> sources, Thunk<? extends K> key) {
    return new Application<>(
        this, Application.asArgument(this, sources), Application.asArgument(this, key), null);
  }

  @Override
  Asking<K, R> copy(Definition definition, Settings settings) {
    return new Asking<>(definition, settings);
  }
}
