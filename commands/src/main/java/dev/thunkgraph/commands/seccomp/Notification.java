package dev.thunkgraph.commands.seccomp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One system call in which an observed process is suspended. It gives access to the call's
 * arguments and the caller's memory, and sends the reply. Only the listener's thread may use it.
 */
public final class Notification {
  private static final long RECEIVE = 0xC0502100L;
  private static final long SEND = 0xC0182101L;
  private static final long IS_WAITING = 0x80082102L;
  private static final int GO_ON = 1;

  // The parts of the one buffer.
  private static final int REQUEST_SIZE = 80;
  private static final int REPLY = 128;
  private static final int VECTORS = 192;
  private static final int DATA = 256;
  private static final int DATA_SIZE = 8192;
  private static final int PATH = DATA + DATA_SIZE;

  private static final int PAGE = 4096;

  /** Most paths are shorter, and copying more takes longer. */
  private static final int FIRST_READ = 256;

  private final ByteBuffer buffer = Libc.allocate(PATH + 3 * PAGE);
  private final long address = Libc.addressOf(buffer);
  private final byte[] text = new byte[DATA_SIZE];
  private int listener;
  private boolean goesOn;
  private int error;
  private boolean wasRefused;

  /** False if the call has been interrupted meanwhile. */
  boolean receive(int from) {
    listener = from;
    goesOn = true;
    error = 0;
    wasRefused = false;
    for (int at = 0; at < REQUEST_SIZE; at += Long.BYTES) {
      buffer.putLong(at, 0);
    }
    return Libc.ioctl(from, RECEIVE, address) == 0;
  }

  void reply() {
    buffer.putLong(REPLY, buffer.getLong(0)).putLong(REPLY + 8, 0);
    buffer.putInt(REPLY + 16, -error).putInt(REPLY + 20, goesOn ? GO_ON : 0);
    Libc.ioctl(listener, SEND, address + REPLY);
  }

  /** The call is not made, and gives this errno. */
  public void fail(int errno) {
    goesOn = false;
    error = errno;
  }

  /** The call is not made, and gives 0. */
  public void succeed() {
    fail(0);
  }

  /** Null for a call of another architecture. */
  public @Nullable SystemCall call() {
    return buffer.getInt(20) == SeccompFilter.ARCHITECTURE
        ? SystemCall.of(buffer.getInt(16))
        : null;
  }

  /** The calling thread, as this process numbers it. */
  public int pid() {
    return buffer.getInt(8);
  }

  public long argument(int index) {
    return buffer.getLong(32 + Long.BYTES * index);
  }

  /** Whether the caller has kept this process from its memory or its links. */
  public boolean wasRefused() {
    return wasRefused;
  }

  /** The start of a C string of the caller's, as long as any path; null if it cannot be read. */
  public @Nullable String text(long from) {
    for (int length = 0; length < PAGE; ) {
      int wanted =
          (int) Math.min(length == 0 ? FIRST_READ : PAGE, PAGE - ((from + length) & (PAGE - 1)));
      if (!transfer(Libc.READ_MEMORY, from + length, wanted)) {
        return null;
      }
      buffer.get(DATA, text, length, wanted);
      for (int end = length + wanted; length < end; length++) {
        if (text[length] == 0) {
          return new String(text, 0, length, UTF_8);
        }
      }
    }
    return new String(text, 0, PAGE, UTF_8);
  }

  /** The texts of a list that ends with a null pointer. */
  public List<String> texts(long from) {
    Window pointers = new Window();
    Window characters = new Window();
    List<String> texts = new ArrayList<>();
    for (long item = from, start; (start = pointers.longAt(item)) != 0; item += Long.BYTES) {
      int length = 0;
      while (length < PAGE && (text[length] = characters.byteAt(start + length)) != 0) {
        length++;
      }
      texts.add(new String(text, 0, length, UTF_8));
    }
    return texts;
  }

  /** The page of the caller's memory that was read last. What cannot be read is zeros. */
  private final class Window {
    private final byte[] page = new byte[PAGE];
    private long start = -1;

    byte byteAt(long at) {
      if ((at & -PAGE) != start) {
        start = at & -PAGE;
        if (start != 0 && transfer(Libc.READ_MEMORY, start, PAGE)) {
          buffer.get(DATA, page);
        } else {
          Arrays.fill(page, (byte) 0);
        }
      }
      return page[(int) (at - start)];
    }

    long longAt(long at) {
      long value = 0;
      for (int i = Long.BYTES - 1; i >= 0; i--) {
        value = (value << Byte.SIZE) | Byte.toUnsignedInt(byteAt(at + i));
      }
      return value;
    }
  }

  public @Nullable ByteBuffer bytes(long from, int length) {
    return transfer(Libc.READ_MEMORY, from, length) ? copyOfData(length) : null;
  }

  public boolean write(long to, ByteBuffer bytes) {
    buffer.put(DATA, bytes, 0, bytes.capacity());
    return Libc.ioctl(listener, IS_WAITING, address) == 0
        && transfer(Libc.WRITE_MEMORY, to, bytes.capacity());
  }

  private boolean transfer(long direction, long remote, int length) {
    buffer.putLong(VECTORS, address + DATA).putLong(VECTORS + 8, length);
    buffer.putLong(VECTORS + 16, remote).putLong(VECTORS + 24, length);
    long vectors = address + VECTORS;
    long done = Libc.syscall(direction, pid(), vectors, 1, vectors + 16, 1, 0);
    wasRefused |= done < 0 && Libc.errno() == Libc.EPERM;
    return done == length;
  }

  private ByteBuffer copyOfData(int length) {
    byte[] copy = new byte[length];
    buffer.get(DATA, copy);
    return ByteBuffer.wrap(copy).order(ByteOrder.nativeOrder());
  }

  /** The text of a link; empty if something else is there, and null if nothing can be reached. */
  public @Nullable String readLink(String path) {
    long length =
        Libc.syscall(
            SystemCall.READLINKAT.number, Libc.AT_FDCWD, put(path), address + DATA, PAGE, 0, 0);
    if (length < 0) {
      return Libc.errno() == Libc.EINVAL ? "" : null;
    }
    buffer.get(DATA, text, 0, (int) length);
    return new String(text, 0, (int) length, UTF_8);
  }

  /** The path of one of the caller's descriptors, or of its working folder. */
  public @Nullable String pathOf(int descriptor) {
    String path =
        readLink("/proc/" + pid() + (descriptor == Libc.AT_FDCWD ? "/cwd" : "/fd/" + descriptor));
    wasRefused |= path == null && Libc.errno() == Libc.EACCES;
    return path != null && path.startsWith("/") ? path : null;
  }

  /** What the caller's kind of stat gives for a path of this process. */
  public @Nullable ByteBuffer stat(String path) {
    boolean isExtended = call() == SystemCall.STATX;
    long data = address + DATA;
    long result =
        isExtended
            ? Libc.syscall(
                SystemCall.STATX.number, Libc.AT_FDCWD, put(path), 0, argument(3), data, 0)
            : Libc.syscall(SystemCall.FSTATAT.number, Libc.AT_FDCWD, put(path), data, 0, 0, 0);
    return result < 0 ? null : copyOfData(isExtended ? 256 : Libc.IS_ARM ? 128 : 144);
  }

  private long put(String path) {
    byte[] bytes = path.getBytes(UTF_8);
    buffer.put(PATH, bytes).put(PATH + bytes.length, (byte) 0);
    return address + PATH;
  }
}
