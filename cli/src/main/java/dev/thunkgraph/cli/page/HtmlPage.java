package dev.thunkgraph.cli.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thunkgraph.cli.shared.JsonOutput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;

/** Writes one self-contained HTML page, with its data, its scripts and their libraries. */
public final class HtmlPage {
  private static final Pattern PLACE = Pattern.compile("\\{\\{(\\w+)}}");

  private HtmlPage() {}

  /**
   * Prints a page.
   *
   * @param name that of its own markup and main module among the resources
   * @param data what its script reads, as for {@link JsonOutput#print}
   */
  public static void print(String name, Object data, PrintStream out) throws IOException {
    Map<String, String> parts =
        Map.of(
            "licences", Scripts.licences(),
            "libraries", Scripts.libraries(),
            "style", Scripts.resource("page.css"),
            "body", Scripts.resource(name + ".html"),
            "modules", json(Map.of("imports", Scripts.modulesOf(name + ".js"))),
            "main", Scripts.nameOf(name + ".js"),
            "data", json(data));
    String frame = Scripts.resource("page.html");
    int printed = 0;
    for (Matcher place = PLACE.matcher(frame); place.find(); printed = place.end()) {
      out.print(frame.substring(printed, place.start()));
      out.writeBytes(requireNonNull(parts.get(place.group(1))).getBytes(UTF_8));
    }
    out.print(frame.substring(printed));
  }

  /** With no "<" in it, nothing in a name can end the element that holds it. */
  private static String json(Object data) throws IOException {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    JsonOutput.print(data, new PrintStream(json, false, UTF_8));
    return json.toString(UTF_8).replace("<", "\\u003c");
  }

  /** Some data as gzipped JSON in base64, for a page to unpack when it wants it. */
  public static String compress(Object data) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream zipped = new GZIPOutputStream(bytes)) {
      JsonOutput.print(data, new PrintStream(zipped, false, UTF_8));
    }
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }
}
