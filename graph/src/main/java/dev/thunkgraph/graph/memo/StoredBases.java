package dev.thunkgraph.graph.memo;

import com.google.common.collect.MapMaker;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.basis.OutsideReads;
import dev.thunkgraph.graph.collections.PostOrder;
import dev.thunkgraph.graph.keys.ClassFinder;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.hashing.identity.Fingerprints;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.Store;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a {@link Basis} in the note of a reduction. Its <i>classes</i> are a count, and a
 * name and a fingerprint for each. Its <i>checks</i> are its expiry, or 0, and then 0, or 1 and the
 * hash of its outside reads.
 *
 * <p>{@link OutsideReads} are a tree, so any number of results name one copy. Its file has a
 * sensor, a question and a hash for each read, and its folders are its parts.
 */
final class StoredBases {
  private static final String FILE = "reads";

  private final Store store;

  /** One object for each key that is in use, so that it is checked once. */
  private @Nullable Map<Hash, OutsideReads> loaded;

  StoredBases(Store store) {
    this.store = store;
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

  /** Stores any outside reads that are not stored yet. */
  void writeChecks(Basis basis, ByteWriter out) {
    out.writeVarint(basis.expiry == Basis.NEVER ? 0 : Math.max(1, basis.expiry));
    out.writeByte(basis.reads == null ? 0 : 1);
    if (basis.reads != null) {
      out.writeHash(save(basis.reads));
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

  Hash save(OutsideReads union) {
    new PostOrder<OutsideReads>() {
      @Override
      public boolean isDone(OutsideReads reads) {
        return reads.stored != null;
      }

      @Override
      public void pushChildren(OutsideReads reads) {
        reads.parts.forEach(this::push);
      }

      @Override
      public void visit(OutsideReads reads) {
        Map<String, TreeEntry> entries = new HashMap<>();
        entries.put(FILE, new TreeEntry.File(store.contents().put(encode(reads.reads)), false));
        for (OutsideReads part : reads.parts) {
          Tree tree = Objects.requireNonNull(part.stored);
          entries.put(
              Long.toHexString(tree.hash().word0()) + Long.toHexString(tree.hash().word1()), tree);
        }
        Tree tree = store.contents().putTree(entries);
        reads.stored = tree;
        loaded().putIfAbsent(tree.hash(), reads);
      }
    }.walk(union);
    return Objects.requireNonNull(union.stored).hash();
  }

  @Nullable OutsideReads load(Hash root) {
    Map<Hash, OutsideReads> made = new HashMap<>();
    Map<Tree, Map<String, TreeEntry>> listings = new HashMap<>();
    PostOrder<Tree> walk =
        new PostOrder<>() {
          @Override
          public boolean isDone(Tree tree) {
            return made.computeIfAbsent(tree.hash(), loaded()::get) != null;
          }

          @Override
          public void pushChildren(Tree tree) {
            partsIn(listings.computeIfAbsent(tree, store.contents()::list)).forEach(this::push);
          }

          @Override
          public void visit(Tree tree) {
            Map<String, TreeEntry> listing = Objects.requireNonNull(listings.remove(tree));
            Blob file = ((TreeEntry.File) Objects.requireNonNull(listing.get(FILE))).blob();
            List<OutsideReads> parts = new ArrayList<>();
            partsIn(listing)
                .forEach(part -> parts.add(Objects.requireNonNull(made.get(part.hash()))));
            OutsideReads reads = new OutsideReads(decode(store.contents().read(file)), parts);
            reads.stored = tree;
            made.put(tree.hash(), loaded().computeIfAbsent(tree.hash(), absent -> reads));
          }
        };
    try {
      Tree tree = new Tree(root);
      if (!loaded().containsKey(root) && !store.contents().hold(tree)) {
        return null;
      }
      walk.walk(tree);
      return made.get(root);
    } catch (MissingContentException collectedOrDamaged) {
      return null;
    }
  }

  private static List<Tree> partsIn(Map<String, TreeEntry> listing) {
    List<Tree> parts = new ArrayList<>();
    for (TreeEntry entry : listing.values()) {
      if (entry instanceof Tree part) {
        parts.add(part);
      }
    }
    return parts;
  }

  private static byte[] encode(Set<OutsideReads.Read> reads) {
    List<OutsideReads.Read> sorted = new ArrayList<>(reads);
    sorted.sort(
        Comparator.comparing(OutsideReads.Read::sensor)
            .thenComparing(OutsideReads.Read::question)
            .thenComparingLong(read -> read.answer().word0()));
    ByteWriter out = new ByteWriter(1024);
    for (OutsideReads.Read read : sorted) {
      out.writeString(read.sensor());
      out.writeString(read.question());
      out.writeHash(read.answer());
    }
    return out.toBytes();
  }

  private static List<OutsideReads.Read> decode(byte[] bytes) {
    List<OutsideReads.Read> reads = new ArrayList<>();
    for (ByteReader in = new ByteReader(bytes); in.remaining() > 0; ) {
      reads.add(new OutsideReads.Read(in.readString(), in.readString(), in.readHash()));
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
