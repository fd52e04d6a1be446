package dev.thunkgraph.commands.graphfile.model;

import com.google.common.collect.Maps;
import dev.thunkgraph.commands.Command;
import dev.thunkgraph.commands.files.ByteSizes;
import dev.thunkgraph.commands.graphfile.syntax.DocumentMap;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The keys of a thunk that each set one option of its {@link Command}, as they are written.
 *
 * @param values by key, with those of {@code resources} among them
 */
public record CommandOptions(Map<String, Text> values, List<Text> secrets) {
  public static final List<String> RESOURCE_KEYS = List.of("cpus", "memory");
  private static final List<String> KEYS =
      List.of("timeout", "hermetic", "times", "cache", "network", "retries");
  private static final Pattern DURATION = Pattern.compile("(\\d{1,9}(?:\\.\\d+)?) ?(ms|s|m|h|)");
  private static final Map<String, Long> MILLISECONDS =
      Map.of("ms", 1L, "s", 1000L, "", 1000L, "m", 60_000L, "h", 3_600_000L);

  /** A smaller number was surely meant in another unit than bytes. */
  private static final long LEAST_MEMORY = 1_000_000;

  static final CommandOptions NONE = new CommandOptions(Map.of(), List.of());

  /** These options, with those of a thunk or of {@code defaults} in their place. */
  CommandOptions with(DocumentMap section) {
    Map<String, Text> all = new TreeMap<>(values);
    DocumentMap resources = section.section("resources").only(RESOURCE_KEYS, "'resources'");
    KEYS.forEach(
        key -> Optional.ofNullable(section.text(key)).ifPresent(text -> all.put(key, text)));
    RESOURCE_KEYS.forEach(
        key -> Optional.ofNullable(resources.text(key)).ifPresent(text -> all.put(key, text)));
    return new CommandOptions(all, section.list("secrets"));
  }

  /** Finds the mistakes in the values that are the same for every item. */
  void check(Variables variables, boolean isSweep) {
    if (!values.isEmpty() || !secrets.isEmpty()) {
      Predicate<Text> isFixed = text -> !isSweep || !variables.usesItem(text);
      new CommandOptions(
              Maps.filterValues(values, isFixed::test), secrets.stream().filter(isFixed).toList())
          .applyTo(Command.of("true"), variables);
    }
  }

  public void applyTo(Command command, Variables variables) {
    values.forEach(
        (key, written) ->
            set(command, key, variables.text(written), written.line(), variables.origin));
    for (Text name : variables.expand(secrets)) {
      set(command, "secrets", name.text(), name.line(), variables.origin);
    }
  }

  private static void set(Command command, String key, String text, int line, DocumentName origin) {
    try {
      switch (key) {
        case "timeout" -> command.timeout(duration(text));
        case "cache" -> command.cache(isTrue(key, text));
        case "retries" -> command.retries(number(key, text, 0));
        case "cpus" -> command.cpus(number(key, text, 1));
        case "memory" -> command.memory(size(text));
        case "secrets" -> command.secret(text);
        case "hermetic" -> ifTrue(key, text, command::hermetic);
        case "times" -> ifTrue(key, text, command::times);
        case "network" -> ifTrue(key, text, command::network);
        default -> throw new IllegalStateException(key);
      }
    } catch (IllegalArgumentException e) {
      throw origin.error(line, Objects.requireNonNull(e.getMessage()));
    }
  }

  private static void ifTrue(String key, String text, Runnable option) {
    if (isTrue(key, text)) {
      option.run();
    }
  }

  private static boolean isTrue(String key, String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default ->
          throw new IllegalArgumentException("'" + key + "' is true or false, not '" + text + "'");
    };
  }

  private static int number(String key, String text, int least) {
    if (!text.matches("\\d{1,6}(\\.0+)?") || Double.parseDouble(text) < least) {
      throw new IllegalArgumentException(
          "'" + key + "' is a whole number from " + least + " up, not '" + text + "'");
    }
    return (int) Double.parseDouble(text);
  }

  private static long size(String text) {
    long bytes = ByteSizes.parse(text).orElse(0);
    if (bytes < LEAST_MEMORY) {
      throw new IllegalArgumentException(
          "'" + text + "' is no amount of memory: write one like 500M or 1.5G");
    }
    return bytes;
  }

  private static Duration duration(String text) {
    Matcher parts = DURATION.matcher(text);
    long milliseconds =
        parts.matches()
            ? (long)
                (Double.parseDouble(parts.group(1)) * MILLISECONDS.getOrDefault(parts.group(2), 0L))
            : 0;
    if (milliseconds == 0) {
      throw new IllegalArgumentException(
          "'" + text + "' is no timeout: write one like 500ms, 60s, 5m or 1h");
    }
    return Duration.ofMillis(milliseconds);
  }
}
