package dev.thunkgraph.reactors.runtime;

import dev.thunkgraph.reactors.plan.ClassLayout;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Allocates the cells for instances' slots and variables from large shared arrays, with the
 * instances of one layout side by side. The garbage collector rescans each region of the heap in
 * which a reference has been stored, so this keeps a large program's stores in few regions. It is
 * thread-safe.
 */
final class SlabAllocator {
  private static final int MOST_CELLS = 4096;

  /** The cells of one instance, from {@code base} on. */
  static final class Block {
    final @Nullable Object[] cells;
    final int base;

    Block(@Nullable Object[] cells, int base) {
      this.cells = cells;
      this.base = base;
    }
  }

  private static final class Slab {
    final ArrayDeque<Block> freed = new ArrayDeque<>(0);
    @Nullable Object[] cells = {};
    int used;
  }

  private final Map<ClassLayout, Slab> byLayout = new HashMap<>();

  /** A block for one instance of a layout. All its cells are null. */
  synchronized Block take(ClassLayout layout) {
    Slab slab = slabOf(layout);
    if (!slab.freed.isEmpty()) {
      return slab.freed.pop();
    }
    if (slab.used + layout.cells > slab.cells.length) {
      slab.cells = new Object[Math.max(layout.cells, Math.min(2 * slab.used, MOST_CELLS))];
      slab.used = 0;
    }
    slab.used += layout.cells;
    return new Block(slab.cells, slab.used - layout.cells);
  }

  synchronized void free(ClassLayout layout, Block block) {
    Arrays.fill(block.cells, block.base, block.base + layout.cells, null);
    slabOf(layout).freed.push(block);
  }

  private Slab slabOf(ClassLayout layout) {
    return byLayout.computeIfAbsent(layout, first -> new Slab());
  }
}
