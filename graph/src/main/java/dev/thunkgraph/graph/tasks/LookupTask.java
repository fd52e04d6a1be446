package dev.thunkgraph.graph.tasks;

import com.google.common.base.Suppliers;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.basis.ChangedRead;
import dev.thunkgraph.graph.basis.OutsideReads;
import dev.thunkgraph.graph.basis.Sensors;
import dev.thunkgraph.graph.memo.CandidateResults;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.memo.StoreMemo;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A task that looks for an existing result of a call, or else of a thunk as it was built. It tries
 * what an earlier generation of roots had, then the memo, and then any shared cache. A result
 * counts only if its basis holds.
 */
public final class LookupTask extends RunnableTask {
  private final Memo.@Nullable Entry earlier;
  private final boolean asksMemo;
  private final boolean asksCache;

  /** The running task that it is a part of, or itself. */
  private final RunnableTask asker;

  /** The key, if the graph has it. The thunk's own may by now be that of a later root. */
  private final @Nullable Hash digest;

  /** The result, once it has run; null if it has found none. */
  public Memo.@Nullable Entry found;

  private boolean isByTrace;
  private @Nullable CacheSearch inCache;
  private @Nullable CompletableFuture<?> awaited;

  public LookupTask(
      TaskEnvironment environment,
      GraphNode node,
      @Nullable Application<?> call,
      Memo.@Nullable Entry earlier,
      boolean asksMemo,
      boolean asksCache) {
    super(environment, node, call, 0);
    this.earlier = earlier;
    this.asksMemo = asksMemo;
    this.asksCache = asksCache;
    this.digest = call != null && node.key instanceof Hash key ? key : null;
    this.asker = this;
  }

  /**
   * A second look for the result of a task that is running, which another process may have stored
   * since the first. The graph's owner makes it, and {@link TaskRunner#findsStored} runs it.
   */
  public LookupTask(RunnableTask asker) {
    super(asker.environment, asker.node, asker.call, 0);
    this.earlier = null;
    this.asksMemo = true;
    this.asksCache = false;
    this.digest = call != null && node.key instanceof Hash key ? key : null;
    this.asker = asker;
  }

  RunnableTask asker() {
    return asker;
  }

  /** The key of what it looks for. */
  public Hash keyIn(TaskRunner runner) {
    return digest != null ? digest : runner.keys.lastHash(call != null ? call : thunk());
  }

  @Override
  public Kind kind() {
    return Kind.LOOK_UP;
  }

  @Override
  public boolean isSearch() {
    return call == null;
  }

  @Override
  public long bytesOf(Thunk<?> result, boolean withContent) {
    return found == null ? 0 : super.bytesOf(found.thunk(), withContent);
  }

  @Override
  public CompletableFuture<?> awaited() {
    return Objects.requireNonNull(awaited);
  }

  @Override
  public @Nullable Thunk<?> perform(TaskRunner runner) {
    if (inCache == null && earlier != null && runner.holds(this, earlier.basis())) {
      found = earlier;
      return NOTHING;
    }
    if (inCache == null && (asksMemo || asksCache)) {
      Hash key = keyIn(runner);
      found = asksMemo ? search(runner, key) : null;
      if (found == null && asksCache && !mustRun()) {
        inCache = new CacheSearch(Objects.requireNonNull(environment.memo().shared()), this, key);
      }
    }
    if (inCache != null && !advance(inCache, runner)) {
      return null;
    }
    if (found != null) {
      runner.keys.prepare(found.thunk());
    }
    return NOTHING;
  }

  private boolean mustRun() {
    return call != null && operator().body() instanceof Observed body && body.mustRun(arguments());
  }

  /** Returns whether the search has ended. */
  private boolean advance(CacheSearch search, TaskRunner runner) {
    Supplier<UnaryOperator<String>> answers =
        Suppliers.memoize(
            () -> ((Observed) operator().body()).answers(arguments(), Content.current()));
    awaited =
        search.advance(
            basis -> runner.holds(this, basis),
            read -> CandidateResults.holds(read, answers.get()));
    Memo.Entry entry = search.found;
    isByTrace = entry != null && search.isObserved();
    found =
        entry != null && isByTrace
            ? new Memo.Entry(entry.thunk(), CandidateResults.outsideOf(entry.basis()), 0, 0)
            : entry;
    return awaited == null;
  }

  /** Whether its result is from the shared cache, and so not in the store yet. */
  public boolean isFromCache() {
    return inCache != null;
  }

  /** What makes a result from the shared cache a candidate in the store too. */
  public List<Rewrite> asCandidates() {
    Memo.Entry entry = inCache == null || !isByTrace ? null : inCache.found;
    if (inCache == null || entry == null) {
      return List.of();
    }
    Value value = ((Constant<?>) entry.thunk()).value();
    Basis basis = Basis.ofCandidate(Basis.NEVER, Objects.requireNonNull(entry.basis().reads));
    return inCache.keys.stream()
        .<Rewrite>map(key -> new Rewrite.Memoized(id(), operator(), null, key, value, basis))
        .toList();
  }

  private Memo.@Nullable Entry search(TaskRunner runner, Hash key) {
    Memo.Entry stored = environment.memo().find(thunk(), key);
    if (stored != null && runner.holds(asker, stored.basis())) {
      return stored;
    }
    if (call != null && operator().body() instanceof Observed body) {
      if (!mustRun()) {
        return searchTraces(runner, call, body);
      }
      bypassTraces(runner, call, body);
      return null;
    }
    if (call != null && stored != null && stored.basis().reads != null && runner.memo != null) {
      runner.memo.saveChanges(id().number(), changes(stored, null, runner));
    }
    return null;
  }

  /**
   * The traces that would answer a call which must run are noted, so that they can be forgotten.
   */
  private void bypassTraces(TaskRunner runner, Application<?> call, Observed body) {
    StoreMemo memo = runner.memo;
    if (memo != null) {
      UnaryOperator<String> answers = body.answers(arguments(), Content.current());
      for (Hash key : CandidateResults.keysOf(call, runner.keys, environment.digest())) {
        environment
            .candidates()
            .forEachThatHolds(
                call, key, answers, basis -> runner.holds(asker, basis), memo::bypass);
      }
    }
  }

  private Memo.@Nullable Entry searchTraces(TaskRunner runner, Application<?> call, Observed body) {
    UnaryOperator<String> answers = body.answers(arguments(), Content.current());

    List<Memo.Entry> rejected = new ArrayList<>(0);
    Memo.Entry entry = null;
    for (Hash key : CandidateResults.keysOf(call, runner.keys, environment.digest())) {
      if (entry == null) {
        entry =
            environment
                .candidates()
                .find(call, key, answers, basis -> runner.holds(asker, basis), rejected);
      }
    }
    isByTrace = entry != null;
    if (entry == null && !rejected.isEmpty() && runner.memo != null) {
      // The nearest miss tells best why the call runs.
      List<List<ChangedRead>> misses = new ArrayList<>();
      rejected.forEach(candidate -> misses.add(changes(candidate, answers, runner)));
      runner.memo.saveChanges(
          id().number(), Collections.min(misses, Comparator.comparingInt(List::size)));
    }
    return entry;
  }

  /**
   * Why a candidate does not hold. {@code answers} are about the arguments, if it has asked any.
   */
  private List<ChangedRead> changes(
      Memo.Entry candidate, @Nullable UnaryOperator<String> answers, TaskRunner runner) {
    OutsideReads reads = Objects.requireNonNull(candidate.basis().reads);
    List<ChangedRead> changes = new ArrayList<>();
    if (answers != null) {
      for (OutsideReads.Read read : reads.reads) {
        if (!CandidateResults.holds(read, answers)) {
          changes.add(ChangedRead.of(read, Sensors.hashOf(answers.apply(read.question()))));
        }
      }
      reads = new OutsideReads(Set.of(), reads.parts);
    }
    environment.check().addChanges(reads, asker.observe(runner.owner), changes);
    changes.sort(Comparator.comparing(ChangedRead::question));
    return changes.subList(0, Math.min(changes.size(), ChangedRead.MOST));
  }

  /** Under which key it has found its result. */
  public Rewrite.Source source() {
    return call == null
        ? Rewrite.Source.SHORTCUT
        : isByTrace ? Rewrite.Source.TRACE : Rewrite.Source.CALL;
  }
}
