package dev.thunkgraph.cli;

import dev.thunkgraph.cli.shared.ErrorReporter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** The standard output. It remembers why a write failed, which a {@code PrintStream} does not. */
final class StandardOutput extends OutputStream {
  /** There is only one, since a descriptor remembers every stream that is made on it. */
  private static final OutputStream STREAM = new FileOutputStream(FileDescriptor.out);

  private volatile @Nullable String loss;

  /** Why results were lost; null if none were, or if a reader such as {@code head} had enough. */
  @Nullable String loss() {
    return loss;
  }

  @Override
  public void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      STREAM.write(bytes, offset, length);
    } catch (IOException e) {
      if (!"Broken pipe".equals(e.getMessage())) {
        loss = ErrorReporter.describe(e);
      }
      throw e;
    }
  }
}
