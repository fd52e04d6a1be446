package dev.thunkgraph.commands;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.system.Interpreters;
import dev.thunkgraph.commands.system.Programs;
import dev.thunkgraph.commands.system.SystemFolders;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.Folders;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A program, or a folder of programs and their libraries, that is not the system's. A folder's
 * {@code bin/} joins PATH, or the folder itself if it has none.
 *
 * @param path absolute for a tool that is installed, and relative for one among a command's inputs
 * @param installed the absolute paths that a command may read: the tool, and what its programs need
 * @param env the variables without which it does not find those
 * @param programs the names that it puts on PATH
 */
public record Tool(
    String path, List<String> installed, Map<String, String> env, List<String> programs) {

  /**
   * The tool at a path on this machine. Commands see it there, read-only, and what they read of it
   * is in their traces.
   *
   * @throws NoSuchFileException if nothing is there
   */
  public static Tool at(Path path) throws IOException {
    Path tool = path.toAbsolutePath().normalize();
    if (!Files.exists(tool)) {
      throw new NoSuchFileException(tool.toString());
    }
    List<String> installed = new ArrayList<>();
    addWithLinks(tool, installed);
    List<String> programs = new ArrayList<>();
    Map<String, String> env = new HashMap<>();
    for (Path program : programsOf(tool)) {
      programs.add(program.getFileName().toString());
      if (env.isEmpty() && Programs.isRustup(program) && Files.isDirectory(Programs.rustupHome())) {
        installed.add(Programs.rustupHome().toString());
        env.put("RUSTUP_HOME", Programs.rustupHome().toString());
      }
    }
    return new Tool(tool.toString(), List.copyOf(installed), env, programs);
  }

  /**
   * The same as {@link #at(Path)}.
   *
   * @deprecated a tool belongs to no engine
   */
  @Deprecated
  @SuppressWarnings("InlineMeSuggester")
  public static Tool at(Path path, Engine engine) throws IOException {
    return at(path);
  }

  /** A tool that the command is given as the input {@code entry}, at the relative {@code path}. */
  public static Tool among(String path, TreeEntry entry, Content content) {
    List<String> programs = List.of(RelativePaths.name(path));
    if (entry instanceof Tree folder) {
      Tree bin = content.list(folder).get("bin") instanceof Tree inner ? inner : folder;
      programs = List.copyOf(content.list(bin).keySet());
    }
    return new Tool(RelativePaths.normalize(path), List.of(), Map.of(), programs);
  }

  private static List<Path> programsOf(Path tool) throws IOException {
    if (!Files.isDirectory(tool)) {
      return List.of(tool);
    }
    return Folders.list(Files.isDirectory(tool.resolve("bin")) ? tool.resolve("bin") : tool);
  }

  /** Adds a tool, and what its programs link to: an environment needs its interpreter's folder. */
  private static void addWithLinks(Path tool, List<String> installed) throws IOException {
    installed.add(tool.toString());
    if (!Files.isDirectory(tool)) {
      // As pipx installs it, a lone script names the Python of an environment.
      String interpreter = Files.isRegularFile(tool) ? Interpreters.of(tool.toString()) : "";
      if (interpreter.startsWith("/")) {
        add(Path.of(interpreter).normalize(), true, installed);
      }
      return;
    }
    for (Path program : programsOf(tool)) {
      if (Files.isSymbolicLink(program)) {
        add(
            program.resolveSibling(Files.readSymbolicLink(program)).normalize(),
            Programs.isEnvironment(tool),
            installed);
      }
    }
  }

  private static void add(Path program, boolean isInterpreter, List<String> installed)
      throws IOException {
    if (!SystemFolders.contain(program)
        && Files.exists(program)
        && installed.stream().noneMatch(program::startsWith)) {
      Path prefix = Programs.prefixOf(program);
      boolean hasLibraries = isInterpreter && program.startsWith(prefix.resolve("bin"));
      addWithLinks(hasLibraries ? prefix : program, installed);
    }
  }
}
