package dev.thunkgraph.ir.hash;

import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.Lexer;
import dev.thunkgraph.ir.text.LlvmNames;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.TokenKind;
import dev.thunkgraph.ir.text.Tokens;
import java.util.List;

/**
 * Decides which constants are compared by content and not by address. LLVM may merge two {@code
 * unnamed_addr} constants, but must not split one: if {@code begin()} moved to an equal constant
 * and {@code end()} did not, they would no longer bound a range. So a constant qualifies only if it
 * has a single user, or is a C string, whose copies the linker merges.
 */
final class MergeableConstants {
  private MergeableConstants() {}

  /**
   * Clears {@code interchangeable} on the constants that do not qualify. All functions must have
   * noted their uses.
   */
  static void unmarkShared(ModuleScope scope) {
    List<ModuleGlobal> atRisk =
        scope.globals.stream()
            .filter(global -> global.interchangeable)
            .filter(global -> !isString(scope.module.skeletonLexer(global.entity).rest()))
            .toList();
    for (ModuleGlobal user : atRisk.isEmpty() ? List.<ModuleGlobal>of() : scope.globals) {
      if (user.entity.form() == Entity.Form.GLOBAL) {
        Lexer lexer = scope.module.skeletonLexer(user.entity);
        lexer.next();
        for (Token token; (token = lexer.next()) != null; ) {
          if (token.kind().isGlobal()) {
            scope.global(token.name(), user.entity).noteUser(user);
          }
        }
      }
    }
    atRisk.forEach(constant -> constant.interchangeable = constant.users <= 1);
  }

  /** Bytes whose only NUL ends them, in no section of their own. */
  private static boolean isString(List<Token> constant) {
    int type = Tokens.find(constant, "constant") + 1;
    int value = Tokens.skip(constant, type);
    if (Tokens.find(constant, "section") >= 0
        || constant.get(constant.size() - 1).kind() == TokenKind.ATTRIBUTES) {
      return false;
    }
    if (!Tokens.at(constant, value).is("c")) {
      return Tokens.at(constant, value).is("zeroinitializer")
          && Tokens.join(Tokens.inside(constant, type)).equals("1 x i8");
    }
    String bytes = LlvmNames.unquote(Tokens.at(constant, value + 1).text());
    return !bytes.isEmpty() && bytes.indexOf(0) == bytes.length() - 1;
  }
}
