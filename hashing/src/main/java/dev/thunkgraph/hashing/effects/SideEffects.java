package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.JvmNames;
import java.util.List;
import java.util.Optional;

/**
 * Finds the calls that may change something outside the process. {@link EffectScan} asks instead
 * what can change a result, and so passes over logging.
 */
public final class SideEffects {
  /** The JDK's loggers print on the console, unless they are given other handlers. */
  private static final List<String> CONSOLE_LOGGING =
      List.of(
          "java/util/logging/Logger",
          "java/util/logging/Level",
          "java/util/logging/ConsoleHandler",
          "java/lang/System$Logger");

  private SideEffects() {}

  /** The first such call that leaves a complete graph. */
  public static Optional<String> firstIn(CallGraph graph) {
    return graph.exits.stream()
        .filter(SideEffects::mayHaveOne)
        .findFirst()
        .map(CallGraph.Site::callee);
  }

  private static boolean mayHaveOne(CallGraph.Site exit) {
    String caller = exit.from == null ? "" : exit.from.owner.node.name;
    if (Loggers.isLogger(exit.owner)) {
      // Even the search for a logger opens the files that its library is configured with.
      return !JvmNames.startsWithAny(exit.owner, CONSOLE_LOGGING)
          || System.getProperty("java.util.logging.config.file") != null
          || System.getProperty("java.util.logging.config.class") != null;
    }
    Effect effect = JdkCalls.effectOf(exit.owner, exit.name, exit.descriptor);
    if (effect == null) {
      return false;
    }
    return switch (effect) {
      case WORLD, URL_READ -> !new KnownLibraries(List.of()).exempts(caller, Effect.WORLD);
      // These run code that the graph does not show.
      case CLASS_BY_NAME, INVOCATION, SERVICE -> !KnownLibraries.contains(caller);
      default -> false;
    };
  }
}
