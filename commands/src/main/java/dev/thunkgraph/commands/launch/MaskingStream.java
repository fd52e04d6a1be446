package dev.thunkgraph.commands.launch;

import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes {@code ***} in the place of some byte strings. It holds back only what may be the start of
 * one.
 */
final class MaskingStream extends OutputStream {
  private static final byte[] MASK = {'*', '*', '*'};

  /** One way to write the secret of this name. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Form(String name, byte[] bytes) {}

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
      } else if (at + form.bytes.length > bytes.length) {
        break;
      } else {
        onFound.accept(form.name);
        out.write(bytes, from, at - from);
        out.write(MASK);
        at += form.bytes.length;
        from = at;
      }
    }
    out.write(bytes, from, at - from);
    held = Arrays.copyOfRange(bytes, at, bytes.length);
  }

  /** The longest form that is at a place, or may be once more has come. */
  private @Nullable Form formAt(byte[] bytes, int at, boolean isEnd) {
    for (Form form : forms) {
      int length = Math.min(form.bytes.length, bytes.length - at);
      if ((length == form.bytes.length || !isEnd)
          && Arrays.equals(bytes, at, at + length, form.bytes, 0, length)) {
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
