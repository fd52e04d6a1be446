package dev.thunkgraph.commands.inplace;

import dev.thunkgraph.commands.launch.Secrets;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.live.LiveGraph;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.strategies.Engine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Adds to the record of a run what its engine does not see of a build: which steps each step waited
 * for, and the steps that ran without the engine. It never opens the store itself, so it holds all
 * back until some step has done that. It is safe for many threads.
 */
public final class BuildRecord {
  /** It is never run: it stands for such steps in the record. */
  private static final class Unobserved implements Operator.Function1<InPlaceCommand, String> {
    static final Operator1<InPlaceCommand, String> OPERATOR =
        Operator.of("step", new Unobserved()).version("1").uncached();

    @Override
    public String apply(InPlaceCommand command) {
      throw new UnsupportedOperationException();
    }
  }

  private final Secrets secrets;
  private final List<Consumer<Engine>> waiting = new ArrayList<>();
  private @Nullable Engine engine;

  BuildRecord(Secrets secrets) {
    this.secrets = secrets;
  }

  /** Call it before each step that uses the engine. */
  synchronized void useEngine(Engine opened) {
    engine = opened;
    waiting.forEach(addition -> addition.accept(opened));
    waiting.clear();
  }

  /** Says, before a step starts, which of the build's earlier steps it has waited for. */
  public void follows(String name, List<String> earlier) {
    Rewrite order =
        new Rewrite.Ordered(secrets.mask(name), earlier.stream().map(secrets::mask).toList());
    add(opened -> emit(opened.live(), order));
  }

  /**
   * A step that started at this reading of {@link System#nanoTime} has just ended. Its log is kept
   * only if it has failed.
   */
  void ranUnobserved(String name, String script, Path folder, long startNanos, InPlaceRun run) {
    long nanos = System.nanoTime() - startNanos;
    InPlaceCommand command =
        new InPlaceCommand(
            secrets.mask(script),
            secrets.mask(folder.toString()),
            List.of(),
            List.of(),
            Map.of(),
            "",
            "");
    Exception failure = run.status() == 0 ? null : new StepFailedException(script, run, secrets);
    add(
        opened -> {
          Application<?> thunk =
              (Application<?>) Unobserved.OPERATOR.call(command).named(secrets.mask(name));
          Value result = failure == null ? Value.of("not stored") : null;
          long number = opened.live().newNumber();
          emit(
              opened.live(),
              new Rewrite.Reported(() -> number, thunk, startNanos, nanos, result, failure));
        });
  }

  private synchronized void add(Consumer<Engine> addition) {
    if (engine == null) {
      waiting.add(addition);
    } else {
      addition.accept(engine);
    }
  }

  private static void emit(LiveGraph graph, Rewrite rewrite) {
    var unused =
        graph.rewrite(
            live -> {
              live.emit(rewrite);
              return true;
            });
  }
}
