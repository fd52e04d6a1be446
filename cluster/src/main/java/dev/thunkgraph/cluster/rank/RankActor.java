package dev.thunkgraph.cluster.rank;

import com.google.common.collect.Lists;
import dev.thunkgraph.cluster.Node;
import dev.thunkgraph.cluster.actors.ActorHost;
import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.strategies.TaskFamily;
import dev.thunkgraph.strategies.family.FamilyPart;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs one rank on its worker: its program, its share of a task family, and its messages.
 *
 * <p>Rank 0 detects the end of a join by waves of probes. Each rank answers a probe when it is
 * idle, with how many packets it has sent and handled. When two waves in a row give the same
 * totals, and those are equal, all ranks were idle between the two and nothing was in flight.
 */
public final class RankActor implements ActorHost.Actor {
  /** What every rank runs. */
  public interface Body<R> extends Serializable {
    R run(RankActor rank) throws Exception;
  }

  /** Takes the payload of one kind of active message. */
  public interface MessageHandler {
    void handle(Object payload) throws Exception;
  }

  private record Counts(long sent, long handled) {
    static final Counts NONE = new Counts(0, 0);

    Counts plus(Counts other) {
      return new Counts(sent + other.sent, handled + other.handled);
    }
  }

  private final ActorHost.Context context;
  private final int number;
  private final Body<?> program;
  private final List<SendBuffer> sendBuffers;
  private final BlockingDeque<RankPacket> inbox = new LinkedBlockingDeque<>();
  private final Map<String, MessageHandler> handlers = new ConcurrentHashMap<>();
  private final AtomicLong sent = new AtomicLong();

  private volatile int phase;
  private volatile @Nullable Consumer<Object> fulfilment;

  RankActor(
      ActorHost.Context context, int number, List<RankLauncher.Address> ranks, Body<?> program) {
    this.context = context;
    this.number = number;
    this.program = program;
    this.sendBuffers =
        ranks.stream().map(address -> new SendBuffer(context.rpc(), address)).toList();
  }

  @Override
  public byte[] answer(byte[] start) throws Exception {
    byte[] result = MessageCodec.encode(program.run(this));
    if (sent.get() > 0) {
      throw new IllegalStateException(
          "it sent messages after its last join, which nobody will handle");
    }
    postToAll(new RankPacket(RankPacket.Kind.GONE, phase));
    return result;
  }

  @Override
  public void receive(byte[] packets) {
    for (ByteReader in = new ByteReader(packets); in.remaining() > 0; ) {
      inbox.add(RankPacket.read(in));
    }
  }

  public int number() {
    return number;
  }

  public int count() {
    return sendBuffers.size();
  }

  public Node worker() {
    return context.node();
  }

  public void declare(String name, MessageHandler handler) {
    if (handlers.putIfAbsent(name, handler) != null) {
      throw new IllegalArgumentException("there is a message called '" + name + "' already");
    }
  }

  public void send(int rank, String name, Object payload) {
    send(rank, RankPacket.Kind.MESSAGE, name, payload);
  }

  public void fulfil(Object key) {
    Consumer<Object> current = fulfilment;
    if (current == null) {
      throw new IllegalStateException(
          "a key can be fulfilled only while its family is being joined");
    }
    current.accept(key);
  }

  private void send(int rank, RankPacket.Kind kind, String name, Object payload) {
    if (rank < 0 || rank >= count()) {
      throw new IllegalArgumentException("there is no rank " + rank + " among " + count());
    }
    RankPacket packet = new RankPacket(kind, phase, name, MessageCodec.encode(payload));
    sent.incrementAndGet();
    post(rank, packet);
  }

  private void post(int rank, RankPacket packet) {
    if (rank == number) {
      inbox.add(packet);
    } else {
      sendBuffers.get(rank).add(packet);
    }
  }

  private void postToAll(RankPacket packet) {
    for (int rank = 0; rank < count(); rank++) {
      post(rank, packet);
    }
  }

  @SuppressWarnings("unchecked") // All ranks run one program, so the keys are this family's.
  public <K> long join(
      TaskFamily<K> family, ToIntFunction<? super K> rankOf, Iterable<? extends K> starts)
      throws Exception {
    RankPacket idle = new RankPacket(RankPacket.Kind.IDLE, phase);
    FamilyPart.Border<K> border =
        new FamilyPart.Border<>() {
          @Override
          public boolean isInside(K key) {
            int rank = rankOf.applyAsInt(key);
            if (rank < 0 || rank >= count()) {
              throw new IllegalArgumentException(
                  key + " is mapped to rank " + rank + ", but there are " + count());
            }
            return rank == number;
          }

          @Override
          public void fulfilOutside(K key) {
            send(rankOf.applyAsInt(key), RankPacket.Kind.FULFIL, "", key);
          }

          @Override
          public void onIdle() {
            inbox.add(idle);
          }
        };
    try (FamilyPart<K> part = family.part(context.engine(), starts, border)) {
      fulfilment = key -> part.fulfil((K) key);
      part.start();
      new Join(part::isIdle).run();
      return part.finish();
    } finally {
      fulfilment = null;
    }
  }

  public void join() throws Exception {
    new Join(() -> true).run();
  }

  /** Handles packets from the start of one join to its end. */
  private final class Join {
    private final Callable<Boolean> hasNoTasks;
    private final List<RankPacket> later = new ArrayList<>();
    private long handled;
    private boolean isProbed;

    // Rank 0's own.
    private Counts wave = Counts.NONE;
    private @Nullable Counts lastWave;
    private int answers;

    Join(Callable<Boolean> hasNoTasks) {
      this.hasNoTasks = hasNoTasks;
    }

    void run() throws Exception {
      if (number == 0) {
        postToAll(new RankPacket(RankPacket.Kind.PROBE, phase));
      }
      int current = phase;
      for (RankPacket packet = inbox.take();
          packet.kind() != RankPacket.Kind.FINISH;
          packet = inbox.take()) {
        if (packet.phase() > current) {
          later.add(packet);
        } else if (packet.phase() == current) {
          take(packet);
        }
        if (inbox.isEmpty() && hasNoTasks.call() && isProbed) {
          isProbed = false;
          post(
              0,
              new RankPacket(
                  RankPacket.Kind.COUNTS,
                  current,
                  "",
                  MessageCodec.encode(new Counts(sent.get(), handled))));
        }
      }
      Lists.reverse(later).forEach(inbox::addFirst);
      sent.set(0);
      phase = current + 1;
    }

    private void take(RankPacket packet) throws Exception {
      switch (packet.kind()) {
        case MESSAGE -> {
          MessageHandler handler = handlers.get(packet.name());
          if (handler == null) {
            throw new IllegalStateException(
                "it was sent the message '" + packet.name() + "', which it has not declared");
          }
          handler.handle(MessageCodec.bind(packet.payload(), context.loader()).get());
          handled++;
        }
        case FULFIL -> {
          fulfil(MessageCodec.bind(packet.payload(), context.loader()).get());
          handled++;
        }
        case PROBE -> isProbed = true;
        case COUNTS -> count(MessageCodec.decode(packet.payload(), Counts.class));
        case GONE ->
            throw new IllegalStateException(
                "it joins, but another rank has returned: all must join equally often");
        case IDLE, FINISH -> {}
      }
    }

    private void count(Counts counts) {
      wave = wave.plus(counts);
      if (++answers == sendBuffers.size()) {
        boolean isOver = wave.equals(lastWave) && wave.sent == wave.handled;
        postToAll(new RankPacket(isOver ? RankPacket.Kind.FINISH : RankPacket.Kind.PROBE, phase));
        lastWave = wave;
        wave = Counts.NONE;
        answers = 0;
      }
    }
  }
}
