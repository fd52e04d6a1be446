package dev.thunkgraph.hashing.code;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thunkgraph.hashing.Hash;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** A folder or jar on a class path. What is read is kept, and threads may race to read it. */
final class Entry {
  private static final String SERVICES = "META-INF/services/";

  final Path path;
  final boolean isJar;

  private final Loader loader;
  private final Map<String, String> classTexts = new ConcurrentHashMap<>();
  private volatile @Nullable JarFile jar;
  private volatile @Nullable NavigableSet<String> files;
  private volatile @Nullable Contents contents;
  private volatile @Nullable Hash checksums;

  Entry(Path path, Loader loader) {
    this.path = path;
    this.loader = loader;
    this.isJar = !Files.isDirectory(path);
  }

  /** A name for people, which outlasts an upgrade: {@code jar guava}. */
  String label() {
    String name = String.valueOf(path.getFileName());
    return isJar ? "jar " + name.replaceFirst("(-\\d.*)?\\.jar$", "") : "class folders";
  }

  /** The bytes of a file, or null if there is none. */
  byte @Nullable [] read(String name) {
    try {
      if (isJar) {
        JarEntry entry = jar().getJarEntry(name);
        if (entry == null) {
          return null;
        }
        try (InputStream in = jar().getInputStream(entry)) {
          return in.readAllBytes();
        }
      }
      Path file = path.resolve(name);
      if (!Files.isRegularFile(file)) {
        return null;
      }
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** The hash of one of its {@link #files}, of any size. */
  Hash hashOf(String name) {
    try (InputStream in =
        isJar
            ? jar().getInputStream(jar().getJarEntry(name))
            : Files.newInputStream(path.resolve(name))) {
      return Sum.of(in);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** The names of the interfaces that it offers providers of. */
  List<String> services() {
    List<String> names = new ArrayList<>();
    for (String file : filesUnder(SERVICES)) {
      names.add(file.substring(SERVICES.length()));
    }
    return names;
  }

  SortedSet<String> filesUnder(String prefix) {
    return files().subSet(prefix, prefix + Character.MAX_VALUE);
  }

  /** Refuses a class file that was written after it may have been loaded. */
  void requireUnchanged(String name) {
    try {
      loader.requireUnchanged(isJar ? path : path.resolve(name));
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** Whether a class file has these characters of modified UTF-8 anywhere in it. */
  boolean mentions(String classFile, String word) {
    String text = classTexts.get(classFile);
    if (text == null) {
      byte[] bytes = read(classFile);
      text = bytes == null ? "" : new String(bytes, ISO_8859_1);
      classTexts.put(classFile, text);
    }
    return text.contains(word);
  }

  /** The names of its files, but for Thunkgraph's own and those in hidden folders. */
  NavigableSet<String> files() {
    NavigableSet<String> names = files;
    if (names == null) {
      try {
        names = isJar ? listJar() : listFolder();
      } catch (IOException e) {
        throw unreadable(e);
      }
      for (String name : List.copyOf(names.subSet("dev/thunkgraph/", "dev/thunkgraph0"))) {
        String module = Origin.moduleOf(name.replace('/', '.'));
        if (module != null && read(module.replace('.', '/') + "/package-info.class") != null) {
          names.remove(name);
        }
      }
      // These tell how it was built, and often when.
      names.removeIf(name -> name.startsWith("META-INF/maven/"));
      names.remove(JarFile.MANIFEST_NAME);
      files = names;
    }
    return names;
  }

  Contents contents() {
    Contents known = contents;
    if (known == null) {
      known = new Contents(this);
      contents = known;
    }
    return known;
  }

  /** A hash of a jar's directory of sizes and checksums, for which nothing is inflated. */
  Hash checksums() {
    Hash known = checksums;
    if (known == null) {
      known = checksums(files());
      checksums = known;
    }
    return known;
  }

  Hash checksums(Collection<String> names) {
    Sum sum = new Sum();
    for (String name : names) {
      JarEntry entry = jar().getJarEntry(name);
      sum.add(name).add(entry.getSize()).add(entry.getCrc());
    }
    return sum.finish();
  }

  /** False for a file that is no jar, which a class loader passes over. */
  boolean isUsable() {
    try {
      return !isJar || jar().size() > 0;
    } catch (FingerprintException e) {
      if (e.getCause() instanceof ZipException) {
        return false;
      }
      throw e;
    }
  }

  /** The value of a main attribute of a jar's manifest, or the empty string. */
  String attribute(String name) {
    try {
      Manifest manifest = isJar ? jar().getManifest() : null;
      String value = manifest == null ? null : manifest.getMainAttributes().getValue(name);
      return value == null ? "" : value;
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  List<Path> manifestClassPath() {
    List<Path> paths = new ArrayList<>();
    for (String reference : attribute("Class-Path").split(" ", -1)) {
      try {
        Path found =
            reference.isEmpty() ? null : Loader.pathOf(path.toUri().resolve(reference).toURL());
        if (found != null) {
          paths.add(found);
        }
      } catch (IOException | IllegalArgumentException malformed) {
        // The class loader passes over it too.
      }
    }
    return paths;
  }

  private JarFile jar() {
    JarFile open = jar;
    if (open == null) {
      try {
        open = new JarFile(path.toFile(), false, ZipFile.OPEN_READ, Runtime.version());
        loader.requireUnchanged(path);
      } catch (IOException e) {
        throw unreadable(e);
      }
      jar = open;
    }
    return open;
  }

  private NavigableSet<String> listJar() {
    NavigableSet<String> names = new TreeSet<>();
    for (JarEntry entry : Collections.list(jar().entries())) {
      if (!entry.isDirectory()) {
        names.add(entry.getName());
      }
    }
    return names;
  }

  private NavigableSet<String> listFolder() throws IOException {
    NavigableSet<String> names = new TreeSet<>();
    Files.walkFileTree(
        path,
        Set.of(FileVisitOption.FOLLOW_LINKS),
        Integer.MAX_VALUE,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            // With the working folder on the class path, the store is among its files.
            return !folder.equals(path) && folder.getFileName().toString().startsWith(".")
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (attributes.isRegularFile()) {
              names.add(path.relativize(file).toString().replace(File.separatorChar, '/'));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) {
            // What cannot be listed, such as a loop of links, holds nothing more to load.
            return FileVisitResult.CONTINUE;
          }
        });
    return names;
  }

  private FingerprintException unreadable(IOException e) {
    return new FingerprintException("cannot read " + path + ": " + e, e);
  }
}
