package dev.thunkgraph.ir.gc;

import dev.thunkgraph.ir.text.Instruction;
import dev.thunkgraph.ir.text.LlvmNames;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.TokenKind;
import dev.thunkgraph.ir.text.Tokens;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Computes where an LLVM type contains managed pointers. A layout is a string: {@code M} for a
 * managed pointer, {@code -} for a type with none, {@code {M-}} for a structure and {@code [M]} for
 * an array or a vector.
 */
final class PointerLayouts {
  static final String POINTER = "M";
  static final String NONE = "-";
  private static final int MAX_LENGTH = 1 << 16;

  private final UnaryOperator<String> named;

  /** {@code named} gives the layout of a type such as {@code %node}. */
  PointerLayouts(UnaryOperator<String> named) {
    this.named = named;
  }

  static boolean isManagedSpace(List<Token> tokens, int at) {
    return Tokens.at(tokens, at).is("addrspace") && Tokens.at(tokens, at + 2).is("1");
  }

  /** Of the first type among the tokens; for a function's type, of its result. */
  String of(List<Token> tokens) {
    int start = Tokens.startOfType(tokens);
    Token first = Tokens.at(tokens, start);
    if (first.nesting() <= 0) {
      return first.kind() == TokenKind.LOCAL
          ? named.apply(first.text())
          : first.is("ptr") && isManagedSpace(tokens, start + 1) ? POINTER : NONE;
    }
    List<Token> inside = Tokens.inside(tokens, start);
    if (first.is("<") && Tokens.at(inside, 0).is("{")) {
      return of(inside);
    }
    StringBuilder parts = new StringBuilder();
    for (List<Token> part : Tokens.split(inside)) {
      parts.append(of(part));
    }
    if (parts.length() > MAX_LENGTH) {
      throw new MalformedException(first.line(), "a type has more than " + MAX_LENGTH + " parts");
    }
    return parts.indexOf(POINTER) < 0
        ? NONE
        : first.is("{") ? "{" + parts + "}" : "[" + parts + "]";
  }

  String ofResult(Instruction instruction) {
    List<Token> tokens = instruction.tokens();
    List<List<Token>> parts = Tokens.split(tokens);
    List<Token> second = parts.size() > 1 ? parts.get(1) : List.of();
    return switch (instruction.opcode()) {
      case "load", "call", "invoke", "callbr", "phi", "freeze", "landingpad" -> of(tokens);
      case "insertvalue", "insertelement", "shufflevector" -> of(tokens);
      case "select", "atomicrmw", "va_arg" -> of(second);
      case "cmpxchg" -> of(second).equals(NONE) ? NONE : "{M-}";
      case "bitcast", "addrspacecast", "inttoptr" ->
          of(tokens.subList(Tokens.find(tokens, "to") + 1, tokens.size()));
      case "getelementptr" -> {
        boolean vector = parts.stream().skip(1).anyMatch(part -> Tokens.at(part, 0).is("<"));
        yield of(second).equals(NONE) ? NONE : vector ? "[M]" : POINTER;
      }
      case "extractelement" -> element(of(tokens), 0);
      case "extractvalue" -> {
        String layout = of(tokens);
        for (List<Token> index : parts.subList(1, parts.size())) {
          String number = Tokens.at(index, 0).text();
          if (LlvmNames.isNumber(number) && number.length() < 10) {
            layout = element(layout, Integer.parseInt(number));
          }
        }
        yield layout;
      }
      default -> NONE;
    };
  }

  private static String element(String layout, int index) {
    int wanted = layout.startsWith("[") ? 0 : index;
    int start = 1;
    int depth = 0;
    for (int at = 1; at < layout.length() - 1; at++) {
      depth +=
          "{[".indexOf(layout.charAt(at)) >= 0 ? 1 : "}]".indexOf(layout.charAt(at)) >= 0 ? -1 : 0;
      if (depth == 0) {
        if (wanted-- == 0) {
          return layout.substring(start, at + 1);
        }
        start = at + 1;
      }
    }
    return NONE;
  }
}
