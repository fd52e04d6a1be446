package dev.thunkgraph.graph.history.references;

import dev.thunkgraph.graph.history.index.ThunkStep;
import dev.thunkgraph.graph.history.record.EventReader;
import dev.thunkgraph.graph.history.record.RecordedCode;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.encoding.PrintedText;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tests recorded thunks against a name that a user typed, which is an operator's name or a thunk as
 * it prints, such as {@code fib(9)}. For one thread.
 */
final class NameMatcher {
  private final String name;
  private final PrintedText text;
  private @Nullable RecordedCode latest;
  private boolean mayBeOfLatest;

  NameMatcher(String name) {
    this.name = name;
    this.text = new PrintedText(name, ThunkStep.VALUE_WIDTH);
  }

  /** Whether the name is this operator's, or may be how one of its thunks prints. */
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

  /** Whether the name is that of a thunk's operator, or how the thunk prints. */
  boolean isOf(RecordedCode operator, EventReader became) {
    return mayBeOf(operator)
        && (name.length() == operator.name().length()
            || (!hasOtherArguments(operator, became)
                && ThunkStep.describe(operator, became).equals(name)));
  }

  /**
   * Byte strings to search a record for: the event of any matching thunk contains one. Empty if
   * none are known.
   */
  List<byte[]> searchPatterns(List<RecordedCode> operators) {
    List<byte[]> all = new ArrayList<>();
    for (RecordedCode operator : operators) {
      if (mayBeOf(operator)) {
        int at = operator.name().length() + "(".length();
        while (name.startsWith(ThunkStep.THUNK + ThunkStep.SEPARATOR, at)) {
          at += ThunkStep.THUNK.length() + ThunkStep.SEPARATOR.length();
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

  /** Rules out most thunks by their encoded arguments, without printing them. */
  private boolean hasOtherArguments(RecordedCode operator, EventReader became) {
    int at = operator.name().length() + "(".length();
    int shown = Math.min(became.arity, ThunkStep.ARGUMENTS_SHOWN);
    for (int i = operator.isAsking() ? 1 : 0; i < shown; i++) {
      ByteReader encoding = became.inlineArgument(i);
      if (encoding == null) {
        return false;
      }
      if (encoding.remaining() > 0) {
        at = text.match(at, encoding);
      } else {
        at =
            name.startsWith(ThunkStep.THUNK, at)
                ? at + ThunkStep.THUNK.length()
                : PrintedText.DIFFERS;
      }
      if (at < 0) {
        return at == PrintedText.DIFFERS;
      }
      at += ThunkStep.SEPARATOR.length();
    }
    return false;
  }
}
