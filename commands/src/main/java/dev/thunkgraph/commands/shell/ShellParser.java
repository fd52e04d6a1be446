package dev.thunkgraph.commands.shell;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Parses a POSIX shell script far enough to locate its pipelines, background jobs and command
 * substitutions, which is where {@link StrictScript} inserts its checks.
 */
final class ShellParser {
  /** One command of a pipeline, which may be a compound one. */
  record Stage(int start, int end, String firstWord) {}

  /**
   * Pipelines that {@code &&} and {@code ||} join.
   *
   * @param firstWords that of each pipeline, which may be {@code !}
   * @param afterLastOr the index of the pipeline that follows the last {@code ||}, or else 0
   */
  record Chain(
      int start, int end, List<String> firstWords, List<List<Stage>> pipelines, int afterLastOr) {}

  /**
   * The parts of a script.
   *
   * @param chains each after those within it
   * @param jobs the place after each {@code &}
   * @param substitutions where the code starts of each {@code $(a)} whose status nothing takes
   * @param followed the ends of the foreground chains after which their list or loop goes on
   * @param unguarded where {@code set -e} may be ignored: in conditions and in functions
   */
  record Outline(
      List<Chain> chains,
      List<Integer> jobs,
      List<Integer> substitutions,
      Set<Integer> followed,
      BitSet unguarded) {

    /** Whether the shell may go on after this chain has failed. */
    boolean dropsStatusOf(Chain chain) {
      return followed.contains(chain.end) && unguarded.nextClearBit(chain.start) >= chain.end;
    }
  }

  private record HereDocument(String end, boolean skipsTabs, boolean expands) {}

  private static final class BadSyntax extends RuntimeException {}

  private static final String OPERATORS = " \t\n;&|()<>";
  private static final Pattern ASSIGNMENT = Pattern.compile("\\w+=");
  private static final int MAX_DEPTH = 200;
  private static final Set<String> CLOSERS =
      Set.of("then", "elif", "else", "fi", "do", "done", "esac", "}");

  private final String text;
  private final Outline outline =
      new Outline(
          new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new HashSet<>(), new BitSet());
  private final Queue<HereDocument> documents = new ArrayDeque<>();
  private int at;
  private int limit;
  private int depth;
  private int lastSubstitution;

  private ShellParser(String text) {
    this.text = text;
    this.limit = text.length();
  }

  /** After a mistake, which the shell will report, there are no more parts. */
  static Outline outlineOf(String script) {
    ShellParser parser = new ShellParser(script);
    try {
      parser.list(false);
    } catch (BadSyntax e) {
      // A shell runs the lines before the mistake.
    }
    return parser.outline;
  }

  private void list(boolean repeats) {
    check(++depth < MAX_DEPTH);
    for (skipLines(); !isAtEndOfList(); ) {
      Chain chain = chain();
      outline.chains.add(chain);
      boolean isJob = take("&");
      // Bash takes &> for a redirection.
      if (isJob && !isAt(">")) {
        outline.jobs.add(at);
      }
      at += !isJob && isAt(";") && !isAt(";;") ? 1 : 0;
      skipLines();
      if (!isJob && (repeats || !isAtEndOfList())) {
        outline.followed.add(chain.end);
      }
    }
    depth--;
  }

  private boolean isAtEndOfList() {
    return at >= limit || isAt(")") || isAt(";;") || CLOSERS.contains(peekWord());
  }

  private Chain chain() {
    int start = at;
    List<String> firstWords = new ArrayList<>(List.of(peekWord()));
    List<List<Stage>> pipelines = new ArrayList<>(List.of(pipeline()));
    int afterLastOr = 0;
    while (isAt("&&") || isAt("||")) {
      outline.unguarded.set(start, at);
      afterLastOr = isAt("||") ? pipelines.size() : afterLastOr;
      at += 2;
      skipLines();
      firstWords.add(peekWord());
      pipelines.add(pipeline());
    }
    List<Stage> last = pipelines.get(pipelines.size() - 1);
    return new Chain(start, last.get(last.size() - 1).end, firstWords, pipelines, afterLastOr);
  }

  private List<Stage> pipeline() {
    boolean isNegated = takeWord("!");
    List<Stage> stages = new ArrayList<>(List.of(stage()));
    while (!isAt("||") && take("|")) {
      skipLines();
      stages.add(stage());
    }
    if (isNegated) {
      outline.unguarded.set(stages.get(0).start, at);
    }
    return stages;
  }

  private Stage stage() {
    skipBlanks();
    int start = at;
    String first = peekWord();
    if (take("(")) {
      list(false);
      check(take(")"));
    } else if (first.equals("case")) {
      cases();
    } else if (Set.of("{", "if", "while", "until", "for").contains(first)) {
      compound(first);
    }
    int end = words(ASSIGNMENT.matcher(first).lookingAt());
    if (end > start && take("(")) {
      skipBlanks();
      check(take(")"));
      skipLines();
      Stage body = stage();
      outline.unguarded.set(body.start, body.end);
      end = body.end;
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
        words(false);
      }
      take(";");
    }
    for (String word = opener; !Set.of("}", "fi", "done").contains(word); at += word.length()) {
      int start = at;
      list(word.equals("do"));
      if (Set.of("if", "elif", "while", "until").contains(word)) {
        outline.unguarded.set(start, at);
      }
      word = peekWord();
      check(CLOSERS.contains(word));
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
        words(false);
      } while (take("|"));
      check(take(")"));
      list(false);
      take(";;");
    }
    at += "esac".length();
  }

  /**
   * Passes words and redirections, and gives where the last one ends. If they are one assignment,
   * its status is that of its last substitution.
   */
  private int words(boolean assigns) {
    int start = at;
    int end = at;
    int count = 0;
    for (skipBlanks(); at < limit && ";&|()\n".indexOf(text.charAt(at)) < 0; skipBlanks()) {
      if (take("<<")) {
        boolean skipsTabs = take("-");
        skipBlanks();
        int from = at;
        word();
        String written = text.substring(from, at);
        String delimiter = written.replaceAll("['\"\\\\]", "");
        documents.add(new HereDocument(delimiter, skipsTabs, delimiter.equals(written)));
      } else if (!take(">&") && !take("<&") && !take(">|") && !take("<") && !take(">")) {
        word();
      }
      end = at;
      count++;
    }
    if (assigns && count == 1 && lastSubstitution > start) {
      outline.substitutions.remove(Integer.valueOf(lastSubstitution));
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
      substitution();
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

  private void substitution() {
    int start = at;
    list(false);
    lastSubstitution = start;
    // Bash reads a file for $(<name), but only if that is all.
    if (!text.startsWith("<", start)) {
      outline.substitutions.add(start);
    }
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
      substitution();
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
      // A substitution in one of them may open here-documents of its own.
      List<HereDocument> opened = List.copyOf(documents);
      documents.clear();
      opened.forEach(this::hereDocument);
    }
  }

  /** Passes the body and the delimiter of a here-document, and parses the substitutions in it. */
  private void hereDocument(HereDocument document) {
    int start = at;
    int end = at;
    for (String line = null; at < limit && !document.end.equals(line); take("\n")) {
      end = at;
      line = text.substring(at, endOfLine());
      at += line.length();
      line = document.skipsTabs ? line.replaceFirst("^\t+", "") : line;
    }
    if (document.expands) {
      int after = at;
      int outer = limit;
      limit = end;
      for (at = start; at < limit; ) {
        if (!take("\"")) {
          part(true);
        }
      }
      limit = outer;
      at = after;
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
