package dev.thunkgraph.cluster.worker;

import dev.thunkgraph.cluster.ClusterException;
import dev.thunkgraph.cluster.code.JvmDefaults;
import dev.thunkgraph.cluster.code.LoadedOperator;
import dev.thunkgraph.cluster.code.OperatorPayload;
import dev.thunkgraph.cluster.code.RefusedException;
import dev.thunkgraph.cluster.ignite.Rpc;
import dev.thunkgraph.cluster.jobs.CallOutcome;
import dev.thunkgraph.cluster.jobs.InlineContent;
import dev.thunkgraph.cluster.jobs.JobRequest;
import dev.thunkgraph.cluster.jobs.JobResponse;
import dev.thunkgraph.cluster.transfer.ContentFetcher;
import dev.thunkgraph.commands.CommandResult;
import dev.thunkgraph.commands.invocation.MachineRequirements;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.tasks.DetachedTask;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.hashing.view.RecordView;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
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
 * Runs one {@link JobRequest} on a worker. No operator runs until the worker has worked out the
 * call's key from the code that it has loaded, and found it equal to the submitter's.
 */
final class JobExecution {

  /** A batch that takes longer than this returns its remaining calls, to be sent again. */
  private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final int BATCH_BYTES = 4 << 20;

  private final JobRunner runner;
  private final UUID submitter;
  private final JobRequest request;
  private final WorkerSlots.Lease lease;
  private final FutureTask<JobResponse> work = new FutureTask<>(this::answer);
  private final CompletableFuture<Boolean> finished = new CompletableFuture<>();

  private final ByteWriter outcomes = new ByteWriter(256);
  private final List<Ref> named = new ArrayList<>();
  private final List<Blob> logs = new ArrayList<>();
  private Optional<UUID> sharedBy = Optional.empty();
  private volatile @Nullable CallOutcome timedOut;

  JobExecution(JobRunner runner, UUID submitter, JobRequest request) {
    this.runner = runner;
    this.submitter = submitter;
    this.request = request;
    this.lease = runner.slots.new Lease();
  }

  /**
   * Runs the calls on a thread of the engine. One that ignores its interrupt loses its slot all the
   * same.
   */
  JobResponse work() throws InterruptedException {
    try {
      runner.home.run(work);
    } catch (IllegalStateException closed) {
      throw new CancellationException("the worker is stopping");
    }
    try {
      return Rpc.await(work);
    } catch (CancellationException e) {
      CallOutcome late = timedOut;
      if (late == null) {
        throw e;
      }
      ByteWriter out = new ByteWriter(256);
      late.write(out);
      return new JobResponse(
          runner.grid.self(),
          lease.number(),
          out.toBytes(),
          false,
          InlineContent.EMPTY,
          Optional.empty());
    } finally {
      work.cancel(true);
      lease.end();
      finished.complete(true);
    }
  }

  private JobResponse answer() throws InterruptedException {
    Optional<JvmDefaults> defaults = request.operator().defaults();
    if (defaults.isPresent() && !defaults.get().hold()) {
      return refuse(
          new RefusedException.Notice(
              "it is busy with work in another locale or time zone", false, Map.of()));
    }
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    ContentFetcher.SUBMITTER.set(submitter);
    try {
      runCalls(runner.loaders.loadOperator(request.operator(), submitter));
    } catch (RefusedException e) {
      if (outcomes.size() == 0) {
        return refuse(e.notice);
      }
    } catch (MissingContentException e) {
      runner.fetcher.forget();
      throw e;
    } catch (FingerprintException | ClusterException | StoreException | LinkageError e) {
      return refuse(new RefusedException(String.valueOf(e.getMessage())).notice);
    } finally {
      ContentFetcher.SUBMITTER.remove();
      Thread.currentThread().setContextClassLoader(before);
      defaults.ifPresent(held -> JvmDefaults.release());
    }
    InlineContent inlineContent = InlineContent.of(named, logs, runner.home.store().contents());
    return new JobResponse(
        sharedBy.orElseGet(runner.grid::self),
        lease.number(),
        outcomes.toBytes(),
        sharedBy.isPresent(),
        inlineContent,
        Optional.empty());
  }

  private JobResponse refuse(RefusedException.Notice notice) {
    return new JobResponse(
        runner.grid.self(),
        lease.number(),
        new byte[0],
        false,
        InlineContent.EMPTY,
        Optional.of(notice));
  }

  private void runCalls(LoadedOperator loaded) throws RefusedException, InterruptedException {
    Operator operator = loaded.operator();
    Thread.currentThread().setContextClassLoader(loaded.loader());
    // Statics that an identity holds by content are read again.
    KeyHasher.beginEpoch();
    Optional<Hash> unpinned = request.operator().unpinned();
    if (unpinned.isPresent() && !unpinned.get().equals(loaded.unpinned().hash())) {
      throw differs(operator);
    }
    List<Value> large = runner.read(request.large(), loaded.loader(), submitter);
    KeyHasher keys = new KeyHasher(runner.home.store().digest());
    if (request.mode() == JobRequest.Mode.BATCH) {
      lease.begin();
    }
    long start = System.nanoTime();
    ByteReader in = new ByteReader(request.calls());
    do {
      JobRequest.Call call = JobRequest.read(in, large, loaded.loader());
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
            OperatorPayload.trueIdentity(operator).parts()));
  }

  private CallOutcome outcomeOf(Operator operator, JobRequest.Call call, DetachedTask task)
      throws RefusedException, InterruptedException {
    if (request.mode() == JobRequest.Mode.BATCH) {
      return run(task);
    }
    boolean isCommand = checkNeeds(MachineRequirements.of(operator, call.arguments()));
    KeyClaims.Body body =
        () -> {
          if (isCommand) {
            // A command reads all of its inputs, so they need not come one by one.
            runner.fetcher.fetch(
                call.arguments().stream().flatMap(value -> value.refs().stream()).toList(),
                true,
                submitter);
          }
          lease.begin(
              operator.body() instanceof Observed observed
                  ? observed.resources(call.arguments())
                  : Observed.Resources.DEFAULT);
          try {
            return runWithin(operator.settings().timeout(), task);
          } finally {
            lease.end();
          }
        };
    if (request.mode() == JobRequest.Mode.FRESH) {
      return body.run();
    }
    // A command's last argument names the submitter's folder. The submitter checks if that matters.
    Hash key =
        isCommand
            ? Value.of(Arrays.asList(call.arguments().get(0).get(), call.arguments().get(1).get()))
                .hash(runner.home.store().digest().newHasher())
            : call.key();
    KeyClaims.Share share =
        runner.claims.once(
            new KeyClaims.OutcomeQuery(operator.fingerprint().hash(), key), finished, body);
    sharedBy = share.from();
    return share.outcome();
  }

  private static boolean checkNeeds(Optional<MachineRequirements> needs)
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

  private CallOutcome runWithin(Optional<Duration> timeout, DetachedTask task)
      throws InterruptedException, RefusedException {
    if (timeout.isEmpty()) {
      return run(task);
    }
    Thread thread = Thread.currentThread();
    long nanos = timeout.get().toNanos();
    Runnable expire =
        () -> {
          Exception late = new TimeoutException();
          late.setStackTrace(thread.getStackTrace());
          timedOut = CallOutcome.of(late, nanos + 1);
          work.cancel(true);
        };
    Future<?> alarm = runner.grid.timer.schedule(expire, nanos, TimeUnit.NANOSECONDS);
    try {
      return run(task);
    } finally {
      alarm.cancel(false);
    }
  }

  private CallOutcome run(DetachedTask task) throws InterruptedException, RefusedException {
    long start = System.nanoTime();
    CallOutcome outcome;
    try {
      DetachedTask.Result result = task.run();
      outcome = CallOutcome.of(result, System.nanoTime() - start);
    } catch (StoreException e) {
      throw new RefusedException("its store has failed: " + e.getMessage());
    } catch (DetachedTask.NotDetachableException e) {
      throw new RefusedException(String.valueOf(e.getMessage()));
    } catch (Throwable thrown) {
      outcome = CallOutcome.of(thrown, System.nanoTime() - start);
    }
    // What a body returns after its interrupt is no result.
    if (work.isCancelled()) {
      throw new InterruptedException();
    }
    Thread.interrupted();
    runner.executed.incrementAndGet();
    return task.reads().map(outcome::with).orElse(outcome);
  }

  private void add(CallOutcome outcome) {
    outcome.write(outcomes);
    if (outcome.kind() == CallOutcome.Kind.MISSING) {
      runner.fetcher.forget();
    }
    if (!outcome.isResult()) {
      return;
    }
    Value value = Value.fromBytes(outcome.bytes());
    List<Ref> refs = value.refs();
    named.addAll(refs);
    if (value.size() > JobRequest.INLINE_SIZE) {
      // It will not have to come back here as an argument.
      named.add(runner.home.store().contents().put(outcome.bytes()));
    } else if (!refs.isEmpty()
        && value.view() instanceof RecordView view
        && view.className().equals(CommandResult.class.getName())) {
      refs.stream().filter(Blob.class::isInstance).forEach(log -> logs.add((Blob) log));
    }
  }
}
