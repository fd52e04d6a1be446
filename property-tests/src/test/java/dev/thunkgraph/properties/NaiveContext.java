package dev.thunkgraph.properties;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Answers the questions of {@link Script} by plain recursion over a map of files. */
final class NaiveContext implements Context {
  /**
   * All that one run of a module's body was told, in order.
   *
   * @param isUncached whether it took an uncached thunk's value, and so leaves no trace
   */
  record Answers(int module, List<Object> answers, boolean isUncached) {}

  private final Script script;
  private final Sources sources;
  private final Set<Answers> reached;
  private final List<Object> answers = new ArrayList<>();
  private boolean isUncached;

  private NaiveContext(Script script, Sources sources, Set<Answers> reached) {
    this.script = script;
    this.sources = sources;
    this.reached = reached;
  }

  static int evaluate(Script script, int module, Sources sources, Set<Answers> reached) {
    NaiveContext context = new NaiveContext(script, sources, reached);
    int result;
    try {
      result = script.body(context, context::see, module);
    } catch (Exception e) {
      throw new AssertionError("only a sensor throws, and none is asked here", e);
    }
    reached.add(new Answers(module, context.answers, context.isUncached));
    return result;
  }

  private int see(char verb, int cell) {
    isUncached |= verb == 'u';
    return noted(script.world.cell(cell));
  }

  private <T> T noted(T answer) {
    answers.add(answer);
    return answer;
  }

  @Override
  public Optional<String> readText(String path) {
    return noted(Optional.ofNullable(sources.files().get(sources.follow(path))));
  }

  @Override
  public boolean exists(String path) {
    return noted(sources.files().containsKey(sources.follow(path)));
  }

  @Override
  public Optional<List<String>> list(String folder) {
    List<String> names =
        sources.files().keySet().stream()
            .filter(path -> path.startsWith(sources.follow(folder)))
            .map(path -> path.substring(2))
            .sorted()
            .toList();
    return noted(names.isEmpty() ? Optional.empty() : Optional.of(names));
  }

  @Override
  @SuppressWarnings("unchecked") // Every module gives an Integer.
  public <K, R> R get(Asking<K, R> operator, K key) {
    return (R) noted(evaluate(script, (Integer) key, sources, reached));
  }

  @Override
  public <K, R> List<R> getAll(Asking<K, R> operator, List<? extends K> keys) {
    return keys.stream().map(key -> get(operator, key)).toList();
  }

  @Override
  public Optional<Blob> file(String path) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Optional<Tree> folder(String path) {
    throw new UnsupportedOperationException();
  }

  @Override
  public <T> T get(Thunk<T> thunk) {
    throw new UnsupportedOperationException();
  }

  @Override
  public <T> List<T> getAll(List<? extends Thunk<? extends T>> thunks) {
    throw new UnsupportedOperationException();
  }
}
