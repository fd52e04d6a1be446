package dev.thunkgraph.commands.graphfile.sources;

import dev.thunkgraph.commands.files.Glob;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.graphfile.model.GraphFile;
import dev.thunkgraph.commands.graphfile.model.InputPattern;
import dev.thunkgraph.commands.graphfile.model.Sweep;
import dev.thunkgraph.commands.graphfile.model.SweepItem;
import dev.thunkgraph.commands.graphfile.model.ThunkDefinition;
import dev.thunkgraph.commands.graphfile.model.ThunkReference;
import dev.thunkgraph.commands.graphfile.model.Variables;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The paths, globs and tools that some targets of a graph file may read. It may list too much, and
 * files that do not exist: the planner reports those, with their lines.
 *
 * @param tools as they are written
 * @param beneath the thunks that the targets need
 */
record SourcePatterns(List<Source> sources, List<String> tools, List<String> beneath) {
  /** A path or a glob, and the inputs that start with {@code !} and take files out of it. */
  record Source(String pattern, List<String> except) {}

  static final SourcePatterns NOTHING = new SourcePatterns(List.of(), List.of(), List.of());

  static SourcePatterns of(GraphFile graph, List<String> targets) {
    Set<Source> sources = new LinkedHashSet<>();
    Set<String> tools = new LinkedHashSet<>();
    List<ThunkReference> names = graph.targets(targets);
    Set<String> beneath = new LinkedHashSet<>();
    for (ThunkDefinition thunk : graph.inOrder(names)) {
      beneath.add(thunk.name());
      if (thunk.run() == null) {
        continue;
      }
      if (thunk.source() instanceof Sweep.Matching matching) {
        add(matching.glob(), List.of(), sources);
      }
      List<Text> inputs = inputsOf(thunk, graph.variables());
      for (Variables variables :
          thunk.forEachItem(
              graph.variables(), keys -> forAnyFile(thunk, keys, graph.variables()))) {
        tools.addAll(variables.preferringVars().words(thunk.tools()));
        for (InputPattern input : InputPattern.of(inputs, variables)) {
          add(input.path(), input.except().stream().map(Text::text).toList(), sources);
        }
      }
    }
    names.forEach(target -> beneath.remove(target.thunk()));
    return new SourcePatterns(List.copyOf(sources), List.copyOf(tools), List.copyOf(beneath));
  }

  /** An exclusion that depends on a file which is not known yet cannot spare any file a look. */
  private static List<Text> inputsOf(ThunkDefinition thunk, Variables variables) {
    if (thunk.source() == null || thunk.source() instanceof Sweep.Listed) {
      return thunk.inputs();
    }
    return thunk.inputs().stream()
        .filter(input -> !(input.text().startsWith("!") && variables.usesItem(input)))
        .toList();
  }

  /** The variables for an item that is not known yet, which globs stand for. */
  private static List<Variables> forAnyFile(
      ThunkDefinition thunk, SweepItem keys, Variables variables) {
    String glob = thunk.source() instanceof Sweep.Matching m ? m.glob().text() : "**/*";
    String path = Glob.spelledOut(RelativePaths.resolve("", glob).orElse(glob));
    String folder = RelativePaths.parent(path);
    String name = path.startsWith(".") || path.contains("/.") ? ".*" : "*";
    SweepItem item = new SweepItem(path, keys.keys(), List.of());
    return List.of(
        variables.forItem(item, "*", "*", folder.isEmpty() ? "." : folder),
        variables.forItem(item, name, name, folder.isEmpty() ? "." : folder));
  }

  private static void add(Text path, List<String> except, Set<Source> sources) {
    if (path.text().indexOf('\0') < 0
        && !path.text().isEmpty()
        && path.text().length() <= RelativePaths.MAX_LENGTH) {
      add(path.text(), pattern -> sources.add(new Source(pattern, except)));
    }
  }

  /**
   * An item's folder stands as a glob, from which {@code ..} may lead to any folder that the glob
   * names, or above them all.
   */
  private static void add(String path, Consumer<String> sources) {
    int at = path.indexOf("**/../");
    String above = path.substring(0, Math.max(0, at));
    String rest = at < 0 ? "" : path.substring(at + "**/".length());
    for (; rest.startsWith("../"); rest = rest.substring("../".length())) {
      RelativePaths.resolve("", above + rest).ifPresent(sources);
    }
    RelativePaths.resolve("", at < 0 ? path : above + "**/" + rest).ifPresent(sources);
  }

  void write(ByteWriter out) {
    out.writeVarint(sources.size());
    for (Source source : sources) {
      out.writeString(source.pattern);
      writeList(source.except, out);
    }
    writeList(tools, out);
    writeList(beneath, out);
  }

  static void writeList(List<String> list, ByteWriter out) {
    out.writeVarint(list.size());
    list.forEach(out::writeString);
  }

  static SourcePatterns read(ByteReader in) {
    List<Source> sources = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      sources.add(new Source(in.readString(), readList(in)));
    }
    return new SourcePatterns(sources, readList(in), readList(in));
  }

  static List<String> readList(ByteReader in) {
    List<String> list = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      list.add(in.readString());
    }
    return list;
  }
}
