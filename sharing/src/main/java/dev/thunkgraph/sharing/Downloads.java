package dev.thunkgraph.sharing;

import com.google.common.io.ByteStreams;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.Contents;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.records.TreeFormat;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Brings content from the cache into the store. The store works out the hash of whatever it is
 * given, so bytes that are damaged never stand for those that were wanted.
 */
final class Downloads {
  private static final int MOST_LISTING_BYTES = 256 << 20;

  private final CacheConnection connection;
  private final Inventory inventory;
  private final Store store;
  private final Contents contents;
  private final Transfers transfers;

  Downloads(CacheConnection connection, Inventory inventory, Store store) {
    this.connection = connection;
    this.inventory = inventory;
    this.store = store;
    this.contents = store.contents();
    this.transfers = new Transfers(connection, "download");
  }

  /** It takes a round trip for each level of folders that the store lacks. */
  boolean fetch(List<Ref> refs, boolean whole) {
    Set<Ref> seen = new HashSet<>();
    List<CompletableFuture<Boolean>> blobs = new ArrayList<>();
    boolean isComplete = true;
    for (List<Ref> level = refs; !level.isEmpty(); ) {
      List<Tree> trees = new ArrayList<>();
      List<CompletableFuture<Boolean>> listings = new ArrayList<>();
      for (Ref ref : level) {
        if (seen.add(ref)) {
          if (ref instanceof Tree tree) {
            trees.add(tree);
          }
          if (!contents.hold(ref)) {
            (ref instanceof Tree ? listings : blobs).add(transfers.begin(ref, () -> download(ref)));
          }
        }
      }
      isComplete &= Transfers.await(listings);
      level = new ArrayList<>();
      for (Tree tree : whole ? trees : List.<Tree>of()) {
        try {
          level.addAll(Transfers.partsOf(tree, contents));
        } catch (MissingContentException absent) {
          isComplete = false;
        }
      }
    }
    return Transfers.await(blobs) && isComplete;
  }

  private boolean download(Ref ref) throws IOException {
    Optional<Boolean> isWhole = connection.get(Inventory.pathOf(ref), bytes -> take(ref, bytes));
    if (isWhole.isEmpty()) {
      inventory.noteAbsent();
    } else if (isWhole.get()) {
      inventory.notePresent(ref);
    } else {
      inventory.noteDamaged(ref);
    }
    return isWhole.orElse(false);
  }

  private boolean take(Ref ref, InputStream bytes) throws IOException {
    if (ref instanceof Blob blob) {
      try {
        return contents.put(ByteStreams.limit(bytes, blob.size() + 1)).equals(blob);
      } catch (StoreException e) {
        if (e.getCause() instanceof IOException ofTheStream) {
          throw ofTheStream;
        }
        throw e;
      }
    }
    byte[] listing = bytes.readNBytes(MOST_LISTING_BYTES);
    return store.digest().hash(listing).equals(ref.hash()) && putListing(listing).equals(ref);
  }

  /** Stores what came with an entry, which does not show that the cache still has its file. */
  void take(CacheEntry.Copy copy) {
    Ref unused = copy.isTree() ? putListing(copy.bytes()) : contents.put(copy.bytes());
  }

  private Tree putListing(byte[] listing) {
    return contents.putTree(TreeFormat.read(new Tree(store.digest().hash(listing)), listing));
  }
}
