package dev.thunkgraph.hashing.identity;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytecode.HashBuilder;
import dev.thunkgraph.hashing.bytecode.StringPattern;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import dev.thunkgraph.hashing.classpath.ClassPathEntry;
import dev.thunkgraph.hashing.classpath.LoaderEntries;
import dev.thunkgraph.hashing.classpath.ResourceFiles;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.hashing.libraries.OwnCode;
import dev.thunkgraph.hashing.reach.ProgramSearch;
import dev.thunkgraph.hashing.state.StateWatch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Adds to an identity the resources in class path folders that its code can read, and watches them.
 * Resources in jars are part of the summary of its libraries.
 */
final class FolderResources {

  private FolderResources() {}

  static void addFolders(OwnCode own, SortedSet<String> patterns, Identity identity) {
    List<ClassPathEntry> folders = new ArrayList<>(own.classPath.entries());
    Path source = ClassOrigin.of(own.function).source;
    ClassPathEntry beside =
        source == null
            ? null
            : LoaderEntries.of(own.function).entry(sourceRoot(source, own.function));
    if (beside != null) {
      // Newer launchers find resources beside the source file.
      folders.add(beside);
    }
    for (ClassPathEntry entry : folders) {
      if (!entry.isJar) {
        List<String> usable = new ArrayList<>();
        for (String pattern : patterns) {
          boolean isAnywhere =
              !StringPattern.isExact(pattern) && StringPattern.prefixOf(pattern).isEmpty();
          if (!isAnywhere
              || !(entry == beside || Path.of("").toAbsolutePath().startsWith(entry.path))) {
            usable.add(pattern);
          } else if (entry != beside || Runtime.version().feature() > 21) {
            identity.found.markReadsWorld(
                "it reads resources by computed names, which can be any file in " + entry.path);
          }
        }
        identity.found.watch.add(new FolderCell(entry, usable, identity));
      }
    }
  }

  private static Path sourceRoot(Path source, Class<?> type) {
    Path root = source.toAbsolutePath().resolve("..");
    for (String name : type.getPackageName().split("\\.", -1)) {
      root = name.isEmpty() ? root : root.resolve("..");
    }
    return root.normalize();
  }

  /** Adds the program's class files, of which a library may load any. */
  static void addClasses(OwnCode own, Identity identity) {
    identity.add("class folders", hashOfFolders(own));
  }

  /**
   * Adds all of the program's class files. A trace has frames of code that the function does not
   * reach, such as that of its arguments.
   */
  static void addLineNumbers(OwnCode own, Identity identity) {
    HashBuilder sum = new HashBuilder().add(hashOfFolders(own));
    for (ClassPathEntry entry : own.entries()) {
      if (entry.isJar) {
        sum.add(entry.hashOf(own.filesIn(entry)));
      }
    }
    identity.add("line numbers", sum.finish());
  }

  private static Hash hashOfFolders(OwnCode own) {
    HashBuilder sum = new HashBuilder();
    for (ClassPathEntry entry : own.classPath.entries()) {
      if (!entry.isJar) {
        sum.add(entry.hashOfClasses(() -> own.filesIn(entry)));
      }
    }
    if (ClassOrigin.of(own.function).entry == null) {
      for (Class<?> type : ProgramSearch.classesInMemory(own.function.getNestHost())) {
        sum.add(HashBuilder.of(ClassFile.of(type).bytes));
      }
    }
    return sum.finish();
  }

  /**
   * The matching files of one folder, by their stamps and those of the folders they could be in.
   */
  private static final class FolderCell extends StateWatch.Cell {
    private final ClassPathEntry entry;
    private final List<String> patterns;
    private final List<Hash> hashes = new ArrayList<>();
    private volatile Map<Path, @Nullable FileStat> stamps = Map.of();
    private volatile boolean isRacy = true;

    FolderCell(ClassPathEntry entry, List<String> patterns, Identity identity) {
      super("a resource in " + entry.path);
      this.entry = entry;
      this.patterns = patterns;
      read(
          (name, hash) -> {
            hashes.add(hash);
            identity.add(name, hash);
          });
    }

    private void read(BiConsumer<String, Hash> parts) {
      long began = FileStat.now();
      Set<Path> paths = new LinkedHashSet<>();
      for (String name : ResourceFiles.addFiles(entry, patterns, parts)) {
        paths.add(entry.path.resolve(name));
      }
      for (String pattern : patterns) {
        paths.addAll(entry.placesOf(pattern));
      }
      Map<Path, @Nullable FileStat> found = new HashMap<>();
      boolean isRecent = false;
      for (Path path : paths) {
        FileStat stat = FileStat.ofTarget(path);
        found.put(path, stat);
        isRecent |= stat != null && !stat.isTrustedFrom(began);
      }
      isRacy = true;
      stamps = found;
      isRacy = isRecent;
    }

    @Override
    public synchronized boolean isUnchanged() {
      boolean isSame = !isRacy;
      for (Map.Entry<Path, @Nullable FileStat> stamp : stamps.entrySet()) {
        isSame = isSame && Objects.equals(FileStat.ofTarget(stamp.getKey()), stamp.getValue());
      }
      if (isSame) {
        return true;
      }
      List<Hash> now = new ArrayList<>();
      read((name, hash) -> now.add(hash));
      isRacy |= !now.equals(hashes);
      return now.equals(hashes);
    }

    @Override
    public long cost() {
      return 500L * stamps.size();
    }
  }
}
