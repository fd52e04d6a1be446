package dev.thunkgraph.commands.compdb;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.thunkgraph.commands.ninja.manifest.BuildEdge;
import dev.thunkgraph.commands.ninja.manifest.NinjaManifest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Finds the files that a build would generate and has not. A database does not list them, so a
 * compiler would look for such a header in vain, and might then take the system's of that name.
 */
final class GeneratedFiles {
  private static final Pattern NO_SOURCE =
      Pattern.compile(".*(/CMakeFiles/.*|\\.(o|a|gch|pch|so[.\\d]*))");

  private GeneratedFiles() {}

  static Set<Path> missing(CompilationDatabase database) throws IOException {
    Path build = database.file.toRealPath().resolveSibling("");
    Set<Path> files = new TreeSet<>();
    if (Files.isRegularFile(build.resolve("build.ninja"))) {
      NinjaManifest manifest =
          NinjaManifest.read("build.ninja", path -> Files.readAllBytes(build.resolve(path)));
      Set<BuildEdge> needed = new HashSet<>();
      for (Compilation entry : database.entries.values()) {
        manifest.walk(
            entry.directory().relativize(entry.output()).toString(), needed::contains, needed::add);
      }
      needed.stream()
          .filter(edge -> !edge.isPhony())
          .forEach(
              edge -> edge.outputs.forEach(output -> files.add(build.resolve(output).normalize())));
    }
    // For make, CMake lists each custom command by a hash and its first output.
    Path rules = build.resolve("CMakeFiles/CMakeRuleHashes.txt");
    for (String line : Files.isRegularFile(rules) ? Files.readAllLines(rules) : List.<String>of()) {
      if (!line.startsWith("#")) {
        files.add(build.resolve(line.substring(line.indexOf(' ') + 1)).normalize());
      }
    }
    files.removeIf(
        file -> NO_SOURCE.matcher(file.toString()).matches() || Files.exists(file, NOFOLLOW_LINKS));
    return files;
  }
}
