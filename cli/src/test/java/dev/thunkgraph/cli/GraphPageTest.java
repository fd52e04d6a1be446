package dev.thunkgraph.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GraphPageTest extends InspectedStoreTest {
  private static final String HOME_KEY = "\uE011";
  private static final String END_KEY = "\uE010";
  private static final String RIGHT_KEY = "\uE014";
  private static final String ENTER_KEY = "\uE007";
  private static final String VISIBLE = "cy.nodes().not('.unborn').map(node => node.data('label'))";

  private static Browser browser;

  @BeforeAll
  static void start(@TempDir Path profile) throws Exception {
    browser = new Browser(profile);
  }

  @AfterAll
  static void stop() throws IOException {
    if (browser != null) {
      browser.close();
    }
  }

  @AfterEach
  void nothingWentWrongAndNothingWasLoaded() throws Exception {
    assertThat(browser.errors()).isEmpty();
    assertThat(browser.evaluate("performance.getEntriesByType('resource').length")).isEqualTo(0L);
  }

  private void open(Object... options) throws Exception {
    Object[] arguments =
        Stream.concat(Stream.of("graph", "--format", "html"), Stream.of(options)).toArray();
    browser.open(write("graph.html", inspect(arguments).output()));
  }

  private static String textOf(String id) throws Exception {
    return (String) browser.evaluate("document.getElementById(arguments[0]).textContent", id);
  }

  private static List<String> strings(String expression) throws Exception {
    return ((List<?>) browser.evaluate(expression)).stream().map(Object::toString).toList();
  }

  private static void click(String name) throws Exception {
    List<?> point =
        (List<?>)
            browser.evaluate(
                """
                (at => [at.x, at.y + cy.container().getBoundingClientRect().top].map(Math.round))(
                  cy.nodes()[run.nodes.findIndex(node => node.name === arguments[0])].renderedPosition())
                """,
                name);
    browser.drag(point, point);
  }

  @Test
  void namesStayText() throws Exception {
    try (Engine engine = engine().title("</title><b>bold</b>").build()) {
      engine.force(DrawingTest.awkwardGraph());
    }
    open();

    for (String name : DrawingTest.AWKWARD_NAMES) {
      click(name);
      assertThat(browser.evaluate("document.querySelector('#details h2').textContent"))
          .isEqualTo(name);
    }
    assertThat(strings(VISIBLE))
        .anyMatch(label -> label.startsWith("<script>\n"))
        .anyMatch(label -> label.startsWith("a\"b\n"));
    assertThat(browser.evaluate("document.title")).isEqualTo("Run 1: </title><b>bold</b>");
    assertThat(browser.evaluate("document.querySelectorAll('img, h1 b, #details script').length"))
        .isEqualTo(0L);
  }

  @Test
  void itPansZoomsSearchesAndShowsDetails() throws Exception {
    force(FIB.call(3L));
    force(FIB.call(4L), THROW.call("no luck"));
    open();

    assertThat(textOf("legend")).isEqualTo("1 executed" + "4 cached" + "1 failed");
    assertThat(strings("[...new Set(cy.nodes().map(node => node.style('background-color')))]"))
        .hasSize(3);
    click("throw(\"no luck\")");
    assertThat(textOf("details")).contains("IllegalStateException: no luck");
    click("fib(4)");
    assertThat(textOf("details")).contains("Result3", "Needsfib(3)fib(2)", "becameadd(_, _)");

    double left = ((Number) browser.evaluate("cy.pan().x")).doubleValue();
    browser.drag(List.of(20, 80), List.of(120, 80));
    assertThat(((Number) browser.evaluate("cy.pan().x")).doubleValue()).isGreaterThan(left + 50);
    browser.evaluate(
        "void (window.zoomed = new Promise(done => cy.one('zoom', () => done(true))))");
    browser.scroll(300, 300, 200);
    assertThat(browser.evaluate("zoomed")).isEqualTo(true);

    browser.type("#search", "FIB(1" + ENTER_KEY);
    assertThat(textOf("found")).isEqualTo("1 found");
    assertThat(browser.evaluate("cy.nodes('.unmatched').length")).isEqualTo(5L);
    assertThat(textOf("details")).startsWith("fib(1)");
  }

  @Test
  void theSliderReplaysTheRewrites() throws Exception {
    force(FIB.call(2L));
    open();

    browser.type("#slider", HOME_KEY);
    assertThat(strings(VISIBLE)).isEmpty();
    browser.type("#slider", RIGHT_KEY);
    assertThat(strings(VISIBLE)).containsExactly("fib(2)\nwaiting");
    assertThat(textOf("moment")).endsWith("fib(2): became fib(2)");
    browser.type("#slider", END_KEY);
    assertThat(strings(VISIBLE)).hasSize(3).allMatch(label -> label.contains("executed"));
    assertThat(textOf("moment")).endsWith("fib(2): done 1");
  }

  @Test
  void aFoldedGraphReplaysItsCounts() throws Exception {
    force(FIB.call(9L));
    open("--max-nodes", 0);

    assertThat(strings(VISIBLE)).singleElement().asString().startsWith("fib × 10\n10 executed");
    browser.type("#slider", HOME_KEY + RIGHT_KEY.repeat(4));
    assertThat(strings(VISIBLE)).containsExactly("fib × 10\n3 ended");
  }

  @Test
  void namesStayTextInMermaid() throws Exception {
    force(DrawingTest.awkwardGraph(), FIB.call(2L));
    Properties jar = new Properties();
    jar.load(new StringReader(resource("/META-INF/maven/org.webjars.npm/mermaid/pom.properties")));
    write(
        "mermaid.js",
        resource(
            "/META-INF/resources/webjars/mermaid/" + jar.get("version") + "/dist/mermaid.min.js"));
    browser.open(
        write("mermaid.html", "<meta charset=utf-8><script src=mermaid.js></script><body>"));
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
        .hasSize(10)
        .allSatisfy(
            module -> assertThat(Tools.projectRoot().resolve(module + "/pom.xml")).exists());
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = GraphPageTest.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
