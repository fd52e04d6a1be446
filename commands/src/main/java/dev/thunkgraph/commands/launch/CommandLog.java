package dev.thunkgraph.commands.launch;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The file that takes one stream of a command, with its secrets masked. It is made only if there
 * are any bytes.
 */
public final class CommandLog {
  private final Path path;
  private final Secrets secrets;
  private volatile @Nullable String masked;

  public CommandLog(Path path, Secrets secrets) {
    this.path = path;
    this.secrets = secrets;
  }

  OutputStream open() throws IOException {
    return secrets.masking(new FileOutputStream(path.toFile()), name -> masked = name);
  }

  /** The name of a secret that the command has written here. */
  public Optional<String> maskedSecret() {
    return Optional.ofNullable(masked);
  }
}
