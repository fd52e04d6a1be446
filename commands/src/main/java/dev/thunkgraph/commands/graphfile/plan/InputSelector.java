package dev.thunkgraph.commands.graphfile.plan;

import dev.thunkgraph.commands.files.Glob;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeBuilder;
import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.commands.graphfile.GraphFileException;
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
  private final Map<String, Tree> globs = new HashMap<>();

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
   * Adds what an input names.
   *
   * @param optional whether it may be a glob that matches nothing
   */
  void add(Text input, boolean optional, TreeBuilder inputs) {
    String path = path(input, origin);
    if (!Glob.isPattern(path) && exists(path)) {
      add(path, inputs);
      return;
    }
    Tree matched = globs.get(path);
    if (matched == null) {
      TreeBuilder layout = new TreeBuilder(content);
      matchAny(input).forEach(match -> add(match, layout));
      matched = layout.toTree();
      globs.put(path, matched);
    }
    if (!(optional && Glob.isPattern(path)) && content.list(matched).isEmpty()) {
      throw missing(input, List.of());
    }
    inputs.put("", matched);
  }

  /** Adds what is at a path that exists. A link brings what it leads to. */
  void add(String path, TreeBuilder inputs) {
    TreeEntry entry = Objects.requireNonNull(index.find(path));
    inputs.put(path, entry);
    if (entry instanceof TreeEntry.Link) {
      index.follow(path, inputs).ifPresent(target -> add(target, inputs));
    }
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
