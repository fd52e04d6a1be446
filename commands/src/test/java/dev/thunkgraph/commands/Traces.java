package dev.thunkgraph.commands;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.tasks.DetachedTask;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.strategies.remote.Remote;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;

/** Runs a command as a cluster's worker does, to see its trace. */
final class Traces {
  private Traces() {}

  static Observed.Reads of(Command command, Project project) throws Exception {
    Application<?> thunk = (Application<?>) command.on(project.host);
    List<Value> arguments = new ArrayList<>();
    for (int i = 0; i < thunk.arity(); i++) {
      arguments.add(Value.of(project.engine.force(thunk.argument(i))));
    }
    DetachedTask task = new DetachedTask(thunk.operator(), arguments);
    FutureTask<DetachedTask.Result> job = new FutureTask<>(task::run);
    AtomicReference<Remote.Home> worker = new AtomicReference<>();
    Remote remote =
        home -> {
          worker.set(home);
          return new Idle();
        };
    try (Engine engine = Engine.builder().cluster(remote).build()) {
      for (Ref ref : arguments.get(1).refs()) {
        Path copy = project.folder.resolveSibling("copy-" + System.nanoTime());
        project.engine.content().checkout((Tree) ref, copy);
        engine.snapshot(copy);
      }
      worker.get().run(job);
      job.get();
    }
    return task.reads().orElseThrow();
  }

  private static final class Idle implements Remote.Link {
    @Override
    public boolean wants(Task task, boolean isQuick) {
      return false;
    }

    @Override
    public void offered() {}

    @Override
    public void cancel(Task task) {}

    @Override
    public void fetch(List<Ref> refs, boolean whole) {}

    @Override
    public boolean finds(Ref ref) {
      return false;
    }

    @Override
    public void close() {}
  }
}
