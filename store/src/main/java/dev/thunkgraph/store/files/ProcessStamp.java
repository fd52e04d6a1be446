package dev.thunkgraph.store.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A file that names a process which has a store's {@link LockFile} open. It shows that the process
 * is alive even if that has lost its locks. After a kill it names a process that has ended.
 */
public final class ProcessStamp {
  /** Always so many bytes, so that writing it in place needs no room on the disk. */
  private static final int SIZE = 256;

  private static final int START_FIELD = 19;
  private static final String PID = Long.toString(ProcessHandle.current().pid());
  private static final String START = startOf("self");
  private static final String SYSTEM = system();

  /** What the file tells of another process. */
  public enum Presence {
    NONE,
    ALIVE,
    /** It cannot be seen to have the store: it is elsewhere, say, or ran before this boot. */
    UNKNOWN
  }

  private final Path file;
  private final Path lock;

  /** A copy of the store is not held by the processes of the original. */
  private final String folderId;

  public ProcessStamp(Path store, Path file) {
    this.file = file;
    lock = store.resolve(LockFile.NAME);
    folderId = idOf(store);
  }

  /** Names this process. On a full disk the file may stay empty. */
  public void claim() {
    write(String.join("\n", PID, START, SYSTEM, folderId, idOf(lock)));
  }

  public void clear() {
    write("");
  }

  /** For a caller that knows from the locks that it is no part of this process. */
  public Presence presence() {
    String[] lines = lines();
    if (lines.length < 5 || !lines[3].equals(folderId)) {
      return Presence.NONE;
    }
    if (!lines[2].equals(SYSTEM) || START.isEmpty()) {
      return Presence.UNKNOWN;
    }
    if (!lines[0].equals(PID) && startOf(lines[0]).equals(lines[1])) {
      // A backup that is put back may name a process that has closed the store since.
      return mayHaveOpen(lines[0], lines[4]) ? Presence.ALIVE : Presence.UNKNOWN;
    }
    // The processes of other users may be hidden, and /proc may be that of another namespace.
    return startOf("1").isEmpty() || !startOf(PID).equals(START) ? Presence.UNKNOWN : Presence.NONE;
  }

  /** Whether the process can be seen to be stopped, by a signal or a debugger. */
  public boolean isSuspended() {
    String[] lines = lines();
    return lines.length >= 5
        && lines[2].equals(SYSTEM)
        && statOf(lines[0])[0].equalsIgnoreCase("T");
  }

  public String describe() {
    try {
      long pid = Long.parseLong(lines()[0]);
      Optional<String> command =
          ProcessHandle.of(pid).flatMap(process -> process.info().commandLine());
      return "process "
          + pid
          + command.map(line -> " (" + shortened(withoutSecrets(line)) + ")").orElse("");
    } catch (NumberFormatException unnamed) {
      return "another process";
    }
  }

  private String[] lines() {
    return textOf(file.toFile()).strip().split("\n", -1);
  }

  private void write(String text) {
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.write(text.concat(" ".repeat(Math.max(0, SIZE - text.length()))).getBytes(UTF_8));
    } catch (IOException diskIsFull) {
      // The system's lock is left.
    }
  }

  /** The open files of another user's process cannot be seen. */
  private static boolean mayHaveOpen(String pid, String fileId) {
    File[] open = Path.of("/proc", pid, "fd").toFile().listFiles();
    return open == null || Stream.of(open).anyMatch(each -> idOf(each.toPath()).equals(fileId));
  }

  /** Its device and inode; empty if it is not there. */
  private static String idOf(Path file) {
    try {
      return String.valueOf(Files.readAttributes(file, BasicFileAttributes.class).fileKey());
    } catch (IOException absent) {
      return "";
    }
  }

  /** A password in an address, or a property's value, must not reach another process's log. */
  private static String withoutSecrets(String line) {
    return line.replaceAll("://\\S*@", "://...@").replaceAll("( -D[^\\s=]+=)\\S*", "$1...");
  }

  /** The middle of a JVM's command line is its class path. */
  private static String shortened(String line) {
    return line.length() <= 160
        ? line
        : line.substring(0, 50) + " ... " + line.substring(line.length() - 105);
  }

  /** When a process started, which tells it from a later one with its pid; empty if it ended. */
  private static String startOf(String pid) {
    String[] fields = statOf(pid);
    return fields.length <= START_FIELD || "ZX".contains(fields[0]) ? "" : fields[START_FIELD];
  }

  /** The fields of {@code /proc/PID/stat}, from its state on. */
  private static String[] statOf(String pid) {
    String stat = textOf(new File(new File("/proc", pid), "stat"));
    return stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
  }

  /** That within which a pid and a start mean one process. */
  private static String system() {
    try {
      return BootId.ID
          .strip()
          .concat(Files.readSymbolicLink(Path.of("/proc/self/ns/pid")).toString());
    } catch (IOException noNamespaces) {
      return BootId.ID.strip();
    }
  }

  private static String textOf(File file) {
    try (InputStream in = new FileInputStream(file)) {
      return new String(in.readNBytes(1024), UTF_8);
    } catch (IOException absent) {
      return "";
    }
  }
}
