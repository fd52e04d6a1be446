package dev.thunkgraph.cluster.tasks;

import dev.thunkgraph.cluster.code.RefusedException;
import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.cluster.codec.SerializedException;
import dev.thunkgraph.cluster.jobs.CallOutcome;
import dev.thunkgraph.commands.CommandException;
import dev.thunkgraph.commands.invocation.MachineRequirements;
import dev.thunkgraph.commands.state.SystemState;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.tasks.DetachedTask;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.strategies.remote.Remote;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Turns a worker's {@link CallOutcome} into the report that the engine takes. */
final class OutcomeTranslator {
  private final Remote.Home home;
  private final KeyHasher keys;

  OutcomeTranslator(Remote.Home home) {
    this.home = home;
    this.keys = new KeyHasher(home.store().digest());
  }

  /** Throws a {@link RefusedException} if the result names code that this process does not have. */
  Remote.Report of(Task task, CallOutcome outcome, Remote.Visit visit, boolean shared)
      throws RefusedException {
    return switch (outcome.kind()) {
      case MISSING ->
          new Remote.Threw(
              task,
              new MissingContentException(MessageCodec.decode(outcome.bytes(), Ref.class)),
              visit);
      case THROWN -> new Remote.Threw(task, thrown(task, outcome), visit);
      case VALUE, EXPANSION -> {
        Thunk<?> result =
            new DetachedTask.Result(
                    Value.fromBytes(outcome.bytes()), outcome.kind() == CallOutcome.Kind.EXPANSION)
                .at(task)
                .orElseThrow(
                    () ->
                        new RefusedException(
                            "what it returns names an operator or a class that it makes as it runs"));
        try {
          keys.prepare(result);
          yield new Remote.Returned(task, result, visit, shared);
        } catch (FingerprintException e) {
          yield new Remote.Threw(task, e, visit);
        }
      }
    };
  }

  /** Names something that a command read on a worker, and that differs on this machine. */
  Optional<String> disagreement(Task task, Observed.Reads reads) {
    UnaryOperator<String> answers =
        ((Observed) task.operator().body()).answers(task.arguments(), home.content());
    return reads.arguments().entrySet().stream()
        .filter(read -> !answers.apply(read.getKey()).equals(read.getValue()))
        .map(Map.Entry::getKey)
        .findFirst()
        .or(() -> reads.disagreements().stream().findFirst())
        .map(SystemState::describe);
  }

  private Throwable thrown(Task task, CallOutcome outcome) {
    Throwable thrown =
        MessageCodec.decode(outcome.bytes(), SerializedException.class)
            .restore(task.operator().body().getClass().getClassLoader());
    if (thrown instanceof CommandException failure
        && MachineRequirements.isCommand(task.operator())) {
      failure.arrive(task, home.content());
    }
    return thrown;
  }
}
