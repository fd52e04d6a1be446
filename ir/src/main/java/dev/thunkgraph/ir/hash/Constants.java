package dev.thunkgraph.ir.hash;

import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.Kind;
import dev.thunkgraph.ir.text.Lexer;
import dev.thunkgraph.ir.text.Names;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.Tokens;
import java.util.List;

/**
 * Finds the constants that count by their content. LLVM lets two {@code unnamed_addr} constants
 * become one, but not one become two: if {@code begin()} moved to an equal constant and {@code
 * end()} did not, the two would no longer bound a range. So a constant must have only one user,
 * which takes all of its uses along, or be a C string, whose copies the linker makes one.
 */
final class Constants {
  private Constants() {}

  /** Once the functions have noted their uses, takes back the mark from all other constants. */
  static void keepWhole(Scope scope) {
    List<Global> atRisk =
        scope.globals.stream()
            .filter(global -> global.interchangeable)
            .filter(global -> !isString(scope.module.outline(global.entity).rest()))
            .toList();
    for (Global user : atRisk.isEmpty() ? List.<Global>of() : scope.globals) {
      if (user.entity.form() == Entity.Form.GLOBAL) {
        Lexer lexer = scope.module.outline(user.entity);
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
        || constant.get(constant.size() - 1).kind() == Kind.ATTRIBUTES) {
      return false;
    }
    if (!Tokens.at(constant, value).is("c")) {
      return Tokens.at(constant, value).is("zeroinitializer")
          && Tokens.join(Tokens.inside(constant, type)).equals("1 x i8");
    }
    String bytes = Names.unquote(Tokens.at(constant, value + 1).text());
    return !bytes.isEmpty() && bytes.indexOf(0) == bytes.length() - 1;
  }
}
