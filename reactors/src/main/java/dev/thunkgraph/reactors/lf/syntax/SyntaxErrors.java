package dev.thunkgraph.reactors.lf.syntax;

import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.lf.grammar.LfLexer;
import dev.thunkgraph.reactors.lf.grammar.LfParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.antlr.v4.runtime.DefaultErrorStrategy;
import org.antlr.v4.runtime.NoViableAltException;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.ATNConfig;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.jspecify.annotations.Nullable;

/**
 * The ANTLR error strategy for {@code .lf} files. It stops at the first syntax error, and says what
 * was expected or which construct of Lingua Franca is not supported.
 */
public final class SyntaxErrors extends DefaultErrorStrategy {
  private record Unsupported(String construct, String advice) {}

  /**
   * The unsupported constructs, by a word that identifies each. None of the words is reserved: they
   * count only where the parse fails.
   */
  private static final Map<String, Unsupported> UNSUPPORTED =
      Map.ofEntries(
          lacking("realtime", "'realtime'", ""),
          lacking("widthof", "'widthof'", "give the width as a parameter"),
          lacking("serializer", "'serializer'", "what passes between federates is copied"),
          lacking("interleaved", "'interleaved' outside a connection", ""),
          lacking("\"\"\"", "a string in triple quotes", "write a text block between {= and =}"));

  private static final int MOST_LISTED = 6;

  private final String file;

  SyntaxErrors(String file) {
    this.file = file;
  }

  private static Map.Entry<String, Unsupported> lacking(
      String word, String construct, String advice) {
    return Map.entry(word, new Unsupported(construct, advice));
  }

  public static String abbreviate(String text) {
    return text.length() > 40 ? text.substring(0, 40) + "..." : text;
  }

  @Override
  public void reportError(Parser parser, RecognitionException error) {
    IntervalSet expected = error.getExpectedTokens();
    if (error instanceof NoViableAltException deadEnd && deadEnd.getDeadEndConfigs() != null) {
      expected = new IntervalSet();
      for (ATNConfig config : deadEnd.getDeadEndConfigs()) {
        expected.addAll(parser.getATN().nextTokens(config.state));
      }
      expected.remove(Token.EPSILON);
    }
    throw explain(parser, error.getOffendingToken(), expected);
  }

  @Override
  public Token recoverInline(Parser parser) {
    throw explain(parser, parser.getCurrentToken(), parser.getExpectedTokens());
  }

  /**
   * Fails before a choice if the next token fits no alternative, so that the message can list them
   * all.
   */
  @Override
  public void sync(Parser parser) {
    if (!parser.isExpectedToken(parser.getCurrentToken().getType())) {
      throw explain(parser, parser.getCurrentToken(), parser.getExpectedTokens());
    }
  }

  private ProgramException explain(Parser parser, Token found, IntervalSet expected) {

    LfParser.ReactionContext reaction = enclosingReaction(parser);
    Token previous = parser.getTokenStream().get(Math.max(0, found.getTokenIndex() - 1));
    for (Token token : List.of(previous, found)) {
      Unsupported lacking = UNSUPPORTED.get(token.getText());
      // In a connection, 'interleaved' is not the mistake.
      if (lacking != null && (token.getType() != LfLexer.INTERLEAVED || reaction != null)) {
        return SourceParser.placeOf(file, token).unsupported(lacking.construct, lacking.advice);
      }
    }
    SourcePosition place = SourceParser.placeOf(file, found);
    String both = previous.getText() + found.getText();
    if (previous.getType() == LfLexer.OPEN_JAVA) {
      return SourceParser.placeOf(file, previous).error("this '{=' is never closed by '=}'");
    }
    if (found.getType() == LfLexer.UNCLOSED_COMMENT) {
      return place.error("this comment is never closed by '*/'");
    }
    if (found.getType() == LfLexer.UNCLOSED_STRING) {
      return place.error("this string is not closed on its line");
    }
    if (found.getTokenIndex() == 0) {
      return place.error("a .lf file starts with 'target Java', but " + found(found));
    }
    if (both.equals("[]")) {
      return place.unsupported("the inferred width '[]'", "give a number or a parameter");
    }
    String next =
        parser
            .getTokenStream()
            .get(Math.min(found.getTokenIndex() + 1, parser.getTokenStream().size() - 1))
            .getText();
    boolean followsName =
        previous.getType() == LfLexer.WORD || previous.getType() == LfLexer.GREATER;
    if ((followsName && (found.getText().equals("*") || (found.getText() + next).equals("::")))
        || both.equals("::")
        || (previous.getType() == LfLexer.OPEN_BRACKET && found.getType() == LfLexer.INTEGER)) {
      return place.unsupported(
          "a type with '*', '::' or a length", "types are Java's, such as int[]");
    }
    if (reaction != null && (previous.getType() == LfLexer.AS || found.getType() == LfLexer.AS)) {
      return place.unsupported("an alias after 'as'", "use the port's own name");
    }
    if (both.equals("from<")) {
      return place.unsupported("an import from a <package>", "give a path in quotes");
    }

    if (reaction != null && reaction.CLOSE_PAREN() != null && lacksBody(parser, reaction)) {
      return SourceParser.placeOf(file, reaction.start)
          .unsupported("a reaction without a body", "write its Java between {= and =}");
    }
    return place.error("expected " + describe(parser, expected) + ", but " + found(found));
  }

  /** Whether the next declaration, or the end of the class, comes before any Java. */
  private static boolean lacksBody(Parser parser, LfParser.ReactionContext reaction) {
    for (int i = reaction.start.getTokenIndex() + 1; ; i++) {
      switch (parser.getTokenStream().get(i).getType()) {
        case LfLexer.OPEN_JAVA, LfLexer.OPEN_BRACE, Token.EOF -> {
          return false;
        }
        case LfLexer.CLOSE_BRACE,
            LfLexer.SEMICOLON,
            LfLexer.REACTION,
            LfLexer.MUTATION,
            LfLexer.METHOD,
            LfLexer.DEADLINE,
            LfLexer.MODAL,
            LfLexer.PREAMBLE,
            LfLexer.EQUALS -> {
          return true;
        }
        default -> {}
      }
    }
  }

  private static LfParser.@Nullable ReactionContext enclosingReaction(Parser parser) {
    ParserRuleContext at = parser.getContext();
    while (at != null && !(at instanceof LfParser.ReactionContext)) {
      at = at.getParent();
    }
    return (LfParser.ReactionContext) at;
  }

  private static String found(Token token) {
    if (token.getType() == Token.EOF) {
      return "the file ends";
    }
    int first = token.getText().codePointAt(0);
    return token.getType() == LfLexer.STRAY && (first < ' ' || first > '~')
        ? String.format(Locale.ROOT, "found the character U+%04X", first)
        : "found '" + abbreviate(token.getText()) + "'";
  }

  private static String describe(Parser parser, IntervalSet expected) {
    if (expected.contains(LfLexer.INPUT)) {
      return "a port, state, timer, action, child, connection, reaction, method, mode or '}'";
    }
    if (expected.contains(LfLexer.IMPORT)) {
      return "'reactor', 'import' or 'preamble'";
    }
    if (expected.contains(LfLexer.BOOLEAN)) {
      return "a value, such as 3, 250 ms, a parameter or {= some Java =}";
    }
    IntervalSet left = new IntervalSet(expected);
    List<String> names = new ArrayList<>();
    if (expected.contains(LfLexer.WORD)) {
      left =
          left.subtract(
              parser.getATN().nextTokens(parser.getATN().ruleToStartState[LfParser.RULE_name]));
      names.add("a name");
    }
    for (int type : left.toList()) {
      names.add(type == LfLexer.STRING ? "a string" : parser.getVocabulary().getDisplayName(type));
    }
    if (names.size() > MOST_LISTED) {
      return String.join(", ", names.subList(0, MOST_LISTED)) + " or the like";
    }
    int last = names.size() - 1;
    return last < 1
        ? String.join("", names)
        : String.join(", ", names.subList(0, last)) + " or " + names.get(last);
  }
}
