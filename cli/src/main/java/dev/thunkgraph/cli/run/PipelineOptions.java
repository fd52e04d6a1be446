package dev.thunkgraph.cli.run;

import dev.thunkgraph.cli.shared.SizeConverter;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.commands.graphfile.GraphRun;
import dev.thunkgraph.strategies.Engine;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The options of {@code thunk run} that set variables, force commands and share out memory. */
final class PipelineOptions {
  /** What {@code --force} has when it names nothing. No argument can be this. */
  private static final String ALL = "\0";

  @Option(
      names = "--var",
      paramLabel = "NAME=VALUE",
      description = "Give a variable of the file another value; repeat it for a list.")
  private List<String> settings = new ArrayList<>();

  @Option(
      names = "--force",
      paramLabel = "TARGET",
      arity = "0..1",
      fallbackValue = ALL,
      preprocessor = BeforeFile.class,
      description = "Run this thunk again though it is stored, or with no TARGET all; repeatable.")
  private List<String> forced = new ArrayList<>();

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      converter = SizeConverter.class,
      description =
          "Let the commands that run at once declare SIZE in all (default: the machine's).")
  private @Nullable Long memory;

  /** Keeps {@code thunk run --force thunks.yaml} from taking the file for a target. */
  static final class BeforeFile implements IParameterPreprocessor {
    @Override
    @SuppressWarnings("JdkObsolete") // It is picocli's type.
    public boolean preprocess(
        Stack<String> rest, CommandSpec command, ArgSpec option, Map<String, Object> info) {
      if (!rest.isEmpty()
          && !"=".equals(info.get("separator"))
          && command.positionalParameters().get(0).originalStringValues().isEmpty()
          && (new File(rest.peek()).isFile() || new File(rest.peek(), "thunks.yaml").isFile())) {
        rest.push(ALL);
      }
      return false;
    }
  }

  Map<String, List<String>> vars() {
    Map<String, List<String>> vars = new HashMap<>();
    for (String setting : settings) {
      int equals = setting.indexOf('=');
      if (equals < 1) {
        throw new UsageException("--var needs NAME=VALUE, not '" + Text.clean(setting) + "'");
      }
      vars.computeIfAbsent(setting.substring(0, equals), name -> new ArrayList<>())
          .add(setting.substring(equals + 1));
    }
    return vars;
  }

  void applyTo(GraphRun graph) {
    if (!forced.isEmpty()) {
      graph.forcing(forced.contains(ALL) ? List.of() : forced);
    }
  }

  void applyTo(Engine.Builder engine) {
    if (memory != null && memory < 1) {
      throw new UsageException("--memory needs a size above 0");
    }
    if (memory != null) {
      engine.memory(memory);
    }
  }
}
