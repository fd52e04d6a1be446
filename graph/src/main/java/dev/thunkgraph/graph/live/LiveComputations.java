package dev.thunkgraph.graph.live;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.nodes.Edge;
import dev.thunkgraph.graph.nodes.LazyHashes;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps stateful things, such as reactors, in the graph as a tree of <i>live</i> computations. A
 * live computation is not reduced to a value: whoever drives it replaces its content and its
 * children, and each change is a {@link Rewrite}. It has no edge to the other computations, so the
 * caller need not own the graph. One thread at a time may use it.
 *
 * <p>Its hash is that of a {@link Tree}, which holds its content, and each child under its name. No
 * rewrite hashes anything, so a {@link #checkpoint} costs only what has changed since the last.
 */
public final class LiveComputations {
  /** New content for a computation, which stands for all the steps that led to it. */
  public record Replacement(ComputationId id, Map<String, TreeEntry> content) {}

  private final Content content;

  private final @Nullable Consumer<Rewrite> rewrites;
  private final LazyHashes hashes;

  /**
   * Live computations whose snapshots go to {@code content}.
   *
   * @param rewrites takes them, among those of the graph's other computations
   */
  public LiveComputations(Content content, @Nullable Consumer<Rewrite> rewrites) {
    this.content = content;

    this.rewrites = rewrites;
    this.hashes = new LazyHashes(new KeyHasher(content.digest()));
  }

  /** Gives out a rewrite that leaves all hashes as they are. */
  public void emit(Rewrite rewrite) {
    if (rewrites != null) {
      rewrites.accept(rewrite);
    }
  }

  /**
   * Adds a computation under a new id. It needs content before the next checkpoint.
   *
   * @param number from {@link LiveGraph#newNumber}
   * @param name unique among its parent's children and content
   * @param kind what it is an instance of
   */
  public ComputationId spawn(
      long number, @Nullable ComputationId parent, String name, String kind) {
    LiveNode node = new LiveNode(number, name, content);
    int position = 0;
    if (parent != null) {
      position = ((LiveNode) parent).adopt(node);
      hashes.markStale((LiveNode) parent);
    }
    if (rewrites != null) {
      emit(new Rewrite.Spawned(node, parent, position, node.path(), kind));
    }
    return node;
  }

  /** Says that a new computation, with the children that it has now, is a stored snapshot. */
  public void restore(Replacement restored, Tree snapshot) {
    LiveNode node = (LiveNode) restored.id;
    node.content = restored.content;
    node.snapshot = snapshot;
    node.extras().hash = snapshot.hash();
    emit(new Rewrite.Replaced(node, "a stored snapshot", snapshot));
  }

  /** Applies a mutation, which leaves the content to a later replacement. */
  public void apply(Rewrite.Mutated mutated) {
    LiveNode node = (LiveNode) mutated.id();
    node.content = null;
    hashes.markStale(node);
    emit(mutated);
  }

  /** Replaces content, and then asks for the root's hash. All that it names is stored by then. */
  public Tree checkpoint(ComputationId root, List<Replacement> replacements, String description) {
    for (Replacement replacement : replacements) {
      LiveNode node = (LiveNode) replacement.id;
      node.content = replacement.content;
      hashes.markStale(node);
    }
    hashes.of((LiveNode) root);
    for (Replacement replacement : replacements) {
      emit(
          new Rewrite.Replaced(
              replacement.id,
              description,
              Objects.requireNonNull(snapshotOf((LiveNode) replacement.id))));
    }
    return Objects.requireNonNull(snapshotOf((LiveNode) root));
  }

  /** Records what a computation threw. It stays until it is ended. */
  public void fail(ComputationId id, Throwable thrown) {
    ((LiveNode) id).state = ComputationState.FAILED;
    emit(new Rewrite.Threw(id, thrown));
  }

  /** Takes a computation out of the graph, with all beneath it. */
  public void end(ComputationId id) {
    LiveNode top = (LiveNode) id;
    if (top.dependants != null) {
      hashes.markStale(Objects.requireNonNull(top.dependants.dependant));
    }
    top.leaveParent();
    ArrayDeque<LiveNode> pending = new ArrayDeque<>();
    for (LiveNode node = top; node != null; node = pending.poll()) {
      for (Edge edge = node.arguments; edge != null; edge = edge.nextArgument) {
        pending.push((LiveNode) edge.argument());
      }
      if (node.state == ComputationState.LIVE) {
        node.state = ComputationState.CANCELLED;
        emit(new Rewrite.Ended(node, snapshotOf(node)));
      }
      node.arguments = null;
      node.dependants = null;
      node.content = null;
      node.snapshot = null;
    }
  }

  private static @Nullable Tree snapshotOf(LiveNode node) {
    return node.extras == null || node.extras.hash == null ? null : node.snapshot;
  }
}
