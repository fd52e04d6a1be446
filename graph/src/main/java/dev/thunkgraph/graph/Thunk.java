package dev.thunkgraph.graph;

import dev.thunkgraph.graph.sources.TreePaths;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.state.Composite;
import java.util.ArrayList;
import java.util.List;

/**
 * A value, or an operator applied to values and other thunks. It is inert and immutable: nothing
 * runs until an engine is given it.
 */
public sealed interface Thunk<T> extends Composite permits Application, Constant {

  /**
   * A snapshot of {@code value}.
   *
   * @throws dev.thunkgraph.hashing.UnencodableException if it is not a value
   */
  static <T> Thunk<T> value(T value) {
    return Constant.of(value);
  }

  /** The results of all the thunks, in their order. */
  static <T> Thunk<List<T>> all(List<? extends Thunk<? extends T>> thunks) {
    return BuiltIn.all.apply(thunks);
  }

  /**
   * The result of whichever arm succeeds first. It fails, with every cause, only when all do.
   *
   * @throws IllegalArgumentException if there is no arm
   */
  static <T> Thunk<T> any(List<? extends Thunk<? extends T>> arms) {
    if (arms.isEmpty()) {
      throw new IllegalArgumentException("any needs at least one arm");
    }
    return BuiltIn.any.apply(arms);
  }

  /**
   * The results of the first {@code k} arms to succeed, in the order of {@code arms}. It fails as
   * soon as fewer than {@code k} still can.
   *
   * @throws IllegalArgumentException unless {@code k} is from 0 to the number of arms
   */
  static <T> Thunk<List<T>> quorum(int k, List<? extends Thunk<? extends T>> arms) {
    if (k < 0 || k > arms.size()) {
      throw new IllegalArgumentException(
          "a quorum of " + k + " cannot be had from " + arms.size() + " arms");
    }
    List<Thunk<?>> arguments = new ArrayList<>(arms.size() + 1);
    arguments.add(value(k));
    arguments.addAll(arms);
    return BuiltIn.quorum.apply(arguments);
  }

  /** False as soon as one arm is, even if another has failed; true when all are. */
  static Thunk<Boolean> and(List<? extends Thunk<Boolean>> arms) {
    return arms.isEmpty() ? value(true) : BuiltIn.and.apply(arms);
  }

  /** True as soon as one arm is, even if another has failed; false when all are. */
  static Thunk<Boolean> or(List<? extends Thunk<Boolean>> arms) {
    return arms.isEmpty() ? value(false) : BuiltIn.or.apply(arms);
  }

  /** One of two thunks. Under any strategy, the branch that is not taken is never demanded. */
  static <T> Thunk<T> ifElse(
      Thunk<Boolean> test, Thunk<? extends T> then, Thunk<? extends T> otherwise) {
    return BuiltIn.ifElse.apply(List.of(test, then, otherwise));
  }

  /** Turns a failure into a value. Neither that value nor a shortcut above it is stored. */
  static <T> Thunk<Attempt<T>> attempt(Thunk<? extends T> thunk) {
    return BuiltIn.attempt.apply(List.of(thunk));
  }

  /** The file at {@code path} in a tree. What takes it does not rerun when other files change. */
  static Thunk<Blob> file(Thunk<Tree> tree, String path) {
    return BuiltIn.file.apply(List.of(tree, value(String.join("/", TreePaths.split(path)))));
  }

  /** The folder at {@code path} in a tree. What takes it does not rerun when others change. */
  static Thunk<Tree> folder(Thunk<Tree> tree, String path) {
    return BuiltIn.folder.apply(List.of(tree, value(String.join("/", TreePaths.split(path)))));
  }

  /**
   * One field of this thunk's record, as in {@code parsed.field(Parsed::header)}. What takes it
   * does not rerun when other fields change.
   *
   * @throws IllegalArgumentException unless {@code accessor} is a reference to a record's accessor
   */
  default <F> Thunk<F> field(Operator.Function1<T, F> accessor) {
    return BuiltIn.field.apply(List.of(this, value(RecordAccessors.fieldOf(accessor))));
  }

  /** This thunk under a label for progress, errors and inspection. It is no part of any hash. */
  Thunk<T> named(String label);
}
