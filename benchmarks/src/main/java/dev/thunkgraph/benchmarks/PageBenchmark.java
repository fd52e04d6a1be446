package dev.thunkgraph.benchmarks;

import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.testing.Browser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Times the page of a run of 20,000 commands in headless Chromium and Firefox, by the page's own
 * clock and up to the end of the next frame. The page takes minutes to make, so it is kept. The
 * argument {@code fill} only makes it.
 */
public final class PageBenchmark {
  private static final int COMMANDS = 20_000;
  private static final int ROUNDS = 5;
  private static final Path PAGE = Path.of("benchmarks/target/page-" + COMMANDS + ".html");

  /**
   * The first matches all and leaves the overview. Then a name, words, a hash, an id and nothing.
   */
  private static final List<String> SEARCHES =
      List.of("c", "cp1", "cp19999", "in/ .txt 77", "3fa9", "1:77", "absent");

  /**
   * Does something in the page, and gives the milliseconds from {@code start} until it is drawn.
   */
  private static final String TIMED =
      """
      new Promise(done => {
        const start = %s;
        %s;
        const drawn = () => document.querySelector('[aria-busy=true]') ? setTimeout(drawn)
          : requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
        drawn();
      })
      """;

  private static final String SEARCH =
      "Object.assign(document.getElementById('search'), {value: arguments[0]}).dispatchEvent(new Event('input'))";

  private PageBenchmark() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("page");
    try {
      if (!Files.exists(PAGE)) {
        makePage(folder);
      }
      if (!List.of(arguments).contains("fill")) {
        for (Browser.Kind kind : Browser.Kind.values()) {
          measure(kind, Files.createDirectory(folder.resolve(kind.name())));
        }
        Row.print("the page of 20,000 commands: its size", Figure.bytes((double) Files.size(PAGE)));
      }
    } finally {
      Removal.delete(folder);
    }
  }

  private static void makePage(Path folder) throws IOException, InterruptedException {
    CommandProject project = CommandProject.copies(folder, COMMANDS);
    project.thunk(false, COMMANDS);
    Path made = folder.resolve("page.html");

    project.run(
        List.of("sh", "-c", "\"$0\" graph --format html > \"$1\"", Rounds.THUNK, made.toString()));
    Files.move(made, PAGE);
  }

  private static void measure(Browser.Kind kind, Path folder)
      throws IOException, InterruptedException {
    String page = Files.readString(PAGE);
    double[] opening = new double[ROUNDS];
    double[][] searches = new double[SEARCHES.size()][ROUNDS];
    double[][] views = new double[3][ROUNDS];
    try (Browser browser = new Browser(kind, Browser.Setup.USUAL, folder)) {
      for (int round = 0; round < ROUNDS; round++) {
        browser.open(page);
        opening[round] = nanos(browser.evaluate(TIMED.formatted(0, "")));
        Rounds.check(browser.texts("#slowest .name").size(), 10);
        for (int i = 0; i < SEARCHES.size(); i++) {
          searches[i][round] = time(browser, SEARCH, SEARCHES.get(i));
        }
        time(browser, SEARCH, "cp19999");
        Rounds.check(browser.texts(".body .name").size(), 1);
        String click = "document.querySelector(arguments[0]).click()";
        views[0][round] = time(browser, click, ".body .row");
        views[1][round] = time(browser, click, "#tabs [value=timeline]");
        views[2][round] = time(browser, click, "#tabs [value=graph]");
        Rounds.check(browser.faults().size(), 0);
      }
    }
    String name = kind.name().charAt(0) + kind.name().substring(1).toLowerCase(Locale.ROOT);
    String what = "the page of 20,000 commands in " + name + ": ";
    Row.printWithLimit(what + "usable", Figure.nanos(Rounds.median(opening)), Figure.nanos(2e9));
    Row.printWithLimit(what + "the slowest search", slowestMedian(searches), Figure.nanos(1e8));
    Row.print(what + "the slowest to open of details, timeline and graph", slowestMedian(views));
  }

  private static double time(Browser browser, String action, String argument)
      throws IOException, InterruptedException {
    return nanos(browser.evaluate(TIMED.formatted("performance.now()", action), argument));
  }

  private static double nanos(Object millis) {
    return 1e6 * ((Number) millis).doubleValue();
  }

  private static Figure slowestMedian(double[][] samples) {
    return Figure.nanos(Arrays.stream(samples).mapToDouble(Rounds::median).max().orElseThrow());
  }
}
