package dev.thunkgraph.commands.compdb;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One entry of a compilation database. Its paths are absolute and normalized.
 *
 * @param arguments without a compiler cache in front, and without the options for dependency files
 */
record Compilation(Path directory, Path source, Path output, List<String> arguments) {
  /** Options that name a folder to search, in the same word or the next. */
  static final List<String> SEARCH_OPTIONS = List.of("-I", "-isystem", "-iquote", "-idirafter");

  /** Options that name a file to read. */
  static final List<String> FILE_OPTIONS = List.of("-include", "-imacros", "@");

  private static final Set<String> LAUNCHERS = Set.of("ccache", "sccache", "distcc", "icecc");
  private static final Set<String> DEPENDENCY_FLAGS = Set.of("-MD", "-MMD", "-MP");
  private static final List<String> DEPENDENCY_OPTIONS = List.of("-MF", "-MT", "-MQ", "-MJ");

  /** As CMake writes it for Clang, before the file's name. */
  private static final List<String> PRECOMPILED = List.of("-Xclang", "-include-pch", "-Xclang");

  static Compilation of(Path directory, String file, List<String> written) {
    List<String> arguments = without(written, DEPENDENCY_OPTIONS);
    // The header itself is included too, and the precompiled one would have to be a need.
    int precompiled = Collections.indexOfSubList(arguments, PRECOMPILED);
    if (precompiled >= 0 && precompiled + PRECOMPILED.size() < arguments.size()) {
      arguments.subList(precompiled, precompiled + PRECOMPILED.size() + 1).clear();
    }
    arguments.removeIf(word -> DEPENDENCY_FLAGS.contains(word) || word.startsWith("-Wp,-M"));
    while (arguments.size() > 1
        && LAUNCHERS.contains(arguments.get(0).substring(arguments.get(0).lastIndexOf('/') + 1))) {
      arguments.remove(0);
    }
    Path source = directory.resolve(file).normalize();
    List<String> outputs = values(arguments, List.of("-o"));
    String output =
        outputs.isEmpty()
            ? source.getFileName().toString().replaceFirst("\\.[^.]*$", "") + ".o"
            : outputs.get(outputs.size() - 1);
    return new Compilation(directory, source, directory.resolve(output).normalize(), arguments);
  }

  boolean hasDebugInformation() {
    return arguments.stream().anyMatch(word -> word.matches("-g(?!0$|cc-|no-).*"));
  }

  /** Its directory as its own prefix maps would write it; empty if none applies. */
  Optional<String> mappedDirectory() {
    String mapped = null;
    for (String map : values(arguments, List.of("-fdebug-prefix-map=", "-ffile-prefix-map="))) {
      int equals = map.indexOf('=');
      if (equals > 0 && directory.toString().startsWith(map.substring(0, equals))) {
        mapped = map.substring(equals + 1) + directory.toString().substring(equals);
      }
    }
    return Optional.ofNullable(mapped);
  }

  /** The paths that the options name. */
  List<Path> paths(List<String> options) {
    return values(arguments, options).stream()
        .map(value -> directory.resolve(value).normalize())
        .toList();
  }

  private static List<String> values(List<String> arguments, List<String> options) {
    List<String> values = new ArrayList<>();
    for (int i = 1; i < arguments.size(); i++) {
      String word = arguments.get(i);
      Optional<String> option = options.stream().filter(word::startsWith).findFirst();
      if (option.isPresent() && !option.get().equals(word)) {
        values.add(word.substring(option.get().length()));
      } else if (option.isPresent() && i + 1 < arguments.size()) {
        // Clang's own options come each after an -Xclang.
        i += arguments.get(i + 1).equals("-Xclang") && i + 2 < arguments.size() ? 2 : 1;
        values.add(arguments.get(i));
      }
    }
    return values;
  }

  private static List<String> without(List<String> arguments, List<String> options) {
    List<String> rest = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      String word = arguments.get(i);
      if (options.contains(word)) {
        i++;
      } else if (options.stream().noneMatch(word::startsWith)) {
        rest.add(word);
      }
    }
    return rest;
  }
}
