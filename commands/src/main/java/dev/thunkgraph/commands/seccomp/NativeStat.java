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
  private static final int BASIC_FIELDS = 0x7FF;
  private static final int PATH = 256;
  private static final int MAX_PATH = 4096;
  private static final long SECOND = 1_000_000_000;

  private static final ThreadLocal<NativeStat> OF_THREAD = ThreadLocal.withInitial(NativeStat::new);

  private final ByteBuffer buffer = Libc.allocate(PATH + MAX_PATH);
  private final long address = Libc.addressOf(buffer);

  private NativeStat() {}

  public static @Nullable FileStat of(Path path) {
    return OF_THREAD.get().stat(path);
  }

  private @Nullable FileStat stat(Path path) {
    byte[] name = path.toString().getBytes(UTF_8);
    if (name.length >= MAX_PATH) {
      return null;
    }
    buffer.put(PATH, name).put(PATH + name.length, (byte) 0);
    long text = address + PATH;
    if (Libc.syscall(
            SystemCall.STATX.number,
            Libc.AT_FDCWD,
            text,
            AT_SYMLINK_NOFOLLOW,
            BASIC_FIELDS,
            address,
            0)
        < 0) {
      return Libc.errno() == Libc.ENOENT ? null : FileStat.ifReachable(path);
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
