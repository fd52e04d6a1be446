package dev.thunkgraph.commands.seccomp;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The few functions of Linux's C library that observing needs. Loading it loads JNA. */
@SuppressWarnings("IdentifierName")
public final class Libc {
  public static final boolean IS_ARM = Platform.isARM();

  static final long PPOLL = IS_ARM ? 73 : 271;
  static final long PRCTL = IS_ARM ? 167 : 157;
  static final long SECCOMP = IS_ARM ? 277 : 317;
  static final long READ_MEMORY = IS_ARM ? 270 : 310;
  static final long WRITE_MEMORY = IS_ARM ? 271 : 311;
  static final long EVENTFD = IS_ARM ? 19 : 290;
  static final long WRITE = IS_ARM ? 64 : 1;
  static final long CLOSE = IS_ARM ? 57 : 3;
  static final long WAIT = IS_ARM ? 260 : 61;
  public static final long GET_USER = IS_ARM ? 174 : 102;
  public static final long GET_GROUP = IS_ARM ? 176 : 104;
  public static final long KILL = IS_ARM ? 129 : 62;

  public static final int EPERM = 1;
  static final int ENOENT = 2;
  static final int EINTR = 4;
  static final int EACCES = 13;
  static final int EBUSY = 16;
  public static final int EINVAL = 22;
  static final int ENOSYS = 38;

  public static final int AT_FDCWD = -100;

  static {
    Native.register(Libc.class, Platform.C_LIBRARY_NAME);
  }

  private Libc() {}

  static native long syscall(long number, long a, long b, long c, long d, long e, long f);

  public static long syscall(long number, long a, long b, long c) {
    return syscall(number, a, b, c, 0, 0, 0);
  }

  /** JNA's cost grows with the arguments, and each observed call takes two of these. */
  static native int ioctl(int descriptor, long request, long argument);

  static native int posix_spawn(
      long pid, long program, Pointer actions, Pointer attributes, Pointer argv, Pointer env);

  static native int posix_spawn_file_actions_init(Pointer actions);

  static native int posix_spawn_file_actions_addclose(Pointer actions, int descriptor);

  static native int posix_spawn_file_actions_destroy(Pointer actions);

  static native int posix_spawnattr_init(Pointer attributes);

  static native int posix_spawnattr_setflags(Pointer attributes, short flags);

  static int errno() {
    return Native.getLastError();
  }

  /** Zeroed memory that the kernel can be given. */
  static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
  }

  static long addressOf(ByteBuffer buffer) {
    return Pointer.nativeValue(Native.getDirectBufferPointer(buffer));
  }
}
