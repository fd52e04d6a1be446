package dev.thunkgraph.hashing.code;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.module.ResolvedModule;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What is known of a class loader: its entries, and since when it may have loaded from them. */
final class Loader {
  private static final Map<@Nullable ClassLoader, Loader> KNOWN =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** The system gives a process's start only to about a second. */
  private static final long START_TOLERANCE_MILLIS = 2000;

  private final long firstSeen = System.currentTimeMillis();
  private final boolean startedWithJvm;
  private final Map<Path, Entry> entries = new ConcurrentHashMap<>();

  private Loader(@Nullable ClassLoader loader) {
    startedWithJvm = loader == ClassLoader.getSystemClassLoader() || launchesSource(loader);
  }

  static Loader of(Class<?> type) {
    return of(type.getClassLoader());
  }

  private static Loader of(@Nullable ClassLoader loader) {
    Loader fresh = new Loader(loader);
    Loader known = KNOWN.putIfAbsent(loader, fresh);
    return known == null ? fresh : known;
  }

  static boolean launchesSource(@Nullable ClassLoader loader) {
    return loader != null && loader.getClass().getName().startsWith("com.sun.tools.javac.launcher");
  }

  /** The folders and jars that {@code type} can load from, in the order of search. */
  static List<Entry> classPath(Class<?> type) {
    Numbering<Entry> found = declared(type.getClassLoader());
    Entry own = Origin.of(type).entry;
    if (own != null) {
      found.add(own);
    }
    return found.items();
  }

  static Numbering<Entry> declared(@Nullable ClassLoader last) {
    List<ClassLoader> chain = new ArrayList<>();
    for (ClassLoader at = last; at != null; at = at.getParent()) {
      chain.add(0, at);
    }
    Numbering<Entry> found = new Numbering<>();
    for (ClassLoader loader : chain) {
      Numbering<Path> paths = new Numbering<>();
      for (Path path : declaredPaths(loader)) {
        paths.add(path.toAbsolutePath().normalize());
      }
      for (int i = 0; i < paths.items().size(); i++) {
        Path path = paths.items().get(i);
        if (Files.exists(path) && of(loader).entry(path).isUsable()) {
          Entry entry = of(loader).entry(path);
          found.add(entry);
          entry.manifestClassPath().forEach(paths::add);
        }
      }
    }
    return found;
  }

  private static List<Path> declaredPaths(ClassLoader loader) {
    List<Path> paths = new ArrayList<>();
    if (loader instanceof URLClassLoader urls) {
      for (URL url : urls.getURLs()) {
        Path path = pathOf(url);
        if (path != null) {
          paths.add(path);
        }
      }
    } else if (loader == ClassLoader.getSystemClassLoader()) {
      paths.addAll(modulePaths());
      for (String path : System.getProperty("java.class.path", "").split(File.pathSeparator, -1)) {
        if (!path.isEmpty()) {
          paths.add(Path.of(path));
        }
      }
    }
    return paths;
  }

  /** The module path names folders of modules too, so this asks for the modules themselves. */
  private static SortedSet<Path> modulePaths() {
    SortedSet<Path> paths = new TreeSet<>();
    if (System.getProperty("jdk.module.path") != null) {
      for (ResolvedModule module : ModuleLayer.boot().configuration().modules()) {
        URI location = module.reference().location().orElse(null);
        if (location != null && location.getScheme().equals("file")) {
          paths.add(Path.of(location));
        }
      }
    }
    return paths;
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

  Entry entry(Path path) {
    try {
      Entry fresh = new Entry(path.toRealPath(), this);
      Entry known = entries.putIfAbsent(fresh.path, fresh);
      return known == null ? fresh : known;
    } catch (IOException e) {
      throw new FingerprintException(path + " is gone from the class path", e);
    }
  }

  /** Refuses a file that may no longer hold what the JVM loaded. Call it after reading the file. */
  void requireUnchanged(Path file) throws IOException {
    // Copying and unpacking can keep a modification time, but never a change time.
    boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
    long changed =
        ((FileTime) Files.getAttribute(file, unix ? "unix:ctime" : "lastModifiedTime")).toMillis();
    if (changed > firstSeen || (startedWithJvm && isAfterJvmStart(changed))) {
      throw rewritten(file.toString());
    }
  }

  static FingerprintException rewritten(String what) {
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
