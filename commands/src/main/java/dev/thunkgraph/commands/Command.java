package dev.thunkgraph.commands;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeBuilder;
import dev.thunkgraph.commands.invocation.Invocation;
import dev.thunkgraph.commands.invocation.RunSettings;
import dev.thunkgraph.commands.shell.CommandLines;
import dev.thunkgraph.commands.system.Programs;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Builds the thunk of a subprocess.
 *
 * <pre>{@code
 * Host host = Host.inspect();
 * Thunk<CommandResult> sorted =
 *     Command.of("sort", "words").input("words", words).stdout("sorted").on(host);
 * Thunk<Blob> file = Thunk.file(sorted.field(CommandResult::files), "sorted");
 * }</pre>
 *
 * <p>Paths are relative to the command's view, and one that leaves it is an {@link
 * IllegalArgumentException}. The thunk fails with a {@link CommandException}.
 */
public final class Command {
  /** Commands with fewer bytes start in the order in which they were given. */
  private static final long SMALL_INPUT = 32 << 10;

  private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  // Change the version with any change to what a command can see.
  private static final Operator3<Invocation, Tree, RunSettings, CommandResult> RUN =
      Operator.of(Invocation.OPERATOR, new CommandOperator()).version("4");
  private static final Operator2<String, Ref, Tree> PLACE =
      Operator.of("place", Command::place).version("1").auxiliary();
  private static final Operator1<List<Tree>, Tree> MERGE =
      Operator.of("merge", (List<Tree> trees) -> TreeBuilder.merge(Content.current(), trees))
          .version("1")
          .auxiliary();
  private static final Map<Variant, Operator3<Invocation, Tree, RunSettings, CommandResult>>
      VARIANTS = new ConcurrentHashMap<>();

  /** The options that the engine acts on, and that are therefore those of the operator. */
  private record Variant(Optional<Duration> timeout, int retries, boolean cache) {
    Operator3<Invocation, Tree, RunSettings, CommandResult> operator() {
      var run = cache ? RUN : RUN.uncached();
      run = retries == 0 ? run : run.retries(retries);
      return timeout.isEmpty() ? run : run.timeout(CommandOperator.allowanceFor(timeout.get()));
    }
  }

  private final List<String> argv;
  private final List<Thunk<Tree>> inputs = new ArrayList<>();
  private final Set<String> outputs = new TreeSet<>();
  private final Map<String, String> env = new TreeMap<>();
  private final List<Tool> tools = new ArrayList<>();
  private String cwd = "";
  private @Nullable String stdout;
  private String project = "";
  private boolean isScript;
  private boolean hermetic;
  private boolean times;
  private int weight;
  private final Set<String> secrets = new TreeSet<>();
  private boolean network;
  private @Nullable Boolean cache;
  private int cpus = 1;
  private long memory;
  private int retries;
  private @Nullable Duration timeout;

  private Command(List<String> argv) {
    if (argv.isEmpty() || argv.get(0).isEmpty()) {
      throw new IllegalArgumentException("a command needs a program");
    }
    argv.forEach(Command::checkText);
    this.argv = List.copyOf(argv);
  }

  public static Command of(String... argv) {
    return of(List.of(argv));
  }

  public static Command of(List<String> argv) {
    return new Command(argv);
  }

  /**
   * A script for {@code sh}. It fails with the first line that does, and a pipeline with any stage,
   * but for one that is ended because its reader has had enough.
   */
  public static Command shell(String script) {
    Command command = of(CommandLines.SHELL, "-c", script);
    command.isScript = true;
    return command;
  }

  /** The trees laid over each other. It fails if two have different files at one path. */
  public static Thunk<Tree> merge(List<Thunk<Tree>> trees) {
    return trees.size() == 1 ? trees.get(0) : MERGE.apply(Thunk.all(trees));
  }

  /** Puts a {@link Blob} as a file, or a {@link Tree} as a folder, at {@code path}. */
  public Command input(String path, Thunk<? extends Ref> content) {
    return inputs(PLACE.apply(Thunk.value(RelativePaths.normalize(path)), content));
  }

  public Command input(String path, Ref content) {
    return input(path, Thunk.value(content));
  }

  /** Puts all of a tree, such as the files of another command, at their own paths. */
  public Command inputs(Thunk<Tree> files) {
    inputs.add(files);
    return this;
  }

  public Command inputs(Tree files) {
    return inputs(Thunk.value(files));
  }

  /** Declares a file or folder that the command must make. Its parents are made for it. */
  public Command output(String path) {
    outputs.add(RelativePaths.normalize(path));
    return this;
  }

  /** Keeps the standard output as the output file {@code path}. */
  public Command stdout(String path) {
    stdout = RelativePaths.normalize(path);
    if (stdout.isEmpty()) {
      throw new IllegalArgumentException("stdout needs the name of a file");
    }
    return this;
  }

  /** Starts the command in this folder of its view. Other paths stay relative to the view. */
  public Command cwd(String path) {
    cwd = RelativePaths.normalize(path);
    return this;
  }

  public Command env(String name, String value) {
    if (!VARIABLE.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "'" + name + "' cannot name a variable: use letters, digits and _");
    }
    env.put(name, checkText(value));
    return this;
  }

  /** Lets the command see a tool, whose programs come on PATH after those of earlier tools. */
  public Command tool(Tool tool) {
    tools.add(tool);
    return this;
  }

  /**
   * Says which folder the inputs were taken from, by its real path. An absolute path into it then
   * leads to the view. A command that decides by times gets the order that they have there, and
   * otherwise that in the folders of which this process took their snapshots.
   */
  public Command project(Path folder) {
    if (!folder.isAbsolute()) {
      throw new IllegalArgumentException("the project's folder needs an absolute path: " + folder);
    }
    project = folder.normalize().toString();
    return this;
  }

  /** Says that the command decides by its inputs' times, in a way that cannot be seen. */
  public Command times() {
    times = true;
    return this;
  }

  /**
   * Vouches that the command reads only its inputs, its tools and the system's folders. Its result
   * is then stored even where it can be neither sandboxed nor observed.
   */
  public Command hermetic() {
    hermetic = true;
    return this;
  }

  /**
   * Says how many bytes it has to work through. Until durations are known, commands with much more
   * start first, so that no long one is left for the end.
   */
  public Command sizeHint(long bytes) {
    weight = Long.SIZE - Long.numberOfLeadingZeros(Math.max(0, bytes) / SMALL_INPUT);
    return this;
  }

  /** Ends and fails the command after this long. It is no part of the key. */
  public Command timeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("a command's timeout must be positive");
    }
    this.timeout = timeout;
    return this;
  }

  /**
   * Tries up to {@code retries} more times after a failure or a timeout, each time from its inputs.
   */
  public Command retries(int retries) {
    if (retries < 0) {
      throw new IllegalArgumentException("a command's retries must not be negative");
    }
    this.retries = retries;
    return this;
  }

  /**
   * Gives the command this machine's network, and makes it uncached unless {@link #cache} says
   * otherwise.
   */
  public Command network() {
    network = true;
    return this;
  }

  /**
   * Passes on a variable of this process's environment, which is read when the command runs and is
   * stored nowhere. It is masked in the logs, and an output that contains it fails the command. The
   * command is uncached unless {@link #cache} says otherwise.
   */
  public Command secret(String name) {
    // The text may be the secret itself, given by mistake.
    if (!VARIABLE.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a secret is given by the name of its variable alone: use letters, digits and _");
    }
    secrets.add(name);
    return this;
  }

  /**
   * With false, the command runs again for each root, and what takes its outputs only if they
   * differ. With true, the caller vouches that neither the network nor the value of a secret
   * changes its result.
   */
  public Command cache(boolean cache) {
    this.cache = cache;
    return this;
  }

  /** Counts the command as so many of the engine's threads. It is no part of the key. */
  public Command cpus(int cpus) {
    if (cpus < 1) {
      throw new IllegalArgumentException("a command needs at least one processor, not " + cpus);
    }
    this.cpus = cpus;
    return this;
  }

  /**
   * Has the command wait until so much of the engine's memory is free. It is no limit, and no part
   * of the key.
   */
  public Command memory(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("a command's memory must not be negative");
    }
    memory = bytes;
    return this;
  }

  /** The programs that the command line names, as far as can be told without running it. */
  public List<String> programs() {
    return CommandLines.programs(argv);
  }

  /**
   * Refuses a program that this command would take from the system, though the user's own PATH
   * finds another.
   *
   * @throws IllegalArgumentException with the tool to declare
   */
  public void checkProgram(String program, Host host) {
    String usersOwn = host.shadowed().get(program);
    if (usersOwn != null
        && !env.containsKey("PATH")
        && tools.stream().noneMatch(tool -> tool.programs().contains(program))) {
      throw new IllegalArgumentException(Programs.explainShadow(program, usersOwn));
    }
  }

  /**
   * The thunk. Later changes to this builder do not reach it.
   *
   * @throws IllegalArgumentException if {@link #checkProgram} refuses one of its {@link #programs}
   */
  public Thunk<CommandResult> on(Host host) {
    if (!host.shadowed().isEmpty()) {
      programs().forEach(program -> checkProgram(program, host));
    }
    for (String name : secrets) {
      if (env.containsKey(name)) {
        throw new IllegalArgumentException(
            name + " is both a secret and in 'env': take it out of one");
      }
    }
    boolean isCached = cache != null ? cache : !network && secrets.isEmpty();
    List<String> files = new ArrayList<>(outputs);
    files.remove(stdout);
    Invocation invocation =
        new Invocation(
            argv,
            isScript,
            Map.copyOf(env),
            cwd,
            List.copyOf(files),
            Optional.ofNullable(stdout),
            tools.stream()
                .map(tool -> new Invocation.ToolPaths(tool.path(), tool.installed(), tool.env()))
                .toList(),
            host.isolation() != Isolation.FOLDER,
            hermetic,
            times,
            network,
            List.copyOf(secrets),
            isCached);
    RunSettings site =
        new RunSettings(
            project,
            host.isolation() == Isolation.SANDBOX,
            host.observes(),
            host.system(),
            weight,
            cpus,
            memory,
            "");
    return VARIANTS
        .computeIfAbsent(
            new Variant(Optional.ofNullable(timeout), retries, isCached), Variant::operator)
        .apply(Thunk.value(invocation), merge(inputs), Thunk.value(site));
  }

  private static Tree place(String path, Ref content) {
    TreeEntry entry = content instanceof Blob b ? new TreeEntry.File(b, false) : (Tree) content;
    return new TreeBuilder(Content.current()).put(path, entry).toTree();
  }

  private static String checkText(String text) {
    if (text.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("a command cannot be given a NUL character");
    }
    return text;
  }
}
