package dev.thunkgraph.store.records;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.StoreException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The canonical listing of a tree: a count, then the entries in the order of their UTF-8 names. */
public final class TreeFormat {
  private static final int FILE = 0;
  private static final int EXECUTABLE = 1;
  private static final int LINK = 2;
  private static final int TREE = 3;

  /** UTF-8 sorts by code point, which {@link String#compareTo} does not. */
  private static final Comparator<String> ORDER = TreeFormat::compare;

  private TreeFormat() {}

  /** Throws {@link IllegalArgumentException} for a name or link that no folder could hold. */
  public static byte[] write(Map<String, ? extends TreeEntry> entries) {
    SortedMap<String, TreeEntry> sorted = new TreeMap<>(ORDER);
    sorted.putAll(entries);
    return writeSorted(sorted);
  }

  private static byte[] writeSorted(SortedMap<String, TreeEntry> sorted) {
    ByteWriter out = new ByteWriter(16 + 64 * sorted.size());
    out.writeVarint(sorted.size());
    for (Map.Entry<String, TreeEntry> entry : sorted.entrySet()) {
      String name = entry.getKey();
      if (!isText(name) || name.equals(".") || name.equals("..") || name.contains("/")) {
        throw new IllegalArgumentException("'" + name + "' cannot be a name in a tree");
      }
      out.writeString(name);
      if (entry.getValue() instanceof TreeEntry.File file) {
        out.writeByte(file.executable() ? EXECUTABLE : FILE);
        out.writeHash(file.blob().hash());
        out.writeVarint(file.blob().size());
      } else if (entry.getValue() instanceof TreeEntry.Link link) {
        if (!isText(link.target())) {
          throw new IllegalArgumentException(
              "the link '" + name + "' cannot point to '" + link.target() + "'");
        }
        out.writeByte(LINK);
        out.writeString(link.target());
      } else {
        out.writeByte(TREE);
        out.writeHash(((Tree) entry.getValue()).hash());
      }
    }
    return out.toBytes();
  }

  /** As {@link #parse}, with a message for a user. */
  public static SortedMap<String, TreeEntry> read(Tree tree, byte[] bytes) {
    try {
      return parse(bytes);
    } catch (MalformedDataException e) {
      throw new StoreException(tree + " is refused: " + e.getMessage(), e);
    }
  }

  /** Throws {@link MalformedDataException} for all but what {@link #write} would have written. */
  static SortedMap<String, TreeEntry> parse(byte[] bytes) {
    SortedMap<String, TreeEntry> entries = new TreeMap<>(ORDER);
    ByteReader in = new ByteReader(bytes);
    for (int count = in.readCount(); count > 0; count--) {
      entries.put(in.readString(), readEntry(in));
    }
    String fault;
    try {
      fault = Arrays.equals(writeSorted(entries), bytes) ? null : "its listing is not canonical";
    } catch (IllegalArgumentException e) {
      fault = String.valueOf(e.getMessage());
    }
    if (fault != null) {
      throw new MalformedDataException(fault);
    }
    return Collections.unmodifiableSortedMap(entries);
  }

  /** The blobs and trees in a listing. It throws {@link MalformedDataException}. */
  static List<Ref> refs(byte[] bytes) {
    ByteReader in = new ByteReader(bytes);
    List<Ref> refs = new ArrayList<>();
    for (int count = in.readCount(); count > 0; count--) {
      in.skip(in.readCount());
      Ref ref = refOf(readEntry(in));
      if (ref != null) {
        refs.add(ref);
      }
    }
    return refs;
  }

  /** Null for a link. */
  public static @Nullable Ref refOf(TreeEntry entry) {
    if (entry instanceof TreeEntry.File file) {
      return file.blob();
    }
    return entry instanceof Tree tree ? tree : null;
  }

  private static TreeEntry readEntry(ByteReader in) {
    int kind = in.readByte();
    return switch (kind) {
      case FILE, EXECUTABLE ->
          new TreeEntry.File(new Blob(in.readHash(), in.readVarint()), kind == EXECUTABLE);
      case LINK -> new TreeEntry.Link(in.readString());
      case TREE -> new Tree(in.readHash());
      default -> throw new MalformedDataException("an entry is of the unknown kind " + kind);
    };
  }

  /**
   * Not empty, and with no NUL and no half of a surrogate pair, which UTF-8 would turn into "?".
   */
  private static boolean isText(String text) {
    for (int at = 0; at < text.length(); ) {
      int point = text.codePointAt(at);
      if (point == 0 || (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE)) {
        return false;
      }
      at += Character.charCount(point);
    }
    return !text.isEmpty();
  }

  private static int compare(String left, String right) {
    for (int at = 0; at < left.length() && at < right.length(); at++) {
      if (left.charAt(at) != right.charAt(at)) {
        return Integer.compare(left.codePointAt(at), right.codePointAt(at));
      }
    }
    return Integer.compare(left.length(), right.length());
  }
}
