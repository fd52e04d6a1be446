package dev.thunkgraph.commands.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.commands.observe.CallRecorder;
import dev.thunkgraph.commands.observe.FileNamespace;
import dev.thunkgraph.commands.seccomp.CallListener;
import dev.thunkgraph.commands.shell.CommandLines;
import dev.thunkgraph.commands.shell.ShellWords;
import dev.thunkgraph.store.threads.Threads;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A shell that starts commands, one after another, in a process group of its own. It may hand its
 * input over to a second shell in a sandbox, which then starts them.
 *
 * <p>The JDK cannot make or end a process group, encodes arguments by the locale, and needs a
 * helper program for each start. A shell does the first, takes bytes, and forks in a fraction of
 * the time. The group also keeps a terminal's Ctrl-C from the commands, which could otherwise trap
 * it and exit with 0 before the engine knows.
 *
 * <p>Another shell, the guard, kills the group when its input closes. That is how a launcher is
 * stopped, and so it also happens when this process is killed. The guard has a group of its own
 * too, since a shell or {@code timeout} kills this process's whole group.
 */
public final class Launcher {

  public static final int KILLED = 128 + 9;

  private static final Duration REPLY_TIMEOUT = Duration.ofMinutes(1);
  private static final String ENDED = "ended";
  private static final String ABORTED = "aborted";
  private static final String STRAYS = " strays";

  private static final String START = "trap : VTALRM INT TERM HUP; umask 022; echo $$\n";
  private static final String GUARD =
      "trap '' INT TERM HUP QUIT PIPE; mkdir -m 700 \"$0\" && cd \"$0\" || exit;"
          + " mkfifo in status out err && echo made && read -r g && { read -r _;"
          + " kill -s KILL -- -$g $g; }; exec rm -rf \"$0\"";

  /**
   * Two signals end what a command has left running: programs that ignore SIGTERM have no reason to
   * ignore SIGVTALRM. The shell itself traps both.
   */
  private static final String END_GROUP = "kill -s VTALRM -- -$$; kill -s TERM -- -$$";

  /** Only the first process of a sandbox may signal all others. */
  private static final String END_SANDBOX =
      "[ $$ = 1 ] && kill -s KILL -- -1 && s=\"$s" + STRAYS + "\"; :";

  private static final Object STARTING = new Object();

  /** The folder of its pipes. */
  public final Path pipes =
      Path.of(System.getProperty("java.io.tmpdir"))
          .toRealPath()
          .resolve("thunk-pipes-" + UUID.randomUUID());

  private final String marker = "^" + UUID.randomUUID();
  private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();
  private final Process guard;
  private final RandomAccessFile input;
  private final LogPipe outPipe;
  private final LogPipe errPipe;
  private @Nullable CallListener listener;
  private @Nullable ProcessHandle shell;
  private boolean isInSandbox;
  private boolean hasStrays;
  private volatile boolean isBroken;

  /** Its commands are observed if that is wanted, and can be done. */
  public Launcher(boolean observed) throws IOException, InterruptedException {
    guard = start(inOwnGroup(GUARD, pipes.toString()));
    if (guard.inputReader(UTF_8).readLine() == null) {
      guard.getOutputStream().close();
      throw new IOException(
          "cannot make named pipes in "
              + pipes.getParent()
              + ": set the JVM's java.io.tmpdir to a folder that can be written");
    }
    // Opening a pipe for both reading and writing waits for nobody.
    input = new RandomAccessFile(pipes.resolve("in").toFile(), "rw");
    outPipe = new LogPipe(pipes.resolve("out"), marker);
    errPipe = new LogPipe(pipes.resolve("err"), marker);
    boolean isUp = false;
    try {
      startShell(observed);
      isUp = true;
    } finally {
      if (!isUp) {
        stop();
      }
    }
  }

  private void startShell(boolean observed) throws IOException, InterruptedException {
    Threads.start("launcher", this::relay);
    String script = "exec <\"$0/in\" >\"$0/status\" 2>/dev/null; cd /; ";
    // Without setsid, a shell with job control makes the group.
    script += setsid().isPresent() ? "exec /bin/sh" : "trap : INT TERM HUP; set -m; /bin/sh & wait";
    List<String> argv = inOwnGroup(script, pipes.toString());
    synchronized (STARTING) {
      listener = observed ? CallListener.start(argv) : null;
    }
    shell =
        listener != null ? ProcessHandle.of(listener.pid()).orElse(null) : start(argv).toHandle();
    String group = ask(START);
    if (!group.chars().allMatch(Character::isDigit)) {
      throw new IOException("cannot start " + CommandLines.SHELL);
    }
    guard.getOutputStream().write((group + "\n").getBytes(UTF_8));
    guard.getOutputStream().flush();
  }

  public boolean isObserved() {
    return listener != null;
  }

  /**
   * Starts a shell in a sandbox, which runs the following commands. The sandbox has {@link #pipes}
   * at {@link FileNamespace#PIPES}.
   *
   * @param sandbox the start of a command line, which runs the rest as the sandbox's first process
   */
  public void enter(String sandbox) throws IOException, InterruptedException {
    Path complaint = pipes.resolve("complaint");
    // A shell reads ahead, so nothing more is sent until the new one has answered.
    String line =
        "%s /bin/sh -c 'echo in; exec /bin/sh 2>/dev/null' 2>%s && echo out || exit\n"
            .formatted(sandbox, ShellWords.quote(complaint.toString()));
    if (!ask(line).equals("in") || !ask(START).equals("1")) {
      isBroken = true;
      throw new IOException("the sandbox does not start: " + Files.readString(complaint).strip());
    }
    isInSandbox = true;
  }

  /** Ends the sandbox with all that is in it, if there is one. */
  public void leave() throws IOException, InterruptedException {
    if (isInSandbox) {
      isInSandbox = false;
      hasStrays = false;
      if (!ask("exit 0\n").equals("out")) {
        isBroken = true;
        throw new IOException("the sandbox does not end");
      }
    }
  }

  /**
   * Runs a script with no input. When this returns or throws, its processes have been signalled;
   * one that ignores that is killed with its launcher.
   *
   * @return its exit status; empty if it was aborted, or took longer than {@code timeout}
   */
  public OptionalInt run(
      String script,
      CommandLog out,
      CommandLog err,
      Duration timeout,
      @Nullable CallRecorder recorder)
      throws IOException, InterruptedException {
    synchronized (STARTING) {
      // Starting a launcher briefly copies this process's open files, and a program cannot start
      // while any copy is open for writing. This waits out each start that saw the caller's files.
      outPipe.sendTo(out);
      errPipe.sendTo(err);
    }
    boolean isWhole = false;
    try {
      observe(recorder);
      send(framed(script));
      String reply = replies.poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
      if (reply == null || reply.equals(ABORTED) || reply.equals(ENDED)) {
        return ENDED.equals(reply) ? OptionalInt.of(KILLED) : OptionalInt.empty();
      }
      outPipe.awaitMarker();
      errPipe.awaitMarker();
      hasStrays = reply.endsWith(STRAYS);
      isWhole = true;
      return OptionalInt.of(Integer.parseInt(reply.replace(STRAYS, "")));
    } finally {
      if (!isWhole) {
        stop();
      }
      observe(null);
      if (recorder != null) {
        recorder.endDaemons();
      }
    }
  }

  private String framed(String script) {
    String folder = ShellWords.quote(isInSandbox ? FileNamespace.PIPES : pipes.toString());
    return String.join(
        "",
        "{ (",
        script,
        "\n) 2>&3 3>&-; s=$?; printf '",
        marker,
        "'; printf '",
        marker,
        "' >&3; ",
        isInSandbox ? END_SANDBOX : END_GROUP,
        "; } </dev/null >",
        folder,
        "/out 3>",
        folder,
        "/err || exit; echo $s\n");
  }

  private void observe(@Nullable CallRecorder recorder) {
    if (listener != null) {
      listener.sendTo(recorder);
    }
  }

  /** Makes {@link #run} end the command. Any thread may call it. */
  public void abort() {
    isBroken = true;
    replies.add(ABORTED);
  }

  /** Whether the last command has left processes in its sandbox, which may not have died yet. */
  public boolean hasStrays() {
    return hasStrays;
  }

  public boolean isBroken() {
    return isBroken;
  }

  /** Whether no process of an earlier command can write to the log of the next. */
  public boolean isFree() {
    return !isBroken && outPipe.isFree() && errPipe.isFree();
  }

  private static List<String> inOwnGroup(String script, String argument) {
    List<String> argv = new ArrayList<>(setsid().stream().toList());
    argv.addAll(List.of(CommandLines.SHELL, "-c", script, argument));
    return argv;
  }

  private static Optional<String> setsid() {
    return Stream.of("/usr/bin/setsid", "/bin/setsid")
        .filter(program -> Files.isExecutable(Path.of(program)))
        .findFirst();
  }

  private static Process start(List<String> argv) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(argv).directory(new File("/")).redirectError(Redirect.DISCARD);
    builder.environment().clear();
    synchronized (STARTING) {
      return builder.start();
    }
  }

  private String ask(String line) throws IOException, InterruptedException {
    boolean wasBroken = isBroken;
    send(line);
    String reply = null;
    try {
      reply = wasBroken ? null : replies.poll(REPLY_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } finally {
      if (reply == null) {
        isBroken = true;
      }
    }
    return Objects.requireNonNullElse(reply, ENDED);
  }

  private void send(String text) throws IOException {
    input.write(text.getBytes(UTF_8));
  }

  /**
   * Moves the shell's replies to a queue, since a wait on a queue can be interrupted and a read of
   * a pipe cannot.
   */
  private void relay() {
    try (BufferedReader lines =
        new BufferedReader(new FileReader(pipes.resolve("status").toFile(), UTF_8))) {
      for (String line; (line = lines.readLine()) != null; ) {
        replies.add(line);
      }
    } catch (IOException removedByStop) {
      // The same as the end of the stream.
    } finally {
      isBroken = true;
      replies.add(ENDED);
    }
  }

  /** Ends all of its processes. It may be called again. */
  public void stop() {
    if (shell != null) {
      // These include the ones that have left the group.
      shell.descendants().toList().forEach(ProcessHandle::destroyForcibly);
    }
    beginStop();
    awaitEnd();
  }

  /** Asks an idle launcher to end, without waiting. {@link #awaitEnd} completes that. */
  public void beginStop() {
    isBroken = true;
    outPipe.close();
    errPipe.close();
    try {
      input.close();
      guard.getOutputStream().close();
    } catch (IOException guardIsGone) {
      // Then awaitEnd kills the shell.
    }
  }

  public void awaitEnd() {
    guard.onExit().join();
    if (listener != null) {
      listener.close();
      listener = null;
    } else if (shell != null) {
      shell.destroyForcibly();
    }
    shell = null;
  }
}
