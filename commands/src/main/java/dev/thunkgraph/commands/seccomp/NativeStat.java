package dev.thunkgraph.commands.seccomp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.files.FileStat;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Takes a file's {@link FileStat} with one direct system call. The JDK fills a map for a file that
 * exists and throws for one that does not, and an observed command waits for hundreds of these
 * look-ups.
 */
public final class NativeStat {
  private static final int AT_SYMLINK_NOFOLLOW = 0x100;
  private static final int O_CLOEXEC = 0x80000;
  private static final int O_PATH = 0x200000;
  private static final int BASIC_FIELDS = 0x7FF;
  private static final int PATH = 256;
  private static final int MAX_PATH = 4096;
  private static final long SECOND = 1_000_000_000;

  private static final ThreadLocal<NativeStat> OF_THREAD = ThreadLocal.withInitial(NativeStat::new);

  private final ByteBuffer buffer = Libc.allocate(PATH + MAX_PATH);
  private final long address = Libc.addressOf(buffer);

  private NativeStat() {}

  public static @Nullable FileStat of(Path path) {
    FileStat stat = OF_THREAD.get().stat(Libc.AT_FDCWD, path.toString());
    return stat != null || Libc.errno() == Libc.ENOENT ? stat : FileStat.ifReachable(path);
  }

  /** Of a path from a folder that {@link #open} has opened; null after any failure. */
  public static @Nullable FileStat in(int folder, String path) {
    return OF_THREAD.get().stat(folder, path);
  }

  /** A descriptor for a folder, or -1 if there is none or this machine has no such calls. */
  public static int open(Path folder) {
    if (!Platforms.IS_KNOWN || folder.toString().indexOf('\uFFFD') >= 0) {
      return -1;
    }
    try {
      long text = OF_THREAD.get().put(folder.toAbsolutePath().toString());
      return (int) Libc.syscall(SystemCall.OPENAT.number, Libc.AT_FDCWD, text, O_PATH | O_CLOEXEC);
    } catch (LinkageError withoutJna) {
      return -1;
    }
  }

  public static void close(int folder) {
    Libc.syscall(Libc.CLOSE, folder, 0, 0);
  }

  /**
   * The address of a path as the kernel takes it. One that is too long is empty, and so not found.
   */
  private long put(String path) {
    byte[] name = path.getBytes(UTF_8);
    int length = name.length < MAX_PATH ? name.length : 0;
    buffer.put(PATH, name, 0, length).put(PATH + length, (byte) 0);
    return address + PATH;
  }

  private @Nullable FileStat stat(int folder, String path) {
    if (Libc.syscall(
            SystemCall.STATX.number,
            folder,
            put(path),
            AT_SYMLINK_NOFOLLOW,
            BASIC_FIELDS,
            address,
            0)
        < 0) {
      return null;
    }
    int mode = Short.toUnsignedInt(buffer.getShort(28));
    return new FileStat(
        mode, buffer.getLong(40), timeAt(112), timeAt(96), device(), buffer.getLong(32));
  }

  private long timeAt(int at) {
    return buffer.getLong(at) * SECOND + buffer.getInt(at + Long.BYTES);
  }

  /** The major and minor numbers, packed as {@code stat} gives them. */
  private long device() {
    long major = Integer.toUnsignedLong(buffer.getInt(136));
    long minor = Integer.toUnsignedLong(buffer.getInt(140));
    return (minor & 0xFF) | (major << 8) | ((minor & ~0xFFL) << 12);
  }
}
