package dev.thunkgraph.reactors.playback;

import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.steps.ReactorShape;
import dev.thunkgraph.reactors.Tag;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An instance as a {@link Playback} knows it: the last assignment to each of its cells, and its
 * mode.
 */
final class PlayedInstance {
  final long id;
  final @Nullable PlayedInstance parent;
  final String name;
  final int bankIndex;
  final ReactorShape shape;
  final int firstVariable;
  final int firstParameter;
  final @Nullable Assignment[] cells;

  /**
   * The events that each of its actions and delayed wires has been given in this segment, in order.
   */
  final Map<Integer, List<Assignment>> scheduled = new HashMap<>(0);

  @Nullable PlayedSwitch mode;
  @Nullable Tag deletedAt;
  @Nullable Tag detachedAt;

  /**
   * What its own ports and events and its children's ports have been given at the tag {@link
   * #presentAt}.
   */
  private List<Assignment> present = List.of();

  private @Nullable Tag presentAt;

  /** Its last step that asked for a transition. */
  @Nullable PlayedStep request;

  PlayedInstance(Rewrite.Instantiated rewrite, @Nullable PlayedInstance parent) {
    this.id = rewrite.id().number();
    this.parent = parent;
    this.name = rewrite.name();
    this.bankIndex = rewrite.bankIndex();
    this.shape = rewrite.shape();
    this.firstVariable = shape.firstCellOf(ReactorShape.Role.VARIABLE);
    this.firstParameter = shape.firstCellOf(ReactorShape.Role.PARAMETER);
    this.cells = new Assignment[shape.cells()];
  }

  /** The list only grows during a tag, and each tag has a new one. */
  List<Assignment> presentAt(Tag tag) {
    if (!tag.equals(presentAt)) {
      presentAt = tag;
      present = new ArrayList<>(4);
    }
    return present;
  }

  /** The tag at which it or an ancestor was deleted, if one was. */
  @Nullable Tag end() {
    for (PlayedInstance at = this; at != null; at = at.parent) {
      if (at.deletedAt != null) {
        return at.deletedAt;
      }
    }
    return null;
  }

  String path() {
    ArrayDeque<String> names = new ArrayDeque<>();
    for (PlayedInstance at = this; at != null; at = at.parent) {
      names.push(at.name);
    }
    return String.join(".", names);
  }

  /** Whether it has this path, or lies beneath that. A bank stands for its members. */
  boolean isWithin(String top) {
    String path = path();
    return path.startsWith(top)
        && (path.length() == top.length() || ".[".indexOf(path.charAt(top.length())) >= 0);
  }
}
