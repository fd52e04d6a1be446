package dev.thunkgraph.commands.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.common.base.Splitter;
import com.google.common.primitives.Bytes;
import dev.thunkgraph.commands.shell.ShellWords;
import dev.thunkgraph.graph.tasks.NotRetriedException;
import dev.thunkgraph.hashing.files.Folders;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * The values of a command's secrets. It finds and masks each as it is, and as programs commonly
 * pass it on: in a URL, in a JSON string and in base64.
 */
public final class Secrets {
  public static final Secrets NONE = new Secrets(Map.of());

  /** A shorter piece of a secret would be found by chance. */
  private static final int SHORTEST_PIECE = 8;

  private final Map<String, String> values;
  private final List<MaskingStream.Form> forms = new ArrayList<>();

  private Secrets(Map<String, String> values) {
    this.values = values;
    values.forEach(
        (name, value) ->
            formsOf(value.strip()).forEach(form -> forms.add(MaskingStream.Form.of(name, form))));
    forms.sort(Comparator.comparingInt(form -> -form.bytes().length));
  }

  /** The secrets with these names and values, none of which is blank. */
  public static Secrets of(Map<String, String> values) {
    return values.isEmpty() ? NONE : new Secrets(values);
  }

  /** Refuses a name that has no value in {@code environment}. */
  public static Secrets read(List<String> names, Map<String, String> environment)
      throws IOException {
    Map<String, String> values = new TreeMap<>();
    for (String name : names) {
      values.put(name, environment.getOrDefault(name, ""));
      if (environment.getOrDefault(name, "").isBlank()) {
        throw new NotRetriedException(
            "the secret " + name + " has no value: export it before the run");
      }
    }
    return of(values);
  }

  private static Set<String> formsOf(String value) {
    String inUrl = URLEncoder.encode(value, UTF_8);
    String escaped = inUrl.replace("+", "%20");
    String strictly = escaped.replace("%7E", "~").replace("*", "%2A");
    String inJson = new String(JsonStringEncoder.getInstance().quoteAsString(value));
    Set<String> forms =
        new HashSet<>(
            List.of(
                value,
                inUrl,
                escaped,
                escaped.replace("%2F", "/"),
                strictly,
                strictly.replace("%20", "+"),
                strictly.replace("%2F", "/"),
                inJson,
                inJson.replace("/", "\\/")));
    for (int before = 0; before < 3; before++) {
      // Only the digits that hold no bit of its neighbours are the same wherever it stands.
      byte[] bytes = Bytes.concat(new byte[before], value.getBytes(UTF_8));
      int start = (before * 8 + 5) / 6;
      int end = bytes.length * 8 / 6;
      if (end - start >= SHORTEST_PIECE) {
        forms.add(Base64.getEncoder().encodeToString(bytes).substring(start, end));
        forms.add(Base64.getUrlEncoder().encodeToString(bytes).substring(start, end));
      }
    }
    return forms;
  }

  public boolean isEmpty() {
    return values.isEmpty();
  }

  /**
   * The start of a script that sets them. The shell does that itself, so no process gets one as an
   * argument.
   */
  public String exports() {
    StringBuilder script = new StringBuilder();
    values.forEach(
        (name, value) ->
            script
                .append("export ")
                .append(name)
                .append('=')
                .append(ShellWords.quote(value))
                .append(" && "));
    return script.toString();
  }

  /** Passes all on to {@code out} but the secrets, and tells {@code onFound} the name of each. */
  OutputStream masking(OutputStream out, Consumer<String> onFound) {
    return isEmpty() ? out : new MaskingStream(out, forms, onFound);
  }

  public String mask(String text) {
    if (isEmpty()) {
      return text;
    }
    ByteArrayOutputStream masked = new ByteArrayOutputStream();
    try (OutputStream out = masking(masked, name -> {})) {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return masked.toString(UTF_8);
  }

  /** The name of a secret that is in a text. */
  public Optional<String> nameIn(String text) {
    Set<String> found = new TreeSet<>();
    try (OutputStream search = masking(OutputStream.nullOutputStream(), found::add)) {
      search.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found.stream().findFirst();
  }

  /** Whether a path holds a secret, or one of the names that a secret with slashes would make. */
  public boolean showIn(String path) {
    return nameIn(path).isPresent()
        || values.values().stream()
            .flatMap(value -> Splitter.on('/').trimResults().splitToStream(value))
            .anyMatch(piece -> piece.length() >= SHORTEST_PIECE && path.contains(piece));
  }

  /**
   * Says which secret is in which file, name or link at or beneath a path of {@code root}, if any
   * is.
   */
  public Optional<String> findIn(Path root, String path) throws IOException {
    List<String> findings = new ArrayList<>();
    if (!isEmpty()) {
      Folders.walk(
          root.resolve(path),
          (file, stat) -> {
            String name = root.relativize(file).toString();
            Set<String> found = new TreeSet<>();
            try (OutputStream search = masking(OutputStream.nullOutputStream(), found::add)) {
              search.write((name + '\0').getBytes(UTF_8));
              if (stat.isLink()) {
                search.write(Files.readSymbolicLink(file).toString().getBytes(UTF_8));
              } else if (stat.isFile()) {
                Files.copy(file, search);
              }
            }
            found.forEach(secret -> findings.add(describe(mask(name), secret)));
            return findings.isEmpty();
          });
    }
    return findings.stream().findFirst();
  }

  public static String describe(String output, String secret) {
    return "its output '" + output + "' contains the secret " + secret;
  }
}
