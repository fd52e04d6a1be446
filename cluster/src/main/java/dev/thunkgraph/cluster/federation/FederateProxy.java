package dev.thunkgraph.cluster.federation;

import com.google.common.base.Throwables;
import dev.thunkgraph.cluster.ClusterException;
import dev.thunkgraph.cluster.Node;
import dev.thunkgraph.cluster.actors.ActorHandle;
import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.cluster.codec.SerializedException;
import dev.thunkgraph.cluster.ignite.Rpc;
import dev.thunkgraph.cluster.transfer.ContentFetcher;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.reactors.Reactor;
import dev.thunkgraph.reactors.Refusal;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.store.MissingContentException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/**
 * The coordinator's stand-in for a reactor that runs on a worker. It forwards the calls of the
 * reactor ABI to the {@link Federate} there.
 */
public final class FederateProxy implements Reactor {
  private final ActorHandle actor;
  private final Reactor.Host host;
  private final String path;
  private final ContentFetcher fetcher;
  private final Consumer<FederateProxy> onClose;
  private final ByteWriter unsent = new ByteWriter(64);

  private int lastLevel;
  private Optional<Tag> next = Optional.empty();
  private volatile boolean knowsNext;

  public FederateProxy(
      ActorHandle actor,
      Reactor.Host host,
      ContentFetcher fetcher,
      Consumer<FederateProxy> onClose) {
    this.actor = actor;
    this.host = host;
    this.fetcher = fetcher;
    this.onClose = onClose;
    this.path = host.path();
  }

  public String path() {
    return path;
  }

  public Node worker() {
    return actor.node;
  }

  public void start(Federate.Plan plan) {
    actor.onCall(this::answer, this::wake);
    await(actor.start(ActorHandle.pack(plan)));
  }

  private byte[] answer(byte[] call) {
    if (call[0] == FederateProtocol.WAKE) {
      wake();
      return call;
    }
    return MessageCodec.encode(host.physicalTime());
  }

  /** It has a new event, or has died: either way the coordinator must ask it. */
  private void wake() {
    knowsNext = false;
    host.wake();
  }

  @Override
  public void begin(Turn turn) {
    lastLevel = turn.order().last();
    unsent.writeByte(FederateProtocol.BEGIN);
    FederateProtocol.writeTurn(turn, unsent);
  }

  @Override
  public void deliver(int input, Object value) {
    unsent.writeByte(FederateProtocol.DELIVER);
    unsent.writeVarint(input);
    PayloadCodec.write(value, unsent, ref -> {});
  }

  @Override
  public void advance(int level) throws Exception {
    unsent.writeByte(FederateProtocol.ADVANCE);
    unsent.writeVarint(level);
    if (level >= lastLevel) {
      askNext();
    }
    exchange();
  }

  private void askNext() {
    // A wake from now on may be for an event that the answer does not have.
    knowsNext = true;
    unsent.writeByte(FederateProtocol.ASK_NEXT);
  }

  @Override
  public Optional<Tag> nextEvent() throws Exception {
    if (!knowsNext) {
      askNext();
      exchange();
    }
    return next;
  }

  @Override
  public Object snapshot() throws Exception {
    unsent.writeByte(FederateProtocol.ASK_SNAPSHOT);
    return exchange().orElseThrow();
  }

  @Override
  public long estimateBytes() {
    try {
      unsent.writeByte(FederateProtocol.ASK_BYTES);
      return (Long) exchange().orElseThrow();
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new ClusterException("the federate " + path + " cannot be asked: " + e, e);
    }
  }

  private Optional<Object> exchange() throws Exception {
    byte[] sent = unsent.toBytes();
    unsent.truncate(0);
    Optional<Object> result = Optional.empty();
    List<Ref> refs = new ArrayList<>(0);
    for (ByteReader in = new ByteReader(await(actor.ask(sent))); in.remaining() > 0; ) {
      switch (in.readByte()) {
        case FederateProtocol.EMIT ->
            host.emit((int) in.readVarint(), PayloadCodec.read(in, actor.loader()));
        case FederateProtocol.STOP -> host.requestStop();
        case FederateProtocol.REFUSED ->
            host.refused(MessageCodec.decode(in.readBytes(), Refusal.class));
        case FederateProtocol.NEXT -> next = Optional.of(FederateProtocol.readTag(in));
        case FederateProtocol.NO_NEXT -> next = Optional.empty();
        case FederateProtocol.RESULT -> result = Optional.of(PayloadCodec.read(in, actor.loader()));
        case FederateProtocol.PRINTED -> System.out.print(in.readString());
        case FederateProtocol.REF -> refs.add(MessageCodec.decode(in.readBytes(), Ref.class));
        default -> {
          Throwable thrown =
              MessageCodec.decode(in.readBytes(), SerializedException.class)
                  .restore(actor.loader());
          Throwables.throwIfInstanceOf(thrown, Exception.class);
          throw (Error) thrown;
        }
      }
    }
    // A checkpoint, and whatever is sent, must outlive the worker that made it.
    List<Ref> absent = refs.isEmpty() ? refs : fetcher.fetch(refs, true, actor.node.id());
    if (!absent.isEmpty()) {
      throw new MissingContentException(absent.get(0));
    }
    return result;
  }

  /** An interrupt stays pending, for the execution to act on between two tags. */
  private byte[] await(CompletableFuture<byte[]> reply) {
    try {
      return reply.join();
    } catch (CompletionException e) {
      Throwable cause = Rpc.unwrap(e);
      throw cause instanceof Rpc.NodeLeftException
          ? new ClusterException(
              "the federate "
                  + path
                  + " is lost: its worker "
                  + actor.node
                  + " has left the cluster")
          : new ClusterException(
              "the federate " + path + " cannot run on " + actor.node + ": " + cause.getMessage(),
              cause);
    }
  }

  @Override
  public void close() {
    onClose.accept(this);
    var unused = actor.stop();
  }
}
