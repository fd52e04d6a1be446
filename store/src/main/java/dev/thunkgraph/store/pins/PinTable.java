package dev.thunkgraph.store.pins;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.content.CompletenessCheck;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.layout.PinFiles;
import dev.thunkgraph.store.layout.PinGeneration;
import dev.thunkgraph.store.layout.StoreHeader;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.PinRecord;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionRecord;
import dev.thunkgraph.store.reductions.RaceWinners;
import dev.thunkgraph.store.reductions.Reductions;
import dev.thunkgraph.store.rocks.ReservedSpace;
import dev.thunkgraph.store.storage.LocalStorage;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.storage.Storage;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads and changes pins. On disk each has a record in the database and a copy in {@code pins/},
 * and this class compares and restores the two. {@code Pins} is its public face, and documents the
 * methods that the two share.
 */
public final class PinTable {
  private static final int LONGEST_NAME = 4096;

  private final Storage storage;
  private final ObjectStore objects;
  private final Reductions reductions;

  /** Null for a client, which only reads pins. */
  private final @Nullable RaceWinners winners;

  /** Null in memory. */
  private final @Nullable PinFiles copies;

  /** Null but for the owner of a store on disk. */
  private final @Nullable PinChanges changes;

  public PinTable(
      Storage storage,
      ObjectStore objects,
      Reductions reductions,
      @Nullable RaceWinners winners,
      @Nullable PinFiles copies) {
    this.storage = storage;
    this.copies = copies;
    changes =
        copies != null && winners != null && objects.holds.isEnabled()
            ? new PinChanges((LocalStorage) storage, copies)
            : null;
    this.objects = objects;
    this.reductions = reductions;
    this.winners = winners;
  }

  public void put(String name, Item item) {
    checkName(name);
    storage.throttle().upkeepLock.lock();
    try {
      PinRecord pin;
      RaceWinners races = Objects.requireNonNull(winners);
      synchronized (races) {
        pin = withReduction(new PinRecord(item, null));
        Item missing = missingOf(pin, new CompletenessCheck(objects));
        if (missing != null) {
          objects.noteLoss();
          throw new StoreException("cannot pin " + item + ": " + missing + " is not in the store");
        }
        if (restsOnRace(item)) {
          races.cancelDrop();
        }
      }
      write(name, pin, true);
    } finally {
      storage.throttle().upkeepLock.unlock();
    }
  }

  public void move(String name, Item item) {
    checkName(name);
    storage.throttle().upkeepLock.lock();
    try {
      // The first record is synced, so that no copy outlives both that and its content.
      write(name, new PinRecord(item, null), storage.get(RecordKey.pin(name)) == null);
    } finally {
      storage.throttle().upkeepLock.unlock();
    }
  }

  private void write(String name, PinRecord pin, boolean syncs) {
    local().syncBulk();
    // Within one batch, the pin would reach the disk before a reduction.
    storage.flush();
    if (changes == null) {
      storage.put(RecordKey.pin(name), pin.toBytes());
    } else {
      changes.put(name, pin.toBytes(), syncs);
    }
  }

  /** A client has the owner change pins. */
  private LocalStorage local() {
    return (LocalStorage) storage;
  }

  private static void checkName(String name) {
    if (name.isEmpty() || name.length() > LONGEST_NAME) {
      throw new IllegalArgumentException("a pin's name must have 1 to 4,096 characters");
    }
  }

  public Optional<Ref> get(String name) {
    PinRecord pin = find(name);
    Item item = pin == null ? null : pin.item();
    if (item == null || item.kind() == Item.Kind.THUNK || item.kind() == Item.Kind.VALUE) {
      return Optional.empty();
    }
    ObjectHead head = objects.head(item.kind(), item.hash());
    if (head == null) {
      return Optional.empty();
    }
    Ref ref =
        item.kind() == Item.Kind.BLOB ? new Blob(item.hash(), head.size()) : new Tree(item.hash());
    objects.holds.add(ref);
    return Optional.of(ref);
  }

  public Optional<Item> item(String name) {
    PinRecord pin = find(name);
    if (pin == null || pin.reduction() == null) {
      return Optional.ofNullable(pin).map(PinRecord::item);
    }
    ReductionRecord stored = reductions.stored(pin.item().hash());
    return Optional.of(
        stored != null && stored.hasSameValue(pin.reduction())
            ? pin.item()
            : new Item(Item.Kind.VALUE, pin.reduction().valueHash(objects.digest)));
  }

  /** Whether either copy of a pin is there. */
  public boolean has(String name) {
    return find(name) != null || (copies != null && copies.get(name) != null);
  }

  public boolean remove(String name) {
    if (!has(name)) {
      return false;
    }
    storage.throttle().upkeepLock.lock();
    try {
      return local()
          .withReserve(
              () -> {
                if (changes == null) {
                  storage.put(RecordKey.pin(name), null);
                } else {
                  changes.remove(name);
                }
                return true;
              });
    } finally {
      storage.throttle().upkeepLock.unlock();
    }
  }

  public SortedMap<String, Item> all() {
    storage.flush();
    SortedMap<String, Item> items = new TreeMap<>();
    read().forEach((name, pin) -> items.put(name, pin.item()));
    return items;
  }

  public SortedMap<String, PinRecord> read() {
    SortedMap<String, PinRecord> pins = new TreeMap<>();
    BiConsumer<String, byte @Nullable []> add =
        (name, record) -> {
          PinRecord pin = PinRecord.parse(record);
          if (pin != null) {
            pins.put(name, pin);
          }
        };
    try {
      RecordScan.kind(
          storage, RecordKey.PIN, (key, record) -> add.accept(RecordKey.pinNameIn(key), record));
    } catch (DamagedFileException e) {
      Objects.requireNonNull(copies).all().forEach(add);
    }
    return pins;
  }

  private @Nullable PinRecord find(String name) {
    byte[] record = storage.get(RecordKey.pin(name));
    return PinRecord.parse(
        record == null && copies != null && storage.hasMetDamage() ? copies.get(name) : record);
  }

  /** The encoding of a value that stands in the reduction of a pin; or null. */
  public byte @Nullable [] value(Hash hash) {
    storage.flush();
    for (PinRecord pin : read().values()) {
      ReductionRecord reduction = pin.reduction();
      if (reduction != null
          && reduction.object == null
          && reduction.valueHash(objects.digest).equals(hash)) {
        return reduction.inlineValue();
      }
    }
    return null;
  }

  /**
   * Whether a pin's second copy is gone. One that a kill has left ahead of its record is not. It is
   * read twice, since a writer may have been changing it.
   */
  public boolean lacksCopy(String name) {
    return copies != null
        && copies.get(name) == null
        && StoreHeader.isLatest(copies.store)
        && copies.get(name) == null
        && storage.isCurrent();
  }

  /**
   * Notes a loss for each pin whose copy says otherwise than the database, unless a change may be
   * under way. The caller holds the upkeep lock.
   *
   * @param keepsBoth whether a copy that differs becomes a pin of its own. Either may be the newer
   */
  public void compareCopies(boolean keepsBoth) {
    if (copies == null) {
      return;
    }
    if (changes != null) {
      changes.confirm();
    }
    PinGeneration generation = PinGeneration.read(copies.store);
    SortedMap<String, byte[]> copied = copies.all();
    SortedMap<String, PinRecord> recorded = read();
    if (generation.isChanging()
        || !generation.equals(PinGeneration.read(copies.store))
        || generation.written() > PinGeneration.countIn(storage.get(RecordKey.GENERATION))) {
      return;
    }
    copied.forEach(
        (name, record) -> {
          PinRecord pin = recorded.get(name);
          PinRecord copy = PinRecord.parse(record);
          if (pin == null && generation.isOfThisBoot()) {
            storage.losses().note("pins/ has the pin '" + name + "', and db/ has not");
          } else if (pin != null && copy != null && differs(pin, record)) {
            String other = copy.recoveredName();
            storage
                .losses()
                .note(
                    "db/ and pins/ disagree on the pin '"
                        + name
                        + "', and a repair keeps the second as "
                        + other);
            if (keepsBoth) {
              write(other, copy, true);
              write(name, pin, true);
            }
          }
        });
  }

  private boolean differs(PinRecord pin, byte[] copy) {
    return !Arrays.equals(pin.toBytes(), copy)
        && !Arrays.equals(withReduction(pin).toBytes(), copy);
  }

  /**
   * For a writer that has just opened: mends what a kill or a loss of power may have left, and
   * compares the copies if they seem older than the database.
   */
  public void recover(boolean mayLackCopies) {
    PinGeneration generation = PinGeneration.read(Objects.requireNonNull(copies).store);
    if (mayLackCopies || generation.isChanging()) {
      restoreCopies();
    }
    if (generation.written() < PinGeneration.countIn(storage.get(RecordKey.GENERATION))) {
      compareCopies(false);
    }
  }

  /**
   * Gives each pin its two copies, from whichever is left. Where an unfinished change has left them
   * different, the record counts. The caller holds the upkeep lock.
   */
  public void restoreCopies() {
    PinFiles files = copies;
    if (files == null || changes == null) {
      return;
    }
    boolean isChanging = PinGeneration.read(files.store).isChanging();
    boolean hasRoom = !ReservedSpace.isFull(files.store);
    SortedMap<String, byte[]> copied = restoreRecords();
    read()
        .forEach(
            (name, pin) -> {
              byte[] record = withReduction(pin).toBytes();
              byte[] copy = copied.get(name);
              if (!Arrays.equals(record, copy) && (copy == null || isChanging)) {
                storage.put(RecordKey.pin(name), record);
                if (hasRoom) {
                  files.put(name, record);
                  files.sync(name);
                }
              }
            });
    storage.flush();
    if (isChanging && hasRoom && !storage.hasMetDamage()) {
      changes.settle();
    }
  }

  /** Syncs the moves that are not synced yet, when a process closes the store. */
  public void syncMoves() {
    if (changes == null || !changes.hasUnconfirmed()) {
      return;
    }
    storage.throttle().upkeepLock.lock();
    try {
      changes.confirm();
    } catch (StoreException e) {
      // The change counts as unfinished, as after a kill.
    } finally {
      storage.throttle().upkeepLock.unlock();
    }
  }

  /** Gives each copy that has no record one, and returns all copies. */
  public SortedMap<String, byte[]> restoreRecords() {
    SortedMap<String, byte[]> copied = copies == null ? new TreeMap<>() : copies.all();
    copied.forEach(
        (name, record) -> {
          if (storage.get(RecordKey.pin(name)) == null) {
            storage.put(RecordKey.pin(name), record);
          }
        });
    storage.flush();
    return copied;
  }

  private PinRecord withReduction(PinRecord pin) {
    return pin.item().kind() == Item.Kind.THUNK && pin.reduction() == null
        ? new PinRecord(pin.item(), reductions.stored(pin.item().hash()))
        : pin;
  }

  /** Throws unless every pin is whole. What one has lost may name anything else in the store. */
  public void requireWhole() {
    CompletenessCheck completeness = new CompletenessCheck(objects);
    read()
        .forEach(
            (name, pin) -> {
              Item missing = missingOf(pin, completeness);
              if (missing != null) {
                throw new StoreException(
                    "nothing is collected while pin "
                        + name
                        + " needs "
                        + missing
                        + ", which is absent or damaged: run 'thunk verify --repair', then store"
                        + " that again or unpin it");
              }
            });
  }

  /**
   * The item itself or a part of it, if that is absent or damaged; or null. What a thunk has read
   * is no part of its result.
   */
  public @Nullable Item missingOf(PinRecord pin, CompletenessCheck completeness) {
    Item item = pin.item();
    if (item.kind() != Item.Kind.THUNK) {
      return completeness.missingOf(List.of(item));
    }
    ReductionRecord reduction = withReduction(pin).reduction();
    try {
      return reduction == null ? item : completeness.missingOf(reduction.namedByValue());
    } catch (MalformedDataException damaged) {
      return item;
    }
  }

  /** As {@link RaceWinners#drop}, unless that would take a pinned reduction with it. */
  public boolean dropWinners() {
    return read().values().stream().map(PinRecord::item).noneMatch(this::restsOnRace)
        && Objects.requireNonNull(winners).drop();
  }

  private boolean restsOnRace(Item item) {
    ReductionRecord reduction =
        item.kind() == Item.Kind.THUNK ? reductions.stored(item.hash()) : null;
    return reduction != null && reduction.basis != Reduction.Basis.KEY;
  }
}
