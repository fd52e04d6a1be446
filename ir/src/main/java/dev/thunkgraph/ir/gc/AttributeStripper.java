package dev.thunkgraph.ir.gc;

import dev.thunkgraph.ir.text.Attachments;
import dev.thunkgraph.ir.text.FunctionHeader;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.TokenKind;
import dev.thunkgraph.ir.text.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * Removes the attributes and hints, such as {@code noalias}, that hold only if objects never move.
 * An optimiser that trusted them could keep using a pointer from before a safepoint.
 */
final class AttributeStripper {
  private static final Set<String> OF_POINTERS =
      Set.of(
          ("noalias dereferenceable dereferenceable_or_null readonly readnone writeonly nocapture"
                  + " captures returned nofree initializes writable dead_on_unwind dead_on_return")
              .split(" ", -1));

  /**
   * Function attributes that would override a call's operand bundle. The first group matches string
   * literals, so that their content is left alone.
   */
  private static final Pattern OF_FUNCTIONS =
      Pattern.compile(
          "(\"[^\"]*\")|\\bmemory ?\\([^)]*\\)|\\b(readonly|readnone|writeonly|argmemonly|nofree"
              + "|nosync|inaccessiblememonly|inaccessiblemem_or_argmemonly|speculatable|alwaysinline)\\b");

  private AttributeStripper() {}

  /** A parameter, an argument or a result, each with its type. */
  static String typed(List<Token> tokens, LoweringFacts facts) {
    if (facts.layouts.of(tokens).equals(PointerLayouts.NONE)) {
      return Tokens.join(tokens);
    }
    List<Token> kept = new ArrayList<>();
    int at = 0;
    while (at < tokens.size()) {
      Token token = tokens.get(at++);
      if (token.kind() != TokenKind.WORD || !OF_POINTERS.contains(token.text())) {
        kept.add(token);
      } else if (Tokens.at(tokens, at).is("(")) {
        at = Tokens.skip(tokens, at);
      }
    }
    return Tokens.join(kept);
  }

  static String list(List<List<Token>> items, LoweringFacts facts) {
    StringJoiner list = new StringJoiner(", ", "(", ")");
    items.forEach(item -> list.add(typed(item, facts)));
    return list.toString();
  }

  /** From a function's qualifiers to its parameters. */
  static String signature(FunctionHeader header, LoweringFacts facts) {
    return (Tokens.join(header.qualifiers()) + " " + typed(header.result(), facts)).strip()
        + " "
        + header.name().text()
        + list(header.parameters(), facts);
  }

  /** A function's or a call's attributes. A group that loses one is spelled out. */
  static String attributes(List<Token> attributes, LoweringFacts facts) {
    List<Token> kept = new ArrayList<>();
    for (Token token : attributes) {
      String group = token.kind() == TokenKind.ATTRIBUTES ? facts.about(token) : "";
      boolean spelled = !strip(group).equals(group);
      kept.add(
          spelled
              ? token.withText(
                  group
                      .replaceAll("\\balignstack=(\\d+)", "alignstack($1)")
                      .replaceAll("\\balign=", "align "))
              : token);
    }
    return strip(Tokens.join(kept)).strip();
  }

  private static String strip(String attributes) {
    return OF_FUNCTIONS.matcher(attributes).replaceAll("$1");
  }

  /** An instruction without its hints about memory. */
  static List<Token> withoutHints(List<Token> tokens) {
    List<Token> kept = new ArrayList<>(tokens.size());
    int at = 0;
    while (at < tokens.size()) {
      Token kind = Tokens.at(tokens, at + 1);
      boolean hint =
          Attachments.isHint(tokens, at + 1) && !kind.is("!prof") && !kind.is("!llvm.loop");
      if (tokens.get(at).is(",")
          && (hint || (kind.is("!invariant.group") && Tokens.isAttachment(tokens, at + 1)))) {
        at += 3;
      } else {
        kept.add(tokens.get(at++));
      }
    }
    return kept;
  }
}
