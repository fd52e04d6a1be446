package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Operators that are vouched for, and read files all the same. It notes which have run. */
final class World implements Listener {
  static final Operator1<String, String> READ = Operator.of("read", World::read).version("1");
  static final Operator2<String, String, String> JOIN =
      Operator.of("join", (String left, String right) -> left + right);
  static final Operator1<String, String> VIA =
      Operator.expanding("via", (String file) -> JOIN.apply(READ.call(file), Thunk.value("")))
          .version("1");
  static final Operator1<String, String> PEEK =
      Operator.expanding("peek", (String file) -> JOIN.call(read(file), "")).version("1");
  static final Asking<String, String> ASK =
      Operator.asking("ask", (Context context, String file) -> context.get(READ.call(file)))
          .version("1");
  static final Asking<String, String> SNEAK =
      Operator.asking("sneak", (Context context, String file) -> read(file)).version("1");
  static final Asking<String, String> TOP =
      Operator.asking(
              "top",
              (Context context, String file) -> context.get(ASK, file) + context.get(SNEAK, file))
          .version("1");

  private final Runs runs = new Runs();
  private final Path folder;

  World(Path folder) {
    this.folder = folder;
  }

  static String read(String file) throws IOException {
    return Files.readString(Path.of(file));
  }

  /** Returns the file's path. */
  String write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text).toString();
  }

  Engine.Builder onDisk() {
    return Engine.builder().listener(this).store(folder.resolve("store"));
  }

  /** The operators that have run since the last call. */
  List<String> ran() {
    return runs.take();
  }

  @Override
  public void executed(ComputationId id, Application<?> thunk, Value result, Duration time) {
    expanded(id, thunk);
  }

  @Override
  public void expanded(ComputationId id, Application<?> thunk) {
    runs.note(thunk.operator().name(), id);
  }
}
