package dev.thunkgraph.graph.history.references;

import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.Target;
import dev.thunkgraph.graph.history.index.RunCatalog;
import dev.thunkgraph.graph.history.record.EventReader;
import dev.thunkgraph.graph.history.record.EventType;
import dev.thunkgraph.graph.history.record.RunRecord;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.catalog.Catalog;
import dev.thunkgraph.store.records.Reduction;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the blobs, trees, values and thunks whose hash starts with some hex digits. */
final class HashPrefixSearch {
  static final List<String> KINDS = List.of("blob", "tree", "value", "thunk");
  static final int CANDIDATES = 10;

  private static final int WORD_DIGITS = 16;

  private final Store store;
  private final RunCatalog records;

  HashPrefixSearch(Store store, RunCatalog records) {
    this.store = store;
    this.records = records;
  }

  static boolean isHex(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (!HexFormat.isHexDigit(text.charAt(i))) {
        return false;
      }
    }
    return !text.isEmpty() && text.length() <= 2 * Hash.SIZE;
  }

  /** The matches in the store, up to one more than {@link #CANDIDATES} of each kind. */
  List<Target> stored(List<String> kinds, String hex) {
    Catalog catalog = store.catalog();
    int limit = CANDIDATES + 1;
    List<Target> found = new ArrayList<>();
    for (String kind : kinds) {
      switch (kind) {
        case "blob", "tree" -> {
          for (Ref ref :
              kind.equals("blob") ? catalog.blobs(hex, limit) : catalog.trees(hex, limit)) {
            found.add(new Target.Content(ref));
          }
        }
        case "value" -> {
          for (Hash hash : catalog.values(hex, limit)) {
            found.add(new Target.LargeValue(hash));
          }
        }
        default -> {
          for (Hash key : catalog.reductions(hex, limit)) {
            found.add(new Target.Key(key, Optional.empty()));
          }
        }
      }
    }
    return found;
  }

  /** The thunk of a stored reduction, with the computation that made it if that is on record. */
  Target withMaker(Hash key) {
    Reduction reduction = store.reductions().get(key);
    if (reduction != null && records.isKept(reduction.run())) {
      KeySearch search = new KeySearch(reduction.run(), key.toString());
      try {
        records.record(reduction.run()).scan(Set.of(reduction.computation()), search);
      } catch (StoreException damaged) {
        // The result is whole without the record of its run.
        return new Target.Key(key, Optional.empty());
      }
      if (!search.found.isEmpty()) {
        return search.found.values().iterator().next();
      }
    }
    return new Target.Key(key, Optional.empty());
  }

  /** The thunks in the record of a run, where those that failed or were cancelled are too. */
  List<Target> recorded(long run, String hex) {
    return List.copyOf(records.record(run).scan(new KeySearch(run, hex)).found.values());
  }

  /** What shares the most leading digits with {@code hex}, if anything shares two. */
  List<Target> nearest(List<String> kinds, String hex) {
    for (int length = hex.length() - 1; length >= 2; length--) {
      List<Target> found = stored(kinds, hex.substring(0, length));
      if (!found.isEmpty()) {
        return found;
      }
    }
    return List.of();
  }

  private static final class KeySearch extends RunRecord.Visitor {
    final Map<Hash, Target> found = new LinkedHashMap<>();
    private final long run;
    private final String hex;
    private final int shift;
    private final long leading;

    KeySearch(long run, String hex) {
      this.run = run;
      this.hex = hex.toLowerCase(Locale.ROOT);
      int digits = Math.min(hex.length(), WORD_DIGITS);
      shift = 4 * (WORD_DIGITS - digits);
      leading = HexFormat.fromHexDigitsToLong(hex, 0, digits);
    }

    @Override
    public void visit(EventReader event) {
      if ((event.type == EventType.BECAME || event.type == EventType.RESOLVED)
          && event.firstWord() >>> shift == leading
          && found.size() <= CANDIDATES
          && event.hash().toString().startsWith(hex)) {
        Hash key = event.hash();
        found.putIfAbsent(key, new Target.Key(key, Optional.of(new Address(run, event.id))));
      }
    }
  }
}
