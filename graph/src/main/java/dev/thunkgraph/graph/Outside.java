package dev.thunkgraph.graph;

import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.basis.OutsideReads;
import dev.thunkgraph.graph.basis.Sensors;
import dev.thunkgraph.graph.tasks.RunnableTask;
import dev.thunkgraph.graph.tasks.TaskRunner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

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

  private static final Sensor<Optional<byte[]>> FILE = new Sensor<>(Sensors.FILE);
  private static final Sensor<Optional<List<String>>> FOLDER = new Sensor<>(Sensors.FOLDER);
  private static final Sensor<Optional<String>> VARIABLE = new Sensor<>(Sensors.VARIABLE);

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
      RunnableTask task = TaskRunner.observe();
      boolean isTraced = false;
      try {
        @SuppressWarnings("unchecked") // The function was given with this type.
        T answer = (T) Sensors.answer(name, question);
        task.noteRead(new OutsideReads.Read(name, question, Sensors.hashOf(answer)));
        isTraced = true;
        return Objects.requireNonNull(answer);
      } finally {
        task.restOn(isTraced ? Basis.NONE : Basis.UNCACHED);
      }
    }

    public String name() {
      return name;
    }
  }

  private Outside() {}

  /**
   * Defines a kind of question, whose answers are values. A stored trace holds only in a process
   * that has defined its sensors.
   *
   * @throws IllegalArgumentException if another sensor has this name
   */
  public static <T> Sensor<T> sensor(String name, Operator.Function1<String, T> answers) {
    Sensors.define(name, answers::apply);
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
}
