package dev.thunkgraph.ir;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.ir.StoredInput.Format;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The list of the input files that a store keeps. Those that were new in one run are pinned
 * together as {@code ir/N}, since each pin checks all that it holds and waits for the disk.
 */
final class InputCatalogue {
  private static final String PIN = "ir/";
  private static final String INDEX = "index";

  /** The oldest first. */
  final List<StoredInput> inputs = new ArrayList<>();

  private final Store store;
  private final Map<Path, StoredInput> latest = new HashMap<>();

  InputCatalogue(Store store) {
    this.store = store;
    for (String name : pins().values()) {
      try {
        if (store.pins().get(name).orElse(null) instanceof Tree batch) {
          read(store.contents().list(batch));
        }
      } catch (MissingContentException damaged) {
        // Its files are stored again the next time that they are inputs.
      }
    }
  }

  private SortedMap<Integer, String> pins() {
    SortedMap<Integer, String> pins = new TreeMap<>();
    for (String name : store.pins().all().keySet()) {
      if (name.startsWith(PIN) && name.substring(PIN.length()).matches("\\d{1,9}")) {
        pins.put(Integer.parseInt(name.substring(PIN.length())), name);
      }
    }
    return pins;
  }

  @SuppressWarnings("EnumOrdinal")
  private void read(Map<String, TreeEntry> batch) {
    if (batch.get(INDEX) instanceof TreeEntry.File index) {
      for (ByteReader in = new ByteReader(store.contents().read(index.blob()));
          in.remaining() > 0; ) {
        Path path = Path.of(in.readString());
        Format format = Format.values()[in.readByte()];
        Hash hash = in.readHash();
        long size = in.readVarint();
        if (batch.get(hash.toString()) instanceof Tree parts) {
          list(new StoredInput(path, format, hash, size, parts));
        }
      }
    }
  }

  private void list(StoredInput input) {
    inputs.add(input);
    latest.put(input.path(), input);
  }

  /** Adds and pins those inputs that differ from the latest version at their paths. */
  @SuppressWarnings("EnumOrdinal")
  void keep(List<StoredInput> taken) {
    ByteWriter index = new ByteWriter(256);
    Map<String, TreeEntry> batch = new HashMap<>();
    for (StoredInput input : taken) {
      StoredInput before = latest.get(input.path());
      if (before == null || !before.parts().equals(input.parts())) {
        index.writeString(input.path().toString());
        index.writeByte(input.format().ordinal());
        index.writeHash(input.hash());
        index.writeVarint(input.size());
        batch.put(input.hash().toString(), input.parts());
        list(input);
      }
    }
    if (!batch.isEmpty()) {
      batch.put(INDEX, new TreeEntry.File(store.contents().put(index.toBytes()), false));
      Tree tree = store.contents().putTree(batch);
      // Another thread may have pinned its own inputs since this catalogue was read.
      synchronized (InputCatalogue.class) {
        SortedMap<Integer, String> pins = pins();
        store.pins().put(PIN + (pins.isEmpty() ? 1 : pins.lastKey() + 1), tree);
      }
    }
  }
}
