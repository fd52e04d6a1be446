package dev.thunkgraph.commands.graphfile.plan;

import dev.thunkgraph.commands.files.Exclusions;
import dev.thunkgraph.commands.files.Glob;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeBuilder;
import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.model.InputPattern;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import dev.thunkgraph.commands.shell.CommandLines;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringTokenizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * Selects the inputs of each command, by path or glob, from the tree of all the graph's sources.
 */
final class InputSelector implements Glob.Files {
  private static final Pattern FIRST_LINE = Pattern.compile("#! ?(?:\\S*/env +(?:-S +)?)?(\\S+)");
  private static final int MAX_SCRIPT = 1 << 16;

  private final Content content;
  private final TreeIndex index;
  private final DocumentName origin;

  /** Many commands tend to name one glob. */
  private final Map<List<Object>, Tree> globs = new HashMap<>();

  private final Map<Blob, List<String>> scripts = new HashMap<>();

  InputSelector(Content content, Tree sources, DocumentName origin) {
    this.content = content;
    this.index = new TreeIndex(content, sources);
    this.origin = origin;
  }

  /** The normal form of a path that the file has. */
  static String path(Text written, DocumentName origin) {
    if (written.text().isEmpty()) {
      throw origin.error(written.line(), "a path is empty");
    }
    try {
      return RelativePaths.normalize(written.text());
    } catch (IllegalArgumentException e) {
      throw origin.error(written.line(), Objects.requireNonNull(e.getMessage()));
    }
  }

  /**
   * Adds what the inputs of a command name, and gives those of them that are no exclusions.
   *
   * @param optional whether a glob may match nothing
   */
  List<Text> add(List<InputPattern> patterns, boolean optional, TreeBuilder inputs) {
    List<Text> named = new ArrayList<>(patterns.size());
    for (InputPattern pattern : patterns) {
      if (!pattern.mayExclude() || !isExclusion(pattern.path())) {
        add(
            pattern.path(),
            pattern.except().stream().filter(this::isExclusion).toList(),
            optional,
            inputs);
        named.add(pattern.path());
      } else if (named.isEmpty()) {
        throw origin.error(
            pattern.path().line(),
            "'"
                + pattern.path().text()
                + "' takes files out of the inputs before it, and there are none");
      }
    }
    return named;
  }

  /** An input that starts with {@code !} may be the name of a file all the same. */
  private boolean isExclusion(Text input) {
    return !RelativePaths.resolve("", input.text()).map(this::exists).orElse(false);
  }

  private void add(Text input, List<Text> except, boolean optional, TreeBuilder inputs) {
    String path = path(input, origin);
    if (except.isEmpty() && !Glob.isPattern(path) && exists(path)) {
      add(path, inputs);
      return;
    }
    List<Object> key = List.of(path, except.stream().map(Text::text).toList());
    Tree matched = globs.get(key);
    if (matched == null) {
      TreeBuilder layout = new TreeBuilder(content);
      Exclusions excluded = exclusions(except);
      matchAny(input).forEach(match -> add(match, excluded, layout));
      matched = layout.toTree();
      globs.put(key, matched);
    }
    if (!(optional && Glob.isPattern(path)) && !path.isEmpty() && content.list(matched).isEmpty()) {
      throw except.isEmpty()
          ? missing(input, List.of())
          : origin.error(
              input.line(),
              "the input '"
                  + input.text()
                  + "' matches no file, or none that the '!' after it leaves");
    }
    inputs.put("", matched);
  }

  private Exclusions exclusions(List<Text> except) {
    try {
      return new Exclusions(
          except.stream()
              .map(each -> path(new Text(each.text().substring(1), each.line()), origin))
              .toList());
    } catch (PatternSyntaxException e) {
      throw origin.error(
          except.get(0).line(), "'" + e.getPattern() + "' is no glob: " + e.getDescription());
    }
  }

  /** Adds what is at a path that exists. A link brings what it leads to. */
  void add(String path, TreeBuilder inputs) {
    add(path, Exclusions.NONE, inputs);
  }

  private void add(String path, Exclusions excluded, TreeBuilder inputs) {
    TreeEntry entry = Objects.requireNonNull(index.find(path));
    put(path, entry, excluded, inputs);
    if (entry instanceof TreeEntry.Link && !excluded.covers(path)) {
      index.follow(path, inputs).ifPresent(target -> add(target, excluded, inputs));
    }
  }

  private void put(String path, TreeEntry entry, Exclusions excluded, TreeBuilder inputs) {
    if (excluded.covers(path)) {
      return;
    }
    if (excluded.isEmpty() || !(entry instanceof Tree)) {
      inputs.put(path, entry);
      return;
    }
    inputs.putFolder(path);
    index
        .list(path)
        .forEach((name, child) -> put(RelativePaths.join(path, name), child, excluded, inputs));
  }

  /**
   * The paths that {@code pattern} names, of which there must be one.
   *
   * @param alternatives the other things that it could have named
   */
  Collection<String> match(Text pattern, Collection<String> alternatives) {
    Collection<String> paths = matchAny(pattern);
    if (paths.isEmpty()) {
      throw missing(pattern, alternatives);
    }
    return paths;
  }

  private Collection<String> matchAny(Text pattern) {
    try {
      return Glob.match(path(pattern, origin), this);
    } catch (PatternSyntaxException e) {
      throw origin.error(
          pattern.line(),
          "'" + pattern.text() + "' is no file, and no glob: " + e.getDescription());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private GraphFileException missing(Text pattern, Collection<String> alternatives) {
    String path = pattern.text();
    String problem =
        origin.generated()
            ? "is not among the inputs and outputs of the command that wrote this graph: add it to"
                + " that command's inputs"
            : Glob.isPattern(path)
                ? "matches no file"
                : "does not exist; if a thunk makes it, put that thunk under 'needs'";
    return origin.error(
        pattern.line(),
        "the input '" + path + "' " + problem + DocumentName.suggest(path, alternatives));
  }

  /** What the script at {@code path} starts: its interpreter, or a shell script's programs. */
  List<String> programsOf(String path) {
    if (!(index.find(path) instanceof TreeEntry.File script)) {
      return List.of();
    }
    return scripts.computeIfAbsent(script.blob(), this::programsIn);
  }

  private List<String> programsIn(Blob script) {
    String text;
    try (InputStream in = content.open(script)) {
      text = new String(in.readNBytes(MAX_SCRIPT), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<String> programs = new ArrayList<>();
    Matcher line = FIRST_LINE.matcher(text);
    if (line.lookingAt()) {
      programs.add(line.group(1));
    }
    if (programs.stream().allMatch(CommandLines::isShell) && text.indexOf('\0') < 0) {
      programs.addAll(CommandLines.programsOfScript(text));
    }
    return programs;
  }

  /** The size of the largest source that a command line names. */
  long sizeOfNamed(String commandLine, String cwd) {
    long largest = 0;
    for (StringTokenizer words = new StringTokenizer(commandLine); words.hasMoreTokens(); ) {
      String word = words.nextToken();
      String path =
          word.length() > RelativePaths.MAX_LENGTH
              ? null
              : RelativePaths.resolve(cwd, word).orElse(null);
      if (path != null && index.find(path) instanceof TreeEntry.File file) {
        largest = Math.max(largest, file.blob().size());
      }
    }
    return largest;
  }

  @Nullable TreeEntry find(String path) {
    return index.find(path);
  }

  @Override
  public boolean exists(String path) {
    return index.find(path) != null;
  }

  /** The sources have a folder in the place of each link that a glob passes. */
  @Override
  public boolean isFolder(String path, boolean followingLinks) {
    return index.find(path) instanceof Tree;
  }

  @Override
  public Collection<String> names(String folder) {
    return index.list(folder).keySet();
  }
}
