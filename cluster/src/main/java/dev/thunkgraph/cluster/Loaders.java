package dev.thunkgraph.cluster;
import dev.thunkgraph.graph.Operator;
import com.google.common.base.Throwables;
import java.util.concurrent.atomic.AtomicReference;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.cache.CacheBuilder;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.Origins;
import dev.thunkgraph.store.Removal;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;

/**
 * Makes a submitter's class path again on a worker. Its loader sees the JDK, Thunkgraph and the
 * bundle, and none of the libraries that the worker itself runs on.
 */
final class Loaders {
  private static final int KEPT = 16;
  private static final int OPERATORS_KEPT = 4096;
  private static final Cleaner CLEANER = Cleaner.create();
  private static final Pattern THUNKGRAPH =
      Pattern.compile(
          "dev\\.thunkgraph\\.(hashing|store|graph|strategies|commands|reactors|cluster)\\..*");

  /** A class's static state may hold the defaults under which it was initialised. */
  private record Key(Blob manifest, Defaults defaults) {}

  /** A loader, with the operators that were made from it by their shipments. They go together. */
  record ClassPath(ClassLoader loader, Cache<Value, LoadedOperator> operators) {
    ClassPath(ClassLoader loader) {
      this(loader, Caffeine.newBuilder().maximumSize(OPERATORS_KEPT).build());
    }
  }

  private final ClassPath builtIn = new ClassPath(Loaders.class.getClassLoader());
  private final Content content;
  private final Fetcher fetcher;

  /** The least recently used goes. By frequency, a program's old editions would outlast the new. */
  private final Map<Key, ClassPath> loaders =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumSize(KEPT)
          .<Key, ClassPath>build()
          .asMap();

  private final Lock loading = new ReentrantLock();

  Loaders(Content content, Fetcher fetcher) {
    this.content = content;
    this.fetcher = fetcher;
  }

  ClassPath of(Optional<Blob> manifest, Defaults defaults, UUID submitter)
      throws IOException, InterruptedException {
    if (manifest.isEmpty()) {
      return builtIn;
    }
    Key key = new Key(manifest.get(), defaults);
    ClassPath loader = loaders.get(key);
    if (loader != null) {
      return loader;
    }
    loading.lockInterruptibly();
    try {
      loader = loaders.get(key);
      loader = loader != null ? loader : new ClassPath(load(manifest.get(), submitter));
      loaders.put(key, loader);
      return loader;
    } finally {
      loading.unlock();
    }
  }

  /** Deserializes an operator, with the class path that it names. */
  LoadedOperator loadOperator(Shipment serialized, UUID submitter) throws RefusedException, InterruptedException {
    try {
      ClassPath code =
          of(serialized.code(), serialized.defaults().orElseGet(Defaults::current), submitter);
      Value key = Value.of(serialized);
      LoadedOperator loaded = code.operators().getIfPresent(key);
      if (loaded == null) {
        Thread.currentThread().setContextClassLoader(code.loader());
        Operator operator = (Operator) Closures.read(serialized.blueprint(), code.loader());
        loaded = new LoadedOperator(operator, code.loader(), new AtomicReference<>());
        code.operators().put(key, loaded);
      }
      return loaded;
    } catch (IOException | ClassNotFoundException | LinkageError | ClassCastException e) {
      throw new RefusedException("it cannot load the operator: " + Throwables.getRootCause(e));
    }
  }

private ClassLoader load(Blob blob, UUID submitter) throws IOException {
    fetch(List.of(blob), submitter);
    Bundle manifest = Wire.decode(content.read(blob), Bundle.class);
    Map<Blob, Path> installed = installedAmong(manifest);
    fetch(
        manifest.entries().stream()
            .flatMap(
                entry ->
                    entry.files().values().stream()
                        .filter(file -> !entry.isJar() || !installed.containsKey(file)))
            .toList(),
        submitter);
    Path root = Files.createTempDirectory(content.scratch(), "code");
    // The files go with the loader, even if it is never whole.
    ClassLoader parent = new ThunkgraphOnly();
    CLEANER.register(parent, () -> Removal.discard(root));
    List<URL> urls = new ArrayList<>();
    for (Bundle.Entry entry : manifest.entries()) {
      Path place = Files.createDirectory(root.resolve(Integer.toString(urls.size())));
      Path found = place;
      for (Map.Entry<String, Blob> file : entry.files().entrySet()) {
        Path path = entry.isJar() ? installed.get(file.getValue()) : null;
        path = path != null ? path : write(file.getValue(), place, file.getKey());
        found = entry.isJar() ? path : place;
      }
      urls.add(found.toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(new URL[0]), parent);
  }

  private void fetch(List<Blob> blobs, UUID submitter) throws IOException {
    if (!fetcher.fetch(blobs, false, submitter).isEmpty()) {
      throw new IOException("a file of its class path changed on disk while the program ran");
    }
  }

  private Path write(Blob blob, Path folder, String name) throws IOException {
    Path path = folder.resolve(name).normalize();
    if (!path.startsWith(folder)) {
      throw new IOException("its class path has a file outside its folder: " + name);
    }
    Files.createDirectories(path.getParent());
    content.checkout(new TreeEntry.File(blob, false), path);
    return path;
  }

  /** The jars that this worker runs on need not travel, and they are most of the bytes. */
  private Map<Blob, Path> installedAmong(Bundle manifest) throws IOException {
    Set<Long> sizes = new HashSet<>();
    manifest.entries().stream()
        .filter(Bundle.Entry::isJar)
        .forEach(jar -> jar.files().values().forEach(blob -> sizes.add(blob.size())));
    Map<Blob, Path> installed = new HashMap<>();
    for (Path path : Origins.classPath(Loaders.class)) {
      if (Files.isRegularFile(path) && sizes.contains(Files.size(path))) {
        installed.put(Bundles.hash(path, content.digest()), path);
      }
    }
    return installed;
  }

  private static final class ThunkgraphOnly extends ClassLoader {
    ThunkgraphOnly() {
      super(ClassLoader.getPlatformClassLoader());
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      if (!THUNKGRAPH.matcher(name).matches()) {
        throw new ClassNotFoundException(name);
      }
      return Loaders.class.getClassLoader().loadClass(name);
    }
  }
}
