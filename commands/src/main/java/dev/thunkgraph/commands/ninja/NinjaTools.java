package dev.thunkgraph.commands.ninja;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.collect.ImmutableMap;
import dev.thunkgraph.commands.ninja.manifest.BuildEdge;
import dev.thunkgraph.commands.ninja.manifest.ManifestException;
import dev.thunkgraph.commands.ninja.manifest.NinjaManifest;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Those of ninja's {@code -t} tools that CMake and Meson call. */
public final class NinjaTools {
  private final BuildFolder folder;
  private final NinjaManifest manifest;

  NinjaTools(BuildFolder folder, NinjaManifest manifest) {
    this.folder = folder;
    this.manifest = manifest;
  }

  /**
   * The statements that some targets need, each after its own needs; with no target, the default's.
   */
  public List<BuildEdge> stepsOf(List<String> targets) {
    Set<BuildEdge> edges = new LinkedHashSet<>();
    manifest.targets(targets).forEach(path -> manifest.walk(path, edges::contains, edges::add));
    return edges.stream().filter(edge -> !edge.isPhony()).toList();
  }

  /** The statements that have one of some rules; with no rule, all. */
  public List<BuildEdge> stepsWith(List<String> rules) {
    return manifest.edges.stream()
        .filter(edge -> !edge.isPhony() && (rules.isEmpty() || rules.contains(edge.rule())))
        .toList();
  }

  /** A line with the rule of each output; unless {@code all}, only of those that nothing needs. */
  public List<String> targets(boolean all) {
    Stream<String> outputs =
        all
            ? manifest.edges.stream().flatMap(edge -> edge.outputs.stream())
            : manifest.roots().stream();
    return outputs
        .map(path -> path + ": " + Objects.requireNonNull(manifest.producerOf(path)).rule())
        .toList();
  }

  /**
   * The entries of a compilation database. {@code expands} puts a response file's text in its
   * place.
   */
  public List<Map<String, String>> database(List<BuildEdge> steps, boolean expands) {
    List<Map<String, String>> entries = new ArrayList<>();
    for (BuildEdge edge : steps) {
      String command = edge.command();
      if (expands && !edge.file("rspfile").isEmpty()) {
        command =
            command.replace(
                "@" + edge.file("rspfile"), edge.text("rspfile_content").replace('\n', ' '));
      }
      if (!edge.inputs.isEmpty()) {
        entries.add(
            ImmutableMap.of(
                "directory",
                folder.path.toString(),
                "command",
                command,
                "file",
                edge.inputs.get(0),
                "output",
                edge.name()));
      }
    }
    return entries;
  }

  /** Adds what the dyndep files that exist say, so that their outputs are cleaned too. */
  public void loadDyndeps() throws IOException {
    for (String path : List.copyOf(manifest.pendingDyndeps())) {
      try {
        manifest.loadDyndep(path);
      } catch (ManifestException absentOrOutdated) {
        // Cleaning is how the user gets rid of it.
      }
    }
  }

  /** The outputs, depfiles and response files of some steps. */
  public List<String> filesOf(List<BuildEdge> steps) {
    return steps.stream()
        .flatMap(
            edge ->
                Stream.concat(
                    edge.outputs.stream(), Stream.of(edge.file("depfile"), edge.file("rspfile"))))
        .filter(path -> !path.isEmpty())
        .toList();
  }

  /** The outputs of earlier builds that the manifest no longer names. */
  public List<String> deadFiles() throws IOException {
    Set<String> inputs = manifest.allInputs();
    return new BuildLog(folder.resolve(manifest.builddir()))
        .steps.values().stream()
            .flatMap(entry -> entry.outputs().stream())
            .filter(path -> manifest.producerOf(path) == null && !inputs.contains(path))
            .sorted()
            .toList();
  }

  /** Removes files and empty folders, and gives those that were there. */
  public List<String> remove(List<String> paths, boolean dryRun) throws IOException {
    List<String> removed = new ArrayList<>();
    for (String path : new LinkedHashSet<>(paths)) {
      try {
        if (dryRun
            ? Files.exists(folder.resolve(path), NOFOLLOW_LINKS)
            : Files.deleteIfExists(folder.resolve(path))) {
          removed.add(path);
        }
      } catch (DirectoryNotEmptyException holdsOtherFiles) {
        // They are not known to be the build's.
      }
    }
    return removed;
  }
}
