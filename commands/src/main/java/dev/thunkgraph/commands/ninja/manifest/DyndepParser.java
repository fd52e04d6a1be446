package dev.thunkgraph.commands.ninja.manifest;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Adds the inputs and outputs that a dyndep file lists to the statements that name that file. */
final class DyndepParser {
  private static final String VERSION = "ninja_dyndep_version";
  private static final NinjaScope NO_VARIABLES = new NinjaScope(null);

  private DyndepParser() {}

  static void parse(NinjaManifest manifest, String file, byte[] text, List<BuildEdge> edges) {
    NinjaLexer in = new NinjaLexer(file, text);
    if (!in.nextStatement() || !in.name(VERSION).equals(VERSION)) {
      throw in.error("a dyndep file starts with '" + VERSION + " = 1'");
    }
    String version = in.value().expand(NO_VARIABLES);
    if (ManifestParser.versionOf(version) != ManifestParser.versionOf("1")) {
      throw in.error(VERSION + " must be 1, not '" + version + "'");
    }
    in.endLine();
    Set<BuildEdge> unmentioned = new LinkedHashSet<>(edges);
    while (in.nextStatement()) {
      if (!in.name("'build'").equals("build")) {
        throw in.error("a dyndep file has only build statements after its version");
      }
      List<String> outputs = paths(in.paths(), in);
      if (outputs.size() != 1) {
        throw in.error("expected one output, with any others after '|'");
      }
      BuildEdge edge = manifest.producerOf(outputs.get(0));
      if (edge == null || !unmentioned.remove(edge)) {
        throw in.error(
            edge != null && edges.contains(edge)
                ? "there is a statement for '" + outputs.get(0) + "' already"
                : "no build statement of '" + outputs.get(0) + "' names this file as its dyndep");
      }
      statement(in, manifest, edge);
    }
    for (BuildEdge edge : unmentioned) {
      throw edge.error("'" + edge.name() + "' is not in its dyndep file, '" + file + "'");
    }
  }

  private static void statement(NinjaLexer in, NinjaManifest manifest, BuildEdge edge) {
    paths(in.pathsAfter("|"), in).forEach(path -> manifest.addOutput(edge, path, in.place()));
    in.expect(":");
    if (!in.name("'dyndep'").equals("dyndep") || !in.paths().isEmpty()) {
      throw in.error("expected the rule 'dyndep', with any inputs after '|'");
    }
    edge.inputs.addAll(paths(in.pathsAfter("|"), in));
    in.endLine();
    if (in.nextIndented()) {
      if (!in.name("'restat'").equals("restat")) {
        throw in.error("the only variable that a dyndep file can set is restat");
      }
      edge.restatsByDyndep = !in.value().expand(NO_VARIABLES).isEmpty();
      in.endLine();
    }
  }

  private static List<String> paths(List<Unexpanded> written, NinjaLexer in) {
    return ManifestParser.expand(written, NO_VARIABLES, in.place());
  }
}
