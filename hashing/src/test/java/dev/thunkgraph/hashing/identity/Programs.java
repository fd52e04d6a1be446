package dev.thunkgraph.hashing.identity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.state.Code;
import java.io.IOException;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Named;

/** Builds small programs, in whose source {@code «old¦new»} marks an edit. */
final class Programs {
  private static final String IMPORTS =
      """
      import com.fasterxml.jackson.annotation.*;
      import com.fasterxml.jackson.databind.*;
      import dev.thunkgraph.hashing.NotInput;
      import dev.thunkgraph.hashing.code.*; import dev.thunkgraph.hashing.identity.*; import dev.thunkgraph.hashing.state.Code;
      import java.io.*;
      import java.nio.file.*;
      import java.time.*;
      import java.util.*;
      import java.util.concurrent.*;
      import java.util.concurrent.atomic.*;
      import java.util.function.*;
      """;

  private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
  private static final StandardJavaFileManager FILES =
      COMPILER.getStandardFileManager(null, null, UTF_8);

  private Programs() {}

  static String before(String source) {
    return source.replaceAll("«([^¦]*)¦[^»]*»", "$1");
  }

  static String after(String source) {
    return source.replaceAll("«[^¦]*¦([^»]*)»", "$1");
  }

  /** The source of a class {@code Main} with these members. */
  static String main(String members) {
    return IMPORTS + "public class Main {\n" + members + "\n}";
  }

  /** Compiles {@code Main} into a new folder. */
  static Path compile(Path parent, String members) throws IOException {
    return compileSource(parent, main(members));
  }

  /** One file manager serves all, as indexing the JDK takes longer than compiling a case. */
  static synchronized Path compileSource(Path parent, String source) throws IOException {
    Path classes = Files.createTempDirectory(parent, "classes");
    Path file = Files.createTempDirectory(parent, "sources").resolve("Main.java");
    FILES.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(classes));
    StringWriter messages = new StringWriter();
    boolean isCompiled =
        COMPILER
            .getTask(
                messages,
                FILES,
                null,
                List.of("-proc:none", "-parameters", "-g"),
                null,
                FILES.getJavaFileObjects(Files.writeString(file, source)))
            .call();
    assertThat(isCompiled).as(messages::toString).isTrue();
    return classes;
  }

  /** Moves the files whose names start with a pattern from a folder into a new jar. */
  static Path moveToJar(Path classes, String prefix, String jarName) throws IOException {
    Path jar = Files.createTempDirectory(classes.getParent(), "jars").resolve(jarName);
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        Stream<Path> files = Files.walk(classes)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = classes.relativize(file).toString();
        if (name.matches("(" + prefix + ").*")) {
          JarEntry entry = new JarEntry(name);
          entry.setTime(Integer.toUnsignedLong(jar.hashCode()) * 1000);
          out.putNextEntry(entry);
          Files.copy(file, out);
          Files.delete(file);
        }
      }
    }
    return jar;
  }

  /** {@code Main}, in a fresh class loader. */
  static Class<?> load(Path... entries) throws Exception {
    List<URL> urls = new ArrayList<>();
    for (Path entry : entries) {
      urls.add(entry.toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(URL[]::new), Programs.class.getClassLoader())
        .loadClass("Main");
  }

  /** Runs {@code Main.setUp()} if there is one, and gives the field {@code Main.OP}. */
  static Object subject(Class<?> main) throws Exception {
    for (Method method : main.getDeclaredMethods()) {
      if (method.getName().equals("setUp")) {
        method.setAccessible(true);
        method.invoke(null);
      }
    }
    var field = main.getDeclaredField("OP");
    field.setAccessible(true);
    return field.get(null);
  }

  static Fingerprint fingerprint(Path... entries) throws Exception {
    Object subject = subject(load(entries));
    return subject instanceof Class<?> type
        ? Fingerprints.ofClass(type)
        : Fingerprints.of((Code) subject);
  }

  /** Splits text into cases, each of which starts with a line {@code # name}. */
  static Stream<Named<String>> cases(String text) {
    return Stream.of(text.split("(?m)^# ", -1))
        .skip(1)
        .map(block -> block.split("\n", 2))
        .map(lines -> Named.of(lines[0], lines[1]));
  }
}
