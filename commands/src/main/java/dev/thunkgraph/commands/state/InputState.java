package dev.thunkgraph.commands.state;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.function.UnaryOperator;

/** Answers the questions in a command's trace about its input tree and its project's folder. */
public final class InputState implements UnaryOperator<String> {
  public static final String FOLDER = "folder ";
  public static final String WITHIN = "within ";

  public final TreeIndex inputs;
  private final String project;

  /** {@code project} is empty if it is not known. */
  public InputState(TreeIndex inputs, String project) {
    this.inputs = inputs;
    this.project = project;
  }

  @Override
  public String apply(String question) {
    ReadDepth depth = ReadDepth.of(question);
    String path = ReadDepth.subjectOf(question);
    if (depth != null) {
      return answer(depth, path);
    }
    if (question.equals(FOLDER) || project.isEmpty()) {
      return project;
    }
    if (RelativePaths.isWithin(path, project)) {
      return "at ".concat(path.substring(project.length()));
    }
    return RelativePaths.isWithin(project, path) ? "above" : "";
  }

  public String answer(ReadDepth depth, String path) {
    TreeEntry entry = inputs.find(path);
    if (entry instanceof TreeEntry.File file) {
      String kind = file.executable() ? "program " : "file ";
      return switch (depth) {
        case KIND -> kind;
        case SIZE -> kind.concat(Long.toString(file.blob().size()));
        case READ, TREE -> kind.concat(file.blob().hash().toString());
      };
    }
    if (entry instanceof Tree tree) {
      return switch (depth) {
        case KIND, SIZE -> "folder";
        case READ -> listing(path);
        case TREE -> tree.hash().toString();
      };
    }
    return entry instanceof TreeEntry.Link link ? "link ".concat(link.target()) : "";
  }

  private String listing(String path) {
    StringBuilder names = new StringBuilder("folder ");
    inputs
        .list(path)
        .forEach(
            (name, entry) ->
                names
                    .append(
                        entry instanceof Tree ? 'd' : entry instanceof TreeEntry.Link ? 'l' : 'f')
                    .append(name)
                    .append('/'));
    return names.toString();
  }
}
