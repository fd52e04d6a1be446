package dev.thunkgraph.graph.history;

import java.util.Optional;

/**
 * Says which part of a run's graph {@link History#graph} or {@link History#details} gives, and in
 * what form.
 *
 * @param focus a name or reference: only what that needs and what needs it are given
 * @param depth how many edges away from the focus, or from the top, a node may be
 * @param maxNodes a graph of more nodes than this is folded by operator
 * @param auxiliary whether glue such as {@code Thunk.all} is shown, in place of being passed
 *     through
 */
public record GraphQuery(Optional<String> focus, int depth, int maxNodes, boolean auxiliary) {

  /** The whole graph, never folded. */
  public static final GraphQuery WHOLE =
      new GraphQuery(Optional.empty(), Integer.MAX_VALUE, Integer.MAX_VALUE, false);

  public GraphQuery {
    if (depth < 0 || maxNodes < 0) {
      throw new IllegalArgumentException("neither the depth nor the node limit can be negative");
    }
  }
}
