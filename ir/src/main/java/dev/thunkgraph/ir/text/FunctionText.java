package dev.thunkgraph.ir.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A parsed LLVM function definition: its header, and its basic blocks of instructions. */
public record FunctionText(FunctionHeader header, List<Block> blocks) {
  private static final Set<String> CONTINUATIONS =
      Set.of("to", "unwind", "cleanup", "catch", "filter");

  /** All from one label to the next. Only the first block may have none. */
  public record Block(@Nullable Token label, List<Instruction> instructions) {}

  /** The line of an error counts from the function's first, which is 0. */
  public static FunctionText read(Lexer lexer) {
    FunctionHeader header = FunctionHeader.read(lexer, true);
    List<Token> body = lexer.rest();
    List<Block> blocks = new ArrayList<>();
    int at = 0;
    while (at < body.size() && body.get(at).nesting() >= 0) {
      boolean labelled = body.get(at).kind() == TokenKind.LABEL;
      if (labelled || blocks.isEmpty()) {
        blocks.add(new Block(labelled ? body.get(at) : null, new ArrayList<>()));
      }
      at = labelled ? at + 2 : readInstruction(body, at, blocks.get(blocks.size() - 1));
    }
    if (at != body.size() - 1 || blocks.isEmpty()) {
      throw new MalformedException(
          Tokens.at(body, at).line(),
          "expected a function's body, with nothing after it on its last line");
    }
    return new FunctionText(header, blocks);
  }

  private static int readInstruction(List<Token> body, int from, Block block) {
    boolean assigns = assigns(body, from);
    int start = assigns ? from + 2 : from;
    Token opcode = Tokens.at(body, start);
    if (opcode.kind() != TokenKind.WORD || opcode.text().isEmpty()) {
      throw new MalformedException(body.get(from).line(), "expected an instruction");
    }
    int end = start + 1;
    Token before = opcode;
    for (int depth = 0, size = body.size(); end < size; end++) {
      Token token = body.get(end);
      if (depth == 0 && startsNext(body, end, token, before)) {
        break;
      }
      depth += token.nesting();
      before = token;
    }
    block.instructions.add(
        new Instruction(assigns ? body.get(from) : null, body.subList(start, end)));
    return end;
  }

  private static boolean assigns(List<Token> body, int at) {
    return body.get(at).kind() == TokenKind.LOCAL && Tokens.at(body, at + 1).is("=");
  }

  private static boolean startsNext(List<Token> body, int at, Token token, Token before) {
    return token.kind() == TokenKind.WORD
        ? token.line() > before.line() && !before.is(",") && !CONTINUATIONS.contains(token.text())
        : token.kind() == TokenKind.LABEL
            || token.nesting() < 0
            || (token.kind() == TokenKind.LOCAL && assigns(body, at));
  }
}
