package dev.thunkgraph.commands.observe;

import dev.thunkgraph.commands.seccomp.Libc;
import dev.thunkgraph.commands.seccomp.Notification;
import dev.thunkgraph.commands.seccomp.SystemCall;
import java.nio.ByteBuffer;
import java.time.Instant;

/**
 * Answers a {@code stat} call instead of the kernel, for folders and for large inputs that were not
 * copied. The kernel's answer would show details that the trace does not record, such as a folder's
 * size.
 */
final class StatEmulation {
  /** Where the fields lie in the structure that a call fills. */
  private record Layout(
      int links, int mode, int owner, int size, int blocks, int read, int written) {}

  private static final Layout EXTENDED = new Layout(16, 28, 20, 40, 48, 64, 112);
  private static final Layout PLAIN =
      Libc.IS_ARM ? new Layout(20, 16, 24, 48, 64, 72, 88) : new Layout(16, 24, 28, 48, 64, 72, 88);

  private static final int USER = (int) Libc.syscall(Libc.GET_USER, 0, 0, 0);
  private static final int GROUP = (int) Libc.syscall(Libc.GET_GROUP, 0, 0, 0);
  private static final int NOBODY = 65534;
  private static final int FOLDER_SIZE = 4096;
  private static final int BLOCK = 512;

  private StatEmulation() {}

  /** With the mode and the times of a copy. */
  static void ofLent(
      Notification call, SystemCall what, FileNamespace.Lent lent, boolean sandboxed) {
    ByteBuffer answer = call.stat(lent.source().toString());
    if (answer != null) {
      Layout layout = layoutOf(what);
      answer.putShort(layout.mode, (short) lent.mode()).putInt(layout.links, 1);
      Instant time = lent.time().toInstant();
      for (int at : new int[] {layout.read, layout.written}) {
        answer.putLong(at, time.getEpochSecond()).putLong(at + Long.BYTES, time.getNano());
      }
      send(call, what, answer, sandboxed);
    }
  }

  /**
   * With a size and a link count that say nothing of what it holds. Tools know a count of 1 from
   * the file systems that keep none.
   */
  static void ofFolder(Notification call, SystemCall what, String path, boolean sandboxed) {
    ByteBuffer answer = call.stat(path.concat("/"));
    if (answer != null) {
      Layout layout = layoutOf(what);
      answer.putInt(layout.links, 1).putLong(layout.size, FOLDER_SIZE);
      send(call, what, answer.putLong(layout.blocks, FOLDER_SIZE / BLOCK), sandboxed);
    }
  }

  private static Layout layoutOf(SystemCall what) {
    return what == SystemCall.STATX ? EXTENDED : PLAIN;
  }

  /** A sandbox knows only this process's user and group, by numbers of its own. */
  private static void send(
      Notification call, SystemCall what, ByteBuffer answer, boolean sandboxed) {
    if (sandboxed) {
      int owner = layoutOf(what).owner;
      int group = owner + Integer.BYTES;
      answer.putInt(owner, answer.getInt(owner) == USER ? FileNamespace.USER : NOBODY);
      answer.putInt(group, answer.getInt(group) == GROUP ? FileNamespace.USER : NOBODY);
    }
    if (call.write(call.argument(what.form.indexOf('b')), answer)) {
      call.succeed();
    }
  }
}
