package dev.thunkgraph.commands.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes {@code ***} in the place of some byte strings. It holds back only what may be the start of
 * one. White space may differ, since shells join lines, and other programs wrap or indent them.
 */
final class MaskingStream extends OutputStream {
  private static final byte[] MASK = {'*', '*', '*'};
  private static final int ABSENT = -1;
  private static final int UNFINISHED = -2;
  private static final int MOST_BLANKS = 4096;

  /** A shorter form would be found across lines by chance. */
  private static final int SHORTEST_WRAPPED = 16;

  /** Otherwise each line that ends with the first byte of a form would be held back. */
  private static final int UNBROKEN_START = 2;

  /** One way to write the secret of this name. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Form(String name, byte[] bytes) {
    /** {@code text} has no white space at its ends. */
    static Form of(String name, String text) {
      return new Form(name, text.replaceAll("[ \t\r\n]+", " ").getBytes(UTF_8));
    }

    /** Where it ends if it begins at {@code at}; or else {@link #ABSENT} or {@link #UNFINISHED}. */
    int endIn(byte[] text, int at) {
      int end = at;
      for (int i = 0; i < bytes.length; i++) {
        if (bytes[i] == ' ' || (i >= UNBROKEN_START && bytes.length >= SHORTEST_WRAPPED)) {
          int limit = Math.min(text.length, end + MOST_BLANKS);
          while (end < limit && " \t\r\n".indexOf(text[end]) >= 0) {
            end++;
          }
        }
        if (end == text.length) {
          return UNFINISHED;
        }
        if (bytes[i] != ' ' && text[end++] != bytes[i]) {
          return ABSENT;
        }
      }
      return end;
    }
  }

  private final OutputStream out;
  private final List<Form> forms;
  private final Consumer<String> onFound;
  private final boolean[] isFirstByte = new boolean[256];
  private byte[] held = {};

  /** {@code forms} has the longest first. */
  MaskingStream(OutputStream out, List<Form> forms, Consumer<String> onFound) {
    this.out = out;
    this.forms = forms;
    this.onFound = onFound;
    forms.forEach(form -> isFirstByte[form.bytes[0] & 0xff] = true);
  }

  @Override
  public void write(int one) throws IOException {
    write(new byte[] {(byte) one}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    pass(Bytes.concat(held, Arrays.copyOfRange(bytes, offset, offset + length)), false);
  }

  private void pass(byte[] bytes, boolean isEnd) throws IOException {
    int from = 0;
    int at = 0;
    while (at < bytes.length) {
      Form form = isFirstByte[bytes[at] & 0xff] ? formAt(bytes, at, isEnd) : null;
      if (form == null) {
        at++;
      } else if (form.endIn(bytes, at) == UNFINISHED) {
        break;
      } else {
        onFound.accept(form.name);
        out.write(bytes, from, at - from);
        out.write(MASK);
        at = form.endIn(bytes, at);
        from = at;
      }
    }
    out.write(bytes, from, at - from);
    held = Arrays.copyOfRange(bytes, at, bytes.length);
  }

  /** The longest form that is at a place, or may be once more has come. */
  private @Nullable Form formAt(byte[] bytes, int at, boolean isEnd) {
    for (Form form : forms) {
      int end = form.endIn(bytes, at);
      if (end >= 0 || (end == UNFINISHED && !isEnd)) {
        return form;
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    try (out) {
      pass(held, true);
    }
  }
}
