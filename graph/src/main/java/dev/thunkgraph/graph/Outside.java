package dev.thunkgraph.graph;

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
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the world from inside an operator, and keeps what was read as a trace. The result, and each
 * shortcut above it, is served only to a root for which every answer is still the same. Absence is
 * an answer too.
 *
 * <pre>{@code
 * Operator.of("greeting", (String name) -> Outside.variable("HELLO").orElse("Hello ") + name);
 * }</pre>
 *
 * <p>It works only on the thread of a running operator. A read that throws makes the run uncached.
 */
public final class Outside {
  private static final Map<String, Operator.Function1<String, ?>> SENSORS =
      new ConcurrentHashMap<>();

  private static final Sensor<Optional<byte[]>> FILE = sensor("file", Outside::readFile);
  private static final Sensor<Optional<List<String>>> FOLDER = sensor("folder", Outside::namesIn);
  private static final Sensor<Optional<String>> VARIABLE =
      sensor("variable", name -> Optional.ofNullable(System.getenv(name)));

  /**
   * One kind of question about the world. It holds only its name, so that the state which its
   * function reads is not in the identity of the operators that ask it.
   */
  public static final class Sensor<T> {
    private final String name;

    private Sensor(String name) {
      this.name = name;
    }

    /** The answer as it is now, which goes into the trace of the running operator. */
    public T ask(String question) throws Exception {
      Task task = TaskRunner.observe();
      boolean isTraced = false;
      try {
        @SuppressWarnings("unchecked") // The function was given with this type.
        T answer = (T) Objects.requireNonNull(SENSORS.get(name)).apply(question);
        task.noteRead(new OutsideReads.Read(name, question, hashOf(answer)));
        isTraced = true;
        return answer;
      } finally {
        task.restOn(isTraced ? Basis.NONE : Basis.UNCACHED);
      }
    }

    /**
     * For an {@link Observed} body: a text that is costly to find, as the roots under way first
     * found it. It goes into no trace. Empty if the sensor throws.
     */
    public Optional<String> textForTheseRoots(String question) {
      return TaskRunner.textForTheseRoots(name, question);
    }

    public String name() {
      return name;
    }
  }

  private Outside() {}

  /**
   * For an {@link Observed} body: says what its run has read. No root that comes after this call
   * takes the result on trust, so {@code reads} should make sure last that it is all still so.
   */
  public static void report(Supplier<Observed.Reads> reads) {
    TaskRunner.report(reads);
  }

  /**
   * For an {@link Observed} body: says that it is about to read what only the submitter's machine
   * has. On a cluster's worker this throws, and the task goes back.
   */
  public static void requireOwnMachine() {
    TaskRunner.observe();
  }

  /**
   * Defines a kind of question, whose answers are values. A stored trace holds only in a process
   * that has defined its sensors.
   *
   * @throws IllegalArgumentException if another sensor has this name
   */
  public static <T> Sensor<T> sensor(String name, Operator.Function1<String, T> answers) {
    if (SENSORS.putIfAbsent(name, answers) != null) {
      throw new IllegalArgumentException("there is a sensor called '" + name + "' already");
    }
    return new Sensor<>(name);
  }

  /** The bytes of a file, or empty if nothing is at the path. */
  public static Optional<byte[]> read(Path file) throws IOException {
    return askOfSystem(FILE, nameOf(file));
  }

  /** The sorted names in a folder, or empty if nothing is at the path. */
  public static Optional<List<String>> list(Path folder) throws IOException {
    return askOfSystem(FOLDER, nameOf(folder));
  }

  /** A variable of the environment. */
  public static Optional<String> variable(String name) {
    try {
      return askOfSystem(VARIABLE, name);
    } catch (IOException e) {
      throw new AssertionError("reading a variable takes no I/O", e);
    }
  }

  private static <T> T askOfSystem(Sensor<T> sensor, String question) throws IOException {
    try {
      return sensor.ask(question);
    } catch (IOException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new AssertionError("the sensors here throw nothing else", e);
    }
  }

  /** A relative path stays so, since a process in another folder would read another file. */
  private static String nameOf(Path path) {
    if (!path.getFileSystem().equals(Path.of("").getFileSystem())) {
      throw new IllegalArgumentException(path + " is not in the system's own file system");
    }
    return path.toString();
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

  static Hash hashOf(Object answer) {
    return Value.of(answer).hash(Digest.SHA256.newHasher());
  }

  /** The answer as it is now; null if there is no such sensor, or it throws. */
  static @Nullable Object answerNow(String sensorName, String question) {
    Operator.Function1<String, ?> sensor = SENSORS.get(sensorName);
    try {
      return sensor == null ? null : sensor.apply(question);
    } catch (Exception unanswerable) {
      return null;
    }
  }
}
