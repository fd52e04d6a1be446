package dev.thunkgraph.commands.compdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.commands.shell.ShellWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a compilation database. Its paths are absolute and normalized.
 *
 * @param line where it starts in the database
 * @param arguments with its response files put in, without a compiler cache in front, and without
 *     the options for dependency files
 */
record Compilation(int line, Path directory, Path source, Path output, List<String> arguments) {
  private static final Set<String> LAUNCHERS = Set.of("ccache", "sccache", "distcc", "icecc");
  private static final Set<String> DEPENDENCY_FLAGS = Set.of("-MD", "-MMD", "-MP");
  private static final List<String> DEPENDENCY_OPTIONS = List.of("-MF", "-MT", "-MQ", "-MJ");
  private static final String MODULE_OUTPUT = "-fmodule-output";
  private static final int DEEPEST_RESPONSE_FILE = 16;

  /** As CMake writes it for Clang, before the file's name. */
  private static final List<String> PRECOMPILED = List.of("-Xclang", "-include-pch", "-Xclang");

  /** {@code named} is the entry's own "output", or empty. */
  static Compilation of(int line, Path directory, String file, String named, List<String> written)
      throws IOException {
    List<String> arguments = withoutDependencyOptions(expand(written, directory, 0));
    // The header itself is included too, and a precompiled one serves only the folder it was made
    // in.
    int precompiled = Collections.indexOfSubList(arguments, PRECOMPILED);
    if (precompiled >= 0 && precompiled + PRECOMPILED.size() < arguments.size()) {
      arguments.subList(precompiled, precompiled + PRECOMPILED.size() + 1).clear();
    }
    while (arguments.size() > 1
        && LAUNCHERS.contains(arguments.get(0).substring(arguments.get(0).lastIndexOf('/') + 1))) {
      arguments.remove(0);
    }
    if (arguments.isEmpty()) {
      throw new IllegalArgumentException("the command is empty");
    }
    Path source = directory.resolve(file).normalize();
    String output = outputOf(arguments, named).orElse(stem(source.getFileName()) + ".o");
    return new Compilation(
        line, directory, source, directory.resolve(output).normalize(), arguments);
  }

  private static List<String> expand(List<String> words, Path directory, int depth)
      throws IOException {
    List<String> expanded = new ArrayList<>();
    for (String word : words) {
      Path file = word.startsWith("@") ? directory.resolve(word.substring(1)) : null;
      if (file != null && Files.isRegularFile(file)) {
        if (depth == DEEPEST_RESPONSE_FILE) {
          throw new IllegalArgumentException("the response file " + file + " includes itself");
        }
        expanded.addAll(
            expand(
                ShellWords.split(new String(Files.readAllBytes(file), UTF_8)),
                directory,
                depth + 1));
      } else if (file == null || !word.endsWith(".modmap")) {
        // CMake names a module map for all C++20. Only a source that has modules fails without it.
        expanded.add(word);
      }
    }
    return expanded;
  }

  private static List<String> withoutDependencyOptions(List<String> arguments) {
    List<String> rest = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      String word = arguments.get(i);
      if (DEPENDENCY_OPTIONS.contains(word)) {
        i++;
      } else if (DEPENDENCY_OPTIONS.stream().noneMatch(word::startsWith)
          && !DEPENDENCY_FLAGS.contains(word)
          && !word.startsWith("-Wp,-M")) {
        rest.add(word);
      }
    }
    return rest;
  }

  private static Optional<String> outputOf(List<String> arguments, String named) {
    int option = arguments.lastIndexOf("-o");
    if (option >= 0 && option + 1 < arguments.size()) {
      return Optional.of(arguments.get(option + 1));
    }
    for (int i = arguments.size() - 1; i > 0 && named.isEmpty(); i--) {
      // Other options start with -o too, but name no file, or are meant for another program.
      if (arguments.get(i).matches("-o[^=]*[./][^=]*")
          && !arguments.get(i - 1).matches("-mllvm|-X.*")) {
        return Optional.of(arguments.get(i).substring(2));
      }
    }
    return Optional.of(named).filter(name -> !name.isEmpty());
  }

  private static String stem(@Nullable Path file) {
    return String.valueOf(file).replaceFirst("\\.[^./]*$", "");
  }

  /** Its output, and the files that its options ask for beside that. */
  List<Path> products() {
    Set<Path> products = new LinkedHashSet<>(List.of(output));
    for (String word : arguments) {
      switch (word) {
        case "-gsplit-dwarf" -> products.add(Path.of(stem(output) + ".dwo"));
        case "--coverage", "-ftest-coverage" -> products.add(Path.of(stem(output) + ".gcno"));
        case MODULE_OUTPUT -> products.add(Path.of(stem(output) + ".pcm"));
        default -> {
          if (word.startsWith(MODULE_OUTPUT + "=")) {
            products.add(directory.resolve(word.substring(MODULE_OUTPUT.length() + 1)).normalize());
          }
        }
      }
    }
    return List.copyOf(products);
  }

  /** Whether it is the process that Clang's driver starts, which Bear lists beside the driver. */
  boolean isFrontEnd() {
    return arguments.indexOf("-cc1") == 1;
  }

  boolean hasDebugInformation() {
    return arguments.stream().anyMatch(word -> word.matches("-g(?!0$|cc-|no-).*"));
  }

  /** Its directory as its own prefix maps would write it; empty if none applies. */
  Optional<String> mappedDirectory() {
    String mapped = null;
    for (String word : arguments) {
      List<String> parts = List.of(word.split("=", 3));
      if (parts.size() == 3
          && parts.get(0).matches("-f(debug|file)-prefix-map")
          && !parts.get(1).isEmpty()
          && directory.toString().startsWith(parts.get(1))) {
        mapped = parts.get(2) + directory.toString().substring(parts.get(1).length());
      }
    }
    return Optional.ofNullable(mapped);
  }
}
