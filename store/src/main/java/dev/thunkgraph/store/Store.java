package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.catalog.Catalog;
import dev.thunkgraph.store.content.ContentStore;
import dev.thunkgraph.store.content.Holds;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.disk.DiskStorage;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.keptfolders.KeptFolder;
import dev.thunkgraph.store.keptfolders.KeptFolders;
import dev.thunkgraph.store.layout.PinFiles;
import dev.thunkgraph.store.layout.StoreHeader;
import dev.thunkgraph.store.layout.WriterLock;
import dev.thunkgraph.store.pins.PinTable;
import dev.thunkgraph.store.reductions.RaceWinners;
import dev.thunkgraph.store.reductions.Reductions;
import dev.thunkgraph.store.rocks.DatabaseCheck;
import dev.thunkgraph.store.rocks.NativeLibrary;
import dev.thunkgraph.store.rocks.OpenMode;
import dev.thunkgraph.store.rocks.ReservedSpace;
import dev.thunkgraph.store.runs.Runs;
import dev.thunkgraph.store.snapshot.SnapshotOrigins;
import dev.thunkgraph.store.snapshot.Snapshotter;
import dev.thunkgraph.store.storage.MemoryStorage;
import dev.thunkgraph.store.storage.SideTable;
import dev.thunkgraph.store.storage.Storage;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Content, reductions and run records under one digest. A store and all its parts are safe for many
 * threads. Interrupts are left pending and stop nothing but the wait for another writer.
 *
 * <p>Writes are visible at once, and reach the disk by themselves within a second. Any method may
 * throw {@link StoreException}, as all do after {@link #close}.
 */
public final class Store implements AutoCloseable {
  private final Digest digest;
  private final Optional<Path> folder;
  final Storage storage;
  final ObjectStore objects;
  private final ContentStore contentStore;
  private final Contents contents;
  private final Reductions reductions;
  private final Runs runs;
  private final Catalog catalog;
  final PinTable pinTable;
  private final Pins pins;
  private final KeptFolders keptFolders;
  private final Upkeep upkeep;

  Store(Digest digest, Optional<Path> folder, Storage storage) {
    this.digest = digest;
    this.folder = folder;
    this.storage = storage;
    boolean canCollect = storage instanceof DiskStorage disk && disk.isWritable();
    objects = new ObjectStore(digest, storage, new Holds(canCollect));
    RaceWinners winners = new RaceWinners(storage);
    contentStore = new ContentStore(objects);
    contents = new Contents(contentStore);
    reductions = new Reductions(objects, storage, winners);
    runs = new Runs(storage);
    PinFiles copies = storage instanceof DiskStorage ? new PinFiles(folder.orElseThrow()) : null;
    pinTable = new PinTable(storage, objects, reductions, winners, copies);
    pins = new Pins(pinTable);
    catalog = new Catalog(objects, storage, pinTable);
    Path kept = canCollect ? folder.orElseThrow().resolve("folders") : null;
    keptFolders = new KeptFolders(contentStore, kept);
    upkeep = new Upkeep(storage, objects, winners, runs, pinTable, keptFolders, folder.isEmpty());
  }

  /** Opens a store, or creates one with SHA-256. A wait is announced on standard error. */
  public static Store open(Path dir) {
    return open(dir, Optional.empty(), message -> System.err.println(message));
  }

  /**
   * Opens a store for writing, and creates it if {@code dir} is absent or empty.
   *
   * @param digest the digest that the store must have; if empty, any, or SHA-256 for a new store
   * @param onWait is given a sentence that names the holder, if another writer must be waited for;
   *     and one that names a loss, for as long as that has not been repaired
   * @throws StoreException with no file touched, if the folder holds something else, a newer format
   *     or another digest; or if this thread has the store open already, or is interrupted waiting;
   *     or if it has lost its header or manifest, which takes {@link #repair}
   */
  public static Store open(Path dir, Optional<Digest> digest, Consumer<String> onWait) {
    Path folder = dir.toAbsolutePath();
    StoreHeader.prepareFolder(folder, digest);
    return open(folder, digest, onWait, OpenMode.WRITE);
  }

  /**
   * As {@link #open(Path, Optional, Consumer)}, to remove pins or to collect. It creates no store,
   * and works on a full disk, with room that the store keeps for this.
   */
  public static Store openForUpkeep(Path dir, Consumer<String> onWait) {
    Path folder = dir.toAbsolutePath();
    return open(folder, Optional.of(StoreHeader.require(folder).digest()), onWait, OpenMode.UPKEEP);
  }

  /** As {@link Upkeep#repair}, and also for a store that does not open for writing. */
  public static Verification repair(Path dir, Consumer<String> onWait) {
    Path folder = dir.toAbsolutePath();
    Optional<Digest> digest = Optional.of(StoreHeader.require(folder).digest());
    try (Store store = open(folder, digest, onWait, OpenMode.REPAIR)) {
      return store.upkeep.repair();
    }
  }

  private static Store open(
      Path folder, Optional<Digest> digest, Consumer<String> onWait, OpenMode access) {
    WriterLock lock = WriterLock.acquire(folder, onWait);
    StoreHeader.Found header;
    Store store;
    try {
      header = StoreHeader.readOrCreate(folder, digest);
      if (header.damage() != null && access != OpenMode.REPAIR) {
        throw StoreErrors.needsRepair(folder, header.damage());
      }
      store = onDisk(folder, header, access, lock);
    } catch (RuntimeException | Error e) {
      lock.close();
      throw e;
    }
    try {
      if (!header.isLatest()) {
        store.upgrade(folder);
      } else if (store.storage instanceof DiskStorage disk) {
        store.pinTable.recover(disk.followsRestart());
      }
      List<String> losses = store.storage.losses().all();
      if (!losses.isEmpty() && access != OpenMode.REPAIR) {
        onWait.accept(StoreErrors.adviceOn(folder, losses.get(0)));
      }
      return store;
    } catch (RuntimeException | Error e) {
      store.close();
      throw e;
    }
  }

  private static Store onDisk(
      Path folder, StoreHeader.Found header, OpenMode access, @Nullable WriterLock lock) {
    Storage storage = new DiskStorage(folder, header.digest(), access, lock);
    if (header.damage() != null) {
      storage.losses().note(header.damage());
    }
    return new Store(header.digest(), Optional.of(folder), storage);
  }

  /**
   * The header comes last, so a kill leaves the older format. So does a full disk, and so does
   * damage, which may hide pins that have no copies yet.
   */
  private void upgrade(Path dir) {
    pinTable.restoreCopies();
    if (!ReservedSpace.isFull(dir) && !storage.hasMetDamage()) {
      storage.sync();
      StoreHeader.write(dir, digest);
    }
  }

  /**
   * Opens a view of a store as it is now, even while another process writes. It changes no file. Of
   * a damaged store it reads a temporary copy, with all that is whole in it.
   *
   * @throws StoreException if there is no store at {@code dir}
   */
  public static Store openReadOnly(Path dir) {
    Path folder = dir.toAbsolutePath();
    StoreHeader.Found header = StoreHeader.require(folder);
    // Its first writer may still be making the database, or have been killed at that.
    return DatabaseCheck.isBlank(folder)
        ? new Store(header.digest(), Optional.of(folder), new MemoryStorage())
        : onDisk(folder, header, OpenMode.READ, null);
  }

  /** Loads what the first store on disk will need. Another thread may do that ahead of time. */
  public static void prepare() {
    try {
      NativeLibrary.load();
      var unused = Digest.SHA256.newHasher();
    } catch (RuntimeException | LinkageError e) {
      // Opening a store fails in the same way, and says so.
    }
  }

  /** Whether {@code dir} has the header of a store, of any format. */
  public static boolean exists(Path dir) {
    return StoreHeader.exists(dir);
  }

  /** A store that keeps everything on the heap until it is closed, or is given a size cap. */
  public static Store inMemory(Digest digest) {
    return new Store(digest, Optional.empty(), new MemoryStorage());
  }

  public Digest digest() {
    return digest;
  }

  /** The absolute path of the store; empty if it is in memory. */
  public Optional<Path> folder() {
    return folder;
  }

  public Contents contents() {
    return contents;
  }

  public Reductions reductions() {
    return reductions;
  }

  public Catalog catalog() {
    return catalog;
  }

  public Runs runs() {
    return runs;
  }

  public Pins pins() {
    return pins;
  }

  public Upkeep upkeep() {
    return upkeep;
  }

  /** The side table of this name, which starts empty. The store's own are "stat" and "folders". */
  public SideTable table(String name) {
    return new SideTable(storage, name);
  }

  /**
   * Stores a folder as a tree, or a file as a tree of that one file. A link at {@code path} itself
   * is followed; links beneath it are kept as links. The store's own folder is left out. A file
   * whose stat data is unchanged since an earlier snapshot is not read again.
   *
   * @throws StoreException naming a file that is special, cannot be read, keeps changing, or has a
   *     name that is not UTF-8
   */
  public Tree snapshot(Path path) {
    return SnapshotOrigins.note(path, new Snapshotter(contentStore, folder, storage).tree(path));
  }

  /** As {@link #snapshot}, but gives the file, link or folder at {@code path} as it stands. */
  public TreeEntry snapshotEntry(Path path) {
    return new Snapshotter(contentStore, folder, storage).entry(path);
  }

  /** As {@link #snapshotEntry}, for files that are seen only once: every one is read. */
  public TreeEntry capture(Path path) {
    return new Snapshotter(contentStore, folder, null).entry(path);
  }

  /**
   * Lends a tree that is written out, until it is {@linkplain KeptFolder#release released}. The
   * folder is kept for later borrowers and processes, and for the parts of a tree that is like it.
   *
   * @param fetch is run before anything of the tree is read, if anything has to be
   */
  public KeptFolder borrow(Tree tree, Runnable fetch) {
    return keptFolders.borrow(tree, fetch);
  }

  /**
   * Makes all that has been written survive a kill of the process.
   *
   * @throws StoreException if it cannot be written; it is kept, and the next flush tries again
   */
  public void flush() {
    if (!storage.isFlushed()) {
      storage.flush();
    }
  }

  /**
   * Flushes. Even if that fails, it ends every thread of the store and lets the next writer in.
   * Closing again does nothing.
   */
  @Override
  public void close() {
    try {
      pinTable.close();
      upkeep.close();
    } finally {
      try {
        keptFolders.close();
      } finally {
        storage.close();
      }
    }
  }
}
