package dev.thunkgraph.ir.gc;

import dev.thunkgraph.ir.gc.BlockGraph.Block;
import dev.thunkgraph.ir.gc.ManagedPointers.Value;
import dev.thunkgraph.ir.text.FunctionHeader;
import dev.thunkgraph.ir.text.Instruction;
import dev.thunkgraph.ir.text.LlvmNames;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.TokenKind;
import dev.thunkgraph.ir.text.Tokens;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Refuses a function that GC lowering cannot make safe: one that would hide a managed pointer from
 * the collector, or pass a derived pointer where the start of an object is expected.
 */
final class SafetyChecks {
  private final FunctionHeader header;
  private final LoweringFacts facts;
  private final ManagedPointers pointers;
  private final PointerLiveness liveness;
  private final boolean statepoints;
  private final Set<String> variables = new HashSet<>();
  private boolean inPrologue = true;

  SafetyChecks(
      FunctionHeader header,
      LoweringFacts facts,
      ManagedPointers pointers,
      PointerLiveness liveness,
      boolean statepoints) {
    this.header = header;
    this.facts = facts;
    this.pointers = pointers;
    this.liveness = liveness;
    this.statepoints = statepoints;
  }

  void check(BlockGraph flow) {
    for (Block block : flow.blocks) {
      for (Instruction instruction : block.instructions) {
        if (!instruction.isDebugRecord()) {
          check(instruction);
        }
      }
      inPrologue = false;
      if (statepoints && facts.isSafepoint(block.last())) {
        requireTokenPad(block);
      }
      if (!statepoints && facts.isSafepoint(block.last()) && !liveness.passedOn(block).isEmpty()) {
        throw refusal(
            block.last(),
            "a phi in this invoke's landing pad takes a managed pointer, which leaves no place to"
                + " reload it: give the invoke a landing pad of its own");
      }
    }
  }

  /** LLVM's pass reloads an invoke's pointers, arguments too, from its landing pad's token. */
  private void requireTokenPad(Block block) {
    Instruction invoke = block.last();
    boolean relocates =
        !Objects.requireNonNull(liveness.across(invoke)).isEmpty()
            || !variables.isEmpty()
            || invoke.tokens().stream().anyMatch(token -> pointers.of(token) != null);
    Block pad = block.successors.get(block.successors.size() - 1);
    Instruction first = pad.instructions.get(pad.phis().size());
    if (relocates && !Tokens.at(first.tokens(), 1).is("token")) {
      throw refusal(
          invoke,
          "managed pointers live across this invoke, so LLVM's statepoints need it to unwind to a"
              + " 'landingpad token'");
    }
  }

  private void check(Instruction instruction) {
    List<Token> tokens = instruction.tokens();
    boolean managed = facts.mentionsManaged(tokens);
    if (managed && !instruction.isKnown()) {
      throw refusal(instruction, "'" + instruction.opcode() + "' is not known");
    }
    BitSet across = liveness.across(instruction);
    if (across != null) {
      inPrologue = false;
      checkSafepoint(instruction, across);
    }
    List<List<Token>> parts = Tokens.split(tokens);
    switch (instruction.opcode()) {
      case "ptrtoint", "ptrtoaddr", "inttoptr", "addrspacecast" -> {
        if (managed && (liveness.hasSafepoints() || header.has("gc"))) {
          throw refusal(
              instruction,
              instruction.opcode()
                  + " hides a managed pointer from the collector: move it to a function that is"
                  + " marked "
                  + LoweringFacts.LEAF_ATTRIBUTE);
        }
      }
      case "store", "ret" -> requireBases(instruction, parts.get(0), "stored or returned");
      case "insertvalue",
          "insertelement",
          "atomicrmw",
          "cmpxchg",
          "extractelement",
          "shufflevector" -> {
        boolean atomic =
            instruction.opcode().equals("atomicrmw") || instruction.opcode().equals("cmpxchg");
        parts.stream()
            .skip(atomic ? 1 : 0)
            .forEach(
                part ->
                    requireBases(instruction, part, "stored in memory, a vector or an aggregate"));
      }
      case "alloca" -> checkVariable(instruction, parts);
      default -> {}
    }
    if (statepoints) {
      requirePromotable(instruction, parts);
    }
  }

  private void checkSafepoint(Instruction call, BitSet across) {
    if (call.callee() < 0) {
      throw refusal(call, "the callee is a constant expression");
    }
    for (int number = across.nextSetBit(0); number >= 0; number = across.nextSetBit(number + 1)) {
      Value value = pointers.all.get(number);
      if (value.compound) {
        throw refusal(
            call,
            LlvmNames.readable(value.name)
                + " is a vector or an aggregate with a managed pointer in it, and lives across"
                + " this call");
      }
    }
    Token callee = call.tokens().get(call.callee());
    if (callee.kind() == TokenKind.LOCAL || facts.about(callee).equals(LoweringFacts.COLLECTS)) {
      requireBases(call, call.tokens(), "passed to a function that may collect");
    }
  }

  /**
   * Refuses derived pointers: one that comes from memory, a call or a parameter is assumed to be
   * the start of an object.
   */
  private void requireBases(Instruction instruction, List<Token> tokens, String how) {
    for (Token token : tokens) {
      Value value = pointers.of(token);
      if (value != null && value.derived) {
        throw refusal(
            instruction,
            LlvmNames.readable(value.name) + " points into an object, so it cannot be " + how);
      }
    }
  }

  private void checkVariable(Instruction alloca, List<List<Token>> parts) {
    String layout = facts.layouts.of(alloca.tokens());
    if (layout.equals(PointerLayouts.NONE) || !liveness.hasSafepoints()) {
      return;
    }
    boolean array = parts.size() > 1 && Tokens.startOfType(parts.get(1)) == 0;
    if (!layout.equals(PointerLayouts.POINTER) || array || !inPrologue || alloca.result() == null) {
      throw refusal(
          alloca,
          "managed pointers on the stack must each have an alloca of their own, in the entry"
              + " block and before any call");
    }
    variables.add(alloca.result().text());
  }

  /**
   * LLVM's pass sees only SSA values, so each alloca of a managed pointer must be promotable to
   * one.
   */
  private void requirePromotable(Instruction instruction, List<List<Token>> parts) {
    boolean accesses =
        (instruction.opcode().equals("load") || instruction.opcode().equals("store"))
            && facts.layouts.of(instruction.tokens()).equals(PointerLayouts.POINTER)
            && Tokens.find(instruction.tokens(), "volatile") < 0
            && !facts.has(header.attributes(), "optnone");
    boolean marks =
        Tokens.at(instruction.tokens(), instruction.callee()).startsWith("@llvm.lifetime.");
    for (Token token : marks ? List.<Token>of() : accesses ? parts.get(0) : instruction.tokens()) {
      if (token.kind() == TokenKind.LOCAL && variables.contains(token.text())) {
        throw refusal(
            instruction,
            LlvmNames.readable(token.text())
                + " holds a managed pointer and must stay in memory, where no statepoint sees it");
      }
    }
  }

  private static MalformedException refusal(Instruction instruction, String why) {
    return new MalformedException(instruction.line(), why);
  }
}
