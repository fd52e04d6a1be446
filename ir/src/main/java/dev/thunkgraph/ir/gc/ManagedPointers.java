package dev.thunkgraph.ir.gc;

import dev.thunkgraph.ir.text.FunctionHeader;
import dev.thunkgraph.ir.text.Instruction;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.TokenKind;
import dev.thunkgraph.ir.text.Tokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values of a function that are or contain managed pointers, and the base of each derived
 * pointer. Where a phi or a select chooses among derived pointers, it adds a second one that
 * chooses among their bases.
 */
final class ManagedPointers {
  static final String TYPE = "ptr addrspace(1)";

  /** An SSA value that is or contains a managed pointer. */
  static final class Value {
    final String name;
    final int number;
    final @Nullable Instruction definition;

    /** A vector or an aggregate. */
    final boolean compound;

    boolean derived;

    /** For a derived pointer: a value or a constant, which is the start of its object. */
    @Nullable List<Token> base;

    private final List<Value> passedTo = new ArrayList<>();

    Value(String name, int number, @Nullable Instruction definition, boolean compound) {
      this.name = name;
      this.number = number;
      this.definition = definition;
      this.compound = compound;
    }
  }

  final List<Value> all = new ArrayList<>();
  private final Map<String, Value> byName = new HashMap<>();

  ManagedPointers(FunctionHeader header, BlockGraph flow, LoweringFacts facts) {
    for (int i = 0; i < flow.parameters.size(); i++) {
      add(flow.parameters.get(i), null, facts.layouts.of(header.parameters().get(i)));
    }
    for (BlockGraph.Block block : flow.blocks) {
      for (Instruction instruction : block.instructions) {
        Token result = instruction.result();
        if (result != null) {
          add(result.text(), instruction, facts.layouts.ofResult(instruction));
          if (byName.containsKey(result.text()) && !facts.about(result).isEmpty()) {
            throw new MalformedException(result.line(), "a managed pointer has the name of a type");
          }
        }
      }
    }
    findDerived();
    addBaseChoices(flow);
  }

  private void add(String name, @Nullable Instruction definition, String layout) {
    if (!layout.equals(PointerLayouts.NONE)) {
      Value value = new Value(name, all.size(), definition, !layout.equals(PointerLayouts.POINTER));
      all.add(value);
      byName.put(name, value);
    }
  }

  @Nullable Value named(String name) {
    return byName.get(name);
  }

  @Nullable Value of(@Nullable Token token) {
    return token != null && token.kind() == TokenKind.LOCAL ? byName.get(token.text()) : null;
  }

  /** The managed value that an operand names; null for a constant. */
  @Nullable Value of(List<Token> operand) {
    return operand.size() == 1 ? of(operand.get(0)) : null;
  }

  /** The value that is a derived pointer's base. Null for any other, or if that is a constant. */
  @Nullable Value baseOf(Value value) {
    return value.base == null ? null : of(value.base);
  }

  /** The pointers that an instruction's result may be, or may point into. */
  private static List<List<Token>> sources(Instruction instruction) {
    List<Token> tokens = instruction.tokens();
    List<List<Token>> parts = Tokens.split(tokens);
    return switch (instruction.opcode()) {
      case "phi" ->
          BlockGraph.incoming(instruction).stream().map(BlockGraph.Incoming::value).toList();
      case "select" -> List.of(operand(parts, 1), operand(parts, 2));
      case "getelementptr" -> List.of(operand(parts, 1));
      case "freeze" -> List.of(operand(parts, 0));
      case "bitcast" ->
          List.of(operand(List.of(tokens.subList(0, Math.max(0, Tokens.find(tokens, "to")))), 0));
      case "call" ->
          passesPointerOn(Tokens.at(tokens, instruction.callee()))
              ? List.of(lastOf(Tokens.split(Tokens.inside(tokens, instruction.callee() + 1))))
              : List.of();
      default -> List.of();
    };
  }

  private static boolean passesPointerOn(Token callee) {
    return callee.startsWith("@llvm.ptrmask")
        || callee.startsWith("@llvm.launder.")
        || callee.startsWith("@llvm.strip.")
        || callee.startsWith("@llvm.ptr.annotation")
        || callee.startsWith("@llvm.preserve.");
  }

  /** The first argument, without its type and attributes. */
  private static List<Token> lastOf(List<List<Token>> arguments) {
    List<Token> first = arguments.isEmpty() ? List.of() : arguments.get(0);
    return first.subList(Math.max(0, first.size() - 1), first.size());
  }

  private static List<Token> operand(List<List<Token>> parts, int index) {
    List<Token> typed = index < parts.size() ? parts.get(index) : List.of();
    return typed.subList(Tokens.endOfType(typed, Tokens.startOfType(typed)), typed.size());
  }

  private static boolean addsOffset(Instruction instruction) {
    if (!instruction.opcode().equals("getelementptr")) {
      return instruction.opcode().equals("call") && !sources(instruction).isEmpty();
    }
    List<List<Token>> parts = Tokens.split(instruction.tokens());
    return parts.stream()
        .skip(2)
        .anyMatch(index -> !Tokens.at(index, 0).startsWith("!") && !Tokens.at(index, 1).is("0"));
  }

  private void findDerived() {
    Deque<Value> found = new ArrayDeque<>();
    for (Value value : all) {
      if (value.definition != null) {
        for (List<Token> source : sources(value.definition)) {
          Value from = of(source);
          if (from != null) {
            from.passedTo.add(value);
          }
        }
        value.derived = addsOffset(value.definition);
        if (value.derived) {
          found.add(value);
        }
      }
    }
    while (!found.isEmpty()) {
      for (Value next : found.pop().passedTo) {
        if (!next.derived) {
          next.derived = true;
          found.add(next);
        }
      }
    }
  }

  private static boolean chooses(Value value) {
    String opcode = Objects.requireNonNull(value.definition).opcode();
    return opcode.equals("phi") || opcode.equals("select");
  }

  private void addBaseChoices(BlockGraph flow) {
    List<Value> derived = all.stream().filter(value -> value.derived && !value.compound).toList();
    for (Value value : derived) {
      value.base = chooses(value) ? List.of(flow.fresh("base")) : null;
    }
    derived.forEach(this::findBase);
    for (BlockGraph.Block block : flow.blocks) {
      List<Instruction> before = List.copyOf(block.instructions);
      block.instructions.clear();
      for (Instruction instruction : before) {
        Value value = of(instruction.result());
        if (value != null && value.base != null && chooses(value)) {
          Instruction twin = new Instruction(value.base.get(0), baseChoiceOf(instruction));
          add(value.base.get(0).text(), twin, PointerLayouts.POINTER);
          block.instructions.add(twin);
        }
        block.instructions.add(instruction);
      }
    }
  }

  private void findBase(Value start) {
    List<Value> chain = new ArrayList<>();
    List<Token> base = start.base;
    for (Value value = start; base == null; ) {
      Instruction definition = Objects.requireNonNull(value.definition);
      chain.add(value);
      List<Token> source = sources(definition).get(0);
      Value next = of(source);
      if (chain.size() > all.size() || (next != null && next.compound)) {
        throw new MalformedException(definition.line(), "this derived pointer has no base");
      }
      base = next == null || !next.derived ? source : next.base;
      value = next == null ? value : next;
    }
    for (Value link : chain) {
      link.base = base;
    }
  }

  private List<Token> baseChoiceOf(Instruction choice) {
    List<Token> twin = new ArrayList<>();
    for (Token token : choice.tokens()) {
      Value value = of(token);
      twin.addAll(value == null || value.base == null ? List.of(token) : value.base);
    }
    return twin;
  }
}
