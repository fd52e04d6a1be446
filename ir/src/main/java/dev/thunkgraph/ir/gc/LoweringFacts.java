package dev.thunkgraph.ir.gc;

import dev.thunkgraph.ir.text.Instruction;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.TokenKind;
import dev.thunkgraph.ir.text.Tokens;
import java.util.List;
import java.util.Map;

/**
 * What a function's lowering needs to know of its module, by the names that the function uses: a
 * type's layout, an attribute group's text, and whether a callee is a leaf or may collect. They are
 * an argument of its thunk, so an edit elsewhere in the module leaves that thunk as it was.
 */
final class LoweringFacts {
  static final String LEAF = "leaf";

  /** The fact for a callee that this module defines and that has safepoints of its own. */
  static final String COLLECTS = "collects";

  static final String LEAF_ATTRIBUTE = "\"gc-leaf-function\"";

  final PointerLayouts layouts;
  private final Map<String, String> facts;

  LoweringFacts(Map<String, String> facts) {
    this.facts = facts;
    layouts = new PointerLayouts(name -> facts.getOrDefault(name, PointerLayouts.NONE));
  }

  /** The fact about a name, or the empty string. */
  String about(Token name) {
    return name.name() < 0 ? "" : facts.getOrDefault(name.text(), "");
  }

  boolean has(List<Token> attributes, String attribute) {
    for (Token token : attributes) {
      String text = token.kind() == TokenKind.ATTRIBUTES ? about(token) : token.text();
      if ((" " + text + " ").contains(" " + attribute + " ") || text.contains(attribute + "=")) {
        return true;
      }
    }
    return false;
  }

  /** Whether objects may move during an instruction. */
  boolean isSafepoint(Instruction instruction) {
    if (!isCall(instruction)) {
      return false;
    }
    List<Token> tokens = instruction.tokens();
    Token callee = Tokens.at(tokens, instruction.callee());
    return !callee.startsWith("@llvm.")
        && !callee.is("asm")
        && !about(callee).equals(LEAF)
        && !has(tokens, LEAF_ATTRIBUTE);
  }

  static boolean isCall(Instruction instruction) {
    return instruction.opcode().equals("call") || instruction.opcode().equals("invoke");
  }

  boolean mentionsManaged(List<Token> tokens) {
    for (int at = 0; at < tokens.size(); at++) {
      if (PointerLayouts.isManagedSpace(tokens, at)
          || (tokens.get(at).kind() == TokenKind.LOCAL
              && about(tokens.get(at)).contains(PointerLayouts.POINTER))) {
        return true;
      }
    }
    return false;
  }
}
