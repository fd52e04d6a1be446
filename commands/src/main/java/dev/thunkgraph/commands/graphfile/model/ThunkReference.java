package dev.thunkgraph.commands.graphfile.model;

import com.google.common.base.Splitter;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A thunk, or some items of one, as a target or a need names it: {@code train}, or {@code
 * train[rate=0.1]}.
 *
 * @param items what stands between the brackets; null for the whole thunk
 * @param line 0 if it is from the command line
 */
public record ThunkReference(String thunk, @Nullable String items, int line) {
  /** Refuses a text that names none of {@code names}. */
  public static ThunkReference of(Text written, Set<String> names, DocumentName origin) {
    String text = written.text();
    if (names.contains(text)) {
      return new ThunkReference(text, null, written.line());
    }
    int open = text.endsWith("]") ? text.indexOf('[') : -1;
    for (int at = open; at >= 0; at = text.indexOf('[', at + 1)) {
      if (names.contains(text.substring(0, at))) {
        return new ThunkReference(
            text.substring(0, at), text.substring(at + 1, text.length() - 1), written.line());
      }
    }
    String name = open < 0 ? text : text.substring(0, open);
    throw new ThunkReference(name, null, written.line())
        .error(
            "there is no thunk named '" + name + "'" + DocumentName.suggest(name, names), origin);
  }

  public GraphFileException error(String message, DocumentName origin) {
    return line == 0 ? origin.error(message) : origin.error(line, message);
  }

  /** Whether it takes in the item that has these terms: each of its own must be among them. */
  public boolean includes(List<String> terms) {
    return items == null
        || terms.contains(items)
        || String.join(",", terms).equals(items)
        || (terms.size() > 1
            && terms.containsAll(Splitter.on(',').trimResults().splitToList(items)));
  }
}
