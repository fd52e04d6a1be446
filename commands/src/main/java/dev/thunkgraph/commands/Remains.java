package dev.thunkgraph.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.commands.files.Disk;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.Removal;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.ref.Cleaner;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The folder of a command that failed. It goes with its exception, or when the engine closes. */
final class Remains {
  private static final Cleaner CLEANER = Cleaner.create();
  private static final int LINES = 30;
  private static final int BYTES = 8192;

  final Content content;
  final Invocation invocation;
  final Tree inputs;

  /** The end of the standard output, then that of the standard error. */
  final List<String> lastLines = new ArrayList<>();

  /** Null if the command ran on another machine. */
  private final @Nullable Workspace workspace;

  private final Map<String, Tree> mounts;

  Remains(
      Content content,
      Invocation invocation,
      Tree inputs,
      Workspace workspace,
      Map<String, Tree> mounts)
      throws IOException {
    this.content = content;
    this.invocation = invocation;
    this.inputs = inputs;
    this.workspace = workspace;
    this.mounts = mounts;
    if (invocation.stdout().isEmpty()) {
      addEndOf(workspace.out);
    }
    addEndOf(workspace.err);
    Path folder = workspace.folder;
    CLEANER.register(this, () -> Removal.discard(folder));
  }

  Remains(Content content, Invocation invocation, Tree inputs, List<String> lastLines) {
    this.content = content;
    this.invocation = invocation;
    this.inputs = inputs;
    this.workspace = null;
    this.mounts = Map.of();
    this.lastLines.addAll(lastLines);
  }

  Path keep(Path folder) throws IOException {
    Files.createDirectories(folder.resolve("..").normalize());
    Workspace kept = new Workspace(folder, invocation);
    if (workspace != null) {
      copy(workspace.folder, folder);
    }
    Map<String, Tree> unwritten = workspace != null ? mounts : kept.create(content, inputs).mounts;
    for (Map.Entry<String, Tree> mount : unwritten.entrySet()) {
      Path place = kept.view.resolve(mount.getKey());
      // The command may have put links in the place of the folder's parents.
      if (Files.exists(place)
          && place.toRealPath().equals(kept.view.toRealPath().resolve(mount.getKey()))) {
        Removal.delete(place);
        content.checkout(mount.getValue(), place);
      }
    }
    Path etc = kept.sandboxed ? EtcFolder.write(folder.resolve("etc")) : null;
    Path rerun = folder.resolve("rerun");
    Files.writeString(
        rerun,
        String.join(
            "\n",
            "#!/bin/sh",
            "# Runs the command again in view/, or with the argument 'shell' a shell in its place.",
            "[ -n \"${THUNK_RERUN-}\" ] || exec env -i THUNK_RERUN=1 /bin/sh \"$0\" \"$@\"",
            "unset THUNK_RERUN",
            "if [ \"${1-}\" = shell ]; then",
            kept.script(List.of(Programs.SHELL), etc, Map.of()),
            "fi",
            kept.script(invocation.argv(), etc, Map.of())));
    return Files.setPosixFilePermissions(rerun, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  private static void copy(Path from, Path to) throws IOException {
    BasicFileAttributes file =
        Files.readAttributes(from, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    // Copying a named pipe would wait for its writer.
    if (!file.isOther()) {
      Files.copy(from, to, LinkOption.NOFOLLOW_LINKS, StandardCopyOption.COPY_ATTRIBUTES);
    }
    if (file.isDirectory()) {
      for (Path child : Disk.list(from)) {
        copy(child, to.resolve(child.getFileName()));
      }
    }
  }

  private void addEndOf(Path log) throws IOException {
    if (!Files.exists(log)) {
      return;
    }
    try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "r")) {
      byte[] end = new byte[(int) Math.min(file.length(), BYTES)];
      file.seek(file.length() - end.length);
      file.readFully(end);
      List<String> lines = new String(end, UTF_8).lines().toList();
      if (lines.size() > LINES || file.length() > BYTES) {
        lastLines.add("...");
      }
      lastLines.addAll(lines.subList(Math.max(0, lines.size() - LINES), lines.size()));
    }
  }
}
