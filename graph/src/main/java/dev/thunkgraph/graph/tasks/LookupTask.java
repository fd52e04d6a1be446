package dev.thunkgraph.graph.tasks;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.basis.ChangedRead;
import dev.thunkgraph.graph.basis.OutsideReads;
import dev.thunkgraph.graph.basis.Sensors;
import dev.thunkgraph.graph.memo.CandidateResults;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.hashing.Hash;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A task that looks for an existing result of a call, or else of a thunk as it was built. It tries
 * what an earlier generation of roots had, and then the memo. A result counts only if its basis
 * holds.
 */
public final class LookupTask extends RunnableTask {
  private final Memo.@Nullable Entry earlier;
  private final boolean asksMemo;

  /** The key, if the graph has it. The thunk's own may by now be that of a later root. */
  private final @Nullable Hash digest;

  /** The result, once it has run; null if it has found none. */
  public Memo.@Nullable Entry found;

  private boolean isByTrace;

  public LookupTask(
      TaskEnvironment environment,
      GraphNode node,
      @Nullable Application<?> call,
      Memo.@Nullable Entry earlier,
      boolean asksMemo) {
    super(environment, node, call, 0);
    this.earlier = earlier;
    this.asksMemo = asksMemo;
    this.digest = call != null && node.key instanceof Hash key ? key : null;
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
  public Thunk<?> perform(TaskRunner runner) {
    if (earlier != null && runner.holds(this, earlier.basis())) {
      found = earlier;
    } else if (asksMemo) {
      Hash key = digest != null ? digest : runner.keys.lastHash(call != null ? call : thunk());
      Memo.Entry stored = search(runner, key);
      if (stored != null) {
        runner.keys.prepare(stored.thunk());
        found = stored;
      }
    }
    return NOTHING;
  }

  private Memo.@Nullable Entry search(TaskRunner runner, Hash key) {
    Memo.Entry stored = environment.memo().find(thunk(), key);
    if (stored != null && runner.holds(this, stored.basis())) {
      return stored;
    }
    if (call != null && operator().body() instanceof Observed body) {
      return body.mustRun(arguments()) ? null : searchTraces(runner, call, body);
    }
    if (call != null && stored != null && stored.basis().reads != null && runner.memo != null) {
      runner.memo.saveChanges(id().number(), changes(stored, null, runner));
    }
    return null;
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
                .find(call, key, answers, basis -> runner.holds(this, basis), rejected);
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
    environment.check().addChanges(reads, observe(runner.owner), changes);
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
