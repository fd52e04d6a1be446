package dev.thunkgraph.hashing.effects;

/** A way in which code depends on more than its bytecode and the objects that it holds. */
public enum Effect {
  /** It reads or changes what no key can hold, such as a file, a socket or a process. */
  WORLD,
  /** It reads a clock, a random source or a gauge. That does no harm if it only logs the value. */
  SAMPLE,
  /** It reads a system property. */
  PROPERTY,
  /** It reads an environment variable. */
  VARIABLE,
  /** It reads a file of the class path. */
  RESOURCE,
  /** It reads from a URL. That is the world, unless the URL can only be a resource's. */
  URL_READ,
  /** It makes or holds a URL that may not be a resource's. */
  OTHER_URL,
  /** It holds a class loader that may search other places than its own class path. */
  OTHER_LOADER,
  /** It asks a {@code ServiceLoader}. */
  SERVICE,
  /** It has the JDK choose a parser or codec, which any jar may provide. */
  PROVIDERS,
  /** It loads a class by name. */
  CLASS_BY_NAME,
  /** It finds the fields, properties and annotations of the classes that it is shown. */
  REFLECTION,
  /** It can call any method that it finds. */
  INVOCATION,
  /** It reads how a logger is configured. The details are fields whose loggers' levels count. */
  LOG_LEVEL,
  /** It reads a stack trace, which has line numbers in it. */
  STACK_TRACE,
  /** It asks the security providers for an algorithm, whose defaults an update may change. */
  SECURITY,
  /**
   * It asks them for a digest or a MAC, which every build of the JDK computes alike. The details
   * are patterns of the digests' names.
   */
  DIGEST,
  /** It uses the JDK's data on locales or currencies, which changes with its updates. */
  LOCALE_DATA,
  /** It formats numbers with the digits and separators of the default locale. */
  NUMBER_SYMBOLS,
  LOCALE,
  TIME_ZONE,
  /** It uses the JDK's database of time zones. */
  ZONE_RULES,
  CHARSET,
  /** It asks how many processors there are. */
  PROCESSORS,
  /** It reads a static field of a library which other code can change. */
  STATIC
}
