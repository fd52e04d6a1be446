package dev.thunkgraph.store.rocks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.files.UserCache;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;
import java.util.zip.ZipEntry;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;
import org.rocksdb.util.Environment;

/**
 * Loads RocksDB's native code from the user's cache folder. Left to itself, RocksDB unpacks it on
 * every start, which takes longer than all the rest, and leaves the copy behind after a kill.
 */
public final class NativeLibrary {
  private static boolean isLoaded;

  /** After one failure, RocksDB takes that attempt to be still going on. */
  private static @Nullable String failure;

  private NativeLibrary() {}

  public static synchronized void load() {
    if (isLoaded) {
      return;
    }
    if (failure != null) {
      throw new StoreException(failure);
    }
    tellWhichLibc();
    try {
      RocksDB.loadLibrary(List.of(unpacked().toString()));
    } catch (IOException
        | InvalidPathException
        | UnsupportedOperationException
        | UnsatisfiedLinkError noCache) {
      try {
        RocksDB.loadLibrary();
      } catch (UnsatisfiedLinkError | RuntimeException noTemp) {
        failure = advice(noCache, Objects.requireNonNullElse(noTemp.getCause(), noTemp));
        throw new StoreException(failure, noTemp);
      }
    }
    isLoaded = true;
  }

  private static String advice(Throwable ofCache, Throwable ofTemp) {
    return "cannot load RocksDB's native library from the cache folder ("
        + ofCache.getMessage()
        + ") or from the temporary folder ("
        + ofTemp.getMessage()
        + "): set XDG_CACHE_HOME to a folder of your own that has room and is not mounted noexec";
  }

  /** RocksDB would start a shell, ldd and grep to find out, though this process knows already. */
  private static void tellWhichLibc() {
    try (InputStream maps = new FileInputStream("/proc/self/maps")) {
      Field isMusl = Environment.class.getDeclaredField("MUSL_LIBC");
      isMusl.setAccessible(true);
      isMusl.set(null, new String(maps.readAllBytes(), UTF_8).contains("/ld-musl-"));
    } catch (IOException | ReflectiveOperationException | RuntimeException e) {
      // Then RocksDB finds out in its own way.
    }
  }

  /** The folder that holds the library, named after its checksum in the jar. */
  private static Path unpacked() throws IOException {
    URL source =
        RocksDB.class.getResource("/".concat(Environment.getJniLibraryFileName("rocksdb")));
    if (source == null || !(source.openConnection() instanceof JarURLConnection jar)) {
      throw new IOException("the library is not in a jar");
    }
    ZipEntry entry = jar.getJarEntry();
    Path folder = privateFolder().resolve("rocksdb-".concat(Long.toHexString(entry.getCrc())));
    // This is the name that loadLibrary looks for, though not the one in the jar.
    Path library = folder.resolve(Environment.getJniLibraryFileName("rocksdbjni"));
    if (library.toFile().length() != entry.getSize()) {
      Path partial = Files.createTempFile(Files.createDirectories(folder), "partial", null);
      try (InputStream in = jar.getInputStream();
          FileOutputStream out = new FileOutputStream(partial.toFile())) {
        in.transferTo(out);
        out.getFD().sync();
        Files.move(partial, library, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(partial);
      }
    }
    return folder;
  }

  /** Code is loaded only from where nobody else can write. */
  private static Path privateFolder() throws IOException {
    Path folder = UserCache.folder().resolve("native");
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
    PosixFileAttributes found =
        Files.readAttributes(folder, PosixFileAttributes.class, NOFOLLOW_LINKS);
    if (!found.owner().getName().equals(System.getProperty("user.name"))
        || found.permissions().contains(PosixFilePermission.GROUP_WRITE)
        || found.permissions().contains(PosixFilePermission.OTHERS_WRITE)) {
      throw new IOException("others can write to the cache");
    }
    return folder;
  }
}
