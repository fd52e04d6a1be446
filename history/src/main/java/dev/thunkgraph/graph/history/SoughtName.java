package dev.thunkgraph.graph.history;

import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.PrintedText;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A name that may be that of an operator, or how one of its thunks prints. For one thread. */
final class SoughtName {
  private final String name;
  private final PrintedText text;
  private @Nullable RecordedCode latest;
  private boolean mayBeOfLatest;

  SoughtName(String name) {
    this.name = name;
    this.text = new PrintedText(name, Step.VALUE_WIDTH);
  }

  /** Whether it is the operator's name, or may be how one of its thunks prints. */
  @SuppressWarnings("ReferenceEquality") // A record's thunks share one object for an operator.
  boolean mayBeOf(RecordedCode operator) {
    if (operator != latest) {
      int length = operator.name().length();
      latest = operator;
      mayBeOfLatest =
          name.startsWith(operator.name())
              && (name.length() == length || name.charAt(length) == '(');
    }
    return mayBeOfLatest;
  }

  /** Whether it is the name of a thunk's operator, or how the thunk prints. */
  boolean isOf(RecordedCode operator, EventReader became) {
    return mayBeOf(operator)
        && (name.length() == operator.name().length()
            || (!hasOtherArguments(operator, became)
                && Step.describe(operator, became).equals(name)));
  }

  /**
   * Byte strings, of which the event of any thunk of these operators that has this name holds one.
   * None, if no such are known.
   */
  List<byte[]> traces(List<RecordedCode> operators) {
    List<byte[]> all = new ArrayList<>();
    for (RecordedCode operator : operators) {
      if (mayBeOf(operator)) {
        int at = operator.name().length() + "(".length();
        while (name.startsWith(Step.THUNK + Step.SEPARATOR, at)) {
          at += Step.THUNK.length() + Step.SEPARATOR.length();
        }
        List<byte[]> own = text.traces(at);
        if (own.isEmpty()) {
          return own;
        }
        all.addAll(own);
      }
    }
    return all;
  }

  /** It rules out most of a million thunks with none printed. */
  private boolean hasOtherArguments(RecordedCode operator, EventReader became) {
    int at = operator.name().length() + "(".length();
    int shown = Math.min(became.arity, Step.ARGUMENTS_SHOWN);
    for (int i = operator.isAsking() ? 1 : 0; i < shown; i++) {
      ByteReader encoding = became.inlineArgument(i);
      if (encoding == null) {
        return false;
      }
      if (encoding.remaining() > 0) {
        at = text.match(at, encoding);
      } else {
        at = name.startsWith(Step.THUNK, at) ? at + Step.THUNK.length() : PrintedText.DIFFERS;
      }
      if (at < 0) {
        return at == PrintedText.DIFFERS;
      }
      at += Step.SEPARATOR.length();
    }
    return false;
  }
}
