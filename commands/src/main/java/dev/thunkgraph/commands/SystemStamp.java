package dev.thunkgraph.commands;

import dev.thunkgraph.commands.files.Signature;
import dev.thunkgraph.commands.files.Stat;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Stands for the system in a key: every file that the sandbox shows of it, and the package
 * database. Machines made from one image have one stamp.
 */
final class SystemStamp {
  static final SystemStamp OF_THIS_MACHINE =
      new SystemStamp(Path.of("/"), cacheFile(), Duration.ofSeconds(5));

  private record Taken(Hash stamp, List<Path> databases, long signature, long nanoTime) {}

  private final Path root;
  private final @Nullable Path cache;
  private final Duration pause;
  private @Nullable SystemIndex index;
  private volatile @Nullable Taken latest;

  /**
   * @param cache the file that keeps the index from one process to the next
   * @param pause for how long {@link #isCurrent} looks only at the package database
   */
  SystemStamp(Path root, @Nullable Path cache, Duration pause) {
    this.root = root;
    this.cache = cache;
    this.pause = pause;
  }

  synchronized Hash take() throws IOException {
    List<Path> databases = SystemFolders.packageDatabases(root);
    long signature = signature(databases);
    ByteWriter facts = new ByteWriter(64);
    facts.writeString(System.getProperty("os.name"));
    facts.writeString(System.getProperty("os.arch"));
    facts.writeFixed(currentIndex().summary());
    Hash stamp = Digest.SHA256.hash(facts.toBytes());
    latest = new Taken(stamp, databases, signature, System.nanoTime());
    return stamp;
  }

  /** Fails if the system has changed since {@code stamp} was taken, or it is another system's. */
  void check(Hash stamp) throws IOException {
    if (!isCurrent(stamp)) {
      throw new IOException("the system's programs have changed since this run began: run again");
    }
  }

  /** It is asked after every command, so a change by hand may take a pause to show. */
  boolean isCurrent(Hash stamp) throws IOException {
    if (wasJustTaken(stamp)) {
      return true;
    }
    synchronized (this) {
      return wasJustTaken(stamp) || take().equals(stamp);
    }
  }

  private boolean wasJustTaken(Hash stamp) throws IOException {
    Taken taken = latest;
    return taken != null
        && taken.stamp.equals(stamp)
        && System.nanoTime() - taken.nanoTime < pause.toNanos()
        && taken.signature == signature(taken.databases);
  }

  private SystemIndex currentIndex() throws IOException {
    SystemIndex.Roots roots = SystemFolders.under(root);
    SystemIndex known = index == null && cache != null ? SystemIndex.read(cache) : index;
    long now = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
    if (known == null || !known.holdsFor(roots, now)) {
      known = SystemScan.of(roots, known == null ? List.of() : known.watched());
      if (cache != null) {
        known.save(cache);
      }
    }
    index = known;
    return known;
  }

  private static long signature(List<Path> databases) throws IOException {
    Signature signature = new Signature();
    for (Path database : databases) {
      Stat stat = Stat.of(database);
      signature.add(stat == null ? 0 : stat.changed());
    }
    return signature.value();
  }

  private static @Nullable Path cacheFile() {
    Path caches = Path.of(System.getenv().getOrDefault("XDG_CACHE_HOME", ""));
    if (!caches.isAbsolute()) {
      caches = Path.of(System.getProperty("user.home"), ".cache");
    }
    return caches.isAbsolute() ? caches.resolve("thunkgraph/system") : null;
  }
}
