package dev.thunkgraph.commands.graphfile.model;

import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import dev.thunkgraph.commands.shell.ShellWords;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Expands a graph file's variables in a shell script, so that no value can run as code.
 *
 * <p>A value with a special character is assigned to a shell variable at the start of the script,
 * and a reference to that variable takes its place. The quoting context only decides how the
 * reference is quoted, so a script that is misread here can split a value but cannot run it.
 */
public final class ScriptTemplate {
  private static final Set<String> ALWAYS_SET =
      Set.of("PATH", "HOME", "PWD", "TMPDIR", "LC_ALL", "TZ", "PYTHONHASHSEED", "IFS", "OPTARG");
  private static final Pattern HERE =
      Pattern.compile("<<-?[ \t]*(['\"\\\\]?)([A-Za-z_]\\w*)['\"]?");

  /** What the text at some point stands in. */
  private enum Within {
    CODE,
    BACKTICKS,
    SINGLE_QUOTES,
    DOUBLE_QUOTES,
    COMMENT,
    HERE_DOCUMENT,
    QUOTED_HERE_DOCUMENT
  }

  private final Text source;
  private final String text;
  private final Variables variables;
  private final Set<String> env;
  private final StringBuilder assignments = new StringBuilder();
  private final StringBuilder body = new StringBuilder();
  private final Deque<Within> within = new ArrayDeque<>(List.of(Within.CODE));
  private String hereEnd = "";
  private Within hereAhead = Within.CODE;
  private int assigned;
  private int at;

  private ScriptTemplate(Text source, Variables variables, Set<String> env) {
    this.source = source;
    this.text = source.text();
    this.variables = variables;
    this.env = env;
  }

  /** The script for {@code sh -c}; {@code env} names the variables that the command declares. */
  public static String expand(Text source, Variables variables, Set<String> env) {
    if (!source.text().contains("${")) {
      return source.text();
    }
    if (variables.isOwnText(source.text())) {
      return variables.text(source);
    }
    ScriptTemplate script = new ScriptTemplate(source, variables, env);
    while (script.at < script.text.length()) {
      if (!script.variable()) {
        script.copy(script.step());
      }
    }
    return script.assignments.append(script.body).toString();
  }

  private void copy(int length) {
    int end = Math.min(text.length(), at + length);
    body.append(text, at, end);
    at = end;
  }

  private boolean variable() {
    if (text.startsWith("$${", at)) {
      at++;
      copy(2);
      return true;
    }
    int end = text.startsWith("${", at) ? text.indexOf('}', at) : -1;
    String name = end < 0 ? "" : text.substring(at + 2, end);
    if (!variables.isReference(name) || within.peek() == Within.COMMENT) {
      return false;
    }
    List<String> words = variables.get(name, source.line());
    if (words == null) {
      if (!Variables.isName(name)) {
        throw variables.unknown(name, source.line());
      }
      if (within.peek() == Within.SINGLE_QUOTES && !Variables.OF_ITEM.contains(name)) {
        return false;
      }
      if (!isShellVariable(name)) {
        throw variables.unknown(name, source.line());
      }
      return false;
    }
    if (Variables.isName(name) && isAssigned(name)) {
      throw variables.origin.error(
          source.line(),
          "${%s} has a value already, but the script sets %s too: rename the script's variable"
              .formatted(name, name));
    }
    boolean apart = standsApart(end + 1);
    StringJoiner joined = new StringJoiner(" ");
    for (String word : words) {
      joined.add(!ShellWords.isPlain(word) ? reference(word, name) : apart ? word : assign(word));
    }
    body.append(joined);
    variables.origin.checkSize(body.length() + assignments.length(), source.line());
    at = end + 1;
    return true;
  }

  /**
   * Whether a plain word that is written here cannot join what is around it: lengthen the name in
   * {@code $a}, become the descriptor in {@code 2>}, or end a here-document.
   */
  private boolean standsApart(int end) {
    if (within.peek() == Within.QUOTED_HERE_DOCUMENT || within.peek() == Within.SINGLE_QUOTES) {
      return true;
    }
    int start = body.length();
    while (start > 0
        && (body.charAt(start - 1) == '_' || Character.isLetterOrDigit(body.charAt(start - 1)))) {
      start--;
    }
    return within.peek() != Within.HERE_DOCUMENT
        && (start == 0 || body.charAt(start - 1) != '$')
        && !text.startsWith(">", end)
        && !text.startsWith("<", end);
  }

  /** Whether the script surely gives a shell variable of this name a value of its own. */
  private boolean isAssigned(String name) {
    if (!text.contains(name + "=") && !text.contains(" " + name)) {
      return false;
    }
    String assignment =
        "(?m)(^|[;&|(]|\\b(then|do|else|while|export|local) )\\s*"
            + "(NAME=(?!\"?\\$\\{NAME}\"?(\\s|;|$))|for NAME |(IFS=\\S* )?read( -?\\w+)* NAME\\b)";
    return Pattern.compile(assignment.replace("NAME", name))
        .matcher(text.replaceAll("'[^']*'", "''"))
        .find();
  }

  private boolean isShellVariable(String name) {
    String set = "\\b%s=|\\b(for|read|getopts)\\s[^;|&$\n]*\\b%s\\b".formatted(name, name);
    return env.contains(name)
        || ALWAYS_SET.contains(name)
        || Pattern.compile(set).matcher(text).find();
  }

  private String reference(String word, String name) {
    if (within.peek() == Within.QUOTED_HERE_DOCUMENT) {
      throw variables.origin.error(
          source.line(),
          "${%s} has special characters, which cannot go into a quoted here-document: use 'env'"
              .formatted(name));
    }
    String variable = assign(word);
    return switch (within.element()) {
      case DOUBLE_QUOTES, HERE_DOCUMENT -> variable;
      case SINGLE_QUOTES -> "'\"" + variable + "\"'";
      default -> '"' + variable + '"';
    };
  }

  /** Assigns a word at the start of the script, and gives what expands to it. */
  private String assign(String word) {
    String variable = "thunk_" + ++assigned;
    assignments.append(variable).append('=').append(ShellWords.quote(word)).append("; ");
    return "${" + variable + "}";
  }

  /** Notes what the next characters open or close, and gives how many they are. */
  private int step() {
    char c = text.charAt(at);
    Within now = within.element();
    if (c == '\n') {
      endLine(now);
      return 1;
    }
    if (now == Within.SINGLE_QUOTES && c == '\'') {
      within.pop();
      return 1;
    }
    if (now == Within.SINGLE_QUOTES
        || now == Within.COMMENT
        || now == Within.QUOTED_HERE_DOCUMENT) {
      return 1;
    }
    if (c == '\\') {
      return 2;
    }
    if (text.startsWith("$(", at)) {
      within.push(Within.CODE);
      return 2;
    }
    if (c == (now == Within.BACKTICKS ? '`' : now == Within.DOUBLE_QUOTES ? '"' : 0)) {
      within.pop();
    } else if (c == '`') {
      within.push(Within.BACKTICKS);
    } else if (now == Within.CODE || now == Within.BACKTICKS) {
      return stepInCode(c, now);
    }
    return 1;
  }

  private int stepInCode(char c, Within now) {
    if (c == '\'' || c == '"') {
      within.push(c == '"' ? Within.DOUBLE_QUOTES : Within.SINGLE_QUOTES);
    } else if (c == '(') {
      within.push(Within.CODE);
    } else if (c == ')' && now == Within.CODE && within.size() > 1) {
      within.pop();
    } else if (c == '#' && (at == 0 || Character.isWhitespace(text.charAt(at - 1)))) {
      within.push(Within.COMMENT);
    } else if (c == '<') {
      Matcher here = HERE.matcher(text).region(at, text.length());
      if (here.lookingAt()) {
        hereEnd = here.group(2);
        hereAhead = here.group(1).isEmpty() ? Within.HERE_DOCUMENT : Within.QUOTED_HERE_DOCUMENT;
        return here.end() - at;
      }
    }
    return 1;
  }

  private void endLine(Within now) {
    boolean inDocument = now == Within.HERE_DOCUMENT || now == Within.QUOTED_HERE_DOCUMENT;
    if (now == Within.COMMENT
        || (inDocument
            && text.substring(text.lastIndexOf('\n', at - 1) + 1, at).strip().equals(hereEnd))) {
      within.pop();
    }
    if (hereAhead != Within.CODE) {
      within.push(hereAhead);
      hereAhead = Within.CODE;
    }
  }
}
