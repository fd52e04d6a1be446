package dev.thunkgraph.cluster;

import com.google.common.base.Throwables;
import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Ref;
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

/** A federate, as its coordinator's program sees it. */
final class FederateProxy implements Reactor {
  private final Resident actor;
  private final Reactor.Host host;
  private final String path;
  private final Fetcher fetcher;
  private final Consumer<FederateProxy> onClose;
  private final ByteWriter unsent = new ByteWriter(64);

  private int lastLevel;
  private Optional<Tag> next = Optional.empty();
  private volatile boolean knowsNext;

  FederateProxy(
      Resident actor, Reactor.Host host, Fetcher fetcher, Consumer<FederateProxy> onClose) {
    this.actor = actor;
    this.host = host;
    this.fetcher = fetcher;
    this.onClose = onClose;
    this.path = host.path();
  }

  String path() {
    return path;
  }

  Node worker() {
    return actor.node;
  }

  void start(Federate.Plan plan) {
    actor.onCall(this::answer, this::wake);
    await(actor.start(Resident.pack(plan)));
  }

  private byte[] answer(byte[] call) {
    if (call[0] == Grants.WAKE) {
      wake();
      return call;
    }
    return Wire.encode(host.physicalTime());
  }

  /** It has a new event, or has died: either way the coordinator must ask it. */
  private void wake() {
    knowsNext = false;
    host.wake();
  }

  @Override
  public void begin(Turn turn) {
    lastLevel = turn.order().last();
    unsent.writeByte(Grants.BEGIN);
    Grants.writeTurn(turn, unsent);
  }

  @Override
  public void deliver(int input, Object value) {
    unsent.writeByte(Grants.DELIVER);
    unsent.writeVarint(input);
    Payloads.write(value, unsent, ref -> {});
  }

  @Override
  public void advance(int level) throws Exception {
    unsent.writeByte(Grants.ADVANCE);
    unsent.writeVarint(level);
    if (level >= lastLevel) {
      askNext();
    }
    exchange();
  }

  private void askNext() {
    // A wake from now on may be for an event that the answer does not have.
    knowsNext = true;
    unsent.writeByte(Grants.ASK_NEXT);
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
    unsent.writeByte(Grants.ASK_SNAPSHOT);
    return exchange().orElseThrow();
  }

  @Override
  public long estimateBytes() {
    try {
      unsent.writeByte(Grants.ASK_BYTES);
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
        case Grants.EMIT -> host.emit((int) in.readVarint(), Payloads.read(in, actor.loader()));
        case Grants.STOP -> host.requestStop();
        case Grants.REFUSED -> host.refused(Wire.decode(in.readBytes(), Refusal.class));
        case Grants.NEXT -> next = Optional.of(Grants.readTag(in));
        case Grants.NO_NEXT -> next = Optional.empty();
        case Grants.RESULT -> result = Optional.of(Payloads.read(in, actor.loader()));
        case Grants.PRINTED -> System.out.print(in.readString());
        case Grants.REF -> refs.add(Wire.decode(in.readBytes(), Ref.class));
        default -> {
          Throwable thrown = Wire.decode(in.readBytes(), Thrown.class).restore(actor.loader());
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
      Throwable cause = Calls.unwrap(e);
      throw cause instanceof Calls.NodeLeftException
          ? new ClusterException(
              "the federate "
                  + path
                  + " is lost: its worker "
                  + actor.node
                  + " has left the cluster")
          : new ClusterException(
              "the federate "
                  + path
                  + " cannot run on "
                  + actor.node
                  + ": "
                  + cause.getMessage(),
              cause);
    }
  }

  @Override
  public void close() {
    onClose.accept(this);
    var unused = actor.stop();
  }
}
