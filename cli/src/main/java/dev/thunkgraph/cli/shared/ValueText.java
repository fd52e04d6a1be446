package dev.thunkgraph.cli.shared;

import dev.thunkgraph.graph.history.RecordedValue;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.view.RecordView;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Pretty-prints a value, and spreads what does not fit on one line over several. */
public final class ValueText {
  private static final int WIDTH = 100;

  private final Consumer<String> out;
  private final int limit;
  private long lines;

  /** Past about {@code limit} lines, the rest is only counted. */
  public ValueText(Consumer<String> out, int limit) {
    this.out = out;
    this.limit = limit;
  }

  /** One line of about {@code width} characters at most. */
  public static String brief(Value value, int width) {
    return Value.print(CommandRecords.inWords(value.view()), width);
  }

  public static String brief(RecordedValue value, int width) {
    return value instanceof RecordedValue.Small small
        ? brief(small.value(), width)
        : value.toString(width);
  }

  public void print(String head, @Nullable Object view) {
    printView(head, CommandRecords.inWords(view));
  }

  private void printView(String head, @Nullable Object view) {
    String indent = " ".repeat(head.length() - head.stripLeading().length());
    String brief = Value.print(view, WIDTH);
    if (brief.length() <= WIDTH) {
      line(head + brief);
    } else if (view instanceof RecordView record) {
      line(head + record.simpleName() + "(");
      record.fields().forEach((name, field) -> printView(indent + "  " + name + "=", field));
      line(indent + ")");
    } else if (view instanceof Map<?, ?> map) {
      printItems(head, indent, "{}", map.entrySet());
    } else if (view instanceof Collection<?> items) {
      printItems(head, indent, items instanceof List ? "[]" : "{}", items);
    } else if (view instanceof Optional<?> optional) {
      printItems(head + "Optional", indent, "()", List.of(optional.orElseThrow()));
    } else {
      line(head + Value.print(view, (int) Math.min(Integer.MAX_VALUE, 20L * limit)));
    }
  }

  private void printItems(String head, String indent, String brackets, Collection<?> items) {
    line(head + brackets.charAt(0));
    int left = items.size();
    for (Object item : items) {
      if (lines >= limit) {
        line(indent + "  ... " + left + " more, which --all shows");
        break;
      } else if (item instanceof Map.Entry<?, ?> entry) {
        printView(indent + "  " + Value.print(entry.getKey(), WIDTH) + ": ", entry.getValue());
      } else {
        printView(indent + "  ", item);
      }
      left--;
    }
    line(indent + brackets.charAt(1));
  }

  private void line(String text) {
    lines++;
    out.accept(Text.clean(text));
  }
}
