package dev.thunkgraph.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.UUID;

/** Tells one start of the system from another, since a loss of power lies between two. */
final class Boot {
  /** Where the system does not tell, no two processes have the same. */
  static final String ID = read();

  static final long HASH = ID.hashCode();

  private Boot() {}

  private static String read() {
    try (InputStream in = new FileInputStream("/proc/sys/kernel/random/boot_id")) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException unknown) {
      return UUID.randomUUID().toString();
    }
  }
}
