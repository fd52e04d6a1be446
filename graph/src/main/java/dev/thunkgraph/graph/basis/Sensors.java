package dev.thunkgraph.graph.basis;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions that answer questions about the world, by the names that traces store. */
public final class Sensors {
  /** Answers one kind of question. */
  @FunctionalInterface
  public interface Function {
    @Nullable Object answer(String question) throws Exception;
  }

  public static final String FILE = "file";
  public static final String FOLDER = "folder";
  public static final String VARIABLE = "variable";

  private static final Map<String, Function> SENSORS = new ConcurrentHashMap<>();

  static {
    define(FILE, Sensors::readFile);
    define(FOLDER, Sensors::namesIn);
    define(VARIABLE, name -> Optional.ofNullable(System.getenv(name)));
  }

  private Sensors() {}

  public static void define(String name, Function answers) {
    if (SENSORS.putIfAbsent(name, answers) != null) {
      throw new IllegalArgumentException("there is a sensor called '" + name + "' already");
    }
  }

  /** The answer of a sensor that has been defined. */
  public static @Nullable Object answer(String sensor, String question) throws Exception {
    return Objects.requireNonNull(SENSORS.get(sensor)).answer(question);
  }

  private static Optional<byte[]> readFile(String path) throws IOException {
    try {
      return Optional.of(Files.readAllBytes(Path.of(path)));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }

  private static Optional<List<String>> namesIn(String path) throws IOException {
    try (Stream<Path> entries = Files.list(Path.of(path))) {
      return Optional.of(entries.map(entry -> entry.getFileName().toString()).sorted().toList());
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }

  public static Hash hashOf(@Nullable Object answer) {
    return Value.of(answer).hash(Digest.SHA256.newHasher());
  }

  /** The answer as it is now; null if there is no such sensor, or it throws. */
  public static @Nullable Object answerNow(String sensorName, String question) {
    Function sensor = SENSORS.get(sensorName);
    try {
      return sensor == null ? null : sensor.answer(question);
    } catch (Exception unanswerable) {
      return null;
    }
  }
}
