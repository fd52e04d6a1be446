package dev.thunkgraph.reactors.runtime;

import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.plan.Member;
import org.jspecify.annotations.Nullable;

/** Looks up a running instance by a path such as {@code main.workers[3]}. */
public final class InstancePaths {
  private InstancePaths() {}

  public static Instance find(Instance root, String path) {
    String[] names = path.split("\\.", -1);
    Instance at = names[0].equals(root.member.name) ? root : null;
    for (int i = 1; i < names.length && at != null; i++) {
      at = at instanceof DefinedInstance parent ? childOf(parent, names[i]) : null;
    }
    if (at == null) {
      throw new ProgramException(
          "there is no instance " + path + " now; paths start with " + root.member.name);
    }
    return at;
  }

  private static @Nullable Instance childOf(DefinedInstance parent, String name) {
    Member member = memberOf(parent, name);
    return member == null ? null : parent.children[member.index];
  }

  /** The member with a name such as {@code worker} or {@code bank[2]}, or null. */
  public static @Nullable Member memberOf(DefinedInstance parent, String name) {
    return parent.structure != null
        ? parent.structure.byName.get(name)
        : parent.layout.member(name);
  }
}
