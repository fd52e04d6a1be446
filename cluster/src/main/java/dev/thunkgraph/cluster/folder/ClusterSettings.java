package dev.thunkgraph.cluster.folder;

import com.google.common.base.Splitter;
import dev.thunkgraph.cluster.ClusterException;
import java.io.IOException;
import java.io.StringReader;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Where a cluster's workers listen.
 *
 * @param hosts names or addresses at which a worker may be found; others can join through these
 * @param port the first of the {@code 2 * workersPerHost} ports that workers use on each host
 * @param failureTimeout how long a worker may be silent before its work goes elsewhere
 */
public record ClusterSettings(
    List<String> hosts, int port, int workersPerHost, Duration failureTimeout) {
  /** A cluster on this machine alone. */
  public static final ClusterSettings DEFAULT =
      new ClusterSettings(List.of("127.0.0.1"), 24500, 8, Duration.ofSeconds(10));

  private static final List<String> KEYS =
      List.of("hosts", "port", "workers-per-host", "failure-timeout");

  /** Throws {@link ClusterException} for a setting that is out of range. */
  public ClusterSettings {
    hosts = List.copyOf(hosts);
    require(!hosts.isEmpty(), "hosts must name at least one machine");
    for (String host : hosts) {
      require(
          host.matches("[\\w.-]+|[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*"),
          "hosts takes names and addresses with no port, not '" + host + "'");
    }
    require(
        workersPerHost >= 1 && workersPerHost <= 100,
        "workers-per-host must be from 1 to 100, not " + workersPerHost);
    int highest = 65536 - 2 * workersPerHost;
    require(
        port >= 1024 && port <= highest, "port must be from 1024 to " + highest + ", not " + port);
    require(
        failureTimeout.toSeconds() >= 1 && failureTimeout.toSeconds() <= 3600,
        "failure-timeout must be from 1 to 3600 seconds, not " + failureTimeout.toSeconds());
  }

  private static void require(boolean holds, String rule) {
    if (!holds) {
      throw new ClusterException(rule);
    }
  }

  static ClusterSettings parse(String text) throws IOException {
    Properties read =
        new Properties() {
          @Override
          public synchronized @Nullable Object put(Object key, Object value) {
            require(!containsKey(key), key + " is given twice");
            return super.put(key, value);
          }
        };
    // Text that was copied from a page has spaces that do not break.
    read.load(new StringReader(text.replace("\uFEFF", "").replaceAll("\\h", " ")));
    for (String key : read.stringPropertyNames()) {
      require(KEYS.contains(key), "'" + key + "' is no setting: use " + String.join(", ", KEYS));
    }
    require(read.containsKey("hosts"), "hosts is missing");
    return new ClusterSettings(
        Splitter.onPattern("[,\\s]").omitEmptyStrings().splitToList(read.getProperty("hosts")),
        number(read, "port", DEFAULT.port),
        number(read, "workers-per-host", DEFAULT.workersPerHost),
        Duration.ofSeconds(
            number(read, "failure-timeout", (int) DEFAULT.failureTimeout.toSeconds())));
  }

  private static int number(Properties read, String key, int otherwise) {
    String text = read.getProperty(key, Integer.toString(otherwise)).strip();
    require(text.matches("\\d{1,9}"), key + " must be a whole number, not '" + text + "'");
    return Integer.parseInt(text);
  }

  String toText() {
    return """
        # Where a worker may be found. Workers on other machines can join through these.
        hosts = %s
        # Workers use twice workers-per-host ports, from this one up.
        port = %s
        workers-per-host = %s
        # Seconds of silence after which a worker counts as dead.
        failure-timeout = %s
        """
        .formatted(String.join(", ", hosts), port, workersPerHost, failureTimeout.toSeconds());
  }

  /** The addresses at which workers are sought, such as {@code 127.0.0.1:24500..24507}. */
  public List<String> addresses() {
    String ports =
        workersPerHost == 1 ? ":" + port : ":" + port + ".." + (port + workersPerHost - 1);
    return hosts.stream()
        .map(host -> (host.contains(":") ? "[" + host + "]" : host) + ports)
        .toList();
  }
}
