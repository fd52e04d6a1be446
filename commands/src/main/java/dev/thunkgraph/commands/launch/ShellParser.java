package dev.thunkgraph.commands.launch;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;

/** Finds the pipelines of a script, by the grammar of the POSIX shell. */
final class ShellParser {
  /** One command of a pipeline, which may be a compound one. */
  record Stage(int start, int end, String firstWord) {}

  /**
   * Pipelines that {@code &&} and {@code ||} join.
   *
   * @param firstWords that of each pipeline, which may be {@code !}
   */
  record Chain(
      int start,
      List<String> firstWords,
      List<List<Stage>> pipelines,
      boolean endsWithAnd,
      boolean hasOr) {}

  private record HereDocument(String end, boolean skipsTabs) {}

  private static final class BadSyntax extends RuntimeException {}

  private static final String OPERATORS = " \t\n;&|()<>";
  private static final int MAX_DEPTH = 200;
  private static final Set<String> CLOSERS =
      Set.of("then", "elif", "else", "fi", "do", "done", "esac", "}");

  private final String text;
  private final List<Chain> chains = new ArrayList<>();
  private final Queue<HereDocument> documents = new ArrayDeque<>();
  private int at;
  private int limit;
  private int depth;

  private ShellParser(String text) {
    this.text = text;
    this.limit = text.length();
  }

  /**
   * The chains that run in the foreground, each after those within it. After a mistake, which the
   * shell will report, there are no more.
   */
  static List<Chain> chainsOf(String script) {
    ShellParser parser = new ShellParser(script);
    try {
      parser.list();
    } catch (BadSyntax e) {
      // A shell runs the lines before the mistake.
    }
    return parser.chains;
  }

  private void list() {
    check(++depth < MAX_DEPTH);
    for (skipLines();
        at < limit && !isAt(")") && !isAt(";;") && !CLOSERS.contains(peekWord());
        skipLines()) {
      Chain chain = chain();
      if (!take("&")) {
        chains.add(chain);
        at += isAt(";") && !isAt(";;") ? 1 : 0;
      }
    }
    depth--;
  }

  private Chain chain() {
    int start = at;
    List<String> firstWords = new ArrayList<>(List.of(peekWord()));
    List<List<Stage>> pipelines = new ArrayList<>(List.of(pipeline()));
    boolean isAnd = false;
    boolean hasOr = false;
    while (isAt("&&") || isAt("||")) {
      isAnd = isAt("&&");
      hasOr |= !isAnd;
      at += 2;
      skipLines();
      firstWords.add(peekWord());
      pipelines.add(pipeline());
    }
    return new Chain(start, firstWords, pipelines, isAnd, hasOr);
  }

  private List<Stage> pipeline() {
    takeWord("!");
    List<Stage> stages = new ArrayList<>(List.of(stage()));
    while (!isAt("||") && take("|")) {
      skipLines();
      stages.add(stage());
    }
    return stages;
  }

  private Stage stage() {
    skipBlanks();
    int start = at;
    String first = peekWord();
    if (take("(")) {
      list();
      check(take(")"));
    } else if (first.equals("case")) {
      cases();
    } else if (Set.of("{", "if", "while", "until", "for").contains(first)) {
      compound(first);
    }
    int end = words();
    if (end > start && take("(")) {
      skipBlanks();
      check(take(")"));
      skipLines();
      end = stage().end;
    }
    check(end > start);
    return new Stage(start, end, first);
  }

  private void compound(String opener) {
    at += opener.length();
    if (opener.equals("for")) {
      skipBlanks();
      word();
      skipLines();
      if (takeWord("in")) {
        words();
      }
      take(";");
    }
    for (String closer = ""; !Set.of("}", "fi", "done").contains(closer); at += closer.length()) {
      list();
      closer = peekWord();
      check(CLOSERS.contains(closer));
    }
  }

  private void cases() {
    takeWord("case");
    word();
    skipLines();
    check(takeWord("in"));
    for (skipLines(); !peekWord().equals("esac"); skipLines()) {
      take("(");
      do {
        words();
      } while (take("|"));
      check(take(")"));
      list();
      take(";;");
    }
    at += "esac".length();
  }

  /** Passes words and redirections, and gives where the last one ends. */
  private int words() {
    int end = at;
    for (skipBlanks(); at < limit && ";&|()\n".indexOf(text.charAt(at)) < 0; skipBlanks()) {
      if (take("<<")) {
        boolean skipsTabs = take("-");
        skipBlanks();
        int start = at;
        word();
        documents.add(
            new HereDocument(text.substring(start, at).replaceAll("['\"\\\\]", ""), skipsTabs));
      } else if (!take(">&") && !take("<&") && !take(">|") && !take("<") && !take(">")) {
        word();
      }
      end = at;
    }
    return end;
  }

  private void word() {
    while (at < limit && OPERATORS.indexOf(text.charAt(at)) < 0) {
      part(false);
    }
  }

  /** Passes one character, or a whole quotation or expansion. */
  private void part(boolean isQuoted) {
    check(at < limit && ++depth < MAX_DEPTH);
    if (!isQuoted && take("'")) {
      at = text.indexOf('\'', at) + 1;
      check(at > 0);
    } else if (take("\"")) {
      while (!take("\"")) {
        part(true);
      }
    } else if (take("$((")) {
      for (int open = 2; open > 0; part(true)) {
        open += isAt("(") ? 1 : isAt(")") ? -1 : 0;
      }
    } else if (take("$(")) {
      list();
      check(take(")"));
    } else if (take("${")) {
      while (!take("}")) {
        part(isQuoted);
      }
    } else if (take("`")) {
      backquoted();
    } else {
      at = Math.min(limit, at + (isAt("\\") ? 2 : 1));
    }
    depth--;
  }

  /** Backslashes mean something else in there, so code that has any is left as it is. */
  private void backquoted() {
    int end = at;
    while (end < limit && text.charAt(end) != '`') {
      end += text.charAt(end) == '\\' ? 2 : 1;
    }
    check(end < limit);
    if (text.substring(at, end).indexOf('\\') < 0) {
      int outer = limit;
      limit = end;
      list();
      limit = outer;
    }
    at = end + 1;
  }

  private void skipBlanks() {
    while (take(" ") || take("\t") || take("\\\n")) {}
    if (isAt("#")) {
      at = endOfLine();
    }
  }

  private void skipLines() {
    for (skipBlanks(); take("\n"); skipBlanks()) {
      for (HereDocument document; (document = documents.poll()) != null; ) {
        for (String line = null; at < limit && !document.end.equals(line); take("\n")) {
          line = text.substring(at, endOfLine());
          at += line.length();
          line = document.skipsTabs ? line.replaceFirst("^\t+", "") : line;
        }
      }
    }
  }

  private int endOfLine() {
    int end = text.indexOf('\n', at);
    return end < 0 ? limit : Math.min(end, limit);
  }

  /** The text up to the next operator, which is a reserved word only if it has no quotes. */
  private String peekWord() {
    int end = at;
    while (end < limit && OPERATORS.indexOf(text.charAt(end)) < 0) {
      end++;
    }
    return text.substring(at, end);
  }

  private boolean takeWord(String word) {
    boolean isThere = peekWord().equals(word);
    if (isThere) {
      at += word.length();
      skipBlanks();
    }
    return isThere;
  }

  private boolean isAt(String token) {
    return at + token.length() <= limit && text.startsWith(token, at);
  }

  private boolean take(String token) {
    boolean isThere = isAt(token);
    at += isThere ? token.length() : 0;
    return isThere;
  }

  private static void check(boolean isWellFormed) {
    if (!isWellFormed) {
      throw new BadSyntax();
    }
  }
}
