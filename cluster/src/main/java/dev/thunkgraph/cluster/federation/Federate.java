package dev.thunkgraph.cluster.federation;

import dev.thunkgraph.cluster.ClusterException;
import dev.thunkgraph.cluster.actors.ActorHost;
import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.cluster.codec.SerializedException;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.Reactor;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.Refusal;
import dev.thunkgraph.reactors.Tag;
import java.io.Serializable;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs one child of a federation's main reactor on a worker. It decodes the coordinator's calls,
 * and acts as the child's parent by sending back all that the child emits.
 */
public final class Federate implements ActorHost.Actor, Reactor.Host {
  /** Defines the whole program again on the worker. */
  public interface ProgramSource extends Serializable {
    Program program() throws Exception;
  }

  /**
   * Describes the reactor instance to make on the worker.
   *
   * @param type its place among the program's classes
   * @param hash what that class comes to at the coordinator
   */
  public record Plan(
      ProgramSource source,
      int type,
      String hash,
      String path,
      Map<String, Object> parameters,
      int bankIndex,
      @Nullable Object snapshot)
      implements ActorHost.Factory {
    @Override
    public ActorHost.Actor create(ActorHost.Context context) throws Exception {
      Program program = source.program();
      if (type >= program.classes().size()
          || !hashOf(program, program.classes().get(type)).equals(hash)) {
        throw new ClusterException(
            "its class is not the same there: the JDK or the charset differs, or a reaction reads static state that the program has set");
      }
      return new Federate(this, program, context);
    }
  }

  private final Plan plan;
  private final ReactorClass type;
  private final ActorHost.Context context;
  private final Reactor reactor;
  private final ByteWriter answer = new ByteWriter(64);
  private final Set<Ref> named = new LinkedHashSet<>();

  private Federate(Plan plan, Program program, ActorHost.Context context) {
    this.plan = plan;
    this.type = program.classes().get(plan.type);
    this.context = context;
    this.reactor = program.host(context.engine(), this);
  }

  @Override
  public byte[] answer(byte[] grants) {
    answer.truncate(0);
    named.clear();
    OutputCapture printed = OutputCapture.capture();
    Throwable thrown = null;
    try {
      for (ByteReader in = new ByteReader(grants); in.remaining() > 0; ) {
        take(in);
      }
    } catch (Exception | Error e) {
      thrown = e;
      answer.truncate(0);
    }
    String text = printed.finish();
    if (!text.isEmpty()) {
      answer.writeByte(FederateProtocol.PRINTED);
      answer.writeString(text);
    }
    named.forEach(ref -> add(FederateProtocol.REF, ref));
    if (thrown != null) {
      add(FederateProtocol.THROWN, SerializedException.of(thrown));
    }
    return answer.toBytes();
  }

  private void take(ByteReader in) throws Exception {
    switch (in.readByte()) {
      case FederateProtocol.BEGIN -> reactor.begin(FederateProtocol.readTurn(in));
      case FederateProtocol.DELIVER ->
          reactor.deliver((int) in.readVarint(), PayloadCodec.read(in, context.loader()));
      case FederateProtocol.ADVANCE -> reactor.advance((int) in.readVarint());
      case FederateProtocol.ASK_NEXT -> {
        Optional<Tag> next = reactor.nextEvent();
        answer.writeByte(next.isPresent() ? FederateProtocol.NEXT : FederateProtocol.NO_NEXT);
        next.ifPresent(tag -> FederateProtocol.writeTag(tag, answer));
      }
      case FederateProtocol.ASK_SNAPSHOT -> result(reactor.snapshot());
      default -> result(reactor.estimateBytes());
    }
  }

  private void result(Object result) {
    answer.writeByte(FederateProtocol.RESULT);
    PayloadCodec.write(result, answer, named::add);
  }

  private void add(int item, Object value) {
    answer.writeByte(item);
    answer.writeBytes(MessageCodec.encode(value));
  }

  @Override
  public void close() {
    reactor.close();
  }

  @Override
  public ReactorClass type() {
    return type;
  }

  @Override
  public String path() {
    return plan.path;
  }

  @Override
  public Map<String, Object> parameters() {
    return plan.parameters;
  }

  @Override
  public int bankIndex() {
    return plan.bankIndex;
  }

  @Override
  public Optional<Object> snapshot() {
    return Optional.ofNullable(plan.snapshot);
  }

  @Override
  public void emit(int output, Object value) {
    answer.writeByte(FederateProtocol.EMIT);
    answer.writeVarint(output);
    PayloadCodec.write(value, answer, named::add);
  }

  @Override
  public void requestStop() {
    answer.writeByte(FederateProtocol.STOP);
  }

  @Override
  public void refused(Refusal refusal) {
    add(FederateProtocol.REFUSED, refusal);
  }

  @Override
  public void wake() {
    var unused = context.callSubmitter(new byte[] {FederateProtocol.WAKE});
  }

  /** There is one clock, and it is the coordinator's. */
  @Override
  public long physicalTime() {
    return MessageCodec.decode(
        context.callSubmitter(new byte[] {FederateProtocol.ASK_TIME}).join(), Long.class);
  }

  /** The hash of a class with its code; empty for one that has none. */
  public static String hashOf(Program program, ReactorClass type) {
    try {
      return program.hashOf(type).toString();
    } catch (ProgramException none) {
      return "";
    }
  }
}
