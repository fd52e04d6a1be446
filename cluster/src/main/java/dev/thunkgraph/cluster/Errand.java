package dev.thunkgraph.cluster;

import dev.thunkgraph.commands.Needs;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Task;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** A task that has been taken from the engine, until it is reported or cancelled. */
final class Errand {
  final Task task;
  final long expectedNanos;

  /** Whether it has been reported or cancelled. */
  boolean isOver;

  /** How many jobs are out with it. */
  int sentJobs;

  /** How many of its jobs have come to nothing, and how many workers died under them. */
  int losses;

  int deaths;

  /** The workers where it has read something that is otherwise here. */
  final Set<UUID> disagreeing = new HashSet<>(0);

  /** Whether a result that a worker had from another's order has turned out not to fit. */
  boolean mustRun;

  Errand(Task task, long expectedNanos) {
    this.task = task;
    this.expectedNanos = expectedNanos;
  }

  Operator operator() {
    return task.operator();
  }

  /** What a worker's refusal of this task also goes for. */
  Object category() {
    Optional<Needs> needs = Needs.of(operator(), task.arguments());
    return needs.isPresent() ? needs.get() : operator().body().getClass();
  }
}
