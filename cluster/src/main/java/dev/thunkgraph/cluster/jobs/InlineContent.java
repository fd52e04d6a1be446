package dev.thunkgraph.cluster.jobs;

import dev.thunkgraph.cluster.transfer.ContentServer;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.Contents;
import dev.thunkgraph.store.MissingContentException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/**
 * The content that is sent along with a job's results, because the submitter would ask for it next:
 * tree listings, commands' logs, and blobs that are smaller than a request for them.
 *
 * @param kept the blobs that stay on the worker
 */
public record InlineContent(
    List<Map<String, TreeEntry>> listings, List<byte[]> blobs, List<Blob> kept) {
  public static final InlineContent EMPTY = new InlineContent(List.of(), List.of(), List.of());

  private static final int MOST_REFS = 2048;
  private static final int SMALL_SIZE = 256;
  private static final int LOG_SIZE = 1 << 20;

  public static InlineContent of(List<Ref> named, List<Blob> logs, Contents store) {
    InlineContent inlineContent =
        new InlineContent(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    Set<Ref> seen = new HashSet<>();
    Queue<Ref> left = new ArrayDeque<>(named);
    while (!left.isEmpty() && seen.size() < MOST_REFS) {
      Ref ref = left.remove();
      if (!seen.add(ref)) {
        continue;
      }
      try {
        if (ref instanceof Blob blob) {
          inlineContent.add(blob, logs.contains(blob) ? LOG_SIZE : SMALL_SIZE, store);
        } else {
          Map<String, TreeEntry> listing = store.list((Tree) ref);
          inlineContent.listings.add(Map.copyOf(listing));
          left.addAll(ContentServer.refsIn(listing));
        }
      } catch (MissingContentException elsewhere) {
        // A result may pass on content that its operator never read.
      }
    }
    return inlineContent;
  }

  private void add(Blob blob, int largest, Contents store) {
    if (blob.size() <= largest) {
      blobs.add(store.read(blob));
    } else if (store.isComplete(blob)) {
      kept.add(blob);
    }
  }

  public void unpack(Contents store) {
    blobs.forEach(store::put);
    listings.forEach(store::putTree);
  }
}
