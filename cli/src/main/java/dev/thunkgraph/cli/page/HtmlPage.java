package dev.thunkgraph.cli.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thunkgraph.cli.shared.JsonOutput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes one self-contained HTML page, with its data, its scripts and Cytoscape.js. */
public final class HtmlPage {
  private static final String WEB_JAR = "/META-INF/maven/org.webjars.npm/cytoscape/pom.properties";

  private HtmlPage() {}

  /**
   * Prints a page.
   *
   * @param name that of its own markup and script among the resources
   * @param data what its script reads, as for {@link JsonOutput#print}
   */
  public static void print(String name, Object data, PrintStream out) throws IOException {
    Properties webJar = new Properties();
    webJar.load(new StringReader(resource(WEB_JAR)));
    String library = "/META-INF/resources/webjars/cytoscape/" + webJar.getProperty("version");
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    JsonOutput.print(data, new PrintStream(json, false, UTF_8));
    Map<String, String> parts =
        Map.of(
            "licence", resource(library + "/LICENSE"),
            "library", resource(library + "/dist/cytoscape.min.js"),
            "style", resource("graph.css"),
            "body", resource(name + ".html"),
            "layout", resource("layout.js"),
            "canvas", resource("canvas.js"),
            "script", resource(name + ".js"),
            // With no "<" in it, nothing in a name can end the element that holds the data.
            "data", json.toString(UTF_8).replace("<", "\\u003c"));
    out.print(
        Pattern.compile("\\{\\{(\\w+)}}")
            .matcher(resource("page.html"))
            .replaceAll(
                found -> Matcher.quoteReplacement(requireNonNull(parts.get(found.group(1))))));
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = requireNonNull(HtmlPage.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
