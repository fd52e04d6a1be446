package dev.thunkgraph.ir.gc;

import dev.thunkgraph.ir.text.FunctionHeader;
import dev.thunkgraph.ir.text.FunctionText;
import dev.thunkgraph.ir.text.Instruction;
import dev.thunkgraph.ir.text.LlvmNames;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.TokenKind;
import dev.thunkgraph.ir.text.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The control-flow graph of one LLVM function. Lowering may change its lists of blocks and
 * instructions.
 */
final class BlockGraph {
  private static final Set<String> TERMINATORS =
      Set.of("ret", "br", "switch", "indirectbr", "invoke", "resume", "unreachable");

  /** A basic block. Its name includes the {@code %}. */
  static final class Block {
    final String name;
    final List<Instruction> instructions;
    final List<Block> successors = new ArrayList<>();
    final List<Block> predecessors = new ArrayList<>();

    Block(String name, List<Instruction> instructions) {
      this.name = name;
      this.instructions = instructions;
    }

    Instruction last() {
      return instructions.get(instructions.size() - 1);
    }

    List<Instruction> phis() {
      int count = 0;
      while (instructions.get(count).opcode().equals("phi")) {
        count++;
      }
      return instructions.subList(0, count);
    }
  }

  /** One incoming value of a phi, with the block that it comes from. */
  record Incoming(List<Token> value, String block) {}

  final List<Block> blocks = new ArrayList<>();

  /**
   * The names of the parameters, with their {@code %}. Unnamed ones have their implicit numbers.
   */
  final List<String> parameters = new ArrayList<>();

  private final Map<String, Block> byName = new HashMap<>();
  private final String prefix;
  private int made;

  /** No name of the function starts with {@code prefix}. */
  BlockGraph(FunctionText function, String prefix) {
    this.prefix = prefix;
    int numbered = 0;
    for (List<Token> parameter : function.header().parameters()) {
      if (!Tokens.at(parameter, 0).is("...")) {
        String name = FunctionHeader.nameOf(parameter).map(Token::text).orElse("%" + numbered);
        numbered += LlvmNames.isNumber(name.substring(1)) ? 1 : 0;
        parameters.add(name);
      }
    }
    for (FunctionText.Block text : function.blocks()) {
      Token label = text.label();
      requireOneTerminator(text);
      add(
          new Block(
              "%" + (label == null ? "" + numbered : label.text()),
              new ArrayList<>(text.instructions())));
    }
    for (Block block : List.copyOf(blocks)) {
      if (block.last().opcode().equals("invoke")) {
        splitNormalEdge(block);
      }
    }
    for (Block block : blocks) {
      List<Token> tokens = block.last().tokens();
      for (int at = 1; at < tokens.size(); at++) {
        if (tokens.get(at - 1).is("label")) {
          Block successor = named(tokens.get(at));
          block.successors.add(successor);
          successor.predecessors.add(block);
        }
      }
    }
  }

  private static void requireOneTerminator(FunctionText.Block block) {
    List<Instruction> all = block.instructions();
    for (int i = 0; i < all.size(); i++) {
      if (TERMINATORS.contains(all.get(i).opcode()) != (i == all.size() - 1)) {
        throw new MalformedException(
            all.get(i).line(),
            "each block must have a label, and end in ret, br, switch, indirectbr, invoke, resume"
                + " or unreachable");
      }
    }
    if (all.isEmpty()) {
      throw new MalformedException(
          block.label() == null ? 0 : block.label().line(), "a block is empty");
    }
  }

  private void add(Block block) {
    blocks.add(block);
    byName.put(block.name, block);
  }

  private Block named(Token name) {
    Block block = byName.get(name.text());
    if (block == null) {
      throw new MalformedException(
          name.line(), "there is no block " + LlvmNames.readable(name.text()));
    }
    return block;
  }

  /** A name that is new in the function. */
  Token fresh(String purpose) {
    return new Token(TokenKind.LOCAL, "%" + prefix + purpose + made++, 0, 0, true);
  }

  /**
   * Inserts a block on an invoke's normal edge, for code that must run only when the call returns.
   */
  private void splitNormalEdge(Block block) {
    Instruction invoke = block.last();
    List<Token> tokens = new ArrayList<>(invoke.tokens());
    int at = Tokens.find(tokens, "to") + 2;
    Token target = Tokens.at(tokens, at);
    List<Instruction> phis = named(target).phis();
    Token between = fresh("return");
    tokens.set(at, between);
    block.instructions.set(block.instructions.size() - 1, new Instruction(invoke.result(), tokens));
    add(
        new Block(
            between.text(),
            new ArrayList<>(
                List.of(
                    new Instruction(
                        null, List.of(Token.word("br"), Token.word("label"), target))))));
    phis.replaceAll(
        phi ->
            new Instruction(
                phi.result(),
                phi.tokens().stream()
                    .map(
                        token ->
                            token.kind() == TokenKind.LOCAL && token.text().equals(block.name)
                                ? between
                                : token)
                    .toList()));
  }

  static List<Incoming> incoming(Instruction phi) {
    List<Token> tokens = phi.tokens();
    List<Incoming> pairs = new ArrayList<>();
    for (int at = Tokens.endOfType(tokens, Tokens.startOfType(tokens));
        Tokens.at(tokens, at).is("[");
        at = Tokens.skip(tokens, at) + 1) {
      List<List<Token>> pair = Tokens.split(Tokens.inside(tokens, at));
      if (pair.size() != 2) {
        throw new MalformedException(phi.line(), "expected a value and a block");
      }
      pairs.add(new Incoming(pair.get(0), Tokens.join(pair.get(1))));
    }
    return pairs;
  }
}
