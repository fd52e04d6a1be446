package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Blobs and trees. Every read is checked against the digest, and throws {@link
 * MissingContentException} if the content is absent or damaged. Damaged content is dropped then, so
 * that storing it again mends the store.
 *
 * <p>No collection drops content while a {@link Blob} or {@link Tree} object that the store gave
 * for it can be reached, by itself or through a value or thunk.
 */
@SuppressWarnings("ReachabilityFenceUsage") // After a throw, nothing needs the hold.
public final class Contents {
  private final ObjectStore objects;

  Contents(ObjectStore objects) {
    this.objects = objects;
  }

  public Blob put(byte[] bytes) {
    Blob blob = new Blob(objects.digest.hash(bytes), bytes.length);
    objects.put(blob, Item.Kind.BLOB, blob.hash(), bytes);
    return blob;
  }

  /** Stores the rest of a stream, of any length, and leaves it open. */
  public Blob put(InputStream in) {
    try {
      return objects.put(in);
    } catch (IOException e) {
      throw StoreException.cannot("read the stream of a new blob", e);
    }
  }

  public Blob put(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return objects.put(in);
    } catch (IOException e) {
      throw StoreException.cannot("read " + file, e);
    }
  }

  /** Streams a blob. Reading may find it damaged too, at the latest before its last bytes. */
  public InputStream open(Blob blob) {
    return new BlobStream(blob, objects.reader(Item.Kind.BLOB, blob.hash(), head(blob)));
  }

  public byte[] read(Blob blob) {
    byte[] bytes = objects.read(Item.Kind.BLOB, blob.hash());
    if (bytes == null || bytes.length != blob.size()) {
      throw missing(blob);
    }
    Reference.reachabilityFence(blob);
    return bytes;
  }

  /**
   * Writes a blob to a file. A file that is there already is replaced in one step, or not at all.
   */
  public void copy(Blob blob, Path file) {
    new Checkout(this).replace(blob, file);
  }

  /**
   * Stores one level of a tree. What the entries name need not be stored yet.
   *
   * @throws IllegalArgumentException if a name is empty, "." or "..", or has a slash or NUL in it
   */
  public Tree putTree(Map<String, ? extends TreeEntry> entries) {
    byte[] listing = TreeFormat.write(entries);
    Tree tree = new Tree(objects.digest.hash(listing));
    objects.put(tree, Item.Kind.TREE, tree.hash(), listing);
    Reference.reachabilityFence(entries);
    return tree;
  }

  /**
   * One level of a tree, in the order of the names' UTF-8 bytes. The map cannot be changed.
   *
   * @throws StoreException if the listing is one that {@link #putTree} would refuse
   */
  public SortedMap<String, TreeEntry> list(Tree tree) {
    SortedMap<String, TreeEntry> entries = listing(tree);
    for (TreeEntry entry : entries.values()) {
      Ref ref = TreeFormat.refOf(entry);
      if (ref != null) {
        objects.holds.add(ref);
      }
    }
    Reference.reachabilityFence(tree);
    return entries;
  }

  /**
   * Has a reference that was made by hand, or from bytes, keep its content as one from the store
   * does. This counts as a use.
   *
   * @return whether the blob, or the top level of the tree, is present
   */
  public boolean hold(Ref ref) {
    return objects.reuse(ref, Item.Kind.of(ref), ref.hash());
  }

  /** As {@link #hold}, and no use is noted: the tree that it goes into will have one. */
  boolean holdPart(Blob blob) {
    objects.holds.add(blob);
    return find(blob) != null;
  }

  /** As {@link #holdPart}; the entries, or null if the tree is gone. */
  @Nullable SortedMap<String, TreeEntry> holdListing(Tree tree) {
    objects.holds.add(tree);
    byte[] bytes = objects.read(Item.Kind.TREE, tree.hash());
    return bytes == null ? null : TreeFormat.read(tree, bytes);
  }

  /** As {@link #list}, for a caller that holds the tree meanwhile. */
  SortedMap<String, TreeEntry> listing(Tree tree) {
    byte[] bytes = objects.read(Item.Kind.TREE, tree.hash());
    if (bytes == null) {
      throw missing(tree);
    }
    return TreeFormat.read(tree, bytes);
  }

  /** Whether a blob is present, or a tree with all beneath it. The chunks of blobs are not read. */
  public boolean isComplete(Ref ref) {
    if (ref instanceof Blob blob) {
      return find(blob) != null;
    }
    Set<Ref> seen = new HashSet<>();
    Deque<Tree> waiting = new ArrayDeque<>(List.of((Tree) ref));
    try {
      while (!waiting.isEmpty()) {
        for (TreeEntry entry : listing(waiting.pop()).values()) {
          if (entry instanceof Tree tree && seen.add(tree)) {
            waiting.push(tree);
          } else if (entry instanceof TreeEntry.File file
              && seen.add(file.blob())
              && find(file.blob()) == null) {
            objects.noteLoss();
            return false;
          }
        }
      }
    } catch (MissingContentException absent) {
      return false;
    }
    return true;
  }

  /**
   * Writes a tree out as a new folder, or into an empty one. Files are copies, with mode 644 or
   * 755, and everything has one fixed mtime. After a failure, the files that remain are whole.
   */
  public void checkout(Tree tree, Path newFolder) {
    new Checkout(this).write(tree, newFolder);
  }

  /** As {@link #checkout}, for a file, link or tree. Nothing is written over. */
  public void checkoutEntry(TreeEntry entry, Path path) {
    new Checkout(this).write(entry, path);
  }

  private MissingContentException missing(Ref ref) {
    objects.noteLoss();
    return new MissingContentException(ref);
  }

  private ObjectHead head(Blob blob) {
    ObjectHead head = find(blob);
    if (head == null) {
      throw missing(blob);
    }
    return head;
  }

  private @Nullable ObjectHead find(Blob blob) {
    ObjectHead head = objects.head(Item.Kind.BLOB, blob.hash());
    return head != null && head.size() == blob.size() ? head : null;
  }
}
