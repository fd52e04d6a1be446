package dev.thunkgraph.commands.ninja.manifest;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * One {@code build} statement. Its paths are {@linkplain NinjaManifest#canonical canonical}, and
 * relative to the build folder unless they are absolute. A dyndep file may add to its inputs and
 * outputs.
 */
public final class BuildEdge {
  /** The explicit outputs, and then the implicit ones. */
  public final List<String> outputs = new ArrayList<>(1);

  /** The explicit inputs, and then the implicit ones. */
  public final List<String> inputs = new ArrayList<>(2);

  public final List<String> orderOnly = new ArrayList<>(1);
  public final List<String> validations = new ArrayList<>(0);

  /** Its file and line. */
  public final String place;

  int explicitOutputs;
  int explicitInputs;
  String pool = "";
  String dyndep = "";
  boolean restatsByDyndep;

  private final NinjaScope.Rule rule;
  private final NinjaScope scope;

  /**
   * @param scope its own variables; if it has none, its file's, which as in ninja then come before
   *     those of its rule
   */
  BuildEdge(String place, NinjaScope.Rule rule, NinjaScope scope) {
    this.place = place;
    this.rule = rule;
    this.scope = scope;
  }

  /** Its first output. */
  public String name() {
    return outputs.get(0);
  }

  public String rule() {
    return rule.name();
  }

  @SuppressWarnings("ReferenceEquality") // A subninja may have a rule of that name.
  public boolean isPhony() {
    return rule == NinjaScope.PHONY;
  }

  /** Whether it writes manifests. */
  public boolean isGenerator() {
    return !text("generator").isEmpty();
  }

  /** Whether an output that it leaves as it was is no reason to run the steps after it. */
  public boolean restats() {
    return restatsByDyndep || !text("restat").isEmpty();
  }

  /** Empty if it is in none. */
  public String pool() {
    return pool;
  }

  public boolean usesConsole() {
    return pool.equals(NinjaManifest.CONSOLE);
  }

  /** The input that lists more of its inputs and outputs; empty if there is none. */
  public String dyndep() {
    return dyndep;
  }

  public String command() {
    return text("command");
  }

  /** A variable, with the paths of {@code $in} and {@code $out} quoted for the shell. */
  public String text(String variable) {
    return lookUp(variable, true, List.of());
  }

  /** A variable that names a file, so that nothing in it is quoted. */
  public String file(String variable) {
    return lookUp(variable, false, List.of());
  }

  /** All that must be built before it. */
  public Iterable<String> allInputs() {
    return Iterables.concat(inputs, orderOnly);
  }

  private String lookUp(String name, boolean quotes, List<String> expanding) {
    if (name.equals("in") || name.equals("in_newline")) {
      return join(inputs.subList(0, explicitInputs), name.equals("in") ? " " : "\n", quotes);
    }
    if (name.equals("out")) {
      return join(outputs.subList(0, explicitOutputs), " ", quotes);
    }
    Unexpanded ofRule = scope.variables.containsKey(name) ? null : rule.variables().get(name);
    if (ofRule == null) {
      return scope.apply(name);
    }
    List<String> path = new ArrayList<>(expanding);
    path.add(name);
    if (expanding.contains(name)) {
      throw error(
          "variables of the rule '" + rule() + "' form a cycle: " + String.join(" -> ", path));
    }
    try {
      return ofRule.expand(inner -> lookUp(inner, quotes, path));
    } catch (IllegalArgumentException tooLong) {
      throw error(String.valueOf(tooLong.getMessage()));
    }
  }

  public ManifestException error(String message) {
    return new ManifestException(place + ": " + message);
  }

  private static String join(List<String> paths, String separator, boolean quotes) {
    StringJoiner text = new StringJoiner(separator);
    for (String path : paths) {
      text.add(quotes && !isPlain(path) ? "'" + path.replace("'", "'\\''") + "'" : path);
    }
    return text.toString();
  }

  /** Ninja quotes more than a shell needs, which shows where a rule has {@code "$out"}. */
  private static boolean isPlain(String path) {
    for (int i = 0; i < path.length(); i++) {
      char c = path.charAt(i);
      if (c >= 128 || !(Character.isLetterOrDigit(c) || "_+-./".indexOf(c) >= 0)) {
        return false;
      }
    }
    return true;
  }
}
