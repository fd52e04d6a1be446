package dev.thunkgraph.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A headless browser, driven over WebDriver through a driver on the loopback address. It resolves
 * no host name, and has its updates and telemetry off.
 */
final class Browser implements AutoCloseable {
  enum Kind {
    CHROMIUM,
    FIREFOX
  }

  static final String ENTER = "\uE007";
  static final String ESCAPE = "\uE00C";
  static final String LEFT = "\uE012";
  static final String DOWN = "\uE015";

  private static final Pattern STARTED =
      Pattern.compile("(?:started successfully on port |Listening on 127.0.0.1:)(\\d+)\\D");
  private static final List<String> CHROMIUM_FLAGS =
      List.of(
          "--headless",
          "--disable-gpu",
          "--disable-quic",
          "--no-first-run",
          "--disable-background-networking",
          "--disable-component-update",
          "--disable-domain-reliability",
          "--disable-sync",
          "--host-resolver-rules=MAP * ~NOTFOUND",
          "--window-size=1400,900");
  private static final Map<String, Object> FIREFOX_PREFERENCES =
      Map.ofEntries(
          entry("network.dns.disabled", true),
          entry("network.trr.mode", 5),
          entry("network.captive-portal-service.enabled", false),
          entry("network.connectivity-service.enabled", false),
          entry("app.update.disabledForTesting", true),
          entry("app.normandy.enabled", false),
          entry("extensions.update.enabled", false),
          entry("extensions.systemAddon.update.enabled", false),
          entry("media.gmp-manager.updateEnabled", false),
          entry("browser.safebrowsing.malware.enabled", false),
          entry("browser.safebrowsing.phishing.enabled", false),
          entry("dom.push.connection.enabled", false),
          entry("datareporting.policy.dataSubmissionEnabled", false),
          entry("datareporting.healthreport.uploadEnabled", false),
          entry("toolkit.telemetry.enabled", false));

  /** WebDriver has no way to ask for errors that all browsers share, so a page gathers its own. */
  private static final String ERROR_LOG =
      """
      <script>
      window.errors = [];
      for (const type of ['error', 'unhandledrejection', 'securitypolicyviolation']) {
        addEventListener(type, it => errors.push(`${type}: ${it.message ?? it.reason ?? it.blockedURI}`), true);
      }
      </script>""";

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Kind kind;
  private final Path folder;
  private final Process driver;
  private String address = "";
  private int pages;

  /** Its profile and the pages that it opens go in {@code folder}. */
  Browser(Kind kind, Path folder) throws IOException, InterruptedException {
    this.kind = kind;
    this.folder = folder;
    List<String> command =
        kind == Kind.CHROMIUM
            ? List.of("chromedriver", "--port=0")
            : List.of("geckodriver", "--port=0", "--websocket-port=0", "--profile-root=" + folder);
    Tools.require(command.get(0), kind == Kind.CHROMIUM ? "chromium" : "firefox-esr");
    Path log = folder.resolve("driver.log");
    driver =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      Matcher started = STARTED.matcher("");
      while (!started.reset(Files.readString(log)).find()) {
        assertThat(driver.isAlive()).as(Files.readString(log)).isTrue();
        Thread.sleep(10);
      }
      address = "http://127.0.0.1:" + started.group(1) + "/session";
      address +=
          "/"
              + post("", Map.of("capabilities", Map.of("alwaysMatch", capabilities())))
                  .get("value.sessionId");
      post("/timeouts", Map.of("script", 120_000));
    } catch (Throwable failure) {
      close();
      throw failure;
    }
  }

  private Map<String, ?> capabilities() {
    if (kind == Kind.FIREFOX) {
      return Map.of(
          "moz:firefoxOptions",
          Map.of(
              "args",
              List.of("-headless", "-width", "1400", "-height", "900"),
              "prefs",
              FIREFOX_PREFERENCES));
    }
    List<String> flags = new ArrayList<>(CHROMIUM_FLAGS);
    flags.add("--user-data-dir=" + folder.resolve("profile"));
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox");
    }
    return Map.of("goog:chromeOptions", Map.of("args", flags));
  }

  void open(String html) throws IOException, InterruptedException {
    Path page = folder.resolve("page" + pages++ + ".html");
    Files.writeString(
        page, html.replaceFirst("<title>", Matcher.quoteReplacement(ERROR_LOG) + "<title>"));
    post("/url", Map.of("url", page.toUri().toString()));
  }

  void back() throws IOException, InterruptedException {
    post("/back", Map.of());
  }

  void reload() throws IOException, InterruptedException {
    post("/refresh", Map.of());
  }

  /** The value of an expression in the page, awaited if it is a promise. */
  Object evaluate(String expression, Object... arguments) throws IOException, InterruptedException {
    return post(
            "/execute/sync", Map.of("script", "return " + expression, "args", List.of(arguments)))
        .get("value");
  }

  /** Waits until an expression is true. */
  void await(String expression) throws IOException, InterruptedException {
    evaluate(
        "new Promise(done => { const test = () => (%s) ? done() : setTimeout(test, 5); test(); })"
            .formatted(expression));
  }

  /** The text of each element that a selector finds, once no part of the page is busy. */
  List<String> texts(String selector) throws IOException, InterruptedException {
    await("!document.querySelector('[aria-busy=true]')");
    return ((List<?>)
            evaluate(
                "[...document.querySelectorAll(arguments[0])].map(it => it.textContent)", selector))
        .stream().map(Object::toString).toList();
  }

  String text(String selector) throws IOException, InterruptedException {
    return String.join("\n", texts(selector));
  }

  /** Uncaught errors, refused loads, and whatever was loaded. */
  List<?> faults() throws IOException, InterruptedException {
    return (List<?>)
        evaluate(
            "[...window.errors, ...performance.getEntriesByType('resource').map(it => it.name).filter(name => !name.startsWith('data:'))]");
  }

  /** Presses and lets go of each key. */
  void press(String keys) throws IOException, InterruptedException {
    List<Map<String, ?>> steps = new ArrayList<>();
    for (String key : keys.codePoints().mapToObj(Character::toString).toList()) {
      steps.add(Map.of("type", "keyDown", "value", key));
      steps.add(Map.of("type", "keyUp", "value", key));
    }
    perform("key", steps);
  }

  /** Clicks the middle of the first element that a selector finds and whose text starts so. */
  void click(String selector, String text) throws IOException, InterruptedException {
    await("!document.querySelector('[aria-busy=true]')");
    List<?> point =
        (List<?>)
            evaluate(
                """
                (found => {
                  if (found instanceof HTMLElement) found.scrollIntoView({block: 'nearest'});
                  const {x, y, width, height} = found.getBoundingClientRect();
                  return [x + width / 2, y + height / 2].map(Math.round);
                })([...document.querySelectorAll(arguments[0])].find(it => it.textContent.startsWith(arguments[1])))
                """,
                selector,
                text);
    drag(point, point);
  }

  /** Presses the mouse button at one point of the window, and lets go at another, or the same. */
  void drag(List<?> from, List<?> to) throws IOException, InterruptedException {
    perform(
        "pointer",
        List.of(
            moveTo(from),
            Map.of("type", "pointerDown", "button", 0),
            moveTo(to),
            Map.of("type", "pointerUp", "button", 0)));
  }

  void scroll(int x, int y, int distance) throws IOException, InterruptedException {
    perform(
        "wheel",
        List.of(Map.of("type", "scroll", "x", x, "y", y, "deltaX", 0, "deltaY", distance)));
  }

  /**
   * Saves a picture of the window, if the property {@code thunkgraph.screenshots} names a folder.
   */
  void screenshot(String name) throws IOException, InterruptedException {
    String target = System.getProperty("thunkgraph.screenshots");
    if (target != null) {
      Object png = send(HttpRequest.newBuilder(URI.create(address + "/screenshot"))).get("value");
      Files.write(
          Files.createDirectories(Path.of(target)).resolve(name + "-" + kind + ".png"),
          Base64.getDecoder().decode(png.toString()));
    }
  }

  private static Map<String, ?> moveTo(List<?> point) {
    return Map.of("type", "pointerMove", "duration", 0, "x", point.get(0), "y", point.get(1));
  }

  private void perform(String device, List<Map<String, ?>> steps)
      throws IOException, InterruptedException {
    post(
        "/actions",
        Map.of("actions", List.of(Map.of("type", device, "id", device, "actions", steps))));
  }

  private Parsed post(String path, Object body) throws IOException, InterruptedException {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    JsonOutput.print(body, new PrintStream(json, true, UTF_8));
    return send(
        HttpRequest.newBuilder(URI.create(address + path))
            .POST(HttpRequest.BodyPublishers.ofByteArray(json.toByteArray())));
  }

  private Parsed send(HttpRequest.Builder request) throws IOException, InterruptedException {
    HttpResponse<String> response =
        client.send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return Parsed.of(response.body());
  }

  @Override
  public String toString() {
    return kind.toString();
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
