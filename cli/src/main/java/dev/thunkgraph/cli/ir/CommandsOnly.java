package dev.thunkgraph.cli.ir;

import dev.thunkgraph.commands.invocation.MachineRequirements;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.strategies.remote.Remote;
import java.util.List;

/**
 * A link to a cluster that is given commands and nothing else. The operators that read and rewrite
 * modules are many and quick, and share a cache in this process.
 */
record CommandsOnly(Remote.Link cluster) implements Remote.Link {
  static Remote on(Remote cluster) {
    return home -> new CommandsOnly(cluster.attach(home));
  }

  @Override
  public boolean wants(Task task, boolean isQuick) {
    return MachineRequirements.isCommand(task.operator()) && cluster.wants(task, isQuick);
  }

  @Override
  public void offered() {
    cluster.offered();
  }

  @Override
  public void cancel(Task task) {
    cluster.cancel(task);
  }

  @Override
  public void fetch(List<Ref> refs, boolean whole) {
    cluster.fetch(refs, whole);
  }

  @Override
  public boolean finds(Ref ref) {
    return cluster.finds(ref);
  }

  @Override
  public void close() {
    cluster.close();
  }
}
