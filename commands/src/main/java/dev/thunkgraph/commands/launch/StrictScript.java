package dev.thunkgraph.commands.launch;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Rewrites a shell script so that it stops at the first line that fails, and a pipeline fails if
 * any stage does, unless that stage was ended by SIGPIPE because its reader had had enough.
 *
 * <p>{@code set -e} alone passes over a pipeline's first stages and over {@code a && b}. Dash has
 * no {@code pipefail}, and that option would fail {@code sort | head}. So each stage reports its
 * status through a spare descriptor. No line is added, so the shell's messages name the user's
 * lines.
 */
public final class StrictScript {
  private static final String FUNCTIONS =
      "thunk_status() { return $1; }; thunk_stages() { thunk_s=0; while IFS= read -r thunk_r; do"
          + " case $thunk_r in 0|141|=0) ;; =*) return ${thunk_r#=};; *) thunk_s=$thunk_r;; esac;"
          + " done; return $thunk_s; };"
          + " thunk_report() { trap \"echo $3\\$? >&$2\" EXIT; return $1; }; ";

  /** {@code [ -f x ] && y} and {@code try && break} are conditions, not failures. */
  private static final Set<String> TESTS =
      Set.of("[", "[[", "test", "!", "grep", "cmp", "diff", "command", "type", "which");

  private static final Set<String> JUMPS = Set.of("break", "continue", "return", "exit");

  private record Insertion(int at, String text) {}

  private final String script;
  private final List<Insertion> insertions = new ArrayList<>();

  private StrictScript(String script) {
    this.script = script;
  }

  /** The command line that runs a script so. */
  public static List<String> argv(String script) {
    boolean isPlain = script.indexOf('|') < 0 && !script.contains("&&");
    return List.of(Launcher.SHELL, "-ec", isPlain ? script : new StrictScript(script).rewrite());
  }

  private String rewrite() {
    // The inner ones come first, and the later of two openings at one place is the outer.
    for (ShellParser.Chain chain : ShellParser.chainsOf(script)) {
      chain.pipelines().stream().filter(stages -> stages.size() > 1).forEach(this::guardPipeline);
      guardChain(chain);
    }
    insertions.sort(Comparator.comparingInt(Insertion::at));
    StringBuilder text = new StringBuilder(insertions.isEmpty() ? "" : FUNCTIONS);
    int from = 0;
    for (Insertion insertion : insertions) {
      text.append(script, from, insertion.at).append(insertion.text);
      from = insertion.at;
    }
    return text.append(script, from, script.length()).toString();
  }

  /** In a chain that starts with a test, what follows the last test must succeed. */
  private void guardChain(ShellParser.Chain chain) {
    List<String> words = chain.firstWords();
    List<ShellParser.Stage> last = lastOf(chain.pipelines());
    if (!chain.endsWithAnd() || JUMPS.contains(last.get(0).firstWord())) {
      return;
    }
    int start = chain.start();
    if (TESTS.contains(words.get(0))) {
      int first = words.size();
      while (!TESTS.contains(words.get(first - 1))) {
        first--;
      }
      if (chain.hasOr() || first >= words.size() - 1) {
        return;
      }
      start = chain.pipelines().get(first).get(0).start();
    }
    wrap(start, "{ ", lastOf(last).end(), "; thunk_status $?; }");
  }

  /** Each stage still finds the status of the command before the pipeline in {@code $?}. */
  private void guardPipeline(List<ShellParser.Stage> stages) {
    int output = spareDescriptor(10);
    int report = spareDescriptor(output);
    for (int i = 0; i < stages.size(); i++) {
      boolean isLast = i == stages.size() - 1;
      wrap(
          stages.get(i).start(),
          "{ thunk_report $? %d '%s' && :; ( ".formatted(report, isLast ? "=" : ""),
          stages.get(i).end(),
          " )%s %d>&- %d>&-; }".formatted(isLast ? " >&" + output : "", report, output));
    }
    wrap(
        stages.get(0).start(),
        "{ { ",
        lastOf(stages).end(),
        "; } %d>&1 | thunk_stages; } %d>&1".formatted(report, output));
  }

  private int spareDescriptor(int below) {
    int number = below - 1;
    while (number > 3
        && Pattern.compile("\\b%d[<>]|&%<d\\b".formatted(number)).matcher(script).find()) {
      number--;
    }
    return number;
  }

  private void wrap(int start, String opening, int end, String closing) {
    insertions.add(0, new Insertion(start, opening));
    insertions.add(new Insertion(end, closing));
  }

  private static <T> T lastOf(List<T> list) {
    return list.get(list.size() - 1);
  }
}
