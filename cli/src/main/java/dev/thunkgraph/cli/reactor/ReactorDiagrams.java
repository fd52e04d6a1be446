package dev.thunkgraph.cli.reactor;

import dev.thunkgraph.cli.page.HtmlPage;
import dev.thunkgraph.cli.shared.Dot;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.reactors.Outline;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Draws each class of a reactor program as Graphviz DOT or an HTML page, with any causality cycle
 * in red.
 */
final class ReactorDiagrams {
  private static final String CYCLE = "#d11a2a";
  private static final int WIDTH = 60;

  private ReactorDiagrams() {}

  private static String colour(Outline.Kind kind) {
    return switch (kind) {
      case INPUT, OUTPUT, JUNCTION -> "#ffffff";
      case TIMER -> "#b5e3b5";
      case ACTION -> "#d7c4f2";
      case REACTION -> "#ffd27f";
      case CHILD -> "#b8d4f7";
      case MODE -> "#d9d9d9";
    };
  }

  private static String label(Outline.Node node) {
    return text(node.name()) + (node.detail().isEmpty() ? "" : "\n" + text(node.detail()));
  }

  private static String text(String any) {
    return Text.clean(Text.cut(any, WIDTH));
  }

  private static String quoted(String label) {
    return '"' + Dot.escape(label).replace("\n", "\\n") + '"';
  }

  static void printDot(List<Outline> classes, PrintStream out) {
    Dot.begin("reactors", out);
    out.println("  graph [fontname=\"sans-serif\"];");
    out.println("  edge [fontname=\"sans-serif\", fontsize=11];");
    String marked = ", color=\"" + CYCLE + "\", penwidth=3";
    for (int c = 0; c < classes.size(); c++) {
      Outline outline = classes.get(c);
      String prefix = "c" + c + "n";
      out.println("  subgraph cluster" + c + " {");
      out.println("    label=" + quoted(text(outline.name())) + ";");
      int index = 0;
      for (Outline.Node node : outline.nodes()) {
        String style =
            "fillcolor=\"" + colour(node.kind()) + '"' + (node.isOnCycle() ? marked : "");
        out.println(
            "    " + prefix + index++ + " [label=" + quoted(label(node)) + ", " + style + "];");
      }
      if (index == 0) {
        // Graphviz leaves out a cluster that is empty.
        out.println("    " + prefix + " [style=invis];");
      }
      for (Outline.Edge edge : outline.edges()) {
        String style =
            (edge.isDelayed() ? ", style=dashed" : "") + (edge.isOnCycle() ? marked : "");
        out.println(
            "    "
                + prefix
                + edge.from()
                + " -> "
                + prefix
                + edge.to()
                + " [label="
                + quoted(text(edge.label()))
                + style
                + "];");
      }
      out.println("  }");
    }
    out.println("}");
  }

  static void printPage(
      String title, List<Outline> classes, @Nullable String error, PrintStream out)
      throws IOException {
    HtmlPage.print(
        "reactors",
        JsonOutput.object(
            "title",
            title,
            "error",
            error,
            "cycleColour",
            CYCLE,
            "classes",
            classes.stream().map(ReactorDiagrams::data).toList()),
        out);
  }

  private static Object data(Outline outline) {
    return JsonOutput.object(
        "name", outline.name(),
        "cycle", outline.hasCycle(),
        "nodes", outline.nodes().stream().map(ReactorDiagrams::data).toList(),
        "edges", outline.edges().stream().map(ReactorDiagrams::data).toList());
  }

  private static Object data(Outline.Node node) {
    return JsonOutput.object(
        "label", label(node),
        "kind", Text.word(node.kind()),
        "colour", colour(node.kind()),
        "reactor", node.reactor(),
        "cycle", node.isOnCycle());
  }

  private static Object data(Outline.Edge edge) {
    return JsonOutput.object(
        "from", edge.from(),
        "to", edge.to(),
        "label", text(edge.label()),
        "delayed", edge.isDelayed(),
        "cycle", edge.isOnCycle());
  }
}
