package dev.thunkgraph.commands;

import dev.thunkgraph.commands.files.Layout;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.TaskRunner;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.Removal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicLong;

/** The body of a command's thunk: write the view, run, and take the outputs into the store. */
final class Execution {
  /** For writing and checking the inputs of one attempt. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  private static final int ATTEMPTS = 2;
  private static final Duration FOR_EVER = Duration.ofMillis(Long.MAX_VALUE);
  private static final AtomicLong STARTED = new AtomicLong();
  private static final long QUICK_NANOS = 50_000_000;

  private final Content content = Content.current();
  private final Invocation invocation;
  private final Tree inputs;
  private final Workspace workspace;

  private Execution(Invocation invocation, Tree inputs) {
    this.invocation = invocation;
    this.inputs = inputs;
    Path folder = content.scratch().resolve(Workspace.NAME + STARTED.incrementAndGet());
    this.workspace = new Workspace(folder.toAbsolutePath(), invocation);
  }

  /**
   * How long the engine is to wait for a command. Each attempt has the whole timeout and is ended
   * here, where its last lines and its folder can go into the failure.
   */
  static Duration allowanceFor(Duration timeout) {
    return timeout.plus(GRACE).multipliedBy(ATTEMPTS);
  }

  static Duration timeoutWithin(Duration allowance) {
    return allowance.dividedBy(ATTEMPTS).minus(GRACE);
  }

  static CommandResult run(Invocation invocation, Tree inputs)
      throws IOException, InterruptedException, CommandException {
    try {
      return attempt(invocation, inputs, false);
    } catch (Mounts.TouchedException mendedByNow) {
      return attempt(invocation, inputs, true);
    }
  }

  private static CommandResult attempt(Invocation invocation, Tree inputs, boolean last)
      throws IOException, InterruptedException, CommandException {
    Execution execution = new Execution(invocation, inputs);
    boolean handedOver = false;
    long start = System.nanoTime();
    try (Mounts mounts = new Mounts(execution.content)) {
      return execution.run(mounts, last);
    } catch (CommandException e) {
      handedOver = true;
      throw e;
    } finally {
      if (!handedOver && System.nanoTime() - start < QUICK_NANOS) {
        Workspace used = execution.workspace;
        SpareFolders.giveBack(used.folder, used.view.resolve(invocation.cwd()));
      } else if (!handedOver) {
        Removal.discard(execution.workspace.folder);
      }
    }
  }

  private CommandResult run(Mounts mounts, boolean last)
      throws IOException, InterruptedException, CommandException {
    Map<Tool, Survey> tools = new LinkedHashMap<>();
    for (Tool tool : invocation.tools()) {
      if (tool.content().isPresent()) {
        tools.put(tool, Survey.before(tool));
      }
    }
    View view = workspace.create(content, inputs);
    Path etc = workspace.sandboxed ? EtcFolder.in(content.scratch(), invocation.system()) : null;
    String script = workspace.script(invocation.argv(), etc, mounts.borrow(view.mounts));
    Duration timeout = timeoutWithin(TaskRunner.currentSettings().timeout().orElse(FOR_EVER));
    OptionalInt status =
        Launcher.run(
            script,
            workspace.sandboxed,
            workspace.out,
            workspace.err,
            timeout,
            SpareFolders::recycleOne);
    mounts.check(last);
    if (status.isEmpty()) {
      throw failure(view, Launcher.KILLED, CommandException.timedOut(timeout));
    }
    if (status.getAsInt() != 0) {
      throw failure(view, status.getAsInt(), CommandException.exited(status.getAsInt()));
    }
    for (String output : invocation.outputs()) {
      if (!isMade(output)) {
        throw failure(view, 0, "exit code 0 but did not make its output '" + output + "'");
      }
    }
    String stdout = invocation.stdout().orElse(null);
    if (stdout != null
        && invocation.outputs().stream().anyMatch(output -> RelativePaths.isWithin(stdout, output))
        && isMade(stdout)) {
      throw failure(view, 0, "exit code 0 but made '" + stdout + "', where its stdout goes");
    }
    SystemStamp.OF_THIS_MACHINE.check(invocation.system());
    for (Map.Entry<Tool, Survey> tool : tools.entrySet()) {
      Recheck.after(tool.getValue(), tool.getKey(), content.scratch());
    }
    return collect();
  }

  /** A parent that the command has swapped for a link would lead out of the view. */
  private boolean isMade(String output) {
    for (String at = output; !at.isEmpty(); ) {
      at = RelativePaths.parent(at);
      if (!Files.isDirectory(workspace.view.resolve(at), LinkOption.NOFOLLOW_LINKS)) {
        return false;
      }
    }
    return Files.exists(workspace.view.resolve(output), LinkOption.NOFOLLOW_LINKS);
  }

  private CommandResult collect() throws IOException {
    Layout files = new Layout(content);
    for (String output : invocation.outputs()) {
      files.put(output, content.capture(workspace.view.resolve(output)));
    }
    Blob out = log(workspace.out);
    if (invocation.stdout().isPresent()) {
      files.put(invocation.stdout().get(), new TreeEntry.File(out, false));
      out = content.put(new byte[0]);
    }
    return new CommandResult(files.toTree(), out, log(workspace.err));
  }

  private Blob log(Path file) throws IOException {
    return Files.exists(file) ? content.put(file) : content.put(new byte[0]);
  }

  private CommandException failure(View view, int status, String headline) throws IOException {
    return new CommandException(
        status, headline, new Remains(content, invocation, inputs, workspace, view.mounts));
  }
}
