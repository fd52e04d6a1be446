package dev.thunkgraph.cluster.federation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Captures what a federate prints on standard output during one request, for its coordinator to
 * print. Output of other threads counts too, as long as no other federate in this process is
 * running.
 */
final class OutputCapture {
  private static final ThreadLocal<@Nullable OutputCapture> OWN = new ThreadLocal<>();
  private static final List<OutputCapture> OPEN = new CopyOnWriteArrayList<>();

  static {
    PrintStream standard = System.out;
    OutputStream router =
        new OutputStream() {
          @Override
          public void write(int next) {
            write(new byte[] {(byte) next}, 0, 1);
          }

          @Override
          public void write(byte[] bytes, int offset, int length) {
            OutputCapture[] open = OPEN.toArray(new OutputCapture[0]);
            OutputCapture own = OWN.get();
            OutputCapture target = own != null ? own : open.length == 1 ? open[0] : null;
            if (target != null) {
              target.bytes.write(bytes, offset, length);
            } else {
              standard.write(bytes, offset, length);
              standard.flush();
            }
          }
        };
    System.setOut(new PrintStream(router, false, UTF_8));
  }

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream(0);

  private OutputCapture() {}

  static OutputCapture capture() {
    OutputCapture printed = new OutputCapture();
    OWN.set(printed);
    OPEN.add(printed);
    return printed;
  }

  String finish() {
    OWN.remove();
    OPEN.remove(this);
    return bytes.toString(UTF_8);
  }
}
