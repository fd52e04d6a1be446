package dev.thunkgraph.commands.graphfile.syntax;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.MappingStartEvent;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;

/**
 * Reads YAML from its parser's events, with anchors and merge keys but no types: {@code true},
 * {@code 010} and {@code no} stay the text that they are.
 */
final class YamlDocument {
  /** The parser's time is quadratic in the length of a value. */
  private static final int MAX_VALUE = 1 << 20;

  private final Parser parser;
  private final DocumentName origin;
  private final Map<String, DocumentNode> anchors = new HashMap<>();

  private int unparsed;
  private int line = 1;

  /** Gives the parser no more than {@link #MAX_VALUE} characters for one node. */
  private final class LimitedReader extends StringReader {
    LimitedReader(String text) {
      super(text);
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      unparsed += length;
      if (unparsed > MAX_VALUE) {
        throw origin.error(
            line, "a value here is longer than 1 MiB: put it in a file, and make that an input");
      }
      return super.read(buffer, offset, length);
    }
  }

  private YamlDocument(String text, DocumentName origin) {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);
    this.parser = new ParserImpl(new StreamReader(new LimitedReader(text)), options);
    this.origin = origin;
  }

  static DocumentNode read(String text, DocumentName origin) {
    try {
      return new YamlDocument(text, origin).document();
    } catch (MarkedYAMLException e) {
      Mark mark = e.getProblemMark() != null ? e.getProblemMark() : e.getContextMark();
      Mark start = e.getContextMark() != null ? e.getContextMark() : mark;
      String problem = "bad YAML: " + e.getProblem();
      if (start.getLine() != mark.getLine()) {
        problem += ", " + e.getContext() + " from line " + (start.getLine() + 1);
      }
      if (text.lines().skip(start.getLine()).findFirst().orElse("").contains("\u00A0")) {
        problem += ". Line " + (start.getLine() + 1) + " has a no-break space: use a plain one";
      } else if (String.valueOf(e.getContext()).endsWith("a tag")) {
        problem += ". YAML takes ! for a tag: put quotes around the text";
      } else if (problem.endsWith("but got {")) {
        problem += ". Inside [ ], put quotes around a word that has ${...}";
      } else if (problem.contains("expected ','")) {
        problem += ". Close each [ and {, and inside them put quotes around text with ? [ ] { }";
      } else if (String.valueOf(e.getContext()).contains("alias")) {
        problem += ". YAML takes * for an alias: put quotes around a glob";
      } else if (problem.contains("mapping values are not allowed")) {
        problem += ". Check the indentation, and put quotes around text that has ': '";
      }
      throw origin.error(mark.getLine() + 1, problem);
    } catch (ReaderException e) {
      int at = text.indexOf(e.getCodePoint());
      throw origin.error(
          (int) text.substring(0, at + 1).lines().count(),
          "bad YAML: the character U+%04X is not allowed".formatted(e.getCodePoint()));
    }
  }

  private DocumentNode document() {
    DocumentNode root = new DocumentNode.Absent(1);
    parser.getEvent();
    while (!parser.checkEvent(Event.ID.StreamEnd)) {
      parser.getEvent();
      DocumentNode next = node(0);
      parser.getEvent();
      if (root instanceof DocumentNode.Absent) {
        root = next;
      } else if (!(next instanceof DocumentNode.Absent)) {
        throw origin.error(next.line(), "a graph file has one document: take out the '---'");
      }
    }
    return root;
  }

  private DocumentNode node(int depth) {
    NodeEvent event = (NodeEvent) parser.getEvent();
    int line = event.getStartMark().getLine() + 1;
    this.line = line;
    unparsed = 0;
    Documents.checkDepth(depth, line, origin);
    if (event instanceof AliasEvent) {
      DocumentNode anchored = anchors.get(event.getAnchor());
      if (anchored == null) {
        throw origin.error(
            line, "YAML takes *" + event.getAnchor() + " for an alias: put quotes around a glob");
      }
      return anchored;
    }
    String tag =
        event instanceof ScalarEvent s ? s.getTag() : ((CollectionStartEvent) event).getTag();
    if (tag != null && !tag.startsWith("tag:yaml.org,2002:")) {
      throw origin.error(line, "YAML takes " + tag + " for a tag: put quotes around the text");
    }
    DocumentNode node;
    if (event instanceof ScalarEvent scalar) {
      if (scalar.isPlain() && hasNoBreakSyntax(scalar.getValue())) {
        throw origin.error(line, "bad YAML: this line has a no-break space: use a plain one");
      }
      boolean absent = scalar.isPlain() && scalar.getValue().isEmpty();
      node =
          absent ? new DocumentNode.Absent(line) : new DocumentNode.Text(scalar.getValue(), line);
    } else {
      node = event instanceof MappingStartEvent ? fields(line, depth) : items(line, depth);
      parser.getEvent();
    }
    if (event.getAnchor() != null) {
      anchors.put(event.getAnchor(), node);
    }
    return node;
  }

  /** Text that is copied from a web page may have these where YAML needs a space. */
  private static boolean hasNoBreakSyntax(String plain) {
    return plain.indexOf('\u00A0') >= 0
        && (plain.startsWith("\u00A0") || plain.startsWith("-\u00A0") || plain.contains(":\u00A0"));
  }

  private DocumentNode items(int line, int depth) {
    List<DocumentNode> items = new ArrayList<>();
    while (!parser.checkEvent(Event.ID.SequenceEnd)) {
      items.add(node(depth + 1));
    }
    return new DocumentNode.Items(items, line);
  }

  private DocumentNode fields(int line, int depth) {
    Map<String, DocumentNode.Field> fields = new LinkedHashMap<>();
    while (!parser.checkEvent(Event.ID.MappingEnd)) {
      DocumentNode key = node(depth + 1);
      if (!(key instanceof DocumentNode.Text text)) {
        throw origin.error(key.line(), "a key must be text");
      }
      Documents.put(
          fields, text.text(), new DocumentNode.Field(node(depth + 1), key.line()), origin);
    }
    DocumentNode.Field merge = fields.remove("<<");
    if (merge != null) {
      for (DocumentNode source :
          merge.value() instanceof DocumentNode.Items list
              ? list.items()
              : List.of(merge.value())) {
        if (!(source instanceof DocumentNode.Fields merged)) {
          throw origin.error(merge.line(), "'<<' takes a map, or a list of maps");
        }
        merged.fields().forEach(fields::putIfAbsent);
      }
    }
    return new DocumentNode.Fields(fields, line);
  }
}
