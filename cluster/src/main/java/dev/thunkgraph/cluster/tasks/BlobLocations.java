package dev.thunkgraph.cluster.tasks;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.thunkgraph.cluster.jobs.JobRequest;
import dev.thunkgraph.cluster.transfer.ContentServer;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Contents;
import dev.thunkgraph.store.Store;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;

/**
 * Remembers which worker made each large blob, so that a task can be sent to where its inputs are.
 * It is only a hint.
 */
final class BlobLocations {
  private static final int REMEMBERED = 200_000;
  private static final int REFS_WEIGHED = 256;

  private final Contents store;
  private final Hasher hasher;
  private final Cache<Hash, UUID> holders =
      Caffeine.newBuilder().maximumSize(REMEMBERED).executor(Runnable::run).build();

  BlobLocations(Store store) {
    this.store = store.contents();
    this.hasher = store.digest().newHasher();
  }

  void note(List<Blob> blobs, UUID holder) {
    blobs.forEach(blob -> holders.put(blob.hash(), holder));
  }

  /** How many bytes of a task's inputs each worker has made. */
  Map<UUID, Long> weigh(Task task) {
    Map<UUID, Long> bytes = new HashMap<>();
    if (holders.estimatedSize() == 0) {
      return bytes;
    }
    Queue<Ref> left = new ArrayDeque<>();
    for (Value argument : task.arguments()) {
      left.addAll(
          argument.size() > JobRequest.INLINE_SIZE
              ? List.of(new Blob(argument.hash(hasher), argument.size()))
              : argument.refs());
    }
    for (int i = 0; i < REFS_WEIGHED && !left.isEmpty(); i++) {
      Ref ref = left.remove();
      if (ref instanceof Blob blob) {
        UUID holder = holders.getIfPresent(blob.hash());
        if (holder != null) {
          bytes.merge(holder, blob.size(), Long::sum);
        }
      } else {
        ContentServer.listing(store, (Tree) ref)
            .ifPresent(listing -> left.addAll(ContentServer.refsIn(listing)));
      }
    }
    return bytes;
  }
}
