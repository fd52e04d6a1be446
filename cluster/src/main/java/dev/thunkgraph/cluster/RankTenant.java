package dev.thunkgraph.cluster;
import java.io.Serializable;

import com.google.common.collect.Lists;
import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.strategies.FamilyPart;
import dev.thunkgraph.strategies.TaskFamily;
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
 * A rank on its worker.
 *
 * <p>Rank 0 finds the end of a join by waves of probes. Each rank answers one when it is idle, with
 * how many letters it has sent and handled. When two waves in a row give the same totals, and those
 * are equal, all ranks were idle between the two and nothing was on its way.
 */
final class RankTenant implements Residents.Actor {
/** What every rank runs. */
interface Body<R> extends Serializable { R run(RankTenant rank) throws Exception; }

/** Takes the payload of one kind of active message. */
interface MessageHandler { void handle(Object payload) throws Exception; }


  private record Counts(long sent, long handled) {
    static final Counts NONE = new Counts(0, 0);

    Counts plus(Counts other) {
      return new Counts(sent + other.sent, handled + other.handled);
    }
  }

  private final Residents.Context context;
  private final int number;
  private final Body<?> program;
  private final List<Outbox> sendBuffers;
  private final BlockingDeque<Letter> inbox = new LinkedBlockingDeque<>();
  private final Map<String, MessageHandler> handlers = new ConcurrentHashMap<>();
  private final AtomicLong sent = new AtomicLong();

  private volatile int phase;
  private volatile @Nullable Consumer<Object> fulfilment;

  RankTenant(Residents.Context context, int number, List<Ranks.Address> ranks, Body<?> program) {
    this.context = context;
    this.number = number;
    this.program = program;
    this.sendBuffers = ranks.stream().map(address -> new Outbox(context.rpc(), address)).toList();
  }

  @Override
  public byte[] answer(byte[] start) throws Exception {
    byte[] result = Wire.encode(program.run(this));
    if (sent.get() > 0) {
      throw new IllegalStateException(
          "it sent messages after its last join, which nobody will handle");
    }
    postToAll(new Letter(Letter.Kind.GONE, phase));
    return result;
  }

  @Override
  public void receive(byte[] packets) {
    for (ByteReader in = new ByteReader(packets); in.remaining() > 0; ) {
      inbox.add(Letter.read(in));
    }
  }

  int number() {
    return number;
  }

  int count() {
    return sendBuffers.size();
  }

  Node worker() {
    return context.node();
  }

  void declare(String name, MessageHandler handler) { if (handlers.putIfAbsent(name, handler) != null) {
      throw new IllegalArgumentException("there is a message called '" + name + "' already");
    }
    }

void send(int rank, String name, Object payload) { send(rank, Letter.Kind.MESSAGE, name, payload); }

  void fulfil(Object key) {
    Consumer<Object> current = fulfilment;
    if (current == null) {
      throw new IllegalStateException(
          "a key can be fulfilled only while its family is being joined");
    }
    current.accept(key);
  }

  private void send(int rank, Letter.Kind kind, String name, Object payload) {
    if (rank < 0 || rank >= count()) {
      throw new IllegalArgumentException("there is no rank " + rank + " among " + count());
    }
    Letter packet = new Letter(kind, phase, name, Wire.encode(payload));
    sent.incrementAndGet();
    post(rank, packet);
  }

  private void post(int rank, Letter packet) {
    if (rank == number) {
      inbox.add(packet);
    } else {
      sendBuffers.get(rank).add(packet);
    }
  }

  private void postToAll(Letter packet) {
    for (int rank = 0; rank < count(); rank++) {
      post(rank, packet);
    }
  }

    @SuppressWarnings("unchecked") // All ranks run one program, so the keys are this family's.
<K> long join(
      TaskFamily<K> family, ToIntFunction<? super K> rankOf, Iterable<? extends K> starts)
      throws Exception {
    Letter idle = new Letter(Letter.Kind.IDLE, phase);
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
            send(rankOf.applyAsInt(key), Letter.Kind.FULFIL, "", key);
          }

          @Override
          public void onIdle() {
            inbox.add(idle);
          }
        };
    try (FamilyPart<K> part = new FamilyPart<>(family, context.engine(), starts, border)) {
      fulfilment = key -> part.fulfil((K) key);
      part.start();
      new Join(part::isIdle).run();
      return part.finish();
    } finally {
      fulfilment = null;
    }
  }

  void join() throws Exception {
    new Join(() -> true).run();
  }

  /** The handling of letters, from the start of one join to its end. */
  private final class Join {
    private final Callable<Boolean> hasNoTasks;
    private final List<Letter> later = new ArrayList<>();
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
        postToAll(new Letter(Letter.Kind.PROBE, phase));
      }
      int current = phase;
      for (Letter packet = inbox.take();
          packet.kind() != Letter.Kind.FINISH;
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
              new Letter(
                  Letter.Kind.COUNTS, current, "", Wire.encode(new Counts(sent.get(), handled))));
        }
      }
      Lists.reverse(later).forEach(inbox::addFirst);
      sent.set(0);
      phase = current + 1;
    }

    private void take(Letter packet) throws Exception {
      switch (packet.kind()) {
        case MESSAGE -> {
          MessageHandler handler = handlers.get(packet.name());
          if (handler == null) {
            throw new IllegalStateException(
                "it was sent the message '" + packet.name() + "', which it has not declared");
          }
          handler.handle(Wire.bind(packet.payload(), context.loader()).get());
          handled++;
        }
        case FULFIL -> {
          fulfil(Wire.bind(packet.payload(), context.loader()).get());
          handled++;
        }
        case PROBE -> isProbed = true;
        case COUNTS -> count(Wire.decode(packet.payload(), Counts.class));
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
        postToAll(new Letter(isOver ? Letter.Kind.FINISH : Letter.Kind.PROBE, phase));
        lastWave = wave;
        wave = Counts.NONE;
        answers = 0;
      }
    }
  }
}
