package dev.thunkgraph.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.store.files.Removal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * The folder through which one server is reached. It has the pipes {@code requests} and {@code
 * reply}, the server's {@code pid}, and during a call the client's {@code claim}.
 */
record ServerFolder(Path path) {
  static final byte STOP = 's';

  /** A folder that is not listed yet belongs to a server that starts, or else is left over. */
  private static final Duration START_TIME = Duration.ofMinutes(10);

  /** The folders that clients look in, of servers that run. It removes those of dead ones. */
  static List<ServerFolder> live(Path servers) throws IOException {
    if (!Files.isDirectory(servers)) {
      return List.of();
    }
    List<ServerFolder> all;
    try (Stream<Path> entries = Files.list(servers)) {
      all = entries.sorted().map(ServerFolder::new).toList();
    }
    for (ServerFolder folder : all) {
      if ((folder.isListed() || folder.isOld()) && !folder.hasServer()) {
        folder.remove();
      }
    }
    return all.stream().filter(folder -> folder.isListed() && folder.hasServer()).toList();
  }

  Path requests() {
    return path.resolve("requests");
  }

  Path reply() {
    return path.resolve("reply");
  }

  Path claim() {
    return path.resolve("claim");
  }

  Path pidFile() {
    return path.resolve("pid");
  }

  long pid() throws IOException {
    return Long.parseLong(Files.readString(pidFile(), UTF_8).strip());
  }

  boolean isClaimed() {
    return Files.exists(claim());
  }

  /** Whether no other user can enter it, or put another in its place. */
  boolean isPrivate() throws IOException {
    for (Path folder : List.of(path, path.resolve(".."))) {
      if ((Integer) Files.getAttribute(folder, "unix:uid") != Posix.geteuid()
          || !Files.getPosixFilePermissions(folder)
              .equals(PosixFilePermissions.fromString("rwx------"))) {
        return false;
      }
    }
    return true;
  }

  /** Moves it to where clients look. It throws if another server has that name. */
  ServerFolder list(String name) throws IOException {
    Files.writeString(pidFile(), Posix.getpid() + "\n");
    return new ServerFolder(
        Files.move(path, path.resolveSibling(name), StandardCopyOption.ATOMIC_MOVE));
  }

  /** Puts a new pipe in the place of {@code reply}, and gives a descriptor that holds it open. */
  int renewReply() throws IOException {
    Path next = path.resolve("next");
    Posix.mkfifo(next.toString(), 0600);
    int descriptor = Posix.open(next.toString(), Posix.READ_WRITE);
    if (descriptor < 0) {
      throw new IOException("cannot make a pipe in " + path);
    }
    Files.move(next, reply(), StandardCopyOption.ATOMIC_MOVE);
    return descriptor;
  }

  /** Asks its server to end once it is idle, and tells whether that has happened in time. */
  boolean stopServer(Duration patience) {
    int pipe = openRequests();
    if (pipe < 0) {
      return true;
    }
    Posix.write(pipe, new byte[] {STOP}, 1);
    boolean hasEnded = Posix.awaitEvent(pipe, (int) patience.toMillis());
    Posix.close(pipe);
    return hasEnded;
  }

  void remove() {
    Removal.discard(path);
  }

  private boolean hasServer() {
    return Posix.close(openRequests()) == 0;
  }

  /** This fails if nobody reads the pipe. */
  private int openRequests() {
    return Posix.open(requests().toString(), Posix.WRITE_ONLY | Posix.NON_BLOCKING);
  }

  private boolean isListed() {
    return !path.getFileName().toString().startsWith(".");
  }

  private boolean isOld() {
    return path.toFile().lastModified() < Instant.now().minus(START_TIME).toEpochMilli();
  }
}
