package dev.thunkgraph.sharing;

import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.Contents;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.records.TreeFormat;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;

/** Moves pieces of content one way, many at once, and each only once at a time. */
final class Transfers {
  private static final int THREADS = 32;

  private final CacheConnection connection;
  private final Executor pool;
  private final Map<Item, CompletableFuture<Boolean>> underWay = new ConcurrentHashMap<>();

  Transfers(CacheConnection connection, String name) {
    this.connection = connection;
    this.pool = connection.newPool(name, THREADS);
  }

  /** What a tree in the store names itself. */
  static List<Ref> partsOf(Tree tree, Contents contents) {
    return contents.list(tree).values().stream()
        .map(TreeFormat::refOf)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Begins a transfer, or joins the one of the same content. It gives whether that has arrived. */
  CompletableFuture<Boolean> begin(Ref ref, Callable<Boolean> transfer) {
    Item item = Item.of(ref);
    CompletableFuture<Boolean> own = new CompletableFuture<>();
    CompletableFuture<Boolean> other = underWay.putIfAbsent(item, own);
    if (other != null) {
      return other;
    }
    var unused =
        connection
            .submit(pool, false, transfer)
            .thenAccept(
                hasArrived -> {
                  underWay.remove(item);
                  own.complete(hasArrived);
                });
    return own;
  }

  /** Whether all have arrived. An interrupt ends the wait, and stays pending. */
  static boolean await(Collection<CompletableFuture<Boolean>> transfers) {
    boolean haveArrived = true;
    try {
      for (CompletableFuture<Boolean> transfer : transfers) {
        haveArrived &= transfer.get();
      }
      return haveArrived;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } catch (ExecutionException e) {
      throw new AssertionError("a job throws nothing", e);
    }
  }
}
