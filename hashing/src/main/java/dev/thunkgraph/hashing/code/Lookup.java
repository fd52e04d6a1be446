package dev.thunkgraph.hashing.code;

import java.util.Set;

/** A way in which code depends on more than its bytecode names. */
enum Lookup {
  /** It finds classes or their members. */
  CODE,
  /** It finds files of the class path, which may be classes. */
  RESOURCES,
  /** It has the JDK choose a parser or codec, which any jar may provide. */
  PROVIDERS,
  /** It reads system properties or environment variables. */
  SETTINGS;

  static boolean reflects(Set<Lookup> lookups) {
    return lookups.contains(CODE) || lookups.contains(RESOURCES);
  }
}
