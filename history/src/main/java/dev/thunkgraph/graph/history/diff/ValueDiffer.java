package dev.thunkgraph.graph.history.diff;

import dev.thunkgraph.graph.history.Changes;
import dev.thunkgraph.graph.history.Changes.Change;
import dev.thunkgraph.graph.history.RecordedRewrite;
import dev.thunkgraph.graph.history.RecordedValue;
import dev.thunkgraph.graph.history.record.RecordedValues;
import dev.thunkgraph.graph.history.record.ValueFiles;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.view.RecordView;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.Store;
import java.lang.reflect.Array;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares values, trees and identities down to single fields and files, and collects the {@link
 * Change}s up to a limit.
 */
public final class ValueDiffer {
  private static final int WIDTH = 80;

  /** A key may be a long path, whose end tells it from others. */
  private static final int KEY_WIDTH = 1000;

  /** A place in a value, as {@link Change#path} and as {@link Change#names}. */
  private record Place(String path, List<String> names) {
    static final Place TOP = new Place("", List.of());

    static Place of(String name) {
      return name.isEmpty() ? TOP : TOP.then(name, name);
    }

    Place then(String text, String name) {
      return new Place(path + text, Stream.concat(names.stream(), Stream.of(name)).toList());
    }

    Place atKey(@Nullable Object key) {
      String printed = Value.print(key, KEY_WIDTH);
      return then("[" + printed + "]", key instanceof String text ? text : printed);
    }
  }

  private final Store store;
  private final int limit;
  private final List<Change> changes = new ArrayList<>();
  private boolean complete = true;
  private String where = "";

  public ValueDiffer(Store store, int limit) {
    this.store = store;
    this.limit = limit;
  }

  public Changes toChanges() {
    return new Changes(List.copyOf(changes), complete);
  }

  boolean isFull() {
    return !complete;
  }

  void add(Change change) {
    if (changes.size() < limit) {
      changes.add(change);
    } else {
      complete = false;
    }
  }

  void compareCode(String where, SortedMap<String, Hash> before, SortedMap<String, Hash> after) {
    for (String part : union(before.keySet(), after.keySet())) {
      Hash was = before.get(part);
      Hash is = after.get(part);
      if (!Objects.equals(was, is)) {
        add(
            change(
                Change.Kind.CODE,
                where,
                part,
                was == null ? null : was.abbreviated(),
                is == null ? null : is.abbreviated()));
      }
    }
  }

  public void compareValues(String where, RecordedValue before, RecordedValue after) {
    if (before.equals(after)) {
      return;
    }
    this.where = where;
    Optional<Value> was = RecordedValues.read(store, before);
    Optional<Value> is = RecordedValues.read(store, after);
    int known = changes.size();
    if (was.isPresent() && is.isPresent()) {
      compare(Place.TOP, was.get().view(), is.get().view());
    }
    if (changes.size() == known) {
      // One is no longer stored, or they differ in no more than the type of an array or number.
      add(change(Change.Kind.VALUE, where, "", before.toString(WIDTH), after.toString(WIDTH)));
    }
  }

  void compareViews(String where, @Nullable Object before, @Nullable Object after) {
    this.where = where;
    compare(Place.TOP, before, after);
  }

  /** Compares two snapshots of a reactor by its own files, and not the folders of its children. */
  void compareSnapshots(RecordedValue before, RecordedValue after) {
    Map<String, TreeEntry> was = filesOf(before);
    Map<String, TreeEntry> is = filesOf(after);
    if (was == null || is == null) {
      compareValues("result", before, after);
      return;
    }
    where = "";
    for (String name : union(was.keySet(), is.keySet())) {
      if (!Objects.equals(was.get(name), is.get(name)) && name.endsWith(ValueFiles.SUFFIX)) {
        compare(
            Place.of(name.substring(0, name.length() - ValueFiles.SUFFIX.length())),
            viewOf(name, was.get(name)),
            viewOf(name, is.get(name)));
      }
    }
  }

  private @Nullable Map<String, TreeEntry> filesOf(RecordedValue snapshot) {
    return RecordedValues.read(store, snapshot).map(Value::view).orElse(null) instanceof Tree tree
        ? list(tree)
        : null;
  }

  private @Nullable Object viewOf(String name, @Nullable TreeEntry file) {
    return ValueFiles.view(store.contents(), name, file).orElse(describe(file));
  }

  void compareMutations(List<String> before, List<String> after) {
    Set<String> was = new HashSet<>(before);
    Set<String> is = new HashSet<>(after);
    for (String mutation : union(new LinkedHashSet<>(before), new LinkedHashSet<>(after))) {
      if (was.contains(mutation) != is.contains(mutation)) {
        String earlier = was.contains(mutation) ? mutation : null;
        add(change(Change.Kind.VALUE, "a rewrite", "", earlier, earlier == null ? mutation : null));
      }
    }
  }

  /** Two answers to one question about a source tree, as changes to its files. */
  void compareAnswers(RecordedRewrite.Answer before, RecordedRewrite.Answer after) {
    where = "";
    String path = after.path();
    Object was = answerOf(before);
    Object is = answerOf(after);
    if (was instanceof List<?> earlier && is instanceof List<?> later) {
      Set<?> gone = new HashSet<>(earlier);
      for (Object name : later) {
        if (!gone.remove(name)) {
          add(change(Change.Kind.FILE, "", join(path, name), null, ""));
        }
      }
      earlier.stream()
          .filter(gone::contains)
          .forEach(name -> add(change(Change.Kind.FILE, "", join(path, name), "", null)));
    } else if (was instanceof Tree earlier && is instanceof Tree later) {
      compareTrees(path, path, earlier, later);
    } else {
      add(change(Change.Kind.FILE, "", path, presence(was), presence(is)));
    }
  }

  /** Null for absence. */
  private @Nullable Object answerOf(RecordedRewrite.Answer answer) {
    Object view = RecordedValues.read(store, answer.value()).map(Value::view).orElse(answer);
    return view instanceof Optional<?> found
        ? found.orElse(null)
        : view.equals(false) ? null : view;
  }

  private static @Nullable String presence(@Nullable Object answer) {
    return answer == null ? null : answer instanceof Ref ? answer.toString() : "";
  }

  private static String join(String folder, Object name) {
    return folder.isEmpty() ? name.toString() : folder + "/" + name;
  }

  /** Values nest only so deep that this may recurse. */
  private void compare(Place place, @Nullable Object before, @Nullable Object after) {
    if (isFull() || Objects.deepEquals(before, after)) {
      return;
    }
    if (before instanceof Tree was && after instanceof Tree is) {
      compareTrees(place.path, "", was, is);
    } else if (before instanceof RecordView was
        && after instanceof RecordView is
        && was.className().equals(is.className())
        && is.asHash().isEmpty()) {
      Place owner = place.names.isEmpty() ? Place.of(is.simpleName()) : place;
      for (String field : union(is.fields().keySet(), was.fields().keySet())) {
        compare(owner.then("." + field, field), was.fields().get(field), is.fields().get(field));
      }
    } else if (before instanceof Map<?, ?> was && after instanceof Map<?, ?> is) {
      for (Object key : union(is.keySet(), was.keySet())) {
        if (!Objects.deepEquals(was.get(key), is.get(key))) {
          compare(place.atKey(key), was.get(key), is.get(key));
        }
      }
    } else if (before instanceof Set<?> was && after instanceof Set<?> is) {
      was.stream().filter(item -> !is.contains(item)).forEach(item -> compare(place, item, null));
      is.stream().filter(item -> !was.contains(item)).forEach(item -> compare(place, null, item));
    } else if (before instanceof Optional<?> was && after instanceof Optional<?> is) {
      compare(place, was.orElse(null), is.orElse(null));
    } else if (items(before) instanceof List<?> was && items(after) instanceof List<?> is) {
      compareLists(place, was, is);
    } else if (before instanceof String was && after instanceof String is) {
      compareText(place, was, is);
    } else {
      add(place, print(before), print(after));
    }
  }

  /** An array as a list, and anything else as it is. */
  private static @Nullable Object items(@Nullable Object view) {
    if (view == null || !view.getClass().isArray()) {
      return view;
    }
    return new AbstractList<Object>() {
      @Override
      public Object get(int index) {
        return Array.get(view, index);
      }

      @Override
      public int size() {
        return Array.getLength(view);
      }
    };
  }

  /** Skips the common prefix and suffix, so that one insertion is one change. */
  private void compareLists(Place place, List<?> before, List<?> after) {
    int start = 0;
    int beforeEnd = before.size();
    int afterEnd = after.size();
    while (start < Math.min(beforeEnd, afterEnd)
        && Objects.deepEquals(before.get(start), after.get(start))) {
      start++;
    }
    while (start < Math.min(beforeEnd, afterEnd)
        && Objects.deepEquals(before.get(beforeEnd - 1), after.get(afterEnd - 1))) {
      beforeEnd--;
      afterEnd--;
    }
    for (int i = start; i < Math.max(beforeEnd, afterEnd) && !isFull(); i++) {
      Object was = i < beforeEnd ? before.get(i) : null;
      Object is = i < afterEnd ? after.get(i) : null;
      if (!Objects.deepEquals(was, is)) {
        compare(place.atKey(i), was, is);
      }
    }
  }

  /** Shows long texts from shortly before their first difference. */
  private void compareText(Place place, String before, String after) {
    int parting = Arrays.mismatch(before.toCharArray(), after.toCharArray());
    int from = parting < WIDTH - 16 ? 0 : parting - WIDTH / 4;
    String cut = from > 0 ? "..." : "";
    add(place, cut + print(before.substring(from)), cut + print(after.substring(from)));
  }

  private void add(Place place, @Nullable String before, @Nullable String after) {
    add(
        new Change(
            Change.Kind.VALUE,
            where,
            place.path,
            place.names,
            Optional.ofNullable(before),
            Optional.ofNullable(after)));
  }

  /**
   * {@code path} is the place of the trees in a value, and {@code folder} that in a larger tree.
   */
  private void compareTrees(String path, String folder, Tree before, Tree after) {
    record Pair(String path, @Nullable TreeEntry before, @Nullable TreeEntry after) {}
    Deque<Pair> pending = new ArrayDeque<>(List.of(new Pair(folder, before, after)));
    while (!pending.isEmpty() && !isFull()) {
      Pair pair = pending.pop();
      Optional<Object> earlier = ValueFiles.view(store.contents(), pair.path, pair.before);
      Optional<Object> later = ValueFiles.view(store.contents(), pair.path, pair.after);
      int known = changes.size();
      if (earlier.isPresent() && later.isPresent()) {
        compare(Place.of(pair.path), earlier.get(), later.get());
      }
      if (changes.size() > known) {
        continue;
      }
      Map<String, TreeEntry> was = list(pair.before);
      Map<String, TreeEntry> is = list(pair.after);
      if (was == null || is == null || (was.isEmpty() && is.isEmpty())) {
        boolean isTop = pair.path.isEmpty();
        add(
            change(
                isTop ? Change.Kind.VALUE : Change.Kind.FILE,
                where,
                isTop ? path : pair.path,
                describe(pair.before),
                describe(pair.after)));
        continue;
      }
      TreeSet<String> names = new TreeSet<>(union(was.keySet(), is.keySet()));
      for (String name : names.descendingSet()) {
        if (!Objects.equals(was.get(name), is.get(name))) {
          pending.push(new Pair(join(pair.path, name), was.get(name), is.get(name)));
        }
      }
    }
  }

  /** Null unless the entry is absent, or is a tree that the store still has. */
  private @Nullable Map<String, TreeEntry> list(@Nullable TreeEntry entry) {
    try {
      return entry == null ? Map.of() : entry instanceof Tree t ? store.contents().list(t) : null;
    } catch (MissingContentException collected) {
      return null;
    }
  }

  private static @Nullable String describe(@Nullable TreeEntry entry) {
    if (entry instanceof TreeEntry.File file) {
      return file.executable() ? "executable " + file.blob() : file.blob().toString();
    }
    if (entry instanceof TreeEntry.Link link) {
      return "link to " + link.target();
    }
    return entry == null ? null : entry.toString();
  }

  private static @Nullable String print(@Nullable Object view) {
    return view == null ? null : Value.print(view, WIDTH);
  }

  private static <T> Set<T> union(Set<? extends T> first, Set<? extends T> second) {
    Set<T> all = new LinkedHashSet<>(first);
    all.addAll(second);
    return all;
  }

  /**
   * A null {@code before} means that it was added, and a null {@code after} that it was removed.
   */
  public static Change change(
      Change.Kind kind,
      String where,
      String path,
      @Nullable String before,
      @Nullable String after) {
    return new Change(
        kind, where, path, List.of(), Optional.ofNullable(before), Optional.ofNullable(after));
  }
}
