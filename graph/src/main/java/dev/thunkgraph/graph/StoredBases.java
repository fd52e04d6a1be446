package dev.thunkgraph.graph;

import com.google.common.collect.MapMaker;
import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.Fingerprints;
import dev.thunkgraph.store.Reduction;
import dev.thunkgraph.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a {@link Basis} in the note of a reduction. Its <i>classes</i> are a count, and a
 * name and a fingerprint for each. Its <i>checks</i> are its expiry, or 0, and then 0, or 1 and the
 * key of its outside reads.
 *
 * <p>{@link OutsideReads} are a reduction of their own, under a key that is made from their
 * content, so any number of results name one copy. Its value is a list of the reads, each a sensor,
 * a question and a hash, and a list of the keys of its parts.
 */
final class StoredBases {
  /** What stands for an operator, which the store wants for each reduction. */
  private static final Hash READS = new Hash(0x6f75747369646500L, 0, 0, 0);

  private static final byte[] READS_NOTE = {StoreMemo.READS};

  private final Store store;
  private final LongSupplier run;

  /** One object for each key that is in use, so that it is checked once. */
  private @Nullable Map<Hash, OutsideReads> loaded;

  StoredBases(Store store, LongSupplier run) {
    this.store = store;
    this.run = run;
  }

  static void writeClasses(Basis basis, ByteWriter out) {
    out.writeVarint(basis.classes.size());
    for (Class<?> type : basis.classes) {
      out.writeString(type.getName());
      out.writeHash(Fingerprints.ofClass(type).hash());
    }
  }

  /** Null if one of the classes is gone or has changed. */
  static @Nullable Basis readClasses(ByteReader in, Application<?> thunk) {
    List<Class<?>> classes = new ArrayList<>(0);
    for (int left = in.readCount(); left > 0; left--) {
      Optional<Class<?>> type = new ClassFinder(thunk).apply(in.readString());
      Hash fingerprint = in.readHash();
      if (type.isEmpty() || !Fingerprints.ofClass(type.get()).hash().equals(fingerprint)) {
        return null;
      }
      classes.add(type.get());
    }
    return Basis.of(classes, Basis.NEVER, null);
  }

  /** Stores any outside reads that are not stored yet, as the work of {@code computation}. */
  void writeChecks(Basis basis, long computation, ByteWriter out) {
    out.writeVarint(basis.expiry == Basis.NEVER ? 0 : Math.max(1, basis.expiry));
    out.writeByte(basis.reads == null ? 0 : 1);
    if (basis.reads != null) {
      out.writeHash(save(basis.reads, computation));
    }
  }

  /** {@code basis} with the checks that follow; null if their outside reads are gone. */
  @Nullable Basis readChecks(Basis basis, ByteReader in) {
    long expiry = in.readVarint();
    boolean hasReads = in.readByte() == 1;
    OutsideReads reads = hasReads ? load(in.readHash()) : null;
    return hasReads && reads == null
        ? null
        : basis.with(Basis.of(Set.of(), expiry == 0 ? Basis.NEVER : expiry, reads));
  }

  private Hash save(OutsideReads union, long computation) {
    new PostOrder<OutsideReads>() {
      @Override
      boolean isDone(OutsideReads reads) {
        return reads.key != null;
      }

      @Override
      void pushChildren(OutsideReads reads) {
        reads.parts.forEach(this::push);
      }

      @Override
      void visit(OutsideReads reads) {
        Set<List<String>> rows = new HashSet<>();
        reads.reads.forEach(
            r -> rows.add(List.of(r.sensor(), r.question(), r.answer().toString())));
        Set<String> parts = new HashSet<>();
        reads.parts.forEach(part -> parts.add(String.valueOf(part.key)));
        Value value = Value.of(List.of(rows, parts));
        Hash key = Value.of(List.of("outside reads", rows, parts)).hash(store.digest().newHasher());
        if (loaded().putIfAbsent(key, reads) == null) {
          store
              .reductions()
              .put(READS, key, new Reduction(value, run.getAsLong(), computation, READS_NOTE));
        }
        reads.key = key;
      }
    }.walk(union);
    return Objects.requireNonNull(union.key);
  }

  private @Nullable OutsideReads load(Hash root) {
    Map<Hash, Optional<OutsideReads>> made = new HashMap<>();
    Map<Hash, List<?>> read = new HashMap<>();
    new PostOrder<Hash>() {
      @Override
      boolean isDone(Hash key) {
        OutsideReads known = made.containsKey(key) ? null : loaded().get(key);
        if (known != null) {
          made.put(key, Optional.of(known));
        }
        return made.containsKey(key);
      }

      @Override
      void pushChildren(Hash key) {
        if (!read.containsKey(key)) {
          Reduction stored = store.reductions().get(READS, key);
          read.put(key, stored == null ? List.of() : (List<?>) stored.value().get());
          partsIn(Objects.requireNonNull(read.get(key))).forEach(this::push);
        }
      }

      @Override
      void visit(Hash key) {
        List<?> lists = Objects.requireNonNull(read.get(key));
        List<OutsideReads> parts = new ArrayList<>();
        partsIn(lists)
            .forEach(part -> made.getOrDefault(part, Optional.empty()).ifPresent(parts::add));
        if (lists.isEmpty() || parts.size() < partsIn(lists).size()) {
          made.put(key, Optional.empty());
          return;
        }
        OutsideReads reads = new OutsideReads(readsIn(lists), parts);
        reads.key = key;
        made.put(key, Optional.of(loaded().computeIfAbsent(key, absent -> reads)));
      }
    }.walk(root);
    return made.getOrDefault(root, Optional.empty()).orElse(null);
  }

  private static List<Hash> partsIn(List<?> lists) {
    return lists.isEmpty()
        ? List.of()
        : ((Set<?>) lists.get(1)).stream().map(part -> Hash.parse((String) part)).toList();
  }

  private static List<OutsideReads.Read> readsIn(List<?> lists) {
    List<OutsideReads.Read> reads = new ArrayList<>();
    for (Object each : (Set<?>) lists.get(0)) {
      List<?> row = (List<?>) each;
      reads.add(
          new OutsideReads.Read(
              (String) row.get(0), (String) row.get(1), Hash.parse((String) row.get(2))));
    }
    return reads;
  }

  private synchronized Map<Hash, OutsideReads> loaded() {
    if (loaded == null) {
      loaded = new MapMaker().weakValues().makeMap();
    }
    return loaded;
  }
}
