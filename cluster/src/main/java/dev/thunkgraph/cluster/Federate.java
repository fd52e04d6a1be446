package dev.thunkgraph.cluster;
import dev.thunkgraph.reactors.ProgramException;
import java.io.Serializable;

import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.Reactor;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.Refusal;
import dev.thunkgraph.reactors.Tag;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A top-level child on its worker, with a stand-in for its parent. */
final class Federate implements Residents.Actor, Reactor.Host {
/** Defines the whole program again on the worker. */
interface ProgramSource extends Serializable { Program program() throws Exception; }


  /**
   * Which instance to make.
   *
   * @param type its place among the program's classes
   * @param hash what that class comes to at the coordinator
   */
  record Plan(
      ProgramSource source,
      int type,
      String hash,
      String path,
      Map<String, Object> parameters,
      int bankIndex,
      @Nullable Object snapshot)
      implements Residents.Plan {
    @Override
    public Residents.Actor create(Residents.Context context) throws Exception {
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
  private final Residents.Context context;
  private final Reactor reactor;
  private final ByteWriter answer = new ByteWriter(64);
  private final Set<Ref> named = new LinkedHashSet<>();

  private Federate(Plan plan, Program program, Residents.Context context) {
    this.plan = plan;
    this.type = program.classes().get(plan.type);
    this.context = context;
    this.reactor = program.host(context.engine(), this);
  }

  @Override
  public byte[] answer(byte[] grants) {
    answer.truncate(0);
    named.clear();
    Printed printed = Printed.capture();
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
      answer.writeByte(Grants.PRINTED);
      answer.writeString(text);
    }
    named.forEach(ref -> add(Grants.REF, ref));
    if (thrown != null) {
      add(Grants.THROWN, Thrown.of(thrown));
    }
    return answer.toBytes();
  }

  private void take(ByteReader in) throws Exception {
    switch (in.readByte()) {
      case Grants.BEGIN -> reactor.begin(Grants.readTurn(in));
      case Grants.DELIVER ->
          reactor.deliver((int) in.readVarint(), Payloads.read(in, context.loader()));
      case Grants.ADVANCE -> reactor.advance((int) in.readVarint());
      case Grants.ASK_NEXT -> {
        Optional<Tag> next = reactor.nextEvent();
        answer.writeByte(next.isPresent() ? Grants.NEXT : Grants.NO_NEXT);
        next.ifPresent(tag -> Grants.writeTag(tag, answer));
      }
      case Grants.ASK_SNAPSHOT -> result(reactor.snapshot());
      default -> result(reactor.estimateBytes());
    }
  }

  private void result(Object result) {
    answer.writeByte(Grants.RESULT);
    Payloads.write(result, answer, named::add);
  }

  private void add(int item, Object value) {
    answer.writeByte(item);
    answer.writeBytes(Wire.encode(value));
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
    answer.writeByte(Grants.EMIT);
    answer.writeVarint(output);
    Payloads.write(value, answer, named::add);
  }

  @Override
  public void requestStop() {
    answer.writeByte(Grants.STOP);
  }

  @Override
  public void refused(Refusal refusal) {
    add(Grants.REFUSED, refusal);
  }

  @Override
  public void wake() {
    var unused = context.callSubmitter(new byte[] {Grants.WAKE});
  }

  /** There is one clock, and it is the coordinator's. */
  @Override
  public long physicalTime() {
    return Wire.decode(context.callSubmitter(new byte[] {Grants.ASK_TIME}).join(), Long.class);
  }

  /** The hash of a class with its code; empty for one that has none. */
  static String hashOf(Program program, ReactorClass type) {
    try {
      return program.hashOf(type).toString();
    } catch (ProgramException none) {
      return "";
    }
  }

}
