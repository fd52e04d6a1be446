package dev.thunkgraph.commands.inplace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.launch.CommandLog;
import dev.thunkgraph.commands.launch.Secrets;
import dev.thunkgraph.commands.observe.CallRecorder;
import dev.thunkgraph.commands.observe.CommandTrace;
import dev.thunkgraph.commands.observe.FileWrites;
import dev.thunkgraph.commands.sandbox.LauncherSlot;
import dev.thunkgraph.commands.shell.CommandLines;
import dev.thunkgraph.commands.shell.ShellWords;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.tasks.TaskRunner;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.store.files.Removal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Runs one command in place under the observer, and finds out whether that can be replayed. */
final class ObservedAttempt {
  private static final Duration FOR_EVER = Duration.ofMillis(Long.MAX_VALUE);

  /**
   * How Clang's precompiled headers and modules start. It refuses one whose sources have other
   * times.
   */
  private static final byte[] PRECOMPILED = {'C', 'P', 'C', 'H'};

  private final InPlaceCommand command;
  private final UserEnvironment environment;
  private final CommandTrace trace = new CommandTrace();
  private final Content content = Content.current();

  ObservedAttempt(InPlaceCommand command, UserEnvironment environment) {
    this.environment = environment;
    this.command = command;
  }

  /** Must be called by an operator, to which it reports the trace. */
  InPlaceRun run() throws IOException, InterruptedException {
    LauncherSlot slot = LauncherSlot.take(content.scratch(), true);
    Path log = slot.folder().resolve("stdout");
    try {
      slot.leaveSandbox();
      CallRecorder recorder = CallRecorder.inPlace(slot.launcher.pipes, trace, command.script());
      if (!slot.launcher.isObserved()) {
        trace.markUnstorable(InPlaceRunner.unobservable());
      }
      String script =
          "cd %s && unset OLDPWD && %s && exec %s -c %s 2>&1\n"
              .formatted(
                  ShellWords.quote(command.folder()),
                  environment.script(),
                  CommandLines.SHELL,
                  ShellWords.quote(command.script()));
      CommandLog stream = new CommandLog(log, Secrets.NONE);
      int status = slot.launcher.run(script, stream, stream, FOR_EVER, recorder).orElseThrow();
      return finish(status, Files.exists(log) ? Files.readAllBytes(log) : new byte[0], recorder);
    } finally {
      Removal.discard(log);
      slot.release(Set.of());
    }
  }

  private InPlaceRun finish(int status, byte[] printed, CallRecorder recorder) throws IOException {
    if (recorder.ran("ccache")) {
      // It may answer from stat data, with no read of the headers.
      trace.markUnstorable("it runs ccache, which has a cache of its own");
    }
    List<FileChange> changes = new ArrayList<>();
    for (FileWrites.Write write : trace.writes()) {
      if (isPartOfResult(write.path())) {
        check(write);
        FileStat after = write.after();
        changes.add(
            new FileChange(
                write.path(), after == null ? 0 : after.mode(), Optional.empty(), write.isNew()));
      }
    }
    Set<String> made = new HashSet<>();
    for (FileChange change : changes) {
      // An output that is a folder is made by making something in it.
      for (String at = change.path(); !change.isRemoval() && !at.isEmpty() && made.add(at); ) {
        at = RelativePaths.parent(at);
      }
    }
    for (String output : command.outputs()) {
      if (status == 0 && !made.contains(output)) {
        trace.markUnstorable("it does not write its output " + output);
      }
    }
    if (status == 0 && trace.whyUnstorable().isEmpty()) {
      checkForSecrets(printed, changes);
      new SourceScan(trace, environment, recorder.hasCompiled()).run();
    }
    boolean isStorable = trace.whyUnstorable().isEmpty();
    if (isStorable && hasPrecompiled(changes)) {
      trace.askAllTimes();
    }
    if (status == 0 && isStorable) {
      changes.replaceAll(change -> change.stored(content));
    }
    Map<String, String> reads = new HashMap<>();
    TaskRunner.report(() -> finishTrace(reads));
    InPlaceRun.Kind kind = InPlaceRun.Kind.UNCACHED;
    if (trace.whyUnstorable().isEmpty()) {
      kind = InPlaceRun.Kind.REPLAYABLE;
    } else if (isStorable && (trace.wasDisturbed() || !trace.changedFiles().isEmpty())) {
      kind = trace.wasDisturbed() ? InPlaceRun.Kind.DISTURBED : InPlaceRun.Kind.REPLAYABLE;
    }
    String why = status == 0 ? environment.secrets.mask(trace.whyUnstorable()) : "";
    return new InPlaceRun(status, printed, kind, why, changes, reads);
  }

  private Observed.Reads finishTrace(Map<String, String> reads) {
    Observed.Reads all = trace.finishInPlace(Path.of(command.folder()), command.discarded());
    reads.putAll(all.outside());
    if (!environment.secrets.isEmpty()
        && reads
            .entrySet()
            .removeIf(read -> environment.secrets.nameIn(read.toString()).isPresent())) {
      trace.markUnstorable("it uses a secret in a path");
      return new Observed.Reads(all.sensor(), Map.of(), Map.of(), false);
    }
    return all;
  }

  /** What is stored may go to a shared cache. */
  private void checkForSecrets(byte[] printed, List<FileChange> changes) throws IOException {
    Secrets secrets = environment.secrets;
    environment
        .credentialNamedIn(command.script())
        .ifPresent(name -> trace.markUnstorable("it uses the secret " + name));
    secrets
        .nameIn(new String(printed, UTF_8))
        .ifPresent(name -> trace.markUnstorable("it prints the secret " + name));
    for (FileChange change : changes) {
      Optional<String> finding =
          change.isRemoval() || change.isFolder()
              ? secrets.nameIn(change.path()).map(name -> "it has a path with the secret " + name)
              : secrets.findIn(Path.of(command.folder()), change.path());
      finding.ifPresent(trace::markUnstorable);
    }
  }

  private boolean isPartOfResult(String path) {
    return command.outputs().contains(path)
        || !(command.discarded().contains(path) || path.contains("/__pycache__"));
  }

  private void check(FileWrites.Write write) {
    String path = write.path();
    FileStat after = write.after();
    boolean isOutput =
        command.outputs().stream().anyMatch(output -> RelativePaths.isWithin(path, output));
    if (!isOutput && !isInFolder(path)) {
      trace.markUnstorable("it writes " + path + ", outside the build folder");
    } else if (after != null && after.isOther()) {
      trace.markUnstorable("it leaves " + path + ", which is a pipe, socket or device");
    } else if (after != null && write.isAltered() && !isOutput) {
      trace.markUnstorable("it changes " + path + ", which is not among its outputs");
    }
  }

  private boolean isInFolder(String path) {
    return RelativePaths.isWithin(path, command.folder());
  }

  private static boolean hasPrecompiled(List<FileChange> changes) throws IOException {
    for (FileChange change : changes) {
      Path file = Path.of(change.path());
      if (Files.isRegularFile(file, NOFOLLOW_LINKS)) {
        try (InputStream in = Files.newInputStream(file)) {
          // With -gmodules they are wrapped in an object file.
          if (change.path().matches(".*\\.pc[hm]")
              || Arrays.equals(in.readNBytes(PRECOMPILED.length), PRECOMPILED)) {
            return true;
          }
        }
      }
    }
    return false;
  }
}
