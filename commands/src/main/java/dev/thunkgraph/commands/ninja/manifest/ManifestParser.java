package dev.thunkgraph.commands.ninja.manifest;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Adds the statements of one file to a {@link NinjaManifest}. */
final class ManifestParser {
  private static final int DEEPEST_INCLUDE = 100;
  private static final Pattern VERSION = Pattern.compile("(\\d{1,4})(?:\\.(\\d{1,4}))?");

  private static final Set<String> OF_RULE =
      Set.of(
          "command",
          "depfile",
          "deps",
          "description",
          "dyndep",
          "generator",
          "msvc_deps_prefix",
          "pool",
          "restat",
          "rspfile",
          "rspfile_content");

  private final NinjaManifest manifest;
  private final NinjaLexer in;
  private final NinjaScope scope;
  private final int depth;

  private ManifestParser(NinjaManifest manifest, NinjaLexer in, NinjaScope scope, int depth) {
    this.manifest = manifest;
    this.in = in;
    this.scope = scope;
    this.depth = depth;
  }

  static void parse(NinjaManifest manifest, String file, byte[] text) throws IOException {
    new ManifestParser(manifest, new NinjaLexer(file, text), manifest.scope, 0).statements();
  }

  /** 1014 for a text that starts with 1.14; 0 if it starts with no number. */
  static int versionOf(String text) {
    Matcher parts = VERSION.matcher(text);
    return parts.lookingAt()
        ? 1000 * Integer.parseInt(parts.group(1))
            + Integer.parseInt(Objects.requireNonNullElse(parts.group(2), "0"))
        : 0;
  }

  private void statements() throws IOException {
    try {
      while (in.nextStatement()) {
        String place = in.place();
        String word = in.name("a statement");
        switch (word) {
          case "build" -> build(place);
          case "rule" -> rule(place);
          case "pool" -> pool(place);
          case "default" -> defaults();
          case "include" -> include(scope);
          case "subninja" -> include(new NinjaScope(scope));
          default -> variable(word);
        }
      }
    } catch (IllegalArgumentException e) {
      throw in.error(String.valueOf(e.getMessage()));
    }
  }

  private void variable(String name) {
    String value = in.value().expand(scope);
    if (name.equals("ninja_required_version")) {
      if (versionOf(value) > versionOf(NinjaManifest.VERSION)) {
        throw in.error(
            "this needs ninja " + value + ", and thunk follows " + NinjaManifest.VERSION);
      }
      in.hasLineBreakEscape = versionOf(value) >= versionOf("1.14");
    }
    scope.variables.put(name, value);
    in.endLine();
  }

  /** The indented variables after a statement, whose own line has been read up to its end. */
  private Map<String, Unexpanded> block(Predicate<String> isAllowed, String kind) {
    Map<String, Unexpanded> variables = new HashMap<>();
    for (in.endLine(); in.nextIndented(); in.endLine()) {
      String name = in.name("the name of a variable");
      if (!isAllowed.test(name)) {
        throw in.error("a " + kind + " cannot have the variable '" + name + "'");
      }
      variables.put(name, in.value());
    }
    return variables;
  }

  private void rule(String place) {
    String name = in.name("the name of a rule");
    if (scope.rules.containsKey(name)) {
      throw in.error("there is a rule '" + name + "' already");
    }
    Map<String, Unexpanded> variables = block(OF_RULE::contains, "rule");
    Predicate<String> has = key -> variables.containsKey(key) && !variables.get(key).isEmpty();
    if (has.test("rspfile") != has.test("rspfile_content")) {
      throw new ManifestException(
          place + ": a rule needs both rspfile and rspfile_content, or neither");
    }
    if (!has.test("command")) {
      throw new ManifestException(place + ": the rule '" + name + "' has no command");
    }
    scope.rules.put(name, new NinjaScope.Rule(name, variables));
  }

  private void pool(String place) {
    String name = in.name("the name of a pool");
    if (manifest.pools.containsKey(name)) {
      throw in.error("there is a pool '" + name + "' already");
    }
    Unexpanded written = block("depth"::equals, "pool").get("depth");
    Integer size = written == null ? null : Ints.tryParse(written.expand(scope));
    if (size == null || size < 0) {
      throw new ManifestException(place + ": the pool '" + name + "' needs a depth from 0 up");
    }
    manifest.pools.put(name, size);
  }

  private void defaults() {
    List<Unexpanded> targets = in.paths();
    if (targets.isEmpty()) {
      throw in.unexpected("a target");
    }
    for (String path : expand(targets, scope, in.place())) {
      if (!manifest.has(path)) {
        throw in.error("there is no target '" + path + "' before this line");
      }
      manifest.defaults.add(path);
    }
    in.endLine();
  }

  private void include(NinjaScope into) throws IOException {
    List<Unexpanded> paths = in.paths();
    if (paths.size() != 1) {
      throw in.error("expected the path of one file");
    }
    String file = paths.get(0).expand(scope);
    if (depth == DEEPEST_INCLUDE) {
      throw in.error("'" + file + "' includes itself, or lies too many includes deep");
    }
    byte[] text;
    try {
      text = manifest.reader.read(file);
    } catch (IOException e) {
      String cause = e instanceof NoSuchFileException ? "it does not exist" : e.getMessage();
      throw in.error("cannot read '" + file + "': " + cause);
    }
    NinjaLexer inner = new NinjaLexer(file, text);
    inner.hasLineBreakEscape = in.hasLineBreakEscape;
    new ManifestParser(manifest, inner, into, depth + 1).statements();
    in.endLine();
  }

  private void build(String place) {
    List<Unexpanded> outputs = in.paths();
    List<Unexpanded> implicitOutputs = in.pathsAfter("|");
    if (outputs.isEmpty() && implicitOutputs.isEmpty()) {
      throw in.unexpected("an output");
    }
    in.expect(":");
    String ruleName = in.name("the name of a rule");
    NinjaScope.Rule rule = scope.rule(ruleName);
    if (rule == null) {
      throw in.error("there is no rule '" + ruleName + "' before this line");
    }
    List<Unexpanded> inputs = in.paths();
    List<Unexpanded> implicitInputs = in.pathsAfter("|");
    List<Unexpanded> orderOnly = in.pathsAfter("||");
    List<Unexpanded> validations = in.pathsAfter("|@");
    Map<String, Unexpanded> variables = block(name -> true, "build statement");
    NinjaScope own = variables.isEmpty() ? scope : new NinjaScope(scope);
    variables.forEach((name, value) -> own.variables.put(name, value.expand(scope)));

    BuildEdge edge = new BuildEdge(place, rule, own);
    for (String output : expand(Iterables.concat(outputs, implicitOutputs), own, place)) {
      manifest.addOutput(edge, output, place);
    }
    edge.inputs.addAll(expand(Iterables.concat(inputs, implicitInputs), own, place));
    edge.orderOnly.addAll(expand(orderOnly, own, place));
    edge.validations.addAll(expand(validations, own, place));
    if (edge.isPhony()
        && edge.outputs.size() == 1
        && implicitOutputs.size() + implicitInputs.size() == 0) {
      // Old versions of CMake write phony targets that need themselves, which ninja lets pass.
      edge.inputs.removeAll(edge.outputs);
      edge.orderOnly.removeAll(edge.outputs);
    }
    edge.explicitOutputs = outputs.size();
    edge.explicitInputs = edge.inputs.size() - implicitInputs.size();
    bind(edge);
    manifest.edges.add(edge);
  }

  private void bind(BuildEdge edge) {
    edge.pool = edge.text("pool");
    if (!edge.pool.isEmpty() && !manifest.pools.containsKey(edge.pool)) {
      throw edge.error("there is no pool '" + edge.pool + "' before this line");
    }
    String dyndep = edge.file("dyndep");
    if (!dyndep.isEmpty()) {
      edge.dyndep = NinjaManifest.canonical(dyndep);
      if (!Iterables.contains(edge.allInputs(), edge.dyndep)) {
        throw edge.error("the dyndep file '" + edge.dyndep + "' must be an input too");
      }
      manifest.awaitingDyndep.computeIfAbsent(edge.dyndep, first -> new ArrayList<>()).add(edge);
    }
  }

  static List<String> expand(
      Iterable<Unexpanded> paths, UnaryOperator<String> scope, String place) {
    List<String> expanded = new ArrayList<>();
    for (Unexpanded written : paths) {
      String path = written.expand(scope);
      if (path.isEmpty()) {
        throw new ManifestException(place + ": a path is empty, as its variable has no value");
      }
      expanded.add(NinjaManifest.canonical(path));
    }
    return expanded;
  }
}
