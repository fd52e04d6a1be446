package dev.thunkgraph.cluster;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.store.threads.Threads;
import dev.thunkgraph.strategies.Engine;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The objects that live on a worker for a submitter: members of farms, ranks and federates. Each
 * has a thread, takes its messages in order, and goes when it is evicted or its submitter leaves.
 */
final class Residents {
  private static final long CLOSING_SECONDS = 10;

  /** What a submitter sends, to become a tenant here. */
  interface Plan extends Serializable {
    Tenant moveIn(Lodging lodging) throws Exception;
  }

  interface Tenant {
    /** Answers its submitter, on its own thread. */
    byte[] answer(byte[] message) throws Exception;

    /** Takes a message from another tenant, and must not wait. */
    default void receive(byte[] message) {}

    default void close() throws Exception {}
  }

  /** What a worker gives a tenant. */
  record Lodging(
      Node node, ClassLoader loader, Engine engine, Calls calls, UUID submitter, UUID tenant) {
    CompletableFuture<byte[]> callSubmitter(byte[] message) {
      return calls.call(submitter, new Callback(tenant, message));
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  record Callback(UUID tenant, byte[] message) implements Calls.Request<byte[]> {}

  @SuppressWarnings("ArrayRecordComponent")
  record Admit(UUID tenant, Optional<Blob> code, Defaults defaults, byte[] plan)
      implements Calls.Request<Reply> {}

  @SuppressWarnings("ArrayRecordComponent")
  record Ask(UUID tenant, byte[] message) implements Calls.Request<Reply> {}

  @SuppressWarnings("ArrayRecordComponent")
  record Post(UUID tenant, byte[] message) implements Calls.Request<Boolean> {}

  record Evict(UUID tenant) implements Calls.Request<Boolean> {}

  @SuppressWarnings("ArrayRecordComponent")
  record Reply(byte[] bytes, Optional<Thrown> thrown) {}

  private static final class Room {
    final UUID submitter;
    final ExecutorService thread = Executors.newSingleThreadExecutor(Threads.factory("resident"));
    volatile @Nullable Tenant tenant;
    volatile boolean holdsDefaults;

    Room(UUID submitter) {
      this.submitter = submitter;
    }
  }

  private final Grid grid;
  private final Calls calls;
  private final Engine engine;
  private final Loaders loaders;
  private final Map<UUID, Room> rooms = new ConcurrentHashMap<>();

  Residents(Grid grid, Calls calls, Engine engine, Loaders loaders) {
    this.grid = grid;
    this.calls = calls;
    this.engine = engine;
    this.loaders = loaders;
    calls.serve(Admit.class, this::admit);
    calls.serve(
        Ask.class,
        (from, ask) -> {
          Room room = roomOf(ask.tenant);
          return inRoom(
              room, () -> requireNonNull(room.tenant, "it could not start").answer(ask.message));
        });
    calls.serve(
        Post.class,
        (from, post) -> {
          requireNonNull(roomOf(post.tenant).tenant).receive(post.message);
          return CompletableFuture.completedFuture(true);
        });
    calls.serve(Evict.class, (from, evict) -> evict(evict.tenant));
    grid.watch(
        () ->
            rooms.forEach(
                (id, room) -> {
                  if (!grid.isAlive(room.submitter)) {
                    var unused = evict(id);
                  }
                }));
  }

  int count() {
    return rooms.size();
  }

  private Room roomOf(UUID tenant) {
    return requireNonNull(rooms.get(tenant), "it has been closed");
  }

  private CompletableFuture<Reply> admit(UUID submitter, Admit admit) {
    Room room = new Room(submitter);
    rooms.put(admit.tenant, room);
    if (!grid.isAlive(submitter)) {
      var unused = evict(admit.tenant);
    }
    return inRoom(
        room,
        () -> {
          room.holdsDefaults = admit.defaults.hold();
          if (!room.holdsDefaults) {
            throw new ClusterException(
                "the worker is busy with work in another locale or time zone");
          }
          ClassLoader loader = loaders.of(admit.code, admit.defaults, submitter).loader();
          Thread.currentThread().setContextClassLoader(loader);
          Shift.SUBMITTER.set(submitter);
          Node node = grid.worker(grid.self()).orElseThrow();
          room.tenant =
              ((Plan) Closures.read(admit.plan, loader))
                  .moveIn(new Lodging(node, loader, engine, calls, submitter, admit.tenant));
          return new byte[0];
        });
  }

  /** What fails because this worker is going is not answered: the submitter hears that it left. */
  private CompletableFuture<Reply> inRoom(Room room, Callable<byte[]> action) {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    room.thread.execute(
        () -> {
          Reply made;
          try {
            made = new Reply(action.call(), Optional.empty());
          } catch (Throwable thrown) {
            made = new Reply(new byte[0], Optional.of(Thrown.of(thrown)));
          }
          if (!room.thread.isShutdown()) {
            reply.complete(made);
          }
        });
    return reply;
  }

  private CompletableFuture<Boolean> evict(UUID id) {
    Room room = rooms.remove(id);
    if (room == null) {
      return CompletableFuture.completedFuture(true);
    }
    room.thread.shutdownNow();
    return CompletableFuture.supplyAsync(() -> vacate(room), grid.pool);
  }

  private static boolean vacate(Room room) {
    try {
      // One that ignores its interrupt is closed all the same.
      room.thread.awaitTermination(CLOSING_SECONDS, TimeUnit.SECONDS);
      Tenant tenant = room.tenant;
      if (tenant != null) {
        tenant.close();
      }
      return true;
    } catch (Exception e) {
      throw new ClusterException("closing it failed: " + e, e);
    } finally {
      if (room.holdsDefaults) {
        Defaults.release();
      }
    }
  }
}
