package dev.thunkgraph.commands.seccomp;

import java.nio.ByteBuffer;

/** The seccomp BPF program that suspends each {@link SystemCall} and reports it to a listener. */
final class SeccompFilter {
  static final int ARCHITECTURE = Libc.IS_ARM ? 0xC00000B7 : 0xC000003E;

  private static final int LOAD = 0x20;
  private static final int IF_EQUAL = 0x15;
  private static final int IF_AT_LEAST = 0x35;
  private static final int RETURN = 0x06;
  private static final int ALLOW = 0x7FFF0000;
  private static final int NOTIFY = 0x7FC00000;
  private static final int FAIL = 0x00050000;

  private static final int X32_CALLS = 0x40000000;
  private static final int IO_URING_SETUP = 425;
  private static final int SIGCHLD = 17;

  private static final int NO_NEW_PRIVILEGES = 38;
  private static final int SET_FILTER = 1;
  private static final int SPECULATE_AS_BEFORE = 4;
  private static final int WITH_LISTENER = 8;
  private static final int UNINTERRUPTED_ONCE_RECEIVED = 32;

  private static final int HEAD = 16;
  private static final ByteBuffer PROGRAM = assemble();
  private static final long ADDRESS = Libc.addressOf(PROGRAM);

  private SeccompFilter() {}

  /** Loads all that {@link #install} needs, which must then open no file. */
  static SeccompFilter prepare() {
    return new SeccompFilter();
  }

  /** Filters this thread and all that it starts. Gives the listener, or the negative errno. */
  int install() {
    int flags = WITH_LISTENER | SPECULATE_AS_BEFORE;
    Libc.syscall(Libc.PRCTL, NO_NEW_PRIVILEGES, 1, 0);
    long listener =
        Libc.syscall(Libc.SECCOMP, SET_FILTER, flags | UNINTERRUPTED_ONCE_RECEIVED, ADDRESS);
    if (listener < 0 && Libc.errno() == Libc.EINVAL) {
      listener = Libc.syscall(Libc.SECCOMP, SET_FILTER, flags, ADDRESS);
    }
    return listener < 0 ? -Libc.errno() : (int) listener;
  }

  private static ByteBuffer assemble() {
    ByteBuffer code = Libc.allocate(4096).position(HEAD);
    add(code, LOAD, 0, 0, 4);
    add(code, IF_EQUAL, 1, 0, ARCHITECTURE);
    add(code, RETURN, 0, 0, NOTIFY);
    add(code, LOAD, 0, 0, 0);
    add(code, IF_AT_LEAST, 0, 1, X32_CALLS);
    add(code, RETURN, 0, 0, NOTIFY);
    // A ring opens files with no call to see. Programs fall back on plain calls.
    add(code, IF_EQUAL, 0, 1, IO_URING_SETUP);
    add(code, RETURN, 0, 0, FAIL | Libc.ENOSYS);
    addByArgument(code, SystemCall.SIGACTION, 0, SIGCHLD, NOTIFY, ALLOW);
    // Its sixth argument is the length of an address, which a connected socket does without.
    addByArgument(code, SystemCall.SENDTO, 5, 0, ALLOW, NOTIFY);
    for (SystemCall call : SystemCall.values()) {
      if (call.number >= 0) {
        add(code, IF_EQUAL, 0, 1, call.number);
        add(code, RETURN, 0, 0, NOTIFY);
      }
    }
    add(code, RETURN, 0, 0, ALLOW);
    return code.putShort(0, (short) ((code.position() - HEAD) / 8))
        .putLong(8, Libc.addressOf(code) + HEAD);
  }

  private static void addByArgument(
      ByteBuffer code, SystemCall call, int argument, int value, int ifEqual, int otherwise) {
    add(code, IF_EQUAL, 0, 4, call.number);
    add(code, LOAD, 0, 0, 16 + 8 * argument);
    add(code, IF_EQUAL, 0, 1, value);
    add(code, RETURN, 0, 0, ifEqual);
    add(code, RETURN, 0, 0, otherwise);
  }

  private static void add(ByteBuffer code, int operation, int ifTrue, int ifFalse, int operand) {
    code.putShort((short) operation).put((byte) ifTrue).put((byte) ifFalse).putInt(operand);
  }
}
