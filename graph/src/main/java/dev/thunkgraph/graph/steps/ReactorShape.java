package dev.thunkgraph.graph.steps;

import dev.thunkgraph.hashing.Hash;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The names that a record needs of a reactor class, at one set of widths. The rewrites of an
 * instance give numbers instead: of a reaction, a mode or a <i>cell</i>, which is one channel of a
 * port, a timer, an action, a variable or a parameter.
 *
 * @param code the identity of its declarations and bodies if all of them are pure, so that it can
 *     be replayed; else null
 * @param parts in the order of their cells
 */
public record ReactorShape(
    String name,
    @Nullable Hash code,
    List<Part> parts,
    List<String> modes,
    List<ReactionShape> reactions) {

  public enum Role {
    INPUT,
    OUTPUT,
    TIMER,
    ACTION,
    VARIABLE,
    PARAMETER
  }

  /** A declaration, which has {@code width} cells from {@code first} on. */
  public record Part(String name, Role role, int first, int width) {}

  /**
   * A reaction or mutation.
   *
   * @param reads the names of its triggers and sources, such as {@code in} or {@code child.out}
   */
  public record ReactionShape(String name, boolean isMutation, List<String> reads) {}

  public Part partAt(int cell) {
    int low = 0;
    for (int high = parts.size() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (parts.get(middle).first <= cell) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return parts.get(low);
  }

  /** Such as {@code count} or {@code in[2]}. */
  public String nameOf(int cell) {
    Part part = partAt(cell);
    return part.width == 1 ? part.name : part.name + "[" + (cell - part.first) + "]";
  }

  public int cells() {
    return parts.isEmpty()
        ? 0
        : parts.get(parts.size() - 1).first + parts.get(parts.size() - 1).width;
  }

  /** The first cell of a role, or where that would be. */
  public int firstCellOf(Role role) {
    int first = 0;
    for (Part part : parts) {
      first += part.role.compareTo(role) < 0 ? part.width : 0;
    }
    return first;
  }
}
