package dev.thunkgraph.ir.text;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One instruction or debug record.
 *
 * @param result the name that it defines
 * @param tokens all after the {@code =}; never empty
 */
public record Instruction(@Nullable Token result, List<Token> tokens) {
  private static final Set<String> OPCODES =
      Set.of(
          ("ret br switch indirectbr invoke callbr resume catchswitch catchret cleanupret"
                  + " unreachable fneg add fadd sub fsub mul fmul udiv sdiv fdiv urem srem frem shl"
                  + " lshr ashr and or xor extractelement insertelement shufflevector extractvalue"
                  + " insertvalue alloca load store fence cmpxchg atomicrmw getelementptr trunc zext"
                  + " sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr"
                  + " bitcast addrspacecast icmp fcmp phi select freeze call va_arg landingpad"
                  + " catchpad cleanuppad")
              .split(" ", -1));

  /** Its opcode, without a prefix such as {@code tail}. */
  public String opcode() {
    Token first = tokens.get(0);
    boolean marked = first.is("tail") || first.is("musttail") || first.is("notail");
    return Tokens.at(tokens, marked ? 1 : 0).text();
  }

  public boolean isKnown() {
    return OPCODES.contains(opcode());
  }

  /** Whether it only tells a debugger where a variable is. */
  public boolean isDebugRecord() {
    int callee = tokens.get(0).startsWith("#dbg_") ? 0 : opcode().equals("call") ? callee() : -1;
    if (callee < 0 || (callee > 0 && !tokens.get(callee).startsWith("@llvm.dbg."))) {
      return false;
    }
    int end = Tokens.skip(tokens, callee + 1);
    end += Tokens.at(tokens, end).kind() == TokenKind.ATTRIBUTES ? 1 : 0;
    while (Tokens.at(tokens, end).is(",") && Tokens.isAttachment(tokens, end + 1)) {
      end += 3;
    }
    return end == tokens.size();
  }

  /** In a call, the index of the callee if that is a name or {@code asm}; otherwise -1. */
  public int callee() {
    int index = Tokens.endOfType(tokens, Tokens.startOfType(tokens));
    Token token = Tokens.at(tokens, index);
    return token.name() >= 0 || token.startsWith("@") || token.is("asm") ? index : -1;
  }

  /** Its line, counted from the start of its function. */
  public int line() {
    return tokens.get(0).line();
  }
}
