package dev.thunkgraph.hashing.code;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Hash;
import java.io.File;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleReference;
import java.lang.module.ResolvedModule;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The folders and jars that a class loader searches. They are found when they are first needed. */
final class ClassPath {


  private final WeakReference<@Nullable ClassLoader> loader;
  private final @Nullable Entry last;
  private volatile @Nullable List<Entry> entries;

  /** {@code last} is searched too, for a loader that does not declare it. */
  ClassPath(@Nullable ClassLoader loader, @Nullable Entry last) {
    this.loader = new WeakReference<>(loader);
    this.last = last;
  }

  /** In the order of search. */
  List<Entry> entries() {
    List<Entry> known = entries;
    if (known == null) {
      Numbering<Entry> found = declared();
      if (last != null) {
        found.add(last);
      }
      known = found.items();
      entries = known;
    }
    return known;
  }

  /** The names of the classes that provide a service. */
  List<String> providersOf(String service) {
    List<String> providers = new ArrayList<>();
    for (Entry entry : entries()) {
      byte[] list = entry.read(Entry.SERVICES + service);
      for (String line :
          list == null ? List.<String>of() : new String(list, UTF_8).lines().toList()) {
        String name = line.split("#", -1)[0].strip();
        if (!name.isEmpty()) {
          providers.add(name);
        }
      }
    }
    SortedSet<String> declared = new TreeSet<>();
    for (ModuleReference module : modules()) {
      for (ModuleDescriptor.Provides provides : module.descriptor().provides()) {
        declared.addAll(provides.service().equals(service) ? provides.providers() : List.of());
      }
    }
    providers.addAll(declared);
    return providers;
  }

  private Numbering<Entry> declared() {
    List<ClassLoader> chain = new ArrayList<>();
    for (ClassLoader at = loader.get(); at != null; at = at.getParent()) {
      chain.add(0, at);
    }
    Numbering<Entry> found = new Numbering<>();
    for (ClassLoader member : chain) {
      Loader owner = Loader.of(member);
      Numbering<Entry> entries = new Numbering<>();
      if (member instanceof URLClassLoader urls) {
        for (URL url : urls.getURLs()) {
          addIfUsable(owner, owner.entry(url), entries);
        }
      } else if (member == ClassLoader.getSystemClassLoader()) {
        for (Path path : systemPaths()) {
          addIfUsable(owner, owner.entry(path), entries);
        }
      }
      found.addAll(entries.items());
    }
    return found;
  }

  /** What a jar's manifest names is searched right after that jar. */
  private static void addIfUsable(Loader owner, @Nullable Entry entry, Numbering<Entry> entries) {
    if (entry != null && !entries.contains(entry) && entry.isUsable()) {
      entries.add(entry);
      for (URL url : entry.manifestClassPath()) {
        addIfUsable(owner, owner.entry(url), entries);
      }
    }
  }

  private static List<Path> systemPaths() {
    SortedSet<Path> modules = new TreeSet<>();
    for (ModuleReference module : modules()) {
      modules.add(Path.of(module.location().orElseThrow()));
    }
    List<Path> paths = new ArrayList<>(modules);
    String classPath = System.getProperty("java.class.path", "");
    // An empty element is the working folder, unless the program is a module and has no others.
    if (!classPath.isEmpty() || System.getProperty("jdk.module.main") == null) {
      for (String path : classPath.split(File.pathSeparator, -1)) {
        paths.add(Path.of(path));
      }
    }
    return paths;
  }

  /** The module path names folders of modules too, so this asks for the modules themselves. */
  private static List<ModuleReference> modules() {
    List<ModuleReference> modules = new ArrayList<>();
    if (System.getProperty("jdk.module.path") != null) {
      for (ResolvedModule module : ModuleLayer.boot().configuration().modules()) {
        URI location = module.reference().location().orElse(null);
        if (location != null && location.getScheme().equals("file")) {
          modules.add(module.reference());
        }
      }
    }
    return modules;
  }
}
