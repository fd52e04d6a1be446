package dev.thunkgraph.cluster.code;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Throwables;
import com.google.common.cache.CacheBuilder;
import dev.thunkgraph.cluster.codec.ClosureCodec;
import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.cluster.transfer.ContentFetcher;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.reach.CodeLocations;
import dev.thunkgraph.store.files.Removal;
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
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;

/**
 * On a worker, downloads a submitter's class path and loads operators from it. Each class loader
 * sees the JDK, Thunkgraph and that class path, and none of the libraries that the worker itself
 * runs on.
 */
public final class CodeLoader {
  private static final int KEPT = 16;
  private static final int OPERATORS_KEPT = 4096;
  private static final Cleaner CLEANER = Cleaner.create();
  private static final Pattern THUNKGRAPH =
      Pattern.compile(
          "dev\\.thunkgraph\\.(hashing|store|graph|strategies|commands|reactors|cluster)\\..*");

  /** A class's static state may hold the defaults under which it was initialised. */
  private record Key(Blob manifest, JvmDefaults defaults) {}

  /** A class loader, with a cache of the operators that were deserialized with it. */
  public record ClassPath(ClassLoader loader, Cache<Value, LoadedOperator> operators) {
    public ClassPath(ClassLoader loader) {
      this(loader, Caffeine.newBuilder().maximumSize(OPERATORS_KEPT).build());
    }
  }

  private final ClassPath builtIn = new ClassPath(CodeLoader.class.getClassLoader());
  private final Content content;
  private final ContentFetcher fetcher;

  /**
   * An LRU cache. Eviction by frequency would keep a program's old versions in place of its new
   * one.
   */
  private final Map<Key, ClassPath> loaders =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumSize(KEPT)
          .<Key, ClassPath>build()
          .asMap();

  private final Lock loading = new ReentrantLock();

  public CodeLoader(Content content, ContentFetcher fetcher) {
    this.content = content;
    this.fetcher = fetcher;
  }

  public ClassPath of(Optional<Blob> manifest, JvmDefaults defaults, UUID submitter)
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
  public LoadedOperator loadOperator(OperatorPayload payload, UUID submitter)
      throws RefusedException, InterruptedException {
    try {
      ClassPath code =
          of(payload.code(), payload.defaults().orElseGet(JvmDefaults::current), submitter);
      Value key = Value.of(payload);
      LoadedOperator loaded = code.operators().getIfPresent(key);
      if (loaded == null) {
        Thread.currentThread().setContextClassLoader(code.loader());
        Operator operator = (Operator) ClosureCodec.read(payload.blueprint(), code.loader());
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
    ClassPathManifest manifest = MessageCodec.decode(content.read(blob), ClassPathManifest.class);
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
    for (ClassPathManifest.Entry entry : manifest.entries()) {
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
  private Map<Blob, Path> installedAmong(ClassPathManifest manifest) throws IOException {
    Set<Long> sizes = new HashSet<>();
    manifest.entries().stream()
        .filter(ClassPathManifest.Entry::isJar)
        .forEach(jar -> jar.files().values().forEach(blob -> sizes.add(blob.size())));
    Map<Blob, Path> installed = new HashMap<>();
    for (Path path : CodeLocations.classPath(CodeLoader.class)) {
      if (Files.isRegularFile(path) && sizes.contains(Files.size(path))) {
        installed.put(ClassPathPublisher.hash(path, content.digest()), path);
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
      return CodeLoader.class.getClassLoader().loadClass(name);
    }
  }
}
