package dev.thunkgraph.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;

/** Compiles programs and starts them in a new JVM, with the test's own class path. */
public final class Jvm {
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  private Jvm() {}

  /** Compiles sources, given by file name, into {@code classes}. */
  public static void compile(Path classes, Map<String, String> sources) throws IOException {
    List<String> arguments =
        new ArrayList<>(List.of("-proc:none", "-cp", CLASS_PATH, "-d", classes.toString()));
    for (Map.Entry<String, String> source : sources.entrySet()) {
      Path file = classes.resolveSibling(classes.getFileName() + "-src").resolve(source.getKey());
      Files.createDirectories(file.getParent());
      arguments.add(Files.writeString(file, source.getValue()).toString());
    }
    ByteArrayOutputStream messages = new ByteArrayOutputStream();
    int code =
        ToolProvider.getSystemJavaCompiler()
            .run(null, messages, messages, arguments.toArray(String[]::new));
    assertEquals(0, code, () -> messages.toString(UTF_8));
  }

  /** A {@code java} command; {@code arguments} are flags, then a main class and its arguments. */
  public static ProcessBuilder java(String... arguments) {
    return java(List.of(), arguments);
  }

  /** A {@code java} command that has {@code entries} first on its class path. */
  public static ProcessBuilder java(List<Path> entries, String... arguments) {
    StringBuilder classPath = new StringBuilder();
    entries.forEach(entry -> classPath.append(entry).append(File.pathSeparator));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("@" + Tools.projectRoot().resolve("testing/jvm.options"));
    command.addAll(List.of("-cp", classPath + CLASS_PATH));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }
}
