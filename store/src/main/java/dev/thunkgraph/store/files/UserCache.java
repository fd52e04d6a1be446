package dev.thunkgraph.store.files;

import java.io.IOException;
import java.nio.file.Path;

/** The folder in which a user's processes keep what belongs to no store. */
public final class UserCache {
  private UserCache() {}

  /** As a shell finds it. Java's {@code user.home} ignores {@code $HOME}. */
  public static Path home() {
    return Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")));
  }

  /** It is {@code thunkgraph} in {@code $XDG_CACHE_HOME} or {@code ~/.cache}, and is not made. */
  public static Path folder() throws IOException {
    Path cache = Path.of(System.getenv().getOrDefault("XDG_CACHE_HOME", ""));
    if (!cache.isAbsolute()) {
      cache = home().resolve(".cache");
    }
    if (!cache.isAbsolute()) {
      throw new IOException("the user has no home folder");
    }
    return cache.resolve("thunkgraph");
  }
}
