package dev.thunkgraph.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Uses the pages of runs and of reactor programs as a reader would, in Chromium and in Firefox. */
class GraphPageTest extends InspectedStoreTest {
  private static final String BOXES = ".box .title";
  private static final String ROWS = ".body .name";
  private static final String SELECTED = "#details h2";

  private static final Operator1<Long, Long> SQUARE =
      Operator.of("square", (Long n) -> n * n).version("1");

  private static final Map<Browser.Kind, Browser> BROWSERS = new EnumMap<>(Browser.Kind.class);

  @TempDir static Path profiles;

  private interface Reading {
    void accept(Browser browser) throws Exception;
  }

  private static Browser browser(Browser.Kind kind) throws Exception {
    if (!BROWSERS.containsKey(kind)) {
      BROWSERS.put(kind, new Browser(kind, Files.createDirectories(profiles.resolve(kind.name()))));
    }
    return BROWSERS.get(kind);
  }

  @AfterAll
  static void stop() throws IOException {
    for (Browser browser : BROWSERS.values()) {
      browser.close();
    }
  }

  private String page(Object... options) {
    return inspect(
            Stream.concat(Stream.of("graph", "--format", "html"), Stream.of(options)).toArray())
        .output();
  }

  private static void read(String page, Reading reading) throws Exception {
    for (Browser.Kind kind : Browser.Kind.values()) {
      Browser browser = browser(kind);
      browser.open(page);
      try {
        reading.accept(browser);
      } catch (AssertionError e) {
        throw new AssertionError(browser + " " + browser.faults() + ": " + e.getMessage(), e);
      }
      assertThat(browser.faults()).as("what went wrong or was loaded in " + browser).isEmpty();
    }
  }

  private static String section(Browser browser, String title) throws Exception {
    return browser.text("#details [data-title='" + title + "'] > :not(summary)");
  }

  private static void select(Browser browser, String search) throws Exception {
    browser.press("/" + search + Browser.DOWN);
  }

  @Test
  void sixCommandsShowWhyTheyRanAndWhatTheyDid() throws Exception {
    write("main.c", "one");
    write("util.c", "two");
    graph(
        """
        thunks:
          main:
            run: cat main.c; printf '\\033[1;35mwarning\\033[0m\\n' >&2
            inputs: main.c
            stdout: main.o
          util: {run: cat util.c, inputs: util.c, stdout: util.o}
          app: {run: cat main.o util.o, needs: [main, util], stdout: app}
          test: {run: wc -c app, needs: app}
          notes: {run: echo notes}
          twin: {run: echo notes}
          readme: {run: echo readme}
        """);
    run().output();
    write("main.c", "edited");
    run().output();
    Parsed app = json("show", "app");
    Object resolved =
        app.each("history", "hash").stream()
            .filter(Objects::nonNull)
            .reduce((a, b) -> b)
            .orElseThrow();

    read(
        page(),
        browser -> {
          assertThat(browser.texts("#counts .chip"))
              .containsExactly("3 executed", "1 linked", "3 cached", "1 group");
          assertThat(browser.texts("#causes .sentence b")).containsExactly("file main.c changed");
          assertThat(browser.texts("#causes .name"))
              .containsExactlyInAnyOrder("main", "app", "test");
          assertThat(browser.texts("#slowest .name")).contains("main", "app", "test");
          browser.screenshot("six-overview");

          browser.click("#causes .name", "main");
          assertThat(section(browser, "command")).startsWith("cat main.c; printf");
          assertThat(section(browser, "inputs")).startsWith("main.c  6 bytes");
          assertThat(section(browser, "outputs")).startsWith("main.o  6 bytes");
          assertThat(section(browser, "standard error")).isEqualTo("warning\n");
          assertThat(browser.text("#details"))
              .doesNotContain("Invocation", "CommandResult", "RunSettings");

          browser.press("4");
          assertThat(browser.texts(BOXES)).hasSize(8).contains("notes", "twin");
          assertThat(browser.texts(".box.executed")).hasSize(3);
          browser.click(BOXES, "util");
          assertThat(section(browser, "inputs")).startsWith("util.c");
          browser.screenshot("six-graph");
          browser.back();
          assertThat(browser.text(".box.selected .title")).isEqualTo("main");
          browser.reload();
          assertThat(browser.text(SELECTED)).isEqualTo("main");

          for (Object word : List.of(resolved, app.get("id"))) {
            browser.evaluate("void (location.hash = 'view=table&q=' + arguments[0])", word);
            browser.await("document.getElementById('search').value === '" + word + "'");
            assertThat(browser.texts(ROWS)).contains("app").doesNotContain("main", "test");
          }
          select(browser, "wc");
          assertThat(browser.text(SELECTED)).isEqualTo("test");
          browser.press(Browser.LEFT + "3");
          assertThat(section(browser, "why it ran")).contains("file main.c changed", "throughmain");
          assertThat(browser.texts("#path .name")).containsSubsequence("main", "app", "test");
          browser.screenshot("six-timeline");
        });
  }

  @Test
  void theReplayShowsWhatIsRunningAndNoArrowToWhatIsNotThere() throws Exception {
    graph("thunks: {top: {run: cat b, needs: base}, base: {run: echo, stdout: b}}");
    run().output();

    read(
        page(),
        browser -> {
          browser.press("4.");
          assertThat(browser.texts(".box.executed")).isEmpty();
          assertThat(browser.texts(".arrow.unborn")).hasSize(2);
          while (!browser.texts(".box.running .title").contains("base")) {
            assertThat(browser.text("#moment")).startsWith("at ");
            browser.press(".");
          }
          assertThat(browser.text(".box.running .subtitle")).isEqualTo("running");
          assertThat(browser.texts(".box.waiting .title")).contains("top");
          browser.press(".");
          assertThat(browser.texts(".box.executed .title")).containsExactly("base");
        });
  }

  @Test
  void aFailedRunOpensOnItsFailureAndHoldsNoSecret() throws Exception {
    graph(
        """
        thunks:
          broken: {run: "printf '\\\\033[31merror: <b>%s</b>\\\\033[m' \\"$TOKEN\\" >&2; exit 3", secrets: TOKEN, stdout: o}
          after: {run: cat o, needs: broken}
          login: {run: "echo \\"as $TOKEN\\"", secrets: TOKEN}
        """);
    ProcessBuilder process = process(List.of(), "--keep-going");
    process.environment().put("TOKEN", "open-sesame");
    assertThat(Exit.of(process).code()).isEqualTo(1);
    String page = page();

    assertThat(page).contains("broken", "exit code 3").doesNotContain("open-sesame");
    read(
        page,
        browser -> {
          assertThat(browser.texts("#overview .card h2").get(0)).startsWith("Failures");
          assertThat(browser.text("#failures .log"))
              .startsWith("exit code 3\n$ printf")
              .endsWith("\nerror: <b>***</b>\n");
          browser.screenshot("failed");
          select(browser, "after");
          assertThat(section(browser, "why it did not run")).startsWith("broken");
          select(browser, "login");
          assertThat(section(browser, "standard output")).isEqualTo("as ***\n");
          assertThat(browser.text("#details"))
              .contains("secret TOKEN")
              .doesNotContain("open-sesame");
        });
  }

  @Test
  void fourHundredCommandsAreAGroupThatOpens() throws Exception {
    readManyCommands(400, "400");
  }

  @Test
  @EnabledIfSystemProperty(named = "thunkgraph.scale", matches = ".+")
  void twentyThousandCommandsCanEachBeFound() throws Exception {
    readManyCommands(20_000, "20,000");
  }

  private void readManyCommands(int count, String printed) throws Exception {
    for (int i = 0; i < count; i++) {
      write("src/unit" + i + ".c", "");
    }
    graph(
        """
        thunks:
          compile: {foreach: src/*.c, run: [echo, "${stem}"], stdout: "${stem}.o"}
          link: {run: [echo, linked], needs: compile}
        """);
    run("--no-sandbox").output();
    String last = "compile[src/unit" + (count - 1) + ".c]";

    assertThat(text("graph").lines().map(String::strip))
        .hasSize(4)
        .noneMatch(line -> line.endsWith("see above"));
    read(
        page(),
        browser -> {
          browser.press("4");
          assertThat(browser.texts(BOXES)).hasSize(4).contains(printed + " × compile", "link");
          browser.click(BOXES, printed + " ×");
          assertThat(browser.texts(BOXES)).hasSize(16);
          browser.screenshot(count + "-graph");

          browser.press("2");
          browser.click(".head button", "Name");
          assertThat(browser.texts(ROWS))
              .hasSizeLessThan(100)
              .containsSequence("compile[src/unit9.c]", "compile[src/unit10.c]");
          select(browser, "unit" + (count - 1));
          assertThat(browser.texts(ROWS)).containsExactly(last);
          assertThat(section(browser, "command")).isEqualTo("echo unit" + (count - 1));
          browser.click("#details [data-title='needed by'] .name", "compile");
          assertThat(browser.text("#details [data-title=needs] .more")).startsWith("Show 200 of ");
          browser.press(Browser.ESCAPE + Browser.ESCAPE + "3");
          assertThat(browser.texts("#path .name")).contains("link");
          browser.screenshot(count + "-timeline");
        });
  }

  private static Thunk<Long> sumOfSquares(long from, long to) {
    long middle = (from + to) / 2;
    return to - from == 1
        ? SQUARE.call(from)
        : ADD.apply(sumOfSquares(from, middle), sumOfSquares(middle, to));
  }

  @Test
  void aPageThatLeavesComputationsOutSaysSoAndKeepsTheFailure() throws Exception {
    force(sumOfSquares(0, 100), THROW.call("no luck"));

    read(
        page("--max-nodes", 40),
        browser -> {
          assertThat(browser.text("#omitted")).startsWith("This page holds 40 of 200 computations");
          assertThat(browser.texts("#counts .chip")).containsExactly("1 failed", "199 executed");
          assertThat(browser.text("#failures")).contains("IllegalStateException: no luck");
          assertThat(browser.text("#causes .top a")).startsWith("200 ran");
          select(browser, "1:1");
          assertThat(section(browser, "arguments")).isEqualTo("1: 40425\n2: 287925");
          assertThat(section(browser, "result")).isEqualTo("328350");
          assertThat(section(browser, "rewrites")).contains("became     add(_, _)");
        });
  }

  @Test
  @EnabledIfSystemProperty(named = "thunkgraph.scale", matches = ".+")
  void aMillionThunksGiveAPageOfSaneSize() throws Exception {
    force(sumOfSquares(0, 500_001));
    String page = page();

    assertThat(page.length()).isLessThan(12 << 20);
    read(
        page,
        browser -> {
          assertThat(browser.text("#omitted")).startsWith("This page holds 25,000 of 1,000,001");
          browser.screenshot("million-overview");
          select(browser, "1:1");
          assertThat(section(browser, "result")).isEqualTo("41666791666750000");
          browser.press("34");
          assertThat(browser.texts(BOXES)).hasSizeBetween(3, 40);
          browser.screenshot("million-graph");
        });
  }

  @Test
  void namesStayTextAndKeepTheirEnds() throws Exception {
    String deep = "folder/".repeat(20);
    try (Engine engine = engine().title("</title><b>bold</b>").build()) {
      engine.force(DrawingTest.awkwardGraph());
      engine.force(ECHO.call("deep").named(deep + "first.o"));
    }

    read(
        page(),
        browser -> {
          assertThat(browser.evaluate("document.title")).isEqualTo("Run 1: </title><b>bold</b>");
          browser.press("2");
          assertThat(browser.texts(ROWS)).containsAll(DrawingTest.AWKWARD_NAMES);
          browser.click(ROWS, "</script>");
          assertThat(browser.text(SELECTED)).isEqualTo(DrawingTest.AWKWARD_NAMES.get(1));
          browser.press("4");
          assertThat(browser.texts(BOXES))
              .contains("<script>", "a\"b")
              .anyMatch(title -> title.endsWith("/first.o"));
          assertThat(browser.texts("img, h1 b, main script, aside script")).isEmpty();

          String view = "document.querySelector('.diagram > g').getAttribute('transform')";
          Object before = browser.evaluate(view);
          browser.drag(List.of(20, 150), List.of(120, 150));
          Object panned = browser.evaluate(view);
          assertThat(panned).isNotEqualTo(before);
          browser.scroll(20, 150, 200);
          browser.await(view + " !== '" + panned + "'");
        });
  }

  private Path programOfTheManual(String name) throws IOException {
    String manual = Files.readString(Tools.projectRoot().resolve("docs/lingua-franca.md"));
    int start = manual.indexOf("// " + name);
    return write(name, manual.substring(start, manual.indexOf("```", start)));
  }

  @Test
  void theReplayOfReactorsStepsThroughTagsAndMutations() throws Exception {
    inspect("reactor", "run", programOfTheManual("Sieve.lf")).output();

    read(
        page(),
        browser -> {
          browser.press("4.");
          assertThat(browser.texts(BOXES)).containsExactlyInAnyOrder("main", "first", "survivors");
          browser.press(".");
          assertThat(browser.text("#moment")).startsWith("(0 s, 0)");
          assertThat(browser.text("#happenings")).contains("create Filter next");
          assertThat(browser.texts(".box.made .title")).containsExactly("next");
          assertThat(browser.texts(".arrow.made text")).containsExactly("out → in");
          browser.press("m");
          assertThat(browser.text("#moment")).startsWith("(2 ms, 0)");
          assertThat(browser.texts(BOXES)).filteredOn("next"::equals).hasSize(2);
          browser.screenshot("reactors");
          browser.press(",");
          assertThat(browser.texts(BOXES)).containsOnlyOnce("next");
          browser.click(BOXES, "first");
          assertThat(section(browser, "steps")).contains("reaction", "on in");
          assertThat(section(browser, "mutations")).contains("create Filter next");
        });
  }

  @Test
  void aClassHasAllItsCyclesInRedAndItsModesHoldTheirMembers() throws Exception {
    Path program =
        write(
            "<b>Cycles.lf",
            """
            target Java
            reactor Gate {
              input in: int
              output out: int
              initial mode Open { reaction(in) -> out, reset(Shut) {= =} }
              mode Shut { timer later(1 s) reaction(later) -> reset(Open) {= =} }
            }
            main reactor {
              a = new Gate() b = new Gate() c = new Gate() d = new Gate()
              a.out -> b.in
              b.out -> a.in
              c.out -> c.in
              d.out -> d.in after 5 ms
            }""");
    String held =
        """
        [...document.querySelectorAll('.frame')].map(frame => frame.getBoundingClientRect()).map(frame =>
          [...document.querySelectorAll('.box .title')].filter(title => (at =>
            at.x > frame.left && at.x < frame.right && at.y > frame.top && at.y < frame.bottom)(title.getBoundingClientRect()))
          .map(title => title.textContent).sort().join())
        """;

    read(
        inspect("reactor", "check", program, "--format", "html").out(),
        browser -> {
          assertThat(browser.texts(".box.cycle .title")).containsExactlyInAnyOrder("a", "b", "c");
          assertThat(browser.texts(".arrow.cycle")).hasSize(3);
          assertThat(browser.text("#verdict")).contains("<b>Cycles.lf", "a.in -> a.out");
          browser.click(BOXES, "d");
          assertThat(browser.texts(".box.input .title, .box.output .title"))
              .containsExactly("in", "out");
          assertThat(List.<Object>copyOf((List<?>) browser.evaluate(held.strip())))
              .containsExactlyInAnyOrder("Open,reaction 1", "Shut,later,reaction 2");
          browser.screenshot("modes");
          browser.click("#up", "");
          assertThat(browser.texts(BOXES)).contains("d");
          browser.back();
          assertThat(browser.texts(BOXES)).contains("later");
        });
  }

  @Test
  void namesStayTextInMermaid() throws Exception {
    force(DrawingTest.awkwardGraph(), FIB.call(2L));
    Properties jar = new Properties();
    jar.load(new StringReader(resource("/META-INF/maven/org.webjars.npm/mermaid/pom.properties")));
    Path script =
        write(
            "mermaid.js",
            resource(
                "/META-INF/resources/webjars/mermaid/"
                    + jar.get("version")
                    + "/dist/mermaid.min.js"));
    Browser browser = browser(Browser.Kind.CHROMIUM);
    browser.open("<meta charset=utf-8><script src='" + script.toUri() + "'></script><body>");
    String render =
        """
        mermaid.render('drawn', arguments[0]).then(({svg}) => {
          document.body.innerHTML = svg;
          return [...document.querySelectorAll('.nodeLabel p')].map(label => label.firstChild.data.replaceAll('\\u2060', ''));
        })
        """;

    List<Object> labels =
        List.copyOf(
            (List<?>) browser.evaluate(render, inspect("graph", "--format", "mermaid").output()));
    assertThat(labels).containsAll(DrawingTest.AWKWARD_NAMES).contains("fib(2)");
    assertThat(
            browser.evaluate(
                render, inspect("graph", "--format", "mermaid", "--max-nodes", 0).output()))
        .isEqualTo(List.of("echo", "fib"));

    String manual = Files.readString(Tools.projectRoot().resolve("docs/architecture.md"));
    String diagram = manual.split("```(mermaid)?", -1)[1];
    assertThat((List<?>) browser.evaluate(render, diagram))
        .hasSize(11)
        .allSatisfy(
            module -> assertThat(Tools.projectRoot().resolve(module + "/pom.xml")).exists());
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = GraphPageTest.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
