package dev.thunkgraph.commands.seccomp;

import org.jspecify.annotations.Nullable;

/**
 * The system calls that are observed, with their numbers on x86-64 and on AArch64.
 *
 * <p>A call's form has a letter for each argument: {@code d} is the folder or file that the next
 * path starts from, {@code p} a path, {@code f} flags, {@code b} a buffer for the answer, and
 * {@code -} anything else.
 */
public enum SystemCall {
  OPEN(2, -1, Effect.OPEN, "pf"),
  OPENAT(257, 56, Effect.OPEN, "dpf"),
  OPENAT2(437, 437, Effect.OPEN, "dpf"),
  CREAT(85, -1, Effect.OPEN, "p"),
  STAT(4, -1, Effect.STAT, "pb"),
  FSTAT(5, 80, Effect.STAT, "db"),
  LSTAT(6, -1, Effect.STAT, "pb"),
  FSTATAT(262, 79, Effect.STAT, "dpbf"),
  STATX(332, 291, Effect.STAT, "dpf-b"),
  ACCESS(21, -1, Effect.LOOK, "p"),
  FACCESSAT(269, 48, Effect.LOOK, "dp"),
  FACCESSAT2(439, 439, Effect.LOOK, "dp-f"),
  CHDIR(80, 49, Effect.LOOK, "p"),
  FCHDIR(81, 50, Effect.LOOK, "d"),
  STATFS(137, 43, Effect.LOOK, "p"),
  GETXATTR(191, 8, Effect.LOOK, "p"),
  LGETXATTR(192, 9, Effect.LOOK, "p"),
  READLINK(89, -1, Effect.READ_LINK, "p"),
  READLINKAT(267, 78, Effect.READ_LINK, "dp"),
  EXECVE(59, 221, Effect.EXECUTE, "p"),
  EXECVEAT(322, 281, Effect.EXECUTE, "dp--f"),
  MKDIR(83, -1, Effect.CREATE, "p"),
  MKDIRAT(258, 34, Effect.CREATE, "dp"),
  MKNOD(133, -1, Effect.CREATE, "p"),
  MKNODAT(259, 33, Effect.CREATE, "dp"),
  SYMLINK(88, -1, Effect.CREATE, "-p"),
  SYMLINKAT(266, 36, Effect.CREATE, "-dp"),
  UNLINK(87, -1, Effect.REMOVE, "p"),
  UNLINKAT(263, 35, Effect.REMOVE, "dpf"),
  RMDIR(84, -1, Effect.REMOVE, "p"),
  RENAME(82, -1, Effect.RENAME, "pp"),
  RENAMEAT(264, 38, Effect.RENAME, "dpdp"),
  RENAMEAT2(316, 276, Effect.RENAME, "dpdpf"),
  LINK(86, -1, Effect.LINK, "pp"),
  LINKAT(265, 37, Effect.LINK, "dpdpf"),
  TRUNCATE(76, 45, Effect.ALTER, "p"),
  CHMOD(90, -1, Effect.ALTER, "p"),
  FCHMOD(91, 52, Effect.ALTER, "d"),
  FCHMODAT(268, 53, Effect.ALTER, "dp"),
  FCHMODAT2(452, 452, Effect.ALTER, "dp-f"),
  CHOWN(92, -1, Effect.ALTER, "p"),
  FCHOWN(93, 55, Effect.ALTER, "d"),
  LCHOWN(94, -1, Effect.ALTER, "p"),
  FCHOWNAT(260, 54, Effect.ALTER, "dp--f"),
  UTIME(132, -1, Effect.ALTER, "p"),
  UTIMES(235, -1, Effect.ALTER, "p"),
  FUTIMESAT(261, -1, Effect.ALTER, "dp"),
  UTIMENSAT(280, 88, Effect.ALTER, "dp-f"),
  SETXATTR(188, 5, Effect.ALTER, "p"),
  LSETXATTR(189, 6, Effect.ALTER, "p"),
  FSETXATTR(190, 7, Effect.ALTER, "d"),
  SETXATTRAT(463, 463, Effect.ALTER, "dpf"),
  BIND(49, 200, Effect.SOCKET, ""),
  CONNECT(42, 203, Effect.SOCKET, ""),
  SENDTO(44, 206, Effect.SOCKET, ""),
  SENDMSG(46, 211, Effect.SOCKET, ""),
  SENDMMSG(307, 269, Effect.SOCKET, ""),
  SHMGET(29, 194, Effect.SHARE, ""),
  SEMGET(64, 190, Effect.SHARE, ""),
  MSGGET(68, 186, Effect.SHARE, ""),
  MQ_OPEN(240, 180, Effect.SHARE, ""),
  ADD_KEY(248, 217, Effect.SHARE, ""),
  SETSID(112, 157, Effect.DETACH, ""),
  SETPGID(109, 154, Effect.DETACH, ""),
  MOUNT(165, 40, Effect.ESCAPE, ""),
  MOVE_MOUNT(429, 429, Effect.ESCAPE, ""),
  CHROOT(161, 51, Effect.ESCAPE, ""),
  PIVOT_ROOT(155, 41, Effect.ESCAPE, ""),
  SETNS(308, 268, Effect.ESCAPE, ""),
  OPEN_BY_HANDLE(304, 265, Effect.ESCAPE, ""),
  SIGACTION(13, 134, Effect.HANDLE_SIGNAL, "");

  public enum Effect {
    OPEN,
    STAT,
    LOOK,
    READ_LINK,
    EXECUTE,
    CREATE,
    REMOVE,
    RENAME,
    LINK,
    ALTER,
    SOCKET,
    /** Makes something in the kernel that outlasts its process. */
    SHARE,
    /** Leaves the command's process group. */
    DETACH,
    /** After it, paths no longer mean what they did. */
    ESCAPE,
    HANDLE_SIGNAL
  }

  private static final @Nullable SystemCall[] BY_NUMBER = new SystemCall[512];

  static {
    for (SystemCall call : values()) {
      if (call.number >= 0) {
        BY_NUMBER[call.number] = call;
      }
    }
  }

  /** Negative if this architecture has no such call. */
  final int number;

  public final Effect effect;
  public final String form;

  SystemCall(int onX86, int onArm, Effect effect, String form) {
    this.number = Libc.IS_ARM ? onArm : onX86;
    this.effect = effect;
    this.form = form;
  }

  static @Nullable SystemCall of(int number) {
    return number >= 0 && number < BY_NUMBER.length ? BY_NUMBER[number] : null;
  }

  /** Whether it acts on a link itself, whatever its flags are. */
  public boolean stopsAtALink() {
    return this == LSTAT || this == LGETXATTR || this == LCHOWN || this == LSETXATTR;
  }
}
