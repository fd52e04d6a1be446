package dev.thunkgraph.reactors.printing;

import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Collects what one thread prints through {@code System.out} and {@code System.err}. While any
 * capture is open, those are streams that pass everything on to the ones that they have replaced.
 */
public final class PrintCapture implements AutoCloseable {
  /** A {@code String} or a {@code byte[]} that went to one of the two streams. */
  public record Printed(boolean isError, Object content) {
    public void print() {
      PrintStream stream = isError ? System.err : System.out;
      if (content instanceof byte[] bytes) {
        stream.write(bytes, 0, bytes.length);
      } else {
        stream.print(content);
      }
    }
  }

  private static final int MOST_BYTES = 16 << 20;
  private static final int BYTES_OF_A_PIECE = 64;
  private static final ThreadLocal<@Nullable PrintCapture> CURRENT = new ThreadLocal<>();
  private static @Nullable Tee out;
  private static @Nullable Tee err;
  private static int open;

  private final @Nullable PrintCapture outer = CURRENT.get();
  private final boolean isSilent;
  private final List<Printed> printed = new ArrayList<>(0);
  private long bytes;

  /** With {@code isSilent}, what this thread prints goes no further. */
  public PrintCapture(boolean isSilent) {
    this.isSilent = isSilent;
    install();
    CURRENT.set(this);
  }

  /** Empty if there was too much to keep. */
  public Optional<List<Printed>> printed() {
    return bytes > MOST_BYTES ? Optional.empty() : Optional.of(printed);
  }

  @Override
  public void close() {
    CURRENT.set(outer);
    uninstall();
  }

  private static synchronized void install() {
    open++;
    out = teeOf(System.out, out, false);
    err = teeOf(System.err, err, true);
    System.setOut(out);
    System.setErr(err);
  }

  private static Tee teeOf(PrintStream stream, @Nullable Tee last, boolean isError) {
    if (stream instanceof Tee tee && tee.isError == isError) {
      return tee;
    }
    return last != null && last.target == stream ? last : new Tee(stream, isError);
  }

  private static synchronized void uninstall() {
    if (--open == 0) {
      if (System.out instanceof Tee tee) {
        System.setOut(tee.target);
      }
      if (System.err instanceof Tee tee) {
        System.setErr(tee.target);
      }
    }
  }

  /**
   * Text stays text, since the charset of the target is not known. All other methods end in these.
   */
  private static final class Tee extends PrintStream {
    final PrintStream target;
    final boolean isError;

    Tee(PrintStream target, boolean isError) {
      super(target, false, StandardCharsets.UTF_8);
      this.target = target;
      this.isError = isError;
    }

    /** Returns whether it is to be passed on. */
    private boolean capture(Object content, int length) {
      PrintCapture capture = CURRENT.get();
      if (capture != null && (capture.bytes += BYTES_OF_A_PIECE + length) <= MOST_BYTES) {
        capture.printed.add(new Printed(isError, content));
      }
      return capture == null || !capture.isSilent;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      if (capture(Arrays.copyOfRange(bytes, offset, offset + length), length)) {
        target.write(bytes, offset, length);
      }
    }

    @Override
    public void write(int one) {
      write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void print(@Nullable String text) {
      String shown = String.valueOf(text);
      if (capture(shown, shown.length())) {
        target.print(shown);
      }
    }

    @Override
    public void print(@Nullable Object object) {
      print(String.valueOf(object));
    }

    @Override
    public void print(char one) {
      print(String.valueOf(one));
    }

    @Override
    public void print(char[] text) {
      print(String.valueOf(text));
    }

    /**
     * A line stays in one piece, so that no other thread prints into it, now or when it is
     * repeated.
     */
    @Override
    public void println(@Nullable String text) {
      print(text + System.lineSeparator());
    }

    @Override
    public void println(@Nullable Object value) {
      println(String.valueOf(value));
    }

    @Override
    public void println(boolean value) {
      println(String.valueOf(value));
    }

    @Override
    public void println(char value) {
      println(String.valueOf(value));
    }

    @Override
    public void println(int value) {
      println(String.valueOf(value));
    }

    @Override
    public void println(long value) {
      println(String.valueOf(value));
    }

    @Override
    public void println(float value) {
      println(String.valueOf(value));
    }

    @Override
    public void println(double value) {
      println(String.valueOf(value));
    }

    @Override
    public void println(char[] value) {
      println(String.valueOf(value));
    }

    @Override
    public PrintStream format(String format, @Nullable Object... arguments) {
      return format(Locale.getDefault(Locale.Category.FORMAT), format, arguments);
    }

    @Override
    @SuppressWarnings("AnnotateFormatMethod")
    public PrintStream format(
        @Nullable Locale locale, String format, @Nullable Object... arguments) {
      print(String.format(locale, format, arguments));
      return this;
    }
  }
}
