package dev.thunkgraph.cli;

import dev.thunkgraph.testing.CacheServer;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The kinds of shared cache, each on its real server. */
enum CacheKind {
  FOLDER,
  HTTP,
  S3;

  /** So that a busy machine does not pass for a cache that is down. */
  static final String PATIENT = "?timeout=60";

  interface Use {
    void accept(Map<String, String> variables) throws Exception;
  }

  /** Gives {@code use} the variables that lead {@code thunk} to a new cache in {@code folder}. */
  void with(Path folder, Use use) throws Exception {
    if (this == FOLDER) {
      use.accept(Map.of("THUNK_CACHE", folder + PATIENT));
      return;
    }
    Tools.require(this == HTTP ? "nginx" : "weed");
    try (CacheServer server =
        this == HTTP ? CacheServer.nginx(folder, Duration.ZERO) : CacheServer.seaweed(folder)) {
      Map<String, String> variables = new HashMap<>(server.environment);
      variables.put("THUNK_CACHE", server.url + PATIENT);
      use.accept(variables);
    }
  }
}
