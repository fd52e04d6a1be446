package dev.thunkgraph.ir.gc;

import static dev.thunkgraph.ir.gc.ManagedPointers.TYPE;

import dev.thunkgraph.ir.gc.BlockGraph.Block;
import dev.thunkgraph.ir.gc.ManagedPointers.Value;
import dev.thunkgraph.ir.text.Instruction;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Writes a function's body with root slots. A pointer that lives across a safepoint is spilled
 * where it is defined, and reloaded at its first use after each safepoint and in each block. A
 * derived pointer keeps its distance from its base, and is rebuilt from that.
 */
final class RootWriter {
  private final BlockGraph flow;
  private final LoweringFacts facts;
  private final ManagedPointers pointers;
  private final PointerLiveness liveness;
  private final RootSlots slots;

  /** Allocas that are roots throughout: those that hold a managed pointer, or were roots before. */
  private final Set<String> variables = new LinkedHashSet<>();

  private final Set<String> registered = new LinkedHashSet<>();
  private final Map<Value, String> offsets = new HashMap<>();

  /** By the name of a block, what each value that a phi takes from it is called at its end. */
  private final Map<String, Map<Value, String>> atEnd = new HashMap<>();

  /** What each value is called since the last safepoint in this block. */
  private Map<Value, String> current = new HashMap<>();

  private StringBuilder out = new StringBuilder();

  RootWriter(
      BlockGraph flow, LoweringFacts facts, ManagedPointers pointers, PointerLiveness liveness) {
    this.flow = flow;
    this.facts = facts;
    this.pointers = pointers;
    this.liveness = liveness;
    slots = new RootSlots(flow, pointers, liveness);
    for (Value value : pointers.all) {
      if (liveness.crossing.get(value.number) && pointers.baseOf(value) != null) {
        offsets.put(value, flow.fresh("offset").text());
      }
    }
    for (Instruction instruction : flow.blocks.get(0).instructions) {
      List<Token> tokens = instruction.tokens();
      if (LoweringFacts.isCall(instruction)
          && Tokens.at(tokens, instruction.callee()).is("@llvm.gcroot")) {
        List<Token> slot =
            Tokens.split(Tokens.inside(tokens, instruction.callee() + 1)).stream()
                .findFirst()
                .orElse(List.of());
        registered.add(Tokens.at(slot, slot.size() - 1).text());
      } else if (instruction.result() != null
          && instruction.opcode().equals("alloca")
          && facts.layouts.of(tokens).equals(PointerLayouts.POINTER)) {
        variables.add(instruction.result().text());
      }
    }
    variables.addAll(registered);
  }

  boolean hasRoots() {
    return !slots.names.isEmpty() || !variables.isEmpty();
  }

  /** All between the braces. */
  String write(boolean entryHasLabel) {
    List<StringBuilder> bodies = new ArrayList<>();
    for (Block block : flow.blocks) {
      out = new StringBuilder();
      current = new HashMap<>();
      write(block);
      bodies.add(out);
    }
    // Only now is it known what each predecessor calls the values.
    out = new StringBuilder();
    for (int i = 0; i < bodies.size(); i++) {
      Block block = flow.blocks.get(i);
      out.append(i == 0 ? "" : "\n")
          .append(i > 0 || entryHasLabel ? block.name.substring(1) + ":\n" : "");
      block.phis().forEach(this::writePhi);
      out.append(bodies.get(i));
    }
    return out.toString();
  }

  private void write(Block block) {
    List<@Nullable Value> arrived = new ArrayList<>();
    if (block == flow.blocks.get(0)) {
      slots.names.values().forEach(slot -> line(slot + " = alloca " + TYPE));
      slots.names.values().forEach(this::register);
      flow.parameters.forEach(parameter -> arrived.add(pointers.named(parameter)));
    }
    for (Block predecessor : block.predecessors) {
      if (predecessor.last().opcode().equals("invoke") && predecessor.successors.get(0) == block) {
        arrived.add(pointers.of(predecessor.last().result()));
      }
    }
    int left = block.instructions.size();
    for (Instruction instruction : block.instructions) {
      left--;
      if (instruction.opcode().equals("landingpad")) {
        line(instruction, Tokens.join(instruction.tokens()));
      } else if (!instruction.opcode().equals("phi")) {
        arrived.forEach(this::spill);
        arrived.clear();
        if (left == 0) {
          Map<Value, String> names = new HashMap<>();
          liveness.passedOn(block).forEach(value -> names.put(value, reload(value)));
          atEnd.put(block.name, names);
        }
        write(instruction);
      }
      arrived.add(pointers.of(instruction.result()));
    }
  }

  private void register(String slot) {
    line("call void @llvm.gcroot(ptr " + slot + ", ptr null)");
    line("store " + TYPE + " null, ptr " + slot);
  }

  private void write(Instruction instruction) {
    if (instruction.isDebugRecord()) {
      line(Tokens.join(instruction.tokens()));
      return;
    }
    List<Token> tokens = new ArrayList<>();
    boolean yieldsPointer = pointers.of(instruction.result()) != null;
    for (Token token : AttributeStripper.withoutHints(instruction.tokens())) {
      Value value = pointers.of(token);
      boolean undefined =
          isUndefined(token)
              && yieldsPointer
              && instruction.opcode().equals("select")
              && Tokens.at(tokens, tokens.size() - 1).is(")");
      tokens.add(
          value != null
              ? token.withText(reload(value))
              : undefined ? token.withText("null") : token);
    }
    if (liveness.across(instruction) != null) {
      slots.deadAt(instruction).forEach(slot -> line("store " + TYPE + " null, ptr " + slot));
      line(instruction, safepoint(instruction, tokens));
      current = new HashMap<>();
    } else if (!endsLifeOfRoot(instruction)) {
      line(instruction, Tokens.join(tokens));
    }
    String result = instruction.result() == null ? "" : instruction.result().text();
    if (variables.contains(result) && !registered.contains(result)) {
      register(result);
    }
  }

  /** The collector reads a root for as long as the function runs. */
  private boolean endsLifeOfRoot(Instruction instruction) {
    List<Token> tokens = instruction.tokens();
    return LoweringFacts.isCall(instruction)
        && Tokens.at(tokens, instruction.callee()).startsWith("@llvm.lifetime.")
        && tokens.stream().anyMatch(token -> variables.contains(token.text()));
  }

  private String safepoint(Instruction call, List<Token> tokens) {
    if (tokens.get(0).is("musttail")) {
      return Tokens.join(tokens);
    }
    int callee = call.callee();
    int start = Tokens.skip(tokens, callee + 1);
    int end = start;
    while (end < tokens.size() && !Set.of("[", ",", "to").contains(tokens.get(end).text())) {
      end = Tokens.skip(tokens, end);
    }
    boolean bundled = Tokens.at(tokens, end).is("[");
    StringJoiner roots = new StringJoiner(", ", "\"gc-root\"(", ")");
    slots.liveAt(call).forEach(slot -> roots.add("ptr " + slot));
    variables.forEach(slot -> roots.add("ptr " + slot));
    String rest =
        Tokens.join(tokens.subList(bundled ? Tokens.skip(tokens, end) : end, tokens.size()));
    // A tail call promises to touch no alloca of its caller.
    return AttributeStripper.typed(tokens.subList(tokens.get(0).is("tail") ? 1 : 0, callee), facts)
        + (" " + tokens.get(callee).text())
        + AttributeStripper.list(Tokens.split(Tokens.inside(tokens, callee + 1)), facts)
        + (" " + AttributeStripper.attributes(tokens.subList(start, end), facts)).stripTrailing()
        + (" [ " + (bundled ? Tokens.join(Tokens.inside(tokens, end)) + ", " : "") + roots + " ]")
        + (rest.startsWith("to") ? " " + rest : rest);
  }

  private void writePhi(Instruction phi) {
    Value result = pointers.of(phi.result());
    List<Token> tokens = new ArrayList<>(phi.tokens());
    for (int at = 0; result != null && !result.compound && at < tokens.size(); at++) {
      Value value = pointers.of(tokens.get(at));
      Map<Value, String> names = atEnd.getOrDefault(Tokens.at(tokens, at + 2).text(), Map.of());
      if (value != null && names.containsKey(value)) {
        tokens.set(at, tokens.get(at).withText(names.get(value)));
      } else if (isUndefined(tokens.get(at)) && Tokens.at(tokens, at - 1).is("[")) {
        tokens.set(at, tokens.get(at).withText("null"));
      }
    }
    line(phi, Tokens.join(tokens));
  }

  /** The collector would follow whatever such a pointer turned out to be. */
  private static boolean isUndefined(Token token) {
    return token.is("undef") || token.is("poison");
  }

  private void spill(@Nullable Value value) {
    if (value == null) {
      return;
    }
    current.put(value, value.name);
    String slot = slots.names.get(value.number);
    if (slot != null) {
      line("store " + TYPE + " " + value.name + ", ptr " + slot);
    }
    String offset = offsets.get(value);
    if (offset != null) {
      String base = reload(Objects.requireNonNull(pointers.baseOf(value)));
      line(offset + ".from = ptrtoint " + TYPE + " " + base + " to i64");
      line(offset + ".to = ptrtoint " + TYPE + " " + value.name + " to i64");
      line(offset + " = sub i64 " + offset + ".to, " + offset + ".from");
    }
  }

  /** The name under which a value is valid here. */
  private String reload(Value value) {
    String name = current.get(value);
    String slot = slots.names.get(value.number);
    String offset = offsets.get(value);
    if (name != null || (slot == null && offset == null)) {
      return name != null ? name : value.name;
    }
    name = flow.fresh(slot != null ? "reloaded" : "rebuilt").text();
    if (slot != null) {
      line(name + " = load " + TYPE + ", ptr " + slot);
    } else {
      String base = reload(Objects.requireNonNull(pointers.baseOf(value)));
      line(name + " = getelementptr i8, " + TYPE + " " + base + ", i64 " + offset);
    }
    current.put(value, name);
    return name;
  }

  private void line(Instruction instruction, String text) {
    line(instruction.result() == null ? text : instruction.result().text() + " = " + text);
  }

  private void line(String text) {
    out.append("  ").append(text).append('\n');
  }
}
