package dev.thunkgraph.ir.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * The parsed header of an LLVM function: a whole declaration, or a definition up to its body.
 *
 * @param qualifiers linkage, visibility and the like
 * @param result the calling convention, and the result's attributes and type
 * @param suffix all after the parameters
 */
public record FunctionHeader(
    List<Token> qualifiers,
    List<Token> result,
    Token name,
    List<List<Token>> parameters,
    List<Token> suffix) {

  private static final Set<String> QUALIFIERS =
      Set.of(
          ("private internal available_externally linkonce weak common appending extern_weak"
                  + " linkonce_odr weak_odr external dso_local dso_preemptable default hidden"
                  + " protected dllimport dllexport")
              .split(" ", -1));

  private static final Set<String> AFTER_ATTRIBUTES =
      Set.of("section", "partition", "comdat", "gc", "prefix", "prologue", "personality");

  static boolean isQualifier(String word) {
    return QUALIFIERS.contains(word);
  }

  /** Reads up to the body, if there is one. The line of an error counts from the header's. */
  public static FunctionHeader read(Lexer lexer, boolean hasBody) {
    List<Token> tokens = new ArrayList<>();
    int depth = 0;
    boolean named = false;
    boolean takesConstant = false;
    for (Token token; (token = lexer.next()) != null; depth += token.nesting()) {
      // A brace before the body belongs to a constant or to metadata, which start on its line.
      boolean mayBeOperand = takesConstant || Tokens.at(tokens, tokens.size() - 1).is("!");
      if (hasBody
          && named
          && depth == 0
          && token.is("{")
          && (!mayBeOperand || lexer.isAtEndOfLine())) {
        break;
      }
      named |= token.kind() == TokenKind.CALLEE;
      takesConstant |= token.is("prefix") || token.is("prologue");
      tokens.add(token);
    }
    return of(tokens);
  }

  private static FunctionHeader of(List<Token> tokens) {
    int start = Tokens.at(tokens, 0).is("define") || Tokens.at(tokens, 0).is("declare") ? 1 : 0;
    while (Tokens.isAttachment(tokens, start)) {
      start += 2;
    }
    int result = start;
    while (Tokens.at(tokens, result).name() < 0 && isQualifier(Tokens.at(tokens, result).text())) {
      result++;
    }
    int name = result;
    while (name < tokens.size()
        && tokens.get(name).kind() != TokenKind.CALLEE
        && !tokens.get(name).startsWith("@")) {
      name = Tokens.skip(tokens, name);
    }
    if (name == result || !Tokens.at(tokens, name + 1).is("(")) {
      throw new MalformedException(0, "expected a function's type, name and parameters");
    }
    return new FunctionHeader(
        tokens.subList(start, result),
        tokens.subList(result, name),
        tokens.get(name),
        Tokens.split(Tokens.inside(tokens, name + 1)),
        tokens.subList(Tokens.skip(tokens, name + 1), tokens.size()));
  }

  /** A parameter's name, unless it has none. */
  public static Optional<Token> nameOf(List<Token> parameter) {
    Token last = Tokens.at(parameter, parameter.size() - 1);
    return parameter.size() > 1 && last.kind() == TokenKind.LOCAL
        ? Optional.of(last)
        : Optional.empty();
  }

  public static List<Token> withoutName(List<Token> parameter) {
    return parameter.subList(0, parameter.size() - (nameOf(parameter).isPresent() ? 1 : 0));
  }

  public boolean has(String word) {
    return Tokens.find(suffix, word) >= 0;
  }

  public boolean isVariadic() {
    return !parameters.isEmpty() && Tokens.at(parameters.get(parameters.size() - 1), 0).is("...");
  }

  /** In the suffix: after the word that says the address does not matter, if there is one. */
  public int startOfAttributes() {
    return has("unnamed_addr") || has("local_unnamed_addr") ? 1 : 0;
  }

  /** The function's own attributes, which a declaration may have too. */
  public List<Token> attributes() {
    int start = startOfAttributes();
    int end = start;
    while (end < suffix.size()
        && !suffix.get(end).startsWith("!")
        && !(suffix.get(end).name() < 0 && AFTER_ATTRIBUTES.contains(suffix.get(end).text()))) {
      end = Tokens.skip(suffix, end);
    }
    return suffix.subList(start, end);
  }

  /** As in {@code i32 (ptr, i64)}. */
  public String type() {
    StringJoiner type = new StringJoiner(", ", Tokens.join(Tokens.firstType(result)) + " (", ")");
    for (List<Token> parameter : parameters) {
      type.add(Tokens.join(parameter.subList(0, Tokens.endOfType(parameter, 0))));
    }
    return type.toString();
  }
}
