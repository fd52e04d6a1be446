package dev.thunkgraph.commands.seccomp;

import java.util.Set;

/**
 * Tells, without loading JNA, whether this machine has the system calls that this package makes.
 */
final class Platforms {
  static final boolean IS_KNOWN =
      System.getProperty("os.name").equals("Linux")
          && Set.of("amd64", "aarch64").contains(System.getProperty("os.arch"));

  private Platforms() {}
}
