package dev.thunkgraph.ir.gc;

import dev.thunkgraph.ir.gc.BlockGraph.Block;
import dev.thunkgraph.ir.gc.ManagedPointers.Value;
import dev.thunkgraph.ir.text.Instruction;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * The root slots of a function: one for each base pointer that lives across a safepoint. A slot
 * whose pointer has died is emptied before the next safepoint, so that it keeps no garbage.
 */
final class RootSlots {
  /** By the number of the value. */
  final Map<Integer, String> names = new TreeMap<>();

  private final ManagedPointers pointers;
  private final PointerLiveness liveness;
  private final IdentityHashMap<Instruction, BitSet> dead = new IdentityHashMap<>();

  RootSlots(BlockGraph flow, ManagedPointers pointers, PointerLiveness liveness) {
    this.pointers = pointers;
    this.liveness = liveness;
    BitSet parameters = new BitSet();
    for (Value value : pointers.all) {
      if (liveness.crossing.get(value.number) && !value.derived) {
        names.put(value.number, flow.fresh("root").text());
        parameters.set(value.number, value.definition == null);
      }
    }
    Map<Block, BitSet> filledAtEnd = new HashMap<>();
    Deque<Block> waiting = new ArrayDeque<>(flow.blocks);
    Set<Block> queued = new HashSet<>(flow.blocks);
    while (!waiting.isEmpty()) {
      Block block = waiting.pop();
      queued.remove(block);
      BitSet filled = block == flow.blocks.get(0) ? (BitSet) parameters.clone() : new BitSet();
      for (Block predecessor : block.predecessors) {
        filled.or(Objects.requireNonNullElseGet(filledAtEnd.get(predecessor), BitSet::new));
      }
      walk(block, filled);
      if (!filled.equals(filledAtEnd.put(block, filled))) {
        block.successors.stream().filter(queued::add).forEach(waiting::add);
      }
    }
  }

  private void walk(Block block, BitSet filled) {
    for (Instruction instruction : block.instructions) {
      BitSet live = liveness.across(instruction);
      if (live != null) {
        BitSet emptied = (BitSet) filled.clone();
        emptied.andNot(live);
        dead.put(instruction, emptied);
        filled.and(live);
      }
      Value result = pointers.of(instruction.result());
      if (result != null && names.containsKey(result.number)) {
        filled.set(result.number);
      }
    }
  }

  List<String> liveAt(Instruction safepoint) {
    return of(Objects.requireNonNull(liveness.across(safepoint)));
  }

  List<String> deadAt(Instruction safepoint) {
    return of(Objects.requireNonNull(dead.get(safepoint)));
  }

  private List<String> of(BitSet values) {
    return values.stream().filter(names::containsKey).mapToObj(names::get).toList();
  }
}
