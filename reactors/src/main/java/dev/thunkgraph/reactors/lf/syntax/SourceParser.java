package dev.thunkgraph.reactors.lf.syntax;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.reactors.lf.grammar.LfLexer;
import dev.thunkgraph.reactors.lf.grammar.LfParser;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CoderResult;
import java.util.List;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Token;

/**
 * Parses the bytes of a {@code .lf} file to a {@link Syntax.File}, or throws at the first error.
 */
public final class SourceParser {
  private SourceParser() {}

  public static Syntax.File parse(String file, byte[] bytes) {
    LfLexer lexer = new LfLexer(CharStreams.fromString(decode(file, bytes)));
    CommonTokenStream tokens = new CommonTokenStream(lexer);
    SyntaxErrors errors = new SyntaxErrors(file);
    checkTarget(file, tokens);
    tokens.fill();
    checkNesting(file, tokens.getTokens());
    LfParser parser = new LfParser(tokens);
    parser.removeErrorListeners();
    parser.setErrorHandler(errors);
    return new FileSyntaxReader(file).read(parser.file());
  }

  static SourcePosition placeOf(String file, Token token) {
    return new SourcePosition(file, token.getLine(), token.getCharPositionInLine() + 1);
  }

  private static String decode(String file, byte[] bytes) {
    CharBuffer decoded = CharBuffer.allocate(bytes.length);
    CoderResult result = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes), decoded, true);
    String text = decoded.flip().toString().replace("\r\n", "\n").replace('\r', '\n');
    int end = text.indexOf('\0');
    if (result.isError() || end >= 0) {
      throw SourcePosition.startOf(file)
          .after(text, 0, end >= 0 ? end : text.length())
          .error("this is not UTF-8 text: save the file as UTF-8");
    }
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  /**
   * Checks the target first, since the rest of a file for another target need not fit the grammar.
   */
  private static void checkTarget(String file, CommonTokenStream tokens) {
    Token language = tokens.LT(2);
    if (tokens.LA(1) == LfLexer.TARGET
        && language.getType() == LfLexer.WORD
        && !language.getText().equals("Java")) {
      throw placeOf(file, language)
          .unsupported(
              "the target " + SyntaxErrors.abbreviate(language.getText()), "only 'target Java' is");
    }
  }

  /** Checks the depth of brackets before parsing, since the parser is recursive. */
  private static void checkNesting(String file, List<Token> tokens) {
    int depth = 0;
    for (Token token : tokens) {
      switch (token.getType()) {
        case LfLexer.OPEN_BRACE, LfLexer.OPEN_BRACKET, LfLexer.OPEN_PAREN, LfLexer.LESS -> depth++;
        case LfLexer.CLOSE_BRACE, LfLexer.CLOSE_BRACKET, LfLexer.CLOSE_PAREN, LfLexer.GREATER ->
            depth--;
        default -> {}
      }
      if (depth > LfLimits.NESTING) {
        throw placeOf(file, token).error("brackets may nest only " + LfLimits.NESTING + " deep");
      }
    }
  }
}
