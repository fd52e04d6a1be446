package dev.thunkgraph.commands.graphfile.syntax;

import java.util.List;
import java.util.Map;

/**
 * A scalar, list or map of a parsed YAML or JSON document, with its line number. Scalars have no
 * types: each is the text that was written.
 */
public sealed interface DocumentNode {
  int line();

  record Text(String text, int line) implements DocumentNode {}

  /** A key with no value, or JSON's null. */
  record Absent(int line) implements DocumentNode {}

  record Items(List<DocumentNode> items, int line) implements DocumentNode {}

  record Fields(Map<String, Field> fields, int line) implements DocumentNode {}

  /** A value of {@link Fields}, with the line of its key. */
  record Field(DocumentNode value, int line) {}
}
