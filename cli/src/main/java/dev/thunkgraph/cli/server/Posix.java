package dev.thunkgraph.cli.server;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.Platform;

/**
 * The system calls that the server needs and the JDK lacks. A failure gives -1, unless it throws.
 */
final class Posix {
  static final int WRITE_ONLY = 1;
  static final int READ_WRITE = 2;
  static final int NO_CONTROLLING_TERMINAL = 0x100;
  static final int NON_BLOCKING = 0x800;
  static final int SET_FLAGS = 4;
  static final int SIGKILL = 9;
  static final int SIGTERM = 15;
  static final long PIDFD_OPEN = 434;
  static final long PIDFD_GETFD = 438;

  private static final short POLLIN = 1;

  static {
    Native.register(Posix.class, Platform.C_LIBRARY_NAME);
  }

  private Posix() {}

  static native int open(String path, int flags);

  static native int close(int descriptor);

  static native long read(int descriptor, byte[] bytes, long count);

  static native long write(int descriptor, byte[] bytes, long count);

  static native int fcntl(int descriptor, int command, int argument);

  static native int dup2(int from, int to) throws LastErrorException;

  static native int mkfifo(String path, int mode);

  static native int chdir(String path);

  static native int umask(int mask);

  static native int setenv(String name, String value, int overwrite);

  static native int unsetenv(String name);

  static native int kill(int pid, int signal);

  static native int getpid();

  static native int geteuid();

  static native long syscall(long number, long a, long b, long c);

  private static native int poll(short[] descriptors, long count, int millis);

  /** Waits until a pipe can be read or, at its writing end, until it has no reader left. */
  static boolean awaitEvent(int descriptor, int millis) {
    // One struct pollfd, in little-endian order.
    short[] entry = {(short) descriptor, (short) (descriptor >>> 16), POLLIN, 0};
    return poll(entry, 1, millis) > 0;
  }
}
