package dev.thunkgraph.commands.graphfile.sources;

import dev.thunkgraph.commands.files.Glob;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.graphfile.model.GraphFile;
import dev.thunkgraph.commands.graphfile.model.ThunkDefinition;
import dev.thunkgraph.commands.graphfile.model.Variables;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The paths, globs and tools that some targets of a graph file may read. It may list too much, and
 * files that do not exist: the planner reports those, with their lines.
 *
 * @param sources paths and globs
 * @param tools as they are written
 * @param beneath the thunks that the targets need
 */
record SourcePatterns(List<String> sources, List<String> tools, List<String> beneath) {
  static final SourcePatterns NOTHING = new SourcePatterns(List.of(), List.of(), List.of());

  static SourcePatterns of(GraphFile graph, List<String> targets) {
    Set<String> sources = new LinkedHashSet<>();
    Set<String> tools = new LinkedHashSet<>();
    List<String> names = graph.targets(targets);
    Set<String> beneath = new LinkedHashSet<>();
    for (ThunkDefinition thunk : graph.inOrder(names)) {
      beneath.add(thunk.name());
      if (thunk.run() == null) {
        continue;
      }
      thunk.tools().forEach(tool -> tools.add(tool.text()));
      if (thunk.foreach() instanceof ThunkDefinition.Matching matching) {
        add(matching.glob(), sources);
      }
      for (Variables variables : forAnyItem(thunk, graph.variables())) {
        variables.expand(thunk.inputs()).forEach(input -> add(input, sources));
      }
    }
    names.forEach(beneath::remove);
    return new SourcePatterns(List.copyOf(sources), List.copyOf(tools), List.copyOf(beneath));
  }

  /** The variables for each item. Items that are not known yet are represented by globs. */
  private static List<Variables> forAnyItem(ThunkDefinition thunk, Variables variables) {
    if (thunk.foreach() == null) {
      return List.of(variables);
    }
    if (thunk.foreach() instanceof ThunkDefinition.Listed listed) {
      return listed.items().stream().map(variables::forItem).toList();
    }
    String glob = thunk.foreach() instanceof ThunkDefinition.Matching m ? m.glob().text() : "**/*";
    String path = Glob.spelledOut(RelativePaths.resolve("", glob).orElse(glob));
    String folder = RelativePaths.parent(path);
    String name = path.startsWith(".") || path.contains("/.") ? ".*" : "*";
    return List.of(
        variables.forItem(path, "*", "*", folder.isEmpty() ? "." : folder),
        variables.forItem(path, name, name, folder.isEmpty() ? "." : folder));
  }

  private static void add(Text path, Set<String> sources) {
    if (path.text().indexOf('\0') < 0
        && !path.text().isEmpty()
        && path.text().length() <= RelativePaths.MAX_LENGTH) {
      add(path.text(), sources);
    }
  }

  /**
   * An item's folder stands as a glob, from which {@code ..} may lead to any folder that the glob
   * names, or above them all.
   */
  private static void add(String path, Set<String> sources) {
    int at = path.indexOf("**/../");
    String above = path.substring(0, Math.max(0, at));
    String rest = at < 0 ? "" : path.substring(at + "**/".length());
    for (; rest.startsWith("../"); rest = rest.substring("../".length())) {
      RelativePaths.resolve("", above + rest).ifPresent(sources::add);
    }
    RelativePaths.resolve("", at < 0 ? path : above + "**/" + rest).ifPresent(sources::add);
  }

  void write(ByteWriter out) {
    for (List<String> list : List.of(sources, tools, beneath)) {
      out.writeVarint(list.size());
      list.forEach(out::writeString);
    }
  }

  static SourcePatterns read(ByteReader in) {
    return new SourcePatterns(readList(in), readList(in), readList(in));
  }

  private static List<String> readList(ByteReader in) {
    List<String> list = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      list.add(in.readString());
    }
    return list;
  }
}
