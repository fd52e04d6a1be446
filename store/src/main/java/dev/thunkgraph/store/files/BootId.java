package dev.thunkgraph.store.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.UUID;

/**
 * Identifies the current boot of the system. Data that an earlier boot wrote without a sync may
 * have been lost.
 */
public final class BootId {
  /** Where the system does not tell, no two processes have the same. */
  public static final String ID = read();

  public static final long HASH = ID.hashCode();

  private BootId() {}

  private static String read() {
    try (InputStream in = new FileInputStream("/proc/sys/kernel/random/boot_id")) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException unknown) {
      return UUID.randomUUID().toString();
    }
  }
}
