package dev.thunkgraph.commands.compdb;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.thunkgraph.commands.observe.SpecialNeed;
import dev.thunkgraph.commands.system.SystemFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Writes the entries of a compilation database as the text of a graph file in {@code root}. Each
 * command gets whole folders of sources and headers as inputs, since only the files that it reads
 * count for caching.
 */
final class GraphWriter {
  /** A compiler takes it for its working folder, whose real path differs from run to run. */
  private static final String ANYWHERE = "/proc/self/cwd";

  private static final Pattern PLAIN = Pattern.compile("(?!-$)[-\\w./][-\\w./+=]*");

  /** A word that is an absolute path, or an option other than a macro with one at its end. */
  private static final Pattern WITH_PATH =
      Pattern.compile("(|@|-[A-CE-TV-Za-z][a-z]*|-(?![DU]|f\\w+-prefix-map)[-\\w]+=)(/.*)");

  final Set<String> notes = new LinkedHashSet<>();

  private final Path root;
  private final List<Compilation> compilations;
  private final IncludeScanner includes;
  private final StringBuilder text = new StringBuilder();

  GraphWriter(Path root, List<Compilation> compilations) {
    this.root = root;
    this.compilations = compilations;
    this.includes = new IncludeScanner(root);
  }

  String write() throws IOException {
    compilations.forEach(this::checkPlace);
    text.append("# Compiles a compilation database. Add link steps that need these thunks.\n");
    text.append("thunks:\n");
    for (Compilation compilation : compilations) {
      writeThunk(compilation);
    }
    text.append("  objects:\n    needs:\n");
    for (Compilation compilation : compilations) {
      text.append("      - ").append(word(relative(compilation.output()))).append('\n');
    }
    return text.toString();
  }

  private void checkPlace(Compilation compilation) {
    if (!compilation.directory().startsWith(root) || !compilation.output().startsWith(root)) {
      throw new ImportException(
          "%s is built outside %s: put the graph file in a folder that holds the build folder"
              .formatted(compilation.output(), root));
    }
  }

  /** The outermost of the folders that it searches, and the files that it may include elsewhere. */
  private Set<String> inputsOf(Compilation compilation, List<Path> search) throws IOException {
    Set<Path> paths = new TreeSet<>(search);
    paths.add(compilation.source().resolve("..").normalize());
    paths.addAll(includes.of(compilation));
    for (String word : compilation.arguments()) {
      if (word.startsWith("-") && word.contains("=") && word.indexOf('\0') < 0) {
        Path file = compilation.directory().resolve(word.substring(word.indexOf('=') + 1));
        Optional.of(file.normalize()).filter(Files::isRegularFile).ifPresent(paths::add);
      }
    }
    paths.removeIf(path -> !path.startsWith(root) || !Files.exists(path));
    Set<String> inputs = new LinkedHashSet<>();
    for (Path path : paths) {
      // The glob leaves out what starts with a dot, such as git's folder.
      Predicate<Path> holds =
          other ->
              !other.equals(path)
                  && path.startsWith(other)
                  && !(other.equals(root) && relative(path).startsWith("."));
      if (paths.stream().noneMatch(holds)) {
        inputs.add(path.equals(root) ? "*" : relative(path) + (Files.isDirectory(path) ? "/" : ""));
      }
    }
    if (compilation.source().startsWith(root)
        && !Files.isRegularFile(compilation.source(), NOFOLLOW_LINKS)) {
      inputs.add(relative(compilation.source()));
    }
    return inputs;
  }

  private void writeThunk(Compilation compilation) throws IOException {
    List<Path> search = compilation.paths(Compilation.SEARCH_OPTIONS);
    if (!Files.exists(compilation.source())) {
      notes.add(compilation.source() + " does not exist: generate it, or add a thunk that does");
    }
    String output = relative(compilation.output());
    text.append("  ").append(quoted(output)).append(":\n");
    field("cwd", word(relative(compilation.directory())));
    List<String> arguments = relocated(compilation.arguments(), compilation.directory());
    Set<SpecialNeed> demands = SpecialNeed.inText(String.join(" ", arguments));
    // With coverage, the command has the project's own path as its working folder.
    if (compilation.hasDebugInformation()
        && !demands.contains(SpecialNeed.PLACE)
        && Files.exists(Path.of(ANYWHERE))) {
      String folder = compilation.mappedDirectory().orElse(relative(compilation.directory()));
      arguments.add("-fdebug-prefix-map=" + ANYWHERE + "=" + folder);
      field("env", "{PWD: " + ANYWHERE + "}");
    }
    field("run", list(arguments));
    field("inputs", list(inputsOf(compilation, search)));
    field("outputs", list(outputsOf(compilation)));
    Set<String> tools = toolsOf(compilation, search);
    if (!tools.isEmpty()) {
      field("tools", list(tools));
    }
  }

  private List<String> outputsOf(Compilation compilation) {
    String object = relative(compilation.output());
    List<String> outputs = new ArrayList<>(List.of(object));
    String stem = object.replaceFirst("\\.[^./]*$", "");
    if (compilation.arguments().contains("-gsplit-dwarf")) {
      outputs.add(stem + ".dwo");
    }
    if (compilation.arguments().stream()
        .anyMatch(Set.of("--coverage", "-ftest-coverage")::contains)) {
      outputs.add(stem + ".gcno");
    }
    return outputs;
  }

  /** What the compilation reads outside both the root and the system's folders. */
  private Set<String> toolsOf(Compilation compilation, List<Path> search) {
    List<Path> paths = new ArrayList<>(search);
    paths.addAll(compilation.paths(Compilation.FILE_OPTIONS));
    paths.addAll(compilation.paths(List.of("--sysroot=")));
    paths.removeIf(path -> path.startsWith(root) || SystemFolders.contain(path));
    if (!compilation.source().startsWith(root)) {
      paths.add(compilation.source().resolve("..").normalize());
      notes.add(
          "some sources are outside %s, so they are tools, which no other checkout shares"
              .formatted(root));
    }
    Path compiler = Path.of(compilation.arguments().get(0));
    if (compiler.isAbsolute() && !SystemFolders.contain(compiler)) {
      Path prefix = compiler.resolve("../..").normalize();
      boolean installed = compiler.startsWith(prefix.resolve("bin")) && prefix.getNameCount() > 0;
      Path tool = installed && !root.startsWith(prefix) ? prefix : compiler;
      paths.add(0, tool);
    }
    Set<String> tools = new LinkedHashSet<>();
    for (Path path : paths) {
      if (Files.exists(path)) {
        tools.add(path.startsWith(root) ? relative(path) : path.toString());
      }
    }
    return tools;
  }

  /** The arguments with each path beneath the root made relative to {@code directory}. */
  private List<String> relocated(List<String> arguments, Path directory) {
    List<String> words = new ArrayList<>();
    for (String argument : arguments) {
      Matcher parts = WITH_PATH.matcher(argument);
      Path path = parts.matches() ? Path.of(parts.group(2)).normalize() : null;
      if (path != null && path.startsWith(root)) {
        String relative = directory.relativize(path).toString();
        String dot = relative.isEmpty() ? "." : words.isEmpty() ? "./" : "";
        words.add(parts.group(1) + dot + relative);
      } else {
        words.add(argument);
      }
    }
    return words;
  }

  private String relative(Path path) {
    return path.equals(root) ? "." : root.relativize(path).toString();
  }

  private void field(String key, String value) {
    text.append("    ").append(key).append(": ").append(value).append('\n');
  }

  private static String list(Collection<String> words) {
    return words.stream().map(GraphWriter::word).collect(Collectors.joining(", ", "[", "]"));
  }

  /** Text as a value, in which <code>${</code> would start a variable. */
  private static String word(String text) {
    return quoted(text.replace("${", "$${"));
  }

  private static String quoted(String text) {
    return PLAIN.matcher(text).matches()
        ? text
        : '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}
