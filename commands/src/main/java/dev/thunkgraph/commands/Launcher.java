package dev.thunkgraph.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.commands.files.ShellWords;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A shell that starts commands, one after another, in a process group of its own.
 *
 * <p>The JDK cannot make or end a process group, encodes arguments by the locale, and needs a
 * helper program for each start. A shell does the first, takes bytes, and forks in a fraction of
 * the time. The group also keeps a terminal's Ctrl-C from the commands, which could otherwise trap
 * it and exit with 0 before the engine knows.
 *
 * <p>A second shell, the guard, kills the group when its input closes. That is how a launcher is
 * stopped, and so it also happens when this process is killed. The guard has a group of its own
 * too, since a shell or {@code timeout} kills this process's whole group.
 */
final class Launcher {
  static final int KILLED = 128 + 9;
  private static final int IDLE_SECONDS = 2;

  private static final int SHELL_ENDED = -1;

  private static final String START = "trap : VTALRM INT TERM HUP; umask 022; echo $$\n";
  private static final String MAKE_PIPES =
      "mkdir -m 700 FOLDER && mkfifo FOLDER/out FOLDER/err && echo made || exit\n";

  /**
   * Two signals end what a command has left running: programs that ignore SIGTERM have no reason to
   * ignore SIGVTALRM. The shell itself traps both.
   */
  private static final String FINISH =
      "\n) 2>&3 3>&-; s=$?; printf MARKER; printf MARKER >&3;"
          + " kill -s VTALRM -- -$$; kill -s TERM -- -$$; }";

  private static final String GUARD =
      "trap '' INT TERM HUP QUIT; read -r _; kill -s KILL -- -$0 $0; exec rm -rf \"$1\"";

  /** An {@link EmptyNetwork} takes as long to set up as it saves in about so many commands. */
  static final int BEFORE_A_NETWORK = 12;

  private static final Deque<Launcher> IDLE = new ConcurrentLinkedDeque<>();
  private static final AtomicBoolean SWEEPING = new AtomicBoolean();

  private static long sandboxes;
  private static boolean networksFail;

  private final boolean hasNetwork;
  private final String group;
  private final Process shell;
  private final Process guard;
  private final LogPipe outPipe;
  private final LogPipe errPipe;
  private final String finish;
  private final BlockingQueue<Integer> statuses = new LinkedBlockingQueue<>();
  private volatile boolean ended;
  private volatile long idleSince;

  private Launcher(@Nullable EmptyNetwork network) throws IOException {
    hasNetwork = network != null;
    List<String> argv = new ArrayList<>(network == null ? List.of() : network.entrance());
    argv.addAll(inOwnGroup());
    shell = start(argv);
    BufferedReader lines = new BufferedReader(new InputStreamReader(shell.getInputStream(), UTF_8));
    send(START);
    group = lines.readLine();
    if (group == null) {
      throw new IOException("cannot start " + Programs.SHELL);
    }
    // The guard comes first, so that the folder never exists without it.
    Path pipes =
        Path.of(System.getProperty("java.io.tmpdir"), "thunk-pipes-" + UUID.randomUUID())
            .toAbsolutePath();
    List<String> guarding = new ArrayList<>(setsid().stream().toList());
    guarding.addAll(List.of(Programs.SHELL, "-c", GUARD, group, pipes.toString()));
    guard = start(guarding);
    if (hasNetwork) {
      send(Sandbox.USE_THIS_NETWORK + "; (" + new Sandbox().trial() + ") </dev/null || exit; ");
    }
    send(MAKE_PIPES.replace("FOLDER", ShellWords.quote(pipes.toString())));
    if (lines.readLine() == null) {
      guard.getOutputStream().close();
      throw new IOException(
          "cannot make named pipes in "
              + pipes.getParent()
              + ": set the JVM's java.io.tmpdir to a folder that can be written");
    }
    String marker = "^" + UUID.randomUUID();
    outPipe = new LogPipe(pipes.resolve("out"), marker);
    errPipe = new LogPipe(pipes.resolve("err"), marker);
    finish =
        FINISH.replace("MARKER", ShellWords.quote(marker))
            + " </dev/null >"
            + ShellWords.quote(outPipe.path.toString())
            + " 3>"
            + ShellWords.quote(errPipe.path.toString())
            + " || exit; echo $s\n";
    daemon(() -> relay(lines)).start();
  }

  /**
   * Runs a script with no input. When this returns or throws, its processes have been signalled;
   * one that ignores that is killed with its idle launcher.
   *
   * @param sandboxed whether the script is a {@link Sandbox}'s
   * @param out the file for its standard output, which is not made if there is none
   * @param meanwhile what this thread does first while the script runs
   * @return its exit status; empty if it took longer than {@code timeout}
   */
  static OptionalInt run(
      String script, boolean sandboxed, Path out, Path err, Duration timeout, Runnable meanwhile)
      throws IOException, InterruptedException {
    Launcher launcher = take(sandboxed);
    boolean reusable = false;
    try {
      launcher.outPipe.sendTo(out);
      launcher.errPipe.sendTo(err);
      launcher.send("{ (" + script + launcher.finish);
      meanwhile.run();
      Integer status = launcher.statuses.poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
      if (status == null || status == SHELL_ENDED) {
        return status == null ? OptionalInt.empty() : OptionalInt.of(KILLED);
      }
      launcher.outPipe.awaitMarker();
      launcher.errPipe.awaitMarker();
      reusable = true;
      return OptionalInt.of(status);
    } finally {
      if (reusable) {
        launcher.rest();
      } else {
        launcher.stop();
      }
    }
  }

  /**
   * Starting a launcher briefly copies this process's open files, and a program cannot start while
   * any copy is open for writing. Taking the lock waits out each start that saw the caller's files.
   */
  private static synchronized Launcher take(boolean sandboxed) throws IOException {
    boolean withNetwork = sandboxed && ++sandboxes > BEFORE_A_NETWORK && !networksFail;
    for (Launcher idle : IDLE.toArray(new Launcher[0])) {
      if (idle.hasNetwork == withNetwork && idle.isFree() && IDLE.remove(idle)) {
        return idle;
      }
    }
    if (withNetwork) {
      try (EmptyNetwork network = new EmptyNetwork()) {
        return new Launcher(network);
      } catch (IOException soEachSandboxMakesItsOwn) {
        networksFail = true;
      }
    }
    return new Launcher(null);
  }

  /** Whether nothing of an earlier command can meet the next. */
  private boolean isFree() {
    return !ended
        && outPipe.isFree()
        && errPipe.isFree()
        && (!hasNetwork || EmptyNetwork.isAround(group));
  }

  private static List<String> inOwnGroup() {
    return setsid()
        .map(setsid -> List.of(setsid, Programs.SHELL))
        .orElse(List.of(Programs.SHELL, "-c", "trap : INT TERM HUP; set -m; /bin/sh & wait"));
  }

  private static Optional<String> setsid() {
    return Stream.of("/usr/bin/setsid", "/bin/setsid")
        .filter(program -> Files.isExecutable(Path.of(program)))
        .findFirst();
  }

  static Process start(List<String> argv) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(argv).directory(new File("/")).redirectError(Redirect.DISCARD);
    builder.environment().clear();
    return builder.start();
  }

  private void send(String text) throws IOException {
    shell.getOutputStream().write(text.getBytes(UTF_8));
    shell.getOutputStream().flush();
  }

  /** Reading a pipe cannot be interrupted, but waiting on a queue can. */
  private void relay(BufferedReader lines) {
    try (lines) {
      for (String line; (line = lines.readLine()) != null; ) {
        statuses.add(Integer.parseInt(line));
      }
    } catch (IOException closedByStop) {
      // The same as the end of the stream.
    } finally {
      ended = true;
      statuses.add(SHELL_ENDED);
    }
  }

  private void stop() {
    // These include the ones that have left the group.
    List<ProcessHandle> descendants = shell.descendants().toList();
    descendants.forEach(ProcessHandle::destroyForcibly);
    dismiss();
    awaitEnd();
  }

  private void dismiss() {
    outPipe.close();
    errPipe.close();
    try {
      guard.getOutputStream().close();
    } catch (IOException guardIsGone) {
      shell.destroyForcibly();
    }
  }

  private void awaitEnd() {
    guard.onExit().join();
    shell.destroyForcibly();
  }

  private void rest() {
    idleSince = System.nanoTime();
    IDLE.push(this);
    if (SWEEPING.compareAndSet(false, true)) {
      var unused =
          new ScheduledThreadPoolExecutor(1, Launcher::daemon)
              .scheduleWithFixedDelay(
                  Launcher::sweep, IDLE_SECONDS, IDLE_SECONDS, TimeUnit.SECONDS);
      try {
        Runtime.getRuntime().addShutdownHook(daemon(Launcher::stopIdle));
      } catch (IllegalStateException exitingAlready) {
        // The guards end them.
      }
    }
  }

  /** A JVM that exits waits 300 ms for threads that are reading a pipe. */
  private static void stopIdle() {
    List<Launcher> ending = new ArrayList<>();
    for (Launcher idle; (idle = IDLE.poll()) != null; ) {
      idle.dismiss();
      ending.add(idle);
    }
    ending.forEach(Launcher::awaitEnd);
  }

  private static void sweep() {
    for (Launcher launcher : IDLE.toArray(new Launcher[0])) {
      if (System.nanoTime() - launcher.idleSince > TimeUnit.SECONDS.toNanos(IDLE_SECONDS)
          && IDLE.remove(launcher)) {
        launcher.stop();
      }
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "thunk-launcher");
    thread.setDaemon(true);
    return thread;
  }
}
