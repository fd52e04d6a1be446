package dev.thunkgraph.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.testing.Tools;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Headless Chromium, driven over WebDriver through a chromedriver on the loopback address. */
final class Browser implements AutoCloseable {
  private static final Pattern STARTED = Pattern.compile("started successfully on port (\\d+)");
  private static final List<String> FLAGS =
      List.of(
          "--headless",
          "--disable-gpu",
          "--disable-quic",
          "--no-first-run",
          "--disable-background-networking",
          "--disable-component-update",
          "--disable-sync",
          "--window-size=1400,800");

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Process driver;
  private String address = "";

  Browser(Path profile) throws IOException, InterruptedException {
    Tools.require("chromium", "chromedriver");
    driver =
        new ProcessBuilder("chromedriver", "--port=0")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      Matcher started =
          driver
              .inputReader(UTF_8)
              .lines()
              .map(STARTED::matcher)
              .filter(Matcher::find)
              .findFirst()
              .orElseThrow();
      address = "http://127.0.0.1:" + started.group(1) + "/session";
      List<String> flags = new ArrayList<>(FLAGS);
      flags.add("--user-data-dir=" + profile);
      if (System.getProperty("user.name").equals("root")) {
        flags.add("--no-sandbox");
      }
      Map<String, ?> wanted =
          Map.of(
              "goog:chromeOptions",
              Map.of("args", flags),
              "goog:loggingPrefs",
              Map.of("browser", "SEVERE"));
      address +=
          "/"
              + post("", Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                  .get("value.sessionId");
    } catch (Throwable failure) {
      close();
      throw failure;
    }
  }

  void open(Path page) throws IOException, InterruptedException {
    post("/url", Map.of("url", page.toUri().toString()));
  }

  /** The value of an expression in the page, awaited if it is a promise. */
  Object evaluate(String expression, Object... arguments) throws IOException, InterruptedException {
    return post(
            "/execute/sync", Map.of("script", "return " + expression, "args", List.of(arguments)))
        .get("value");
  }

  /** Uncaught errors and refused loads since the last call. */
  List<Object> errors() throws IOException, InterruptedException {
    return post("/se/log", Map.of("type", "browser")).each("value", "message");
  }

  void type(String selector, String keys) throws IOException, InterruptedException {
    Map<?, ?> element = (Map<?, ?>) evaluate("document.querySelector(arguments[0])", selector);
    post("/element/" + element.values().iterator().next() + "/value", Map.of("text", keys));
  }

  /** Presses the mouse button at one point of the window, and lets go at another, or the same. */
  void drag(List<?> from, List<?> to) throws IOException, InterruptedException {
    List<Map<String, ?>> steps =
        new ArrayList<>(List.of(moveTo(from), Map.of("type", "pointerDown", "button", 0)));
    if (!from.equals(to)) {
      // The first move only begins a drag.
      steps.add(moveTo(List.of((Integer) from.get(0) + 10, from.get(1))));
      steps.add(moveTo(to));
    }
    steps.add(Map.of("type", "pointerUp", "button", 0));
    post(
        "/actions",
        Map.of("actions", List.of(Map.of("type", "pointer", "id", "mouse", "actions", steps))));
  }

  void scroll(int x, int y, int distance) throws IOException, InterruptedException {
    Map<String, ?> step = Map.of("type", "scroll", "x", x, "y", y, "deltaX", 0, "deltaY", distance);
    post(
        "/actions",
        Map.of(
            "actions", List.of(Map.of("type", "wheel", "id", "wheel", "actions", List.of(step)))));
  }

  private static Map<String, ?> moveTo(List<?> point) {
    return Map.of("type", "pointerMove", "x", point.get(0), "y", point.get(1));
  }

  private Parsed post(String path, Object body) throws IOException, InterruptedException {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    JsonOutput.print(body, new PrintStream(json, true, UTF_8));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(address + path))
            .POST(HttpRequest.BodyPublishers.ofByteArray(json.toByteArray()))
            .build();
    HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return Parsed.of(response.body());
  }

  @Override
  public void close() throws IOException {
    try {
      if (address.contains("/session/")) {
        client
            .sendAsync(
                HttpRequest.newBuilder(URI.create(address)).DELETE().build(),
                HttpResponse.BodyHandlers.discarding())
            .join();
      }
    } finally {
      driver.descendants().forEach(ProcessHandle::destroyForcibly);
      driver.destroyForcibly().onExit().join();
    }
  }
}
