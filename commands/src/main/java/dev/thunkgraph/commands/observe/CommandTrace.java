package dev.thunkgraph.commands.observe;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.commands.state.BuildAnswers;
import dev.thunkgraph.commands.state.InputState;
import dev.thunkgraph.commands.state.InputTimes;
import dev.thunkgraph.commands.state.ReadDepth;
import dev.thunkgraph.commands.state.SystemState;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.tasks.TaskRunner;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The list of what one run of a command has read. Each entry is a question, such as "read src/a.c",
 * with its answer. {@link InputState} and {@link SystemState} answer the questions again later, and
 * a stored result is reused if no answer has changed. It is not thread-safe.
 */
public final class CommandTrace {
  final SystemReads system = new SystemReads(this);
  final FileWrites writes = new FileWrites(this);

  private final Map<String, ReadDepth> inputs = new HashMap<>();
  private final Set<String> aboutProject = new HashSet<>();
  private final Map<String, String> outside = new HashMap<>();
  private String whyUnstorable = "";
  private boolean mayUseNetwork;

  void ask(PathNode place, ReadDepth depth) {
    if (place.isWithin(above -> above.isReplaced)) {
      return;
    }
    switch (place.zone) {
      case VIEW -> inputs.merge(place.source, depth, ReadDepth::max);
      case SYSTEM -> system.ask(place, depth);
      case HIDDEN -> {
        // The sandbox has these two wherever the project is.
        if (!place.path.isEmpty() && !place.path.equals("/tmp")) {
          askWhereProjectIs(place.path);
        }
      }
      default -> {}
    }
  }

  /**
   * Records a dependency on whether a path lies in the project's folder, above it, or elsewhere.
   */
  public void askWhereProjectIs(String path) {
    aboutProject.add(InputState.WITHIN + path);
  }

  public void askKindOfInput(String path) {
    inputs.merge(path, ReadDepth.KIND, ReadDepth::max);
  }

  public void askAllOfInput(String path) {
    inputs.put(path, ReadDepth.TREE);
  }

  public void askProjectFolder() {
    aboutProject.add(InputState.FOLDER);
  }

  /** For an unobserved run: records a dependency on all inputs, and on all beneath some folders. */
  public void askEverything(List<String> folders) {
    askAllOfInput("");
    folders.forEach(folder -> askOnce(ReadDepth.TREE.about(folder)));
  }

  public void askProcessor() {
    outside.computeIfAbsent(SystemState.PROCESSOR, SystemState::answerOrEmpty);
  }

  /** Records a dependency on where a path of this machine leads, through any links. */
  public void askRealPath(Path path) {
    outside.computeIfAbsent(SystemState.WAY + path, SystemState::answerOrEmpty);
  }

  /**
   * Records a dependency on the times of the inputs that the command looked at. An input has the
   * time of the project's file only while the two are equal, so their bytes are recorded too.
   */
  public void askTimes(InputTimes times) {
    List<String> seen = times.paths().stream().filter(this::hasSeen).toList();
    if (!seen.isEmpty()) {
      seen.stream()
          .filter(times::isFile)
          .forEach(path -> inputs.merge(path, ReadDepth.READ, ReadDepth::max));
      askProjectFolder();
      outside.put(times.question(seen), times.answer(seen));
    }
    times
        .originAnswers()
        .ifPresent(
            answers -> {
              askAllOfInput("");
              answers.forEach(this::add);
            });
    system.askTimes(times::mayPrecedeAnInput);
  }

  /** Records a dependency on the time of each file of this machine that the command looked at. */
  public void askAllTimes() {
    system.usesAllTimes = true;
  }

  /** Says that a script of a command in place compares times, which may be those of folders. */
  public void askFolderTimes(Path script) {
    system.askFolderTimes(script);
  }

  /** The files of this machine whose bytes it has read, and has not changed. */
  public List<Path> systemFilesRead() {
    return system.filesRead();
  }

  /** What a command that ran in place has changed, once it has ended. Parents come first. */
  public List<FileWrites.Write> writes() throws IOException {
    return writes.finish();
  }

  void add(String question, String answer) {
    outside.putIfAbsent(question, answer);
  }

  private void askOnce(String question) {
    TaskRunner.textForTheseRoots(SystemState.SENSOR.name(), question)
        .ifPresentOrElse(
            answer -> add(question, answer),
            () -> markUnstorable(ReadDepth.subjectOf(question) + " cannot be read"));
  }

  private boolean hasSeen(String path) {
    return inputs.getOrDefault(path, ReadDepth.KIND).covers(ReadDepth.SIZE) || isInTree(path);
  }

  private boolean isInTree(String path) {
    for (String at = path; !at.isEmpty(); ) {
      at = RelativePaths.parent(at);
      if (inputs.get(at) == ReadDepth.TREE) {
        return true;
      }
    }
    return false;
  }

  /** The input files whose bytes it may have read, by their paths. */
  public Map<String, Blob> filesRead(TreeIndex index) {
    Map<String, Blob> files = new HashMap<>();
    inputs.forEach(
        (path, depth) -> {
          TreeEntry entry = depth.covers(ReadDepth.READ) ? index.find(path) : null;
          if (entry instanceof TreeEntry.File file) {
            files.put(path, file.blob());
          } else if (entry instanceof Tree tree && depth == ReadDepth.TREE) {
            index
                .files(tree)
                .forEach((inner, blob) -> files.put(RelativePaths.join(path, inner), blob));
          }
        });
    return files;
  }

  /**
   * Marks the result as not storable, since the command read something that cannot be checked
   * later. The first reason is kept.
   */
  public void markUnstorable(String reason) {
    whyUnstorable = whyUnstorable.isEmpty() ? reason : whyUnstorable;
  }

  /** Says that the user has declared the network, and has decided whether its result is stored. */
  public void allowNetwork() {
    mayUseNetwork = true;
  }

  void useNetwork() {
    if (!mayUseNetwork) {
      markUnstorable("it uses the network");
    }
  }

  /** Why its result cannot be stored; empty if it can. */
  public String whyUnstorable() {
    return whyUnstorable;
  }

  /** The paths that it read of this machine, and whose bytes were no longer so when it ended. */
  public List<String> changedFiles() {
    return system.changedFiles;
  }

  /** Whether anything else that it looked at, such as a listing, changed before it ended. */
  public boolean wasDisturbed() {
    return system.wasDisturbed;
  }

  /**
   * Whether a folder was listed and all in it read, so that one question can stand for the many.
   */
  private boolean isReadWhole(String folder, TreeIndex index, Map<String, Boolean> known) {
    if (inputs.get(folder) != ReadDepth.READ || !(index.find(folder) instanceof Tree)) {
      return false;
    }
    Boolean isWhole = known.get(folder);
    if (isWhole == null) {
      isWhole = true;
      for (Map.Entry<String, TreeEntry> entry : index.list(folder).entrySet()) {
        String path = RelativePaths.join(folder, entry.getKey());
        isWhole =
            isWhole
                && (entry.getValue() instanceof Tree
                    ? isReadWhole(path, index, known)
                    : inputs.get(path) == ReadDepth.READ);
      }
      known.put(folder, isWhole);
    }
    return isWhole;
  }

  /**
   * Checks that the system files which were read are unchanged, and returns all questions with
   * their answers.
   */
  public Observed.Reads finish(InputState state) {
    Map<String, String> arguments = new HashMap<>();
    Map<String, Boolean> isWhole = new HashMap<>();
    inputs.forEach(
        (path, asked) -> {
          String parent = RelativePaths.parent(path);
          if (path.isEmpty() || !isReadWhole(parent, state.inputs, isWhole)) {
            ReadDepth depth = isReadWhole(path, state.inputs, isWhole) ? ReadDepth.TREE : asked;
            arguments.put(depth.about(path), state.answer(depth, path));
          }
        });
    aboutProject.forEach(question -> arguments.put(question, state.apply(question)));
    system.finish(null);
    return reads(SystemState.SENSOR.name(), arguments);
  }

  /**
   * The same, for a command that ran in place.
   *
   * @param folder where it has started
   * @param passing files that are there only while it runs, and so count in no listing
   */
  public Observed.Reads finishInPlace(Path folder, List<String> passing) {
    passing.forEach(system::leaveOutOfListing);
    system.finish(folder);
    return reads(BuildAnswers.SENSOR.name(), Map.of());
  }

  private Observed.Reads reads(String sensor, Map<String, String> arguments) {

    return new Observed.Reads(sensor, outside, arguments, whyUnstorable.isEmpty());
  }
}
