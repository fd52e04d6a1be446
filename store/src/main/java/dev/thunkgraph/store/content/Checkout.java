package dev.thunkgraph.store.content;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Writes stored content out as files. */
@SuppressWarnings("ReachabilityFenceUsage") // After a throw, nothing needs the hold.
public final class Checkout {
  /** The first of January 2000: well within what zip files and make can handle. */
  private static final FileTime MTIME = FileTime.from(946_684_800, TimeUnit.SECONDS);

  private static final Set<PosixFilePermission> PLAIN =
      PosixFilePermissions.fromString("rw-r--r--");
  private static final Set<PosixFilePermission> EXECUTABLE =
      PosixFilePermissions.fromString("rwxr-xr-x");

  /** So many files wait at most, to be written on all cores. */
  private static final int BATCH = 8192;

  private record Folder(Tree tree, Path path) {}

  private record Leaf(TreeEntry entry, Path path) {}

  private final ContentStore contents;
  private final List<Folder> folders = new ArrayList<>();
  private final List<Leaf> waiting = new ArrayList<>();

  public Checkout(ContentStore contents) {
    this.contents = contents;
  }

  public void write(TreeEntry root, Path path) {
    Path at = path;
    try {
      Path parent = path.toAbsolutePath().getParent();
      if (parent != null && !Files.isDirectory(parent)) {
        Files.createDirectories(parent);
      }
      if (root instanceof Tree tree && isEmptyFolder(path)) {
        folders.add(new Folder(tree, path));
      } else {
        create(root, path);
      }
      for (int next = 0; next < folders.size(); next++) {
        Folder folder = folders.get(next);
        for (Map.Entry<String, TreeEntry> entry : contents.listing(folder.tree).entrySet()) {
          at = folder.path.resolve(FileNames.writable(entry.getKey(), folder.path));
          create(entry.getValue(), at);
        }
      }
      writeWaiting();
      for (Folder folder : folders) {
        at = folder.path;
        stamp(at);
      }
      Reference.reachabilityFence(root);
    } catch (IOException e) {
      throw StoreErrors.cannot("write " + at, e);
    }
  }

  public void replace(Blob blob, Path file) {
    try {
      if (!Files.exists(file, NOFOLLOW_LINKS)) {
        createFile(blob, file);
      } else if (Files.isRegularFile(file)) {
        Path partial =
            file.resolveSibling(
                ".partial-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        createFile(blob, partial);
        try {
          Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
          Files.deleteIfExists(partial);
        }
      } else {
        throw new FileAlreadyExistsException(file.toString());
      }
    } catch (IOException e) {
      throw StoreErrors.cannot("write " + file, e);
    }
  }

  private void create(TreeEntry entry, Path path) throws IOException {
    if (entry instanceof Tree tree) {
      createFolder(path);
      folders.add(new Folder(tree, path));
      return;
    }
    waiting.add(new Leaf(entry, path));
    if (waiting.size() == BATCH) {
      writeWaiting();
    }
  }

  private void writeWaiting() {
    BackgroundTasks.forEach(waiting, leaf -> createLeaf(leaf.entry, leaf.path));
    waiting.clear();
  }

  public static void createFolder(Path path) throws IOException {
    Files.setPosixFilePermissions(Files.createDirectory(path), EXECUTABLE);
  }

  public void createLeaf(TreeEntry entry, Path path) {
    try {
      if (entry instanceof TreeEntry.File file) {
        createFile(file.blob(), path);
        Files.setPosixFilePermissions(path, file.executable() ? EXECUTABLE : PLAIN);
      } else {
        createLink(FileNames.writable(((TreeEntry.Link) entry).target(), path), path);
      }
      stamp(path);
    } catch (IOException e) {
      throw StoreErrors.cannot("write " + path, e);
    }
  }

  private void createFile(Blob blob, Path path) throws IOException {
    InputStream in = contents.open(blob);
    OutputStream out = Files.newOutputStream(path, StandardOpenOption.CREATE_NEW);
    try (in;
        out) {
      in.transferTo(out);
    } catch (IOException | RuntimeException e) {
      Files.deleteIfExists(path);
      throw e;
    }
  }

  private static void createLink(String target, Path path) throws IOException {
    if (Path.of(target).toString().equals(target)) {
      Files.createSymbolicLink(path, Path.of(target));
      return;
    }
    // A Path cannot hold a doubled or trailing slash, and the link's text must come back as it was.
    if (Files.exists(path, NOFOLLOW_LINKS)) {
      throw new FileAlreadyExistsException(path.toString());
    }
    // The JDK would search the PATH that the JVM started with, which a server's may not be.
    Process ln =
        new ProcessBuilder("/usr/bin/env", "ln", "-s", "--", target, path.toString())
            .redirectErrorStream(true)
            .start();
    String complaint = new String(ln.getInputStream().readAllBytes(), UTF_8);
    if (ln.onExit().join().exitValue() != 0) {
      throw new IOException(complaint.strip());
    }
  }

  public static void stamp(Path path) throws IOException {
    Files.getFileAttributeView(path, BasicFileAttributeView.class, NOFOLLOW_LINKS)
        .setTimes(MTIME, MTIME, null);
  }

  private static boolean isEmptyFolder(Path path) {
    String[] names = path.toFile().list();
    return names != null && names.length == 0;
  }
}
