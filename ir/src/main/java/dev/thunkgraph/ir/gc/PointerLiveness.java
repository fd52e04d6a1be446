package dev.thunkgraph.ir.gc;

import dev.thunkgraph.ir.gc.BlockGraph.Block;
import dev.thunkgraph.ir.gc.ManagedPointers.Value;
import dev.thunkgraph.ir.text.Instruction;
import dev.thunkgraph.ir.text.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Liveness analysis: finds the managed values that are live across each safepoint of a function. A
 * live derived pointer keeps its base live.
 */
final class PointerLiveness {
  /** The numbers of the values that are live across at least one safepoint. */
  final BitSet crossing = new BitSet();

  private final ManagedPointers pointers;
  private final LoweringFacts facts;
  private final IdentityHashMap<Instruction, BitSet> across = new IdentityHashMap<>();
  private final Map<Block, BitSet> atStart = new HashMap<>();

  /** By the name of a block, what the phis of its successors take from it. */
  private final Map<String, List<Value>> passedOn = new HashMap<>();

  PointerLiveness(BlockGraph flow, ManagedPointers pointers, LoweringFacts facts) {
    this.pointers = pointers;
    this.facts = facts;
    for (Block block : flow.blocks) {
      for (Instruction phi : block.phis()) {
        for (BlockGraph.Incoming incoming : BlockGraph.incoming(phi)) {
          Value value = pointers.of(incoming.value());
          if (value != null) {
            passedOn.computeIfAbsent(incoming.block(), absent -> new ArrayList<>()).add(value);
          }
        }
      }
    }
    Deque<Block> waiting = new ArrayDeque<>(flow.blocks);
    Set<Block> queued = new HashSet<>(flow.blocks);
    while (!waiting.isEmpty()) {
      Block block = waiting.removeLast();
      queued.remove(block);
      BitSet live = walkBack(block);
      if (!live.equals(atStart.put(block, live))) {
        block.predecessors.stream().filter(queued::add).forEach(waiting::addFirst);
      }
    }
    across.values().forEach(crossing::or);
  }

  /** The values that are live across an instruction; null unless it is a safepoint. */
  @Nullable BitSet across(Instruction instruction) {
    return across.get(instruction);
  }

  boolean hasSafepoints() {
    return !across.isEmpty();
  }

  List<Value> passedOn(Block block) {
    return passedOn.getOrDefault(block.name, List.of());
  }

  private BitSet walkBack(Block block) {
    BitSet live = new BitSet();
    for (Block successor : block.successors) {
      live.or(Objects.requireNonNullElseGet(atStart.get(successor), BitSet::new));
    }
    passedOn(block).forEach(value -> use(value, live));
    for (int i = block.instructions.size() - 1; i >= 0; i--) {
      Instruction instruction = block.instructions.get(i);
      Value result = pointers.of(instruction.result());
      if (result != null) {
        live.clear(result.number);
      }
      if (facts.isSafepoint(instruction)) {
        across.put(instruction, (BitSet) live.clone());
      }
      if (!instruction.opcode().equals("phi") && !instruction.isDebugRecord()) {
        for (Token token : instruction.tokens()) {
          use(pointers.of(token), live);
        }
      }
    }
    return live;
  }

  private void use(@Nullable Value value, BitSet live) {
    if (value != null) {
      live.set(value.number);
      use(pointers.baseOf(value), live);
    }
  }
}
