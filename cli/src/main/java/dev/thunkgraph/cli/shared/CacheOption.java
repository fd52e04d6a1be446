package dev.thunkgraph.cli.shared;

import dev.thunkgraph.strategies.Engine;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * {@code --cache}, or else {@code THUNK_CACHE}. Either may hold a password, so no error quotes it.
 */
public final class CacheOption {
  @Option(
      names = "--cache",
      paramLabel = "URL",
      description =
          "Share results through this http(s)://, s3:// or folder; off for none (default:"
              + " THUNK_CACHE).")
  private @Nullable String given;

  /** Gives the builder the cache, if the user has named one. */
  public Engine.Builder addTo(Engine.Builder builder) {
    String text = given != null ? given : System.getenv().getOrDefault("THUNK_CACHE", "");
    if (text.isEmpty() || text.equals("off")) {
      return builder;
    }
    String source = given != null ? "--cache" : "THUNK_CACHE";
    try {
      return builder.cache(parse(text.strip()));
    } catch (URISyntaxException e) {
      throw new UsageException(
          source + " is no URL: " + e.getReason() + " at index " + e.getIndex());
    } catch (IllegalArgumentException e) {
      throw new UsageException(source + ": " + e.getMessage());
    }
  }

  /** What has a colon before its first slash is meant as a URL, as {@code host:8080/cache} is. */
  private static URI parse(String text) throws URISyntaxException {
    if (text.matches("(?s)[^/]*:.*")) {
      return new URI(text);
    }
    int options = text.contains("?") ? text.lastIndexOf('?') : text.length();
    return new URI(
        Path.of(text.substring(0, options)).toAbsolutePath().toUri() + text.substring(options));
  }
}
