package dev.thunkgraph.cli.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Gathers the scripts of a page: its own modules from this package's resources, and D3, dagre and
 * Lodash from their WebJars. Modules go in an import map as {@code data:} URLs, so that one file
 * holds them with no bundler.
 */
final class Scripts {
  private static final String OWN = "page";
  private static final String DAGRE = "dagre-d3-es";
  private static final Pattern IMPORT =
      Pattern.compile("(?m)^((?:import|export)\\b[^;'(]* from ')([^']+)");

  /** Lodash's own modules number over 600, so dagre gets the one script in their place. */
  private static final String LODASH_IMPORT = "import * as _ from 'lodash-es';";

  private Scripts() {}

  /** The scripts that define the globals {@code d3} and {@code _}. */
  static String libraries() throws IOException {
    return ofWebJar("d3", "dist/d3.min.js") + "\n" + ofWebJar("lodash", "lodash.min.js");
  }

  static String licences() throws IOException {
    return String.join(
        "\n",
        "D3:\n\n" + ofWebJar("d3", "LICENSE"),
        "dagre:\n\n" + ofWebJar(DAGRE, "LICENSE.md"),
        "Lodash:\n\n" + ofWebJar("lodash", "LICENSE"));
  }

  /** The name in the import map of one of this package's modules. */
  static String nameOf(String file) {
    return OWN + "/" + file;
  }

  /** The URL of each module that {@code file} imports, directly or not, by its name. */
  static Map<String, String> modulesOf(String file) throws IOException {
    Map<String, String> modules = new TreeMap<>();
    Deque<String> pending = new ArrayDeque<>(List.of(nameOf(file)));
    while (!pending.isEmpty()) {
      String name = pending.remove();
      if (modules.containsKey(name)) {
        continue;
      }
      String[] parts = name.split("/", 2);
      String source = parts[0].equals(OWN) ? resource(parts[1]) : ofWebJar(parts[0], parts[1]);
      // Nothing is relative to a data URL, so each import gets its whole name.
      String linked =
          IMPORT
              .matcher(source.replace(LODASH_IMPORT, ""))
              .replaceAll(
                  found -> {
                    String path = found.group(2);
                    String whole =
                        path.startsWith(".") ? URI.create(name).resolve(path).toString() : path;
                    pending.add(whole);
                    return Matcher.quoteReplacement(found.group(1) + whole);
                  });
      byte[] bytes = (linked + "\n//# sourceURL=" + name).getBytes(UTF_8);
      modules.put(name, "data:text/javascript;base64," + Base64.getEncoder().encodeToString(bytes));
    }
    return modules;
  }

  private static String ofWebJar(String library, String path) throws IOException {
    Properties jar = new Properties();
    jar.load(
        new StringReader(
            resource("/META-INF/maven/org.webjars.npm/" + library + "/pom.properties")));
    return resource(
        "/META-INF/resources/webjars/" + library + "/" + jar.getProperty("version") + "/" + path);
  }

  static String resource(String name) throws IOException {
    try (InputStream in = requireNonNull(Scripts.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
