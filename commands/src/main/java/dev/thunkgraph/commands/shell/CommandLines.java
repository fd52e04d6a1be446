package dev.thunkgraph.commands.shell;

import dev.thunkgraph.commands.files.RelativePaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Guesses from the text of a command line or a script which programs it starts. */
public final class CommandLines {
  /** The shell that runs scripts and starts commands. */
  public static final String SHELL = "/bin/sh";

  private static final Set<String> SHELLS = Set.of("sh", "ash", "bash", "dash", "ksh", "zsh");

  /** Words after which a program's name is still to come. */
  private static final Set<String> LEADERS =
      Set.of(
          "!",
          "{",
          "if",
          "then",
          "elif",
          "else",
          "while",
          "until",
          "do",
          "exec",
          "command",
          "env",
          "/usr/bin/env",
          "time",
          "nice",
          "nohup",
          "timeout",
          "xargs");

  private static final Set<String> BUILT_IN =
      Set.of("[", "test", "echo", "printf", "true", "false", "kill", "pwd");

  private static final class Patterns {
    static final Pattern COMMENT = Pattern.compile("(?m)^[ \t]*#.*");
    static final Pattern SEPARATOR = Pattern.compile("[;|&(`\n]");
    static final Pattern BLANKS = Pattern.compile("[\\s)\"']+");
    static final Pattern NO_PROGRAM = Pattern.compile("|-.*|\\d[\\d.]*[smh]?|\\w+=.*");
  }

  private CommandLines() {}

  public static boolean isShell(String program) {
    return program.endsWith("sh") && SHELLS.contains(RelativePaths.name(program));
  }

  /** The command line, or only the script if the default shell is given one. */
  public static String asTyped(List<String> argv) {
    boolean isScript = argv.size() == 3 && argv.subList(0, 2).equals(List.of(SHELL, "-c"));
    return isScript ? argv.get(2).strip() : ShellWords.join(argv);
  }

  /** The programs that {@code argv} starts. A file that a shell is given counts, as a path. */
  public static List<String> programs(List<String> argv) {
    int program = programIn(argv);
    if (program == argv.size()) {
      return List.of();
    }
    List<String> programs = new ArrayList<>(List.of(argv.get(program)));
    int operand = isShell(argv.get(program)) ? operandOfShell(argv, program) : argv.size();
    if (operand < argv.size()) {
      String word = argv.get(operand);
      if (hasOptionC(argv.subList(program, operand))) {
        programs.addAll(programsOfScript(word));
      } else {
        programs.add(word.contains("/") ? word : "./" + word);
      }
    }
    return programs;
  }

  /** The programs that a shell script starts. */
  public static List<String> programsOfScript(String script) {
    List<String> programs = new ArrayList<>();
    String code = Patterns.COMMENT.matcher(script).replaceAll("");
    for (String part : Patterns.SEPARATOR.split(code, -1)) {
      programs.addAll(programs(List.of(Patterns.BLANKS.split(part, -1))));
    }
    programs.removeAll(BUILT_IN);
    return programs;
  }

  /** Where in {@code argv} the script of {@code sh -c} or {@code bash -ec} is; -1 if nowhere. */
  public static int scriptIn(List<String> argv) {
    if (argv.stream().noneMatch(CommandLines::isShell)) {
      return -1;
    }
    int program = programIn(argv);
    if (program == argv.size() || !isShell(argv.get(program))) {
      return -1;
    }
    int operand = operandOfShell(argv, program);
    return operand < argv.size() && hasOptionC(argv.subList(program, operand)) ? operand : -1;
  }

  private static int programIn(List<String> argv) {
    int at = 0;
    while (at < argv.size()
        && (LEADERS.contains(argv.get(at))
            || Patterns.NO_PROGRAM.matcher(argv.get(at)).matches())) {
      at++;
    }
    return at;
  }

  private static int operandOfShell(List<String> argv, int shell) {
    int at = shell + 1;
    while (at < argv.size() && (argv.get(at).startsWith("-") || argv.get(at).startsWith("+"))) {
      String option = argv.get(at);
      boolean takesName =
          !option.startsWith("--") && (option.contains("o") || option.contains("O"));
      at += takesName ? 2 : 1;
    }
    return Math.min(at, argv.size());
  }

  private static boolean hasOptionC(List<String> words) {
    return words.stream()
        .anyMatch(w -> w.startsWith("-") && !w.startsWith("--") && w.contains("c"));
  }
}
