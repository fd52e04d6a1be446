package dev.thunkgraph.commands.seccomp;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import com.sun.jna.StringArray;
import dev.thunkgraph.store.threads.Threads;
import java.io.File;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts a process under the {@link SeccompFilter}, and receives the system calls of that process
 * and its descendants on a thread of its own.
 *
 * <p>A filter cannot be removed from a thread, and the JVM opens files while it holds its own
 * locks. So the thread that installs the filter only starts the process, with every class loaded
 * beforehand.
 */
public final class CallListener implements AutoCloseable {
  private static final long SET_FLAGS = 0x40082104L;
  private static final int WAKE_ON_THE_SAME_PROCESSOR = 1;
  private static final short POLLIN = 1;
  private static final int CLOSE_ON_EXEC = 0x80000;
  private static final short EMPTY_SIGNAL_MASK = 8;

  /** Other threads may open so many more files while the process starts. */
  private static final int SPARE_DESCRIPTORS = 256;

  private static volatile String problem = problemOfThisSystem();

  private final CountDownLatch installed = new CountDownLatch(1);
  private final Notification call = new Notification();
  private final long stopper = Libc.syscall(Libc.EVENTFD, 0, CLOSE_ON_EXEC, 0);
  private final Thread thread = Threads.create("observer", this::listen);
  private volatile int descriptor = -Libc.ENOSYS;
  private volatile int pid;
  private volatile boolean isClosed;
  private volatile boolean hasReadMemory;
  private @Nullable Consumer<Notification> recorder;

  private CallListener() {}

  /** Why processes cannot be observed here, as far as is known yet; otherwise empty. */
  public static String problem() {
    return problem;
  }

  /** Forgets a failure, so that the next start tries again. */
  public static void reset() {
    problem = problemOfThisSystem();
  }

  /** Starts a program with no environment. Null if it could not, and {@link #problem} says why. */
  public static @Nullable CallListener start(List<String> argv) {
    if (!problem.isEmpty()) {
      return null;
    }
    try {
      CallListener listener = new CallListener();
      listener.spawn(argv);
      if (listener.pid != 0) {
        return listener;
      }
      listener.close();
      problem = listener.explain();
    } catch (LinkageError e) {
      problem = "JNA does not load: " + e.getMessage();
    }
    return null;
  }

  private String explain() {
    if (descriptor >= 0) {
      return hasReadMemory
          ? "a process does not start under a seccomp filter"
          : "the memory of child processes may not be read";
    }
    return descriptor == -Libc.EBUSY
        ? "another program has this process's one seccomp listener"
        : "the kernel gives no seccomp listener (errno " + -descriptor + ")";
  }

  private static String problemOfThisSystem() {
    if (!Platforms.IS_KNOWN) {
      return "that takes Linux on x86-64 or AArch64";
    }
    return kernelVersion() < 5005 ? "that takes Linux 5.5 or newer" : "";
  }

  /** 5005 for 5.5. */
  private static int kernelVersion() {
    String[] version = (System.getProperty("os.version") + ".0").split("\\D+", 3);
    return Integer.parseInt(version[0]) * 1000 + Integer.parseInt(version[1]);
  }

  private void spawn(List<String> argv) {
    SeccompFilter filter = SeccompFilter.prepare();
    StringArray words = new StringArray(argv.toArray(new String[0]), "UTF-8");
    StringArray environment = new StringArray(new String[0]);
    long program = words.getLong(0);
    ByteBuffer started = Libc.allocate(4);
    long startedAddress = Libc.addressOf(started);
    try (Memory actions = new Memory(1024);
        Memory attributes = new Memory(1024)) {
      Libc.posix_spawnattr_init(attributes);
      Libc.posix_spawnattr_setflags(attributes, EMPTY_SIGNAL_MASK);
      Libc.posix_spawn_file_actions_init(actions);
      for (int open = highestDescriptor() + SPARE_DESCRIPTORS; open >= 0; open--) {
        Libc.posix_spawn_file_actions_addclose(actions, open);
      }
      Thread filtered =
          Threads.create(
              "filter",
              () -> {
                descriptor = filter.install();
                installed.countDown();
                if (descriptor >= 0) {
                  Libc.posix_spawn(
                      startedAddress, program, actions, attributes, words, environment);
                }
              });
      thread.start();
      filtered.start();
      Uninterruptibles.joinUninterruptibly(filtered);
      Libc.posix_spawn_file_actions_destroy(actions);
      pid = started.getInt(0);
    }
  }

  private static int highestDescriptor() {
    int highest = 0;
    for (String name :
        Objects.requireNonNullElse(new File("/proc/self/fd").list(), new String[0])) {
      highest = Math.max(highest, Integer.parseInt(name));
    }
    return highest;
  }

  public int pid() {
    return pid;
  }

  /** Passes the calls on from now on, or to nobody. The last recorder has then had its last. */
  public synchronized void sendTo(@Nullable Consumer<Notification> next) {
    recorder = next;
  }

  private void listen() {
    Uninterruptibles.awaitUninterruptibly(installed);
    int listener = descriptor;
    if (listener < 0) {
      return;
    }
    Libc.ioctl(listener, SET_FLAGS, WAKE_ON_THE_SAME_PROCESSOR);
    // Before this version, only a poll ends when the last process has.
    boolean receivingEnds = kernelVersion() >= 6011;
    ByteBuffer waits = Libc.allocate(16);
    waits.putInt(0, listener).putShort(4, POLLIN).putInt(8, (int) stopper).putShort(12, POLLIN);
    long address = Libc.addressOf(waits);
    try {
      boolean isBusy = false;
      while (!isClosed) {
        if (!isBusy) {
          if (Libc.syscall(Libc.PPOLL, address, 2, 0) < 0) {
            continue;
          }
          if (waits.getShort(14) != 0 || (waits.getShort(6) & POLLIN) == 0) {
            return;
          }
        }
        boolean hasCall = call.receive(listener);
        if (hasCall) {
          handle();
          call.reply();
        }
        isBusy = hasCall && receivingEnds;
      }
    } finally {
      Libc.syscall(Libc.CLOSE, listener, 0, 0);
    }
  }

  private synchronized void handle() {
    if (!hasReadMemory && call.call() == SystemCall.EXECVE) {
      hasReadMemory = call.text(call.argument(0)) != null;
      if (!hasReadMemory) {
        call.fail(Libc.EPERM);
      }
    } else if (call.call() == SystemCall.SIGACTION) {
      ShellSignals.restartCalls(call);
    } else if (recorder != null) {
      recorder.accept(call);
    }
  }

  /** Kills the process. Any descendant that is left finds that its observed calls fail. */
  @Override
  public void close() {
    isClosed = true;
    try (Memory one = new Memory(Long.BYTES)) {
      one.setLong(0, 1);
      Libc.syscall(Libc.WRITE, stopper, Pointer.nativeValue(one), Long.BYTES);
    }
    if (pid != 0) {
      Libc.syscall(Libc.KILL, pid, 9, 0);
      while (Libc.syscall(Libc.WAIT, pid, 0, 0) < 0 && Libc.errno() == Libc.EINTR) {}
    }
    // A descendant that has escaped keeps the thread until its next call.
    Uninterruptibles.joinUninterruptibly(thread, Duration.ofMillis(200));
    sendTo(null);
    Libc.syscall(Libc.CLOSE, stopper, 0, 0);
  }
}
