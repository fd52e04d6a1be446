package dev.thunkgraph.commands.shell;

import dev.thunkgraph.commands.shell.ShellParser.Chain;
import dev.thunkgraph.commands.shell.ShellParser.Stage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Rewrites a shell script so that it stops at the first line that fails, and a pipeline fails if
 * any stage does, unless that stage was ended by SIGPIPE because its reader had had enough.
 *
 * <p>{@code set -e} alone passes over a pipeline's first stages, jobs in the background, {@code
 * $(a)} among arguments, and all that runs before an {@code &&} or within a condition. Dash has no
 * {@code pipefail}, and that option would fail {@code sort | head}. So each stage reports its
 * status through a spare descriptor. No line is added, so the shell's messages name the user's
 * lines.
 */
public final class StrictScript {
  /** {@code [ -f x ] && y} and {@code try && break} are conditions, not failures. */
  private static final Set<String> TESTS =
      Set.of("[", "[[", "test", "!", "grep", "cmp", "diff", "command", "type", "which");

  private static final Set<String> JUMPS = Set.of("break", "continue", "return", "exit");

  /**
   * These ignore SIGPIPE, and report a closed pipe with the status that a crash has. So their
   * output is read to its end, and their status is their own.
   */
  private static final Pattern IGNORES_SIGPIPE =
      Pattern.compile(
          "(?:\\w+=\\S*+\\s++|env\\s++){0,32}(?:\\S*/)?"
              + "(?:(?:python|pypy)[\\d.]*|pytest|node|\\S*\\.(?:py|[cm]?js))(?!\\S)");

  private record Insertion(int at, String text) {}

  private final String script;
  private final List<Insertion> insertions = new ArrayList<>();
  private final Set<ShellFunctions> functions = EnumSet.noneOf(ShellFunctions.class);

  private StrictScript(String script) {
    this.script = script;
  }

  /** The command line that runs a script so. */
  public static List<String> argv(String script) {
    return List.of(CommandLines.SHELL, "-ec", new StrictScript(script).rewrite());
  }

  private String rewrite() {
    ShellParser.Outline outline = ShellParser.outlineOf(script);
    // The inner ones come first, and the later of two openings at one place is the outer.
    for (Chain chain : outline.chains()) {
      chain.pipelines().forEach(stages -> stages.forEach(stage -> guardBuiltIn(stage, outline)));
      chain.pipelines().stream().filter(stages -> stages.size() > 1).forEach(this::guardPipeline);
      guardChain(chain);
      if (outline.dropsStatusOf(chain)) {
        functions.add(ShellFunctions.CRASHES);
        insertions.add(new Insertion(chain.end(), "; thunk_check $? && :"));
      }
    }
    outline.jobs().forEach(at -> open(at, ShellFunctions.JOBS, " thunk_job; "));
    outline
        .substitutions()
        .forEach(at -> open(at, ShellFunctions.CRASHES, "thunk_watch $? && :; "));
    insertions.sort(Comparator.comparingInt(Insertion::at));
    StringBuilder text = new StringBuilder();
    functions.forEach(group -> text.append(group.line));
    int from = 0;
    for (Insertion insertion : insertions) {
      text.append(script, from, insertion.at).append(insertion.text);
      from = insertion.at;
    }
    return text.append(script, from, script.length()).toString();
  }

  /**
   * Has what stands before an {@code &&} run as a command of its own, for which {@code set -e}
   * holds. In a chain that starts with a test, that is what follows the last test.
   */
  private void guardChain(Chain chain) {
    List<String> words = chain.firstWords();
    List<List<Stage>> pipelines = chain.pipelines();
    int first = chain.afterLastOr();
    int start = chain.start();
    if (TESTS.contains(words.get(0))) {
      if (first > 0) {
        return;
      }
      first = words.size();
      while (!TESTS.contains(words.get(first - 1))) {
        first--;
      }
      start = first < words.size() ? pipelines.get(first).get(0).start() : start;
    }
    if (first >= words.size() - 1 || JUMPS.contains(lastOf(pipelines).get(0).firstWord())) {
      return;
    }
    functions.add(ShellFunctions.STATUS);
    for (List<Stage> stages : pipelines.subList(first, pipelines.size())) {
      insertions.add(new Insertion(lastOf(stages).end(), "; thunk_status $?"));
    }
    wrap(start, "{ ", chain.end(), "; }");
  }

  /** Each stage still finds the status of the command before the pipeline in {@code $?}. */
  private void guardPipeline(List<Stage> stages) {
    functions.add(ShellFunctions.STAGES);
    int output = spareDescriptor(10);
    int report = spareDescriptor(output);
    for (int i = 0; i < stages.size(); i++) {
      boolean isLast = i == stages.size() - 1;
      String then = i > 0 && ignoresSigpipe(stages.get(i - 1)) ? "thunk_drain" : ":";
      wrap(
          stages.get(i).start(),
          "{ thunk_report $? %d '%s' %s && :; ( ".formatted(report, isLast ? "=" : "", then),
          stages.get(i).end(),
          " )%s %d>&- %d>&-; }".formatted(isLast ? " >&" + output : "", report, output));
    }
    wrap(
        stages.get(0).start(),
        "{ { ",
        lastOf(stages).end(),
        "; } %d>&1 | thunk_stages; } %d>&1".formatted(report, output));
  }

  /** Keeps {@code trap} and {@code exec} from undoing the checks that rely on traps. */
  private void guardBuiltIn(Stage stage, ShellParser.Outline outline) {
    if (stage.firstWord().equals("trap") && !outline.jobs().isEmpty()) {
      open(stage.start(), ShellFunctions.JOBS, "thunk_");
    } else if (stage.firstWord().equals("exec")
        && outline.substitutions().stream()
            .anyMatch(at -> stage.start() < at && at < stage.end())) {
      // The shell would replace itself before it ran the trap, so the signal must end it.
      // An exec that only redirects comes back, and the trap is then needed again.
      wrap(stage.start(), "{ trap - PROF; ", stage.end(), "; trap 'exit 1' PROF; }");
    }
  }

  private boolean ignoresSigpipe(Stage stage) {
    return IGNORES_SIGPIPE.matcher(script).region(stage.start(), stage.end()).lookingAt();
  }

  private int spareDescriptor(int below) {
    int number = below - 1;
    while (number > 3
        && Pattern.compile("\\b%d[<>]|&%<d\\b".formatted(number)).matcher(script).find()) {
      number--;
    }
    return number;
  }

  private void open(int at, ShellFunctions group, String text) {
    functions.add(group);
    insertions.add(0, new Insertion(at, text));
  }

  private void wrap(int start, String opening, int end, String closing) {
    insertions.add(0, new Insertion(start, opening));
    insertions.add(new Insertion(end, closing));
  }

  private static <T> T lastOf(List<T> list) {
    return list.get(list.size() - 1);
  }
}
