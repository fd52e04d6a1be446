package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.commands.Host;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a folder for a graph file, with its own store and out folder. */
abstract class GraphFolderTest {
  @TempDir Path folder;

  /** JUnit would warn of each link in a sandbox's /etc that a kept or killed run leaves. */
  @AfterEach
  void removeFolder() throws IOException {
    Removal.delete(folder);
  }

  Path write(String path, String text) throws IOException {
    Files.createDirectories(folder.resolve(path).getParent());
    return Files.writeString(folder.resolve(path), text);
  }

  void graph(String text) throws IOException {
    write("thunks.yaml", text);
  }

  void copy(Path from, Path to) throws Exception {
    Exit.of(new ProcessBuilder("cp", "-R", from + "/.", to.toString())).output();
  }

  List<String> arguments(String... more) {
    List<String> arguments = new ArrayList<>(List.of("run", folder + "/thunks.yaml"));
    arguments.addAll(List.of("--store", folder + "/store", "--out", folder + "/out"));
    arguments.addAll(List.of(more));
    return arguments;
  }

  Exit run(String... more) {
    return Cli.thunk(arguments(more).toArray());
  }

  /** The same in a new JVM. */
  ProcessBuilder process(List<String> flags, String... more) {
    List<String> words = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1"));
    words.addAll(flags);
    words.add(Main.class.getName());
    words.addAll(arguments(more));
    return Jvm.java(words.toArray(String[]::new));
  }

  /** The names of the commands that a successful run executed. */
  static List<String> ran(Exit exit) {
    assertThat(exit.code()).as(exit.err()).isZero();
    return exit.err()
        .lines()
        .filter(line -> line.matches("\\[\\d+/\\d+] ran .*"))
        .map(line -> line.replaceAll("^\\S+ ran | \\([^(]*\\)$", ""))
        .toList();
  }

  static void requireSandbox() throws Exception {
    Tools.require(Host.sandboxProblem().isEmpty(), "no sandbox: " + Host.sandboxProblem());
  }
}
