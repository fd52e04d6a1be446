package dev.thunkgraph.hashing.classpath;

import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.hashing.files.FileStat;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The class path entries of one class loader. It also remembers when the loader was first seen, to
 * detect a class file that was rewritten after it may have been loaded.
 */
public final class LoaderEntries {
  private static final Map<@Nullable ClassLoader, LoaderEntries> KNOWN =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** The system gives a process's start only to about a second. */
  private static final long START_TOLERANCE_MILLIS = 2000;

  private final long firstSeen = System.currentTimeMillis();
  private final boolean startedWithJvm;
  private final Map<String, ClassPathEntry> entries = new ConcurrentHashMap<>();
  private final Map<String, ClassPath> classPaths = new ConcurrentHashMap<>();

  private LoaderEntries(@Nullable ClassLoader loader) {
    startedWithJvm = loader == ClassLoader.getSystemClassLoader() || launchesSource(loader);
  }

  public static LoaderEntries of(Class<?> type) {
    return of(type.getClassLoader());
  }

  static LoaderEntries of(@Nullable ClassLoader loader) {
    LoaderEntries fresh = new LoaderEntries(loader);
    LoaderEntries known = KNOWN.putIfAbsent(loader, fresh);
    return known == null ? fresh : known;
  }

  static boolean launchesSource(@Nullable ClassLoader loader) {
    return loader != null && loader.getClass().getName().startsWith("com.sun.tools.javac.launcher");
  }

  /** The folders and jars that {@code type}, a class of this loader, can load from. */
  public ClassPath classPath(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    ClassPathEntry own =
        loader instanceof URLClassLoader || startedWithJvm ? null : ClassOrigin.of(type).entry;
    ClassPath fresh = new ClassPath(loader, own);
    return Objects.requireNonNullElse(
        classPaths.putIfAbsent(own == null ? "" : own.id, fresh), fresh);
  }

  static @Nullable Path pathOf(@Nullable URL url) {
    if (url == null || !url.getProtocol().equals("file")) {
      return null;
    }
    try {
      return Path.of(url.toURI());
    } catch (URISyntaxException | IllegalArgumentException unescaped) {
      return Path.of(url.getPath());
    }
  }

  /** Null if nothing is there. */
  public @Nullable ClassPathEntry entry(Path path) {
    try {
      return intern(new ClassPathEntry(path.toRealPath(), null, this));
    } catch (IOException absent) {
      return null;
    }
  }

  /** Null unless it is a file, a folder, or lies in a jar, as those of a Spring Boot jar do. */
  @Nullable ClassPathEntry entry(URL url) {
    ClassPathEntry known = entries.get(url.toString());
    known = known != null ? known : find(url);
    if (known != null) {
      entries.putIfAbsent(url.toString(), known);
    }
    return known;
  }

  private @Nullable ClassPathEntry find(URL url) {
    if (!url.getProtocol().equals("jar")) {
      Path path = pathOf(url);
      return path == null ? null : entry(path);
    }
    // As in jar:nested:/app.jar/!BOOT-INF/lib/guava.jar!/
    String outer = url.getPath().replaceFirst("^\\w+:", "file:").replaceFirst("/?!.*", "");
    try {
      return intern(new ClassPathEntry(Path.of(new URI(outer)).toRealPath(), url, this));
    } catch (IOException | URISyntaxException | IllegalArgumentException notOnDisk) {
      return null;
    }
  }

  private ClassPathEntry intern(ClassPathEntry fresh) {
    return Objects.requireNonNullElse(entries.putIfAbsent(fresh.id, fresh), fresh);
  }

  /** Refuses a file that may no longer hold what the JVM loaded. Call it after reading the file. */
  void requireUnchanged(Path file) {
    FileStat stat = FileStat.ofTarget(file);
    long changed = stat == null ? 0 : TimeUnit.NANOSECONDS.toMillis(stat.ctime());
    if (changed > firstSeen || (startedWithJvm && isAfterJvmStart(changed))) {
      throw rewritten(file.toString());
    }
  }

  public static FingerprintException rewritten(String what) {
    return new FingerprintException(
        what
            + " changed on disk while this program ran, so it may not be the code that is loaded;"
            + " start the program again");
  }

  private static boolean isAfterJvmStart(long millis) {
    // The exact time is slow to load, so only files from around the start ask for it.
    return millis > Start.ROUGHLY - START_TOLERANCE_MILLIS
        && millis > ManagementFactory.getRuntimeMXBean().getStartTime();
  }

  private static final class Start {
    static final long ROUGHLY =
        ProcessHandle.current().info().startInstant().orElse(Instant.EPOCH).toEpochMilli();
  }
}
