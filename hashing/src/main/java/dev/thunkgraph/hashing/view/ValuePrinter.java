package dev.thunkgraph.hashing.view;

import dev.thunkgraph.hashing.text.ControlCharacters;
import java.lang.reflect.Array;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Prints the view of a value on one line, with no control character in it. */
public final class ValuePrinter {
  private final StringBuilder out = new StringBuilder();
  private final int limit;

  private ValuePrinter(int limit) {
    this.limit = limit;
  }

  public static String print(@Nullable Object view, int limit) {
    ValuePrinter printer = new ValuePrinter(limit);
    printer.append(view);
    return printer.isFull() ? printer.out.substring(0, limit) + "..." : printer.out.toString();
  }

  private boolean isFull() {
    return out.length() > limit;
  }

  private void append(@Nullable Object view) {
    if (view instanceof String text) {
      appendQuoted(text, '"');
    } else if (view instanceof Character character) {
      appendQuoted(character.toString(), '\'');
    } else if (view instanceof RecordView record && record.asHash().isPresent()) {
      out.append(record.asHash().get().abbreviated());
    } else if (view instanceof RecordView record) {
      out.append(ControlCharacters.escaped(simpleName(record.className())));
      appendEntries(record.fields(), true);
    } else if (view instanceof EnumView constant) {
      out.append(
          ControlCharacters.escaped(simpleName(constant.className()) + "." + constant.name()));
    } else if (view instanceof Map<?, ?> map) {
      appendEntries(map, false);
    } else if (view instanceof Collection<?> items) {
      appendItems(items.toArray(), items instanceof List ? "[]" : "{}");
    } else if (view instanceof Optional<?> optional) {
      out.append("Optional");
      appendItems(optional.stream().toArray(), "()");
    } else if (view instanceof byte[] bytes) {
      out.append("0x").append(HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, limit)));
    } else if (view != null && view.getClass().isArray()) {
      appendItems(view, "[]");
    } else {
      out.append(view);
    }
  }

  private void appendItems(Object array, String brackets) {
    out.append(brackets.charAt(0));
    for (int i = 0; i < Array.getLength(array) && !isFull(); i++) {
      out.append(i == 0 ? "" : ", ");
      append(Array.get(array, i));
    }
    out.append(brackets.charAt(1));
  }

  private void appendEntries(Map<?, ?> entries, boolean areFields) {
    out.append(areFields ? '(' : '{');
    String separator = "";
    for (Map.Entry<?, ?> entry : entries.entrySet()) {
      if (isFull()) {
        break;
      }
      out.append(separator);
      if (areFields) {
        out.append(ControlCharacters.escaped(String.valueOf(entry.getKey()))).append('=');
      } else {
        append(entry.getKey());
        out.append(": ");
      }
      append(entry.getValue());
      separator = ", ";
    }
    out.append(areFields ? ')' : '}');
  }

  private void appendQuoted(String text, char quote) {
    out.append(quote);
    for (int i = 0; i < text.length() && !isFull(); i++) {
      char next = text.charAt(i);
      if (next == quote || next == '\\') {
        out.append('\\');
      }
      ControlCharacters.appendEscaped(next, out);
    }
    out.append(quote);
  }

  static String simpleName(String className) {
    return className.substring(
        Math.max(className.lastIndexOf('.'), className.lastIndexOf('$')) + 1);
  }
}
