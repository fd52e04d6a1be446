package dev.thunkgraph.cluster.ignite;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.thunkgraph.cluster.ClusterException;
import dev.thunkgraph.cluster.codec.MessageCodec;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import org.apache.ignite.IgniteException;
import org.apache.ignite.lang.IgniteBiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Remote procedure calls over Ignite's ordered messages. All that one node sends to another arrives
 * in order. A call ends with its reply, or when the other node leaves.
 */
public final class Rpc {
  private static final String TOPIC = "thunkgraph";

  /** How long a message waits at a node that has joined, but does not listen yet. */
  private static final long HOLD_MILLIS = 60_000;

  private static final long RETRY_MILLIS = 100;

  /** A record that is a value, and is answered with an {@code A}. */
  @SuppressWarnings("UnusedTypeParameter") // It ties a reply's type to its request.
  public interface Request<A> {}

  /** Runs on the thread that takes a node's messages, so it must not wait. */
  public interface Handler<Q, A> {
    CompletableFuture<A> answer(UUID from, Q request);
  }

  /** The other node left before it answered. */
  public static final class NodeLeftException extends RuntimeException {
    NodeLeftException() {
      super("the node has left the cluster", null, false, false);
    }
  }

  private enum Kind {
    REQUEST,
    REPLY,
    FAULT
  }

  /** A request with the id 0 wants no reply. */
  private record Envelope(Kind kind, long id, Object body) {}

  private record Open(UUID node, CompletableFuture<Object> reply) {}

  private final Grid grid;
  private final AtomicLong ids = new AtomicLong();
  private final Map<Long, Open> open = new ConcurrentHashMap<>();
  private final Map<Class<?>, Handler<Object, Object>> handlers = new ConcurrentHashMap<>();

  public Rpc(Grid grid) {
    this.grid = grid;
    grid.watch(() -> open.forEach((id, call) -> failIfGone(id, call.node)));
  }

  public <A, Q extends Request<A>> void serve(Class<Q> type, Handler<Q, A> handler) {
    handlers.put(
        type,
        (from, request) -> handler.answer(from, type.cast(request)).thenApply(answer -> answer));
  }

  /** As {@link #serve}, for a handler that may wait, and whose order does not matter. */
  public <A, Q extends Request<A>> void serveSlowly(Class<Q> type, BiFunction<UUID, Q, A> handler) {
    serve(
        type,
        (from, request) ->
            CompletableFuture.supplyAsync(() -> handler.apply(from, request), grid.pool));
  }

  /** Starts taking messages. All handlers must be in place. */
  public void listen() {
    IgniteBiPredicate<UUID, byte[]> listener =
        (from, bytes) -> {
          receive(from, MessageCodec.decode(bytes, Envelope.class));
          return true;
        };
    grid.ignite.message().localListen(TOPIC, listener);
  }

  /** The reply fails with a {@link NodeLeftException}, or a {@link ClusterException} from there. */
  @SuppressWarnings("unchecked") // serve() holds a handler to its request's type.
  public <A> CompletableFuture<A> call(UUID node, Request<A> request) {
    long id = ids.incrementAndGet();
    byte[] bytes = MessageCodec.encode(new Envelope(Kind.REQUEST, id, request));
    CompletableFuture<Object> reply = new CompletableFuture<>();
    open.put(id, new Open(node, reply));
    // One that is cancelled may never be answered.
    var unused = reply.whenComplete((answer, thrown) -> open.remove(id));
    if (!failIfGone(id, node)) {
      send(node, bytes);
    }
    return (CompletableFuture<A>) reply;
  }

  /** Sends a request whose reply does not matter. */
  public void tell(UUID node, Request<?> request) {
    send(node, MessageCodec.encode(new Envelope(Kind.REQUEST, 0, request)));
  }

  /** Waits for a reply, and throws what it failed with. */
  public static <A> A await(Future<A> reply) throws InterruptedException {
    try {
      return reply.get();
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e.getCause());
    }
  }

  /** The cause inside a {@link CompletionException}. */
  public static Throwable unwrap(Throwable thrown) {
    return thrown instanceof CompletionException && thrown.getCause() != null
        ? thrown.getCause()
        : thrown;
  }

  private boolean failIfGone(long id, UUID node) {
    if (grid.isAlive(node)) {
      return false;
    }
    Open call = open.remove(id);
    if (call != null) {
      // What follows a reply must not run on Ignite's discovery thread.
      grid.pool.execute(() -> call.reply.completeExceptionally(new NodeLeftException()));
    }
    return true;
  }

  private void send(UUID node, byte[] bytes) {
    grid.sendQueue(node)
        .execute(
            () -> {
              while (grid.isAlive(node) && !trySend(node, bytes)) {
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(RETRY_MILLIS));
              }
            });
  }

  private boolean trySend(UUID node, byte[] bytes) {
    try {
      grid.ignite
          .message(grid.ignite.cluster().forNodeId(node))
          .sendOrdered(TOPIC, bytes, HOLD_MILLIS);
      return true;
    } catch (IgniteException | IllegalStateException unreachable) {
      return false;
    }
  }

  private void receive(UUID from, Envelope envelope) {
    if (envelope.kind == Kind.REQUEST) {
      var unused =
          answer(from, envelope.body)
              .whenComplete((answer, thrown) -> reply(from, envelope.id, answer, thrown));
      return;
    }
    Open call = open.remove(envelope.id);
    if (call != null && envelope.kind == Kind.REPLY) {
      call.reply.complete(envelope.body);
    } else if (call != null) {
      call.reply.completeExceptionally(new ClusterException((String) envelope.body));
    }
  }

  private CompletableFuture<?> answer(UUID from, Object request) {
    try {
      return requireNonNull(handlers.get(request.getClass()), "this node takes no such request")
          .answer(from, request);
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private void reply(UUID to, long id, Object answer, @Nullable Throwable thrown) {
    if (id == 0) {
      return;
    }
    try {
      if (thrown == null) {
        send(to, MessageCodec.encode(new Envelope(Kind.REPLY, id, answer)));
        return;
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      thrown = e;
    }
    Throwable cause = unwrap(thrown);
    String text =
        cause instanceof ClusterException ? String.valueOf(cause.getMessage()) : cause.toString();
    send(to, MessageCodec.encode(new Envelope(Kind.FAULT, id, text)));
  }
}
