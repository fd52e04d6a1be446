package dev.thunkgraph.cluster;

import dev.thunkgraph.commands.CommandResult;
import dev.thunkgraph.commands.Needs;
import dev.thunkgraph.graph.DetachedTask;
import dev.thunkgraph.graph.KeyHasher;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One job on a worker. No body runs until the worker has worked out the call's key from the code
 * that it has loaded, and found it equal to the submitter's.
 */
final class Shift {
  /** The submitter of the job on this thread, who is the likeliest to have its inputs. */
  static final ThreadLocal<@Nullable UUID> SUBMITTER = new ThreadLocal<>();

  /** A batch that has been slower than was thought gives back the rest, for others to share. */
  private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final int BATCH_BYTES = 4 << 20;

  private final Workshop workshop;
  private final UUID submitter;
  private final Order order;
  private final Slots.Turn turn;
  private final FutureTask<Answer> work = new FutureTask<>(this::answer);
  private final CompletableFuture<Boolean> over = new CompletableFuture<>();

  private final ByteWriter outcomes = new ByteWriter(256);
  private final List<Ref> named = new ArrayList<>();
  private final List<Blob> logs = new ArrayList<>();
  private Optional<UUID> sharedBy = Optional.empty();
  private volatile @Nullable Outcome timedOut;

  Shift(Workshop workshop, UUID submitter, Order order) {
    this.workshop = workshop;
    this.submitter = submitter;
    this.order = order;
    this.turn = workshop.slots.new Turn();
  }

  /** Has a thread of the engine do the calls. One that ignores its interrupt keeps no slot. */
  Answer work() throws InterruptedException {
    try {
      workshop.home.run(work);
    } catch (IllegalStateException closed) {
      throw new CancellationException("the worker is stopping");
    }
    try {
      return Calls.await(work);
    } catch (CancellationException e) {
      Outcome late = timedOut;
      if (late == null) {
        throw e;
      }
      ByteWriter out = new ByteWriter(256);
      late.write(out);
      return new Answer(
          workshop.grid.self(),
          turn.number(),
          out.toBytes(),
          false,
          Parcel.EMPTY,
          Optional.empty());
    } finally {
      work.cancel(true);
      turn.end();
      over.complete(true);
    }
  }

  private Answer answer() throws InterruptedException {
    Optional<Defaults> defaults = order.operator().defaults();
    if (defaults.isPresent() && !defaults.get().hold()) {
      return refuse(
          new RefusedException.Notice(
              "it is busy with work in another locale or time zone", false, Map.of()));
    }
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    SUBMITTER.set(submitter);
    try {
      runCalls(workshop.load(order.operator(), submitter));
    } catch (RefusedException e) {
      if (outcomes.size() == 0) {
        return refuse(e.notice);
      }
    } catch (MissingContentException e) {
      workshop.fetcher.forget();
      throw e;
    } catch (FingerprintException | ClusterException | StoreException | LinkageError e) {
      return refuse(new RefusedException(String.valueOf(e.getMessage())).notice);
    } finally {
      SUBMITTER.remove();
      Thread.currentThread().setContextClassLoader(before);
      defaults.ifPresent(held -> Defaults.release());
    }
    Parcel parcel = Parcel.of(named, logs, workshop.home.store().contents());
    return new Answer(
        sharedBy.orElseGet(workshop.grid::self),
        turn.number(),
        outcomes.toBytes(),
        sharedBy.isPresent(),
        parcel,
        Optional.empty());
  }

  private Answer refuse(RefusedException.Notice notice) {
    return new Answer(
        workshop.grid.self(), turn.number(), new byte[0], false, Parcel.EMPTY, Optional.of(notice));
  }

  private void runCalls(Workshop.Loaded loaded) throws RefusedException, InterruptedException {
    Operator operator = loaded.operator();
    Thread.currentThread().setContextClassLoader(loaded.loader());
    // Statics that an identity holds by content are read again.
    KeyHasher.beginEpoch();
    Optional<Hash> unpinned = order.operator().unpinned();
    if (unpinned.isPresent() && !unpinned.get().equals(loaded.unpinned().hash())) {
      throw differs(operator);
    }
    List<Value> large = workshop.read(order.large(), loaded.loader(), submitter);
    KeyHasher keys = new KeyHasher(workshop.home.store().digest());
    if (order.mode() == Order.Mode.BATCH) {
      turn.begin();
    }
    long start = System.nanoTime();
    ByteReader in = new ByteReader(order.calls());
    do {
      Order.Call call = Order.read(in, large, loaded.loader());
      DetachedTask task = new DetachedTask(operator, call.arguments());
      if (!task.key(keys).equals(call.key())) {
        throw differs(operator);
      }
      add(outcomeOf(operator, call, task));
    } while (in.remaining() > 0
        && System.nanoTime() - start < BATCH_NANOS
        && outcomes.size() < BATCH_BYTES);
  }

  private static RefusedException differs(Operator operator) {
    return new RefusedException(
        new RefusedException.Notice(
            "the operator would not be the same there",
            true,
            Shipment.trueIdentity(operator).parts()));
  }

  private Outcome outcomeOf(Operator operator, Order.Call call, DetachedTask task)
      throws RefusedException, InterruptedException {
    if (order.mode() == Order.Mode.BATCH) {
      return run(task);
    }
    boolean isCommand = admit(Needs.of(operator, call.arguments()));
    Claims.Body body =
        () -> {
          if (isCommand) {
            // A command reads all of its inputs, so they need not come one by one.
            workshop.fetcher.fetch(
                call.arguments().stream().flatMap(value -> value.refs().stream()).toList(),
                true,
                submitter);
          }
          turn.begin();
          try {
            return runWithin(operator.settings().timeout(), task);
          } finally {
            turn.end();
          }
        };
    if (order.mode() == Order.Mode.FRESH) {
      return body.run();
    }
    // A command's last argument names the submitter's folder. The submitter checks if that matters.
    Hash key =
        isCommand
            ? Value.of(List.of(call.arguments().get(0).get(), call.arguments().get(1).get()))
                .hash(workshop.home.store().digest().newHasher())
            : call.key();
    Claims.Share share =
        workshop.claims.once(new Claims.Inquiry(operator.fingerprint().hash(), key), over, body);
    sharedBy = share.from();
    return share.outcome();
  }

  private static boolean admit(Optional<Needs> needs)
      throws RefusedException, InterruptedException {
    try {
      Optional<String> unmet = needs.isPresent() ? needs.get().unmet() : Optional.empty();
      if (unmet.isPresent()) {
        throw new RefusedException(unmet.get());
      }
      return needs.isPresent();
    } catch (IOException e) {
      throw new RefusedException("it cannot inspect its system or tools: " + e);
    }
  }

  private Outcome runWithin(Optional<Duration> timeout, DetachedTask task)
      throws InterruptedException, RefusedException {
    if (timeout.isEmpty()) {
      return run(task);
    }
    Thread runner = Thread.currentThread();
    long nanos = timeout.get().toNanos();
    Runnable expire =
        () -> {
          Exception late = new TimeoutException();
          late.setStackTrace(runner.getStackTrace());
          timedOut = Outcome.of(late, nanos + 1);
          work.cancel(true);
        };
    Future<?> alarm = workshop.grid.timer.schedule(expire, nanos, TimeUnit.NANOSECONDS);
    try {
      return run(task);
    } finally {
      alarm.cancel(false);
    }
  }

  private Outcome run(DetachedTask task) throws InterruptedException, RefusedException {
    long start = System.nanoTime();
    Outcome outcome;
    try {
      DetachedTask.Result result = task.run();
      outcome = Outcome.of(result, System.nanoTime() - start);
    } catch (StoreException e) {
      throw new RefusedException("its store has failed: " + e.getMessage());
    } catch (DetachedTask.NotDetachableException e) {
      throw new RefusedException(String.valueOf(e.getMessage()));
    } catch (Throwable thrown) {
      outcome = Outcome.of(thrown, System.nanoTime() - start);
    }
    // What a body returns after its interrupt is no result.
    if (work.isCancelled()) {
      throw new InterruptedException();
    }
    Thread.interrupted();
    workshop.executed.incrementAndGet();
    return task.reads().map(outcome::with).orElse(outcome);
  }

  private void add(Outcome outcome) {
    outcome.write(outcomes);
    if (outcome.kind() == Outcome.Kind.MISSING) {
      workshop.fetcher.forget();
    }
    if (!outcome.isResult()) {
      return;
    }
    Value value = Value.fromBytes(outcome.bytes());
    List<Ref> refs = value.refs();
    named.addAll(refs);
    if (value.size() > Order.INLINE_SIZE) {
      // It will not have to come back here as an argument.
      named.add(workshop.home.store().contents().put(outcome.bytes()));
    } else if (!refs.isEmpty()
        && value.view() instanceof Value.RecordView view
        && view.className().equals(CommandResult.class.getName())) {
      refs.stream().filter(Blob.class::isInstance).forEach(log -> logs.add((Blob) log));
    }
  }
}
