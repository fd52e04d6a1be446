package dev.thunkgraph.commands.graphfile.model;

import dev.thunkgraph.commands.files.Glob;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.syntax.DocumentMap;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Field;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Fields;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Items;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import dev.thunkgraph.commands.graphfile.syntax.Documents;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Merges a graph file and the files that it includes into one document. Each file is read once.
 * Where two set one variable or default, the one that includes the other wins, and otherwise the
 * later.
 */
final class Includes {
  private final GraphTexts top;
  private final Function<String, Optional<byte[]>> files;
  private final List<DocumentName.Included> included = new ArrayList<>();
  private final Set<Path> seen = new HashSet<>();
  private final Map<String, Field> thunks = new LinkedHashMap<>();
  private final Map<String, Field> vars = new LinkedHashMap<>();
  private final Map<String, Field> defaults = new LinkedHashMap<>();
  private final List<DocumentNode> tools = new ArrayList<>();

  /** The {@code vars} of the files whose includes are being read, the innermost first. */
  private final Deque<DocumentMap> enclosing = new ArrayDeque<>();

  private int nextOffset;

  /** {@code files} gives a file's bytes by its path from the folder of the top file. */
  Includes(GraphTexts top, Function<String, Optional<byte[]>> files) {
    this.top = top;
    this.files = files;
  }

  /** The name under which the lines of all files so far are known. */
  DocumentName origin() {
    return new DocumentName(top.origin().name(), top.origin().generated(), included);
  }

  /** One document with no {@code include}, given the bytes of the top file. */
  DocumentMap merge(byte[] bytes) {
    Path name = Path.of(top.origin().name());
    Path path = top.origin().generated() ? name : name.getFileName();
    seen.add(path);
    nextOffset = bytes.length + 1;
    DocumentNode document = Documents.read(bytes, top.origin());
    Map<String, Field> merged = new LinkedHashMap<>(add(path, document).fields());
    if (!merged.containsKey("thunks") && thunks.isEmpty()) {
      throw origin().error(document.line(), "a graph file needs 'thunks:'");
    }
    defaults.put("tools", new Field(new Items(tools, 1), 1));
    Map.of("thunks", thunks, "vars", vars, "defaults", defaults)
        .forEach((key, fields) -> merged.put(key, new Field(new Fields(fields, 1), 1)));
    return DocumentMap.of(merged, origin());
  }

  private DocumentMap add(Path path, DocumentNode document) {
    DocumentMap file =
        new DocumentMap(document, "a graph file", origin())
            .only(GraphReader.FILE_KEYS, "a graph file");
    enclosing.push(file.section("vars"));
    for (Text written : file.list("include")) {
      for (Text name : expand(written)) {
        include(path, name);
      }
    }
    overlay(enclosing.pop().fields(), vars);
    DocumentMap own = file.section("defaults").only(GraphReader.DEFAULT_KEYS, "'defaults'");
    overlay(own.fields(), defaults);
    tools.addAll(0, own.list("tools"));
    file.section("thunks").fields().forEach(this::addThunk);
    return file;
  }

  /** A path may use the variables of the files that have been met so far. */
  private List<Text> expand(Text written) {
    if (!written.text().contains("${")) {
      return List.of(written);
    }
    Map<String, Field> known = new LinkedHashMap<>(vars);
    enclosing.forEach(own -> overlay(own.fields(), known));
    return VariableReader.partial(known, top.vars(), origin()).expand(List.of(written));
  }

  private void include(Path from, Text name) {
    if (name.text().isEmpty() || name.text().indexOf('\0') >= 0) {
      throw origin().error(name.line(), "'include' needs the path of a file");
    }
    Path path = from.resolveSibling(name.text()).normalize();
    if (!seen.add(path)) {
      return;
    }
    if (enclosing.size() > Documents.MAX_DEPTH) {
      throw origin().error(name.line(), "includes nest more than " + Documents.MAX_DEPTH + " deep");
    }
    byte[] bytes = files.apply(path.toString()).orElseThrow(() -> missing(name));
    String shown =
        (top.origin().generated() ? path : Path.of(top.origin().name()).resolveSibling(path))
            .toString();
    DocumentNode document = parse(bytes, new DocumentName(shown, top.origin().generated()));
    int offset = nextOffset;
    included.add(new DocumentName.Included(shown, offset));
    // No file has more lines than bytes.
    nextOffset += bytes.length + 1;
    add(path, Documents.renumbered(document, offset));
  }

  /** An included file as a document in the format of graph files. */
  private static DocumentNode parse(byte[] bytes, DocumentName name) {
    return Documents.read(bytes, name);
  }

  private GraphFileException missing(Text name) {
    String problem =
        top.origin().generated()
            ? "it is not among the inputs and outputs of the command that wrote this graph"
            : Glob.isPattern(name.text())
                ? "name each file, with no glob"
                : "there is no such file";
    return origin().error(name.line(), "cannot include '" + name.text() + "': " + problem);
  }

  private void addThunk(String name, Field field) {
    Field earlier = thunks.put(name, field);
    if (earlier != null) {
      throw origin()
          .error(
              field.line(),
              "duplicate name '" + name + "': it is at " + origin().place(earlier.line()) + " too");
    }
  }

  /** Two maps under one key are merged, and any other value replaces the earlier one. */
  private static void overlay(Map<String, Field> later, Map<String, Field> into) {
    later.forEach(
        (key, field) -> {
          Field earlier = into.put(key, field);
          if (earlier != null
              && earlier.value() instanceof Fields below
              && field.value() instanceof Fields above) {

            Map<String, Field> both = new LinkedHashMap<>(below.fields());
            overlay(above.fields(), both);
            into.put(key, new Field(new Fields(both, above.line()), field.line()));
          }
        });
  }
}
