package dev.thunkgraph.commands.failure;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.commands.invocation.Invocation;
import dev.thunkgraph.commands.invocation.RunSettings;
import dev.thunkgraph.commands.invocation.Workspace;
import dev.thunkgraph.commands.sandbox.LauncherSlot;
import dev.thunkgraph.commands.sandbox.Sandbox;
import dev.thunkgraph.commands.sandbox.ViewPlan;
import dev.thunkgraph.commands.shell.CommandLines;
import dev.thunkgraph.commands.shell.ShellWords;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.Folders;
import dev.thunkgraph.store.files.Removal;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The working folder and logs of a command that failed or was interrupted. The folder is deleted
 * when this object is collected or the engine closes, unless {@link #keep} has moved it away.
 */
public final class FailedRun {
  private static final Cleaner CLEANER = Cleaner.create();

  final Content content;
  final Invocation invocation;
  final Tree inputs;

  /** From the standard output, and then from the standard error. */
  public final List<String> excerpt = new ArrayList<>();

  private final RunSettings site;

  /** The inputs that were mounted or lent, and so are not in the folder. */
  private final Map<String, TreeEntry> unwritten;

  /** Null if the command ran on another machine, or the folder has been moved. */
  private @Nullable Path folder;

  public FailedRun(
      Content content,
      Invocation invocation,
      Tree inputs,
      RunSettings site,
      Path folder,
      Map<String, TreeEntry> unwritten)
      throws IOException {
    this.content = content;
    this.invocation = invocation;
    this.inputs = inputs;
    this.site = site;
    this.folder = folder;
    this.unwritten = unwritten;
    CLEANER.register(this, () -> Removal.discard(folder));
    Workspace workspace = new Workspace(folder, invocation, site.project());
    if (invocation.stdout().isEmpty()) {
      excerpt.addAll(LogExcerpt.of(workspace.out));
    }
    excerpt.addAll(LogExcerpt.of(workspace.err));
    if (!invocation.secrets().isEmpty()) {
      // Any file that it wrote may hold a secret, in any encoding. Only the masked logs stay.
      for (Path part : Folders.list(folder)) {
        if (!part.equals(workspace.out) && !part.equals(workspace.err)) {
          Removal.discard(part);
        }
      }
    }
  }

  public FailedRun(
      Content content, Invocation invocation, Tree inputs, RunSettings site, List<String> excerpt) {
    this.content = content;
    this.invocation = invocation;
    this.inputs = inputs;
    this.site = site;
    this.unwritten = Map.of();
    this.excerpt.addAll(excerpt);
  }

  /** The command's script, or its arguments as a shell would take them. */
  public String commandLine() {
    return CommandLines.asTyped(invocation.argv());
  }

  /**
   * Moves the folder to {@code newFolder}, and returns a script that runs the command there again.
   *
   * @param limit the most bytes to write of the inputs that were mounted, and so are not in it
   */
  public Path keep(Path newFolder, long limit) throws IOException {
    Path place = newFolder.toAbsolutePath().normalize();
    Files.createDirectories(place.resolve("..").normalize());
    Workspace kept = new Workspace(place, invocation, site.project());
    kept.linkProject();
    Map<String, TreeEntry> missing = unwritten;
    if (folder != null && invocation.secrets().isEmpty()) {
      move(folder, place);
      folder = null;
    } else {
      ViewPlan plan = kept.plan(content, null);
      plan.addInputs(inputs, true, true);
      LauncherSlot.createFolders(place).update(plan, content);
      missing = new LinkedHashMap<>(plan.mounts);
      missing.putAll(plan.lent);
      for (Path log : folder == null ? List.<Path>of() : Folders.list(folder)) {
        if (Files.isRegularFile(log, NOFOLLOW_LINKS)) {
          Files.move(log, place.resolve(log.getFileName()));
        }
      }
    }
    List<String> leftOut = fill(kept.view, missing, limit);
    return writeScripts(kept, leftOut);
  }

  private List<String> fill(Path view, Map<String, TreeEntry> missing, long limit)
      throws IOException {
    List<String> leftOut = new ArrayList<>();
    long room = limit;
    for (Map.Entry<String, TreeEntry> input : missing.entrySet()) {
      Path file = view.resolve(input.getKey());
      Path parent = file.resolve("..").normalize();
      // The command may have put links in the place of the input's parents.
      if (Files.exists(parent)
          && parent.toRealPath().equals(view.toRealPath().resolve(view.relativize(parent)))) {
        Removal.delete(file);
        ViewPlan.Size size = ViewPlan.sizeOf(input.getValue(), content);
        long bytes = size.bytes() + size.entries() * 4096;
        if (bytes <= room) {
          room -= bytes;
          content.checkout(input.getValue(), file);
        } else {
          leftOut.add(input.getKey());
        }
      }
    }
    return leftOut;
  }

  private Path writeScripts(Workspace kept, List<String> leftOut) throws IOException {
    Sandbox sandbox = kept.sandbox(Map.of(), false, Map.of());
    TreeIndex index = new TreeIndex(content, inputs);
    Path start = kept.folder.resolve("start");
    Files.writeString(
        start,
        String.join(
            "\n",
            "if [ \"${1-}\" = shell ]; then",
            kept.script(List.of(CommandLines.SHELL), index, false),
            "fi",
            kept.script(kept.argv(), index, false)));
    String line = CommandLines.SHELL + " " + ShellWords.quote(start.toString());
    if (sandbox != null) {
      Sandbox.writeSettings(kept.folder.resolve("etc"));
      line =
          sandbox.readOnly(start, "/thunk/start").line()
              + " "
              + CommandLines.SHELL
              + " /thunk/start";
    }
    List<String> script = new ArrayList<>(List.of("#!/bin/sh"));
    script.add(
        "# Runs the command again in view/, or with the argument 'shell' a shell in its place.");
    for (String input : leftOut) {
      String note = "rerun: the input " + input + " was too large to keep: use --keep-failed";
      script.add("echo " + ShellWords.quote(note) + " >&2");
    }
    for (String name : invocation.secrets()) {
      script.add(": \"${" + name + ":?export this secret first}\"");
    }
    script.add("exec env " + clearing(invocation.secrets()) + " " + line + " \"$@\"");
    Path rerun = Files.write(kept.folder.resolve("rerun"), script);
    return Files.setPosixFilePermissions(rerun, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  /**
   * The options for {@code env} that leave only the secrets. As arguments, all users could see
   * those.
   */
  private static String clearing(List<String> secrets) {
    return secrets.isEmpty()
        ? "-i"
        : "$(awk 'BEGIN { for (n in ENVIRON) if (n ~ /^[A-Za-z0-9_]+$/ && n !~ /^("
            + String.join("|", secrets)
            + ")$/) print \"-u\", n }')";
  }

  private static void move(Path from, Path to) throws IOException {
    try {
      Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    } catch (AtomicMoveNotSupportedException onAnotherDisk) {
      copy(from, to);
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    Folders.walk(
        from,
        (path, stat) -> {
          // Copying a named pipe would wait for its writer.
          if (!stat.isOther()) {
            Files.copy(
                path,
                to.resolve(from.relativize(path)),
                NOFOLLOW_LINKS,
                StandardCopyOption.COPY_ATTRIBUTES);
          }
          return true;
        });
  }
}
