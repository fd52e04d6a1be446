package dev.thunkgraph.hashing.classpath;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.bytecode.Numbering;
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
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The folders and jars that a class loader searches. They are found when they are first needed. */
public final class ClassPath {

  private final WeakReference<@Nullable ClassLoader> loader;
  private final @Nullable ClassPathEntry last;
  private volatile @Nullable List<ClassPathEntry> entries;

  /** {@code last} is searched too, for a loader that does not declare it. */
  public ClassPath(@Nullable ClassLoader loader, @Nullable ClassPathEntry last) {
    this.loader = new WeakReference<>(loader);
    this.last = last;
  }

  /** In the order of search. */
  public List<ClassPathEntry> entries() {
    List<ClassPathEntry> known = entries;
    if (known == null) {
      Numbering<ClassPathEntry> found = declared();
      if (last != null) {
        found.add(last);
      }
      known = found.items();
      entries = known;
    }
    return known;
  }

  /** The names of the classes that provide a service. */
  public List<String> providersOf(String service) {
    List<String> providers = new ArrayList<>();
    for (ClassPathEntry entry : entries()) {
      byte[] list = entry.read(ClassPathEntry.SERVICES + service);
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

  private Numbering<ClassPathEntry> declared() {
    List<ClassLoader> chain = new ArrayList<>();
    for (ClassLoader at = loader.get(); at != null; at = at.getParent()) {
      chain.add(0, at);
    }
    Numbering<ClassPathEntry> found = new Numbering<>();
    for (ClassLoader member : chain) {
      LoaderEntries owner = LoaderEntries.of(member);
      Numbering<ClassPathEntry> entries = new Numbering<>();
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
  private static void addIfUsable(
      LoaderEntries owner, @Nullable ClassPathEntry entry, Numbering<ClassPathEntry> entries) {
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
