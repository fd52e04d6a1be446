package dev.thunkgraph.cli.inspect;

import dev.thunkgraph.cli.shared.Dot;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.graph.history.ComputationSummary.Status;
import dev.thunkgraph.graph.history.GraphView;
import java.io.PrintStream;
import java.util.List;

/**
 * Prints a run's graph as Graphviz DOT or as Mermaid. Arrows point from a dependency to what needs
 * it.
 */
final class GraphDiagrams {
  /** Mermaid refuses a diagram with more. */
  static final int MERMAID_EDGES = 500;

  private static final int NAME_WIDTH = 60;
  private static final String WIRE = "#1f6fd0";

  private GraphDiagrams() {}

  private static String colour(Status status) {
    return switch (status) {
      case EXECUTED -> "#ffd27f";
      case CACHED -> "#b5e3b5";
      case LINKED -> "#b8d4f7";
      case CANCELLED -> "#d9d9d9";
      case FAILED -> "#f58f8f";
      case BLOCKED -> "#f7d6dc";
      case RUNNING -> "#d7c4f2";
      case UNFINISHED -> "#ffffff";
    };
  }

  static void printDot(GraphView graph, PrintStream out) {
    Dot.begin("run" + graph.run().number(), out);
    for (int i = 0; i < graph.nodes().size(); i++) {
      GraphView.Node node = graph.nodes().get(i);
      out.println(
          "  n"
              + i
              + " [label=\""
              + Dot.escape(name(node))
              + "\\n"
              + GraphText.state(node)
              + "\", fillcolor=\""
              + colour(node.status())
              + (node.focused() ? "\", penwidth=3];" : "\"];"));
    }
    for (GraphView.Edge edge : graph.edges()) {
      String style = edge.link() ? " [style=dashed]" : "";
      String label = graph.folded() ? " [label=\" " + edge.count() + "\"]" : "";
      out.println("  n" + edge.to() + " -> n" + edge.from() + style + label + ";");
    }
    for (GraphView.Wire wire : graph.wires()) {
      out.println(
          "  n"
              + wire.from()
              + " -> n"
              + wire.to()
              + " [color=\""
              + WIRE
              + "\", label=\" "
              + Dot.escape(Text.clean(GraphText.label(wire)))
              + "\"];");
    }
    out.println("}");
  }

  static boolean fitsMermaid(GraphView graph) {
    return graph.edges().size() + graph.wires().size() <= MERMAID_EDGES;
  }

  /** If it does not fit, the edges nearest the top are kept. */
  static void printMermaid(GraphView graph, PrintStream out) {
    out.println("flowchart LR");
    for (int i = 0; i < graph.nodes().size(); i++) {
      GraphView.Node node = graph.nodes().get(i);
      out.println(
          "  n"
              + i
              + "(\""
              + entities(name(node))
              + "<br>"
              + GraphText.state(node)
              + "\"):::"
              + node.status());
    }
    List<GraphView.Edge> edges = graph.edges().stream().limit(MERMAID_EDGES).toList();
    for (GraphView.Edge edge : edges) {
      String label = graph.folded() ? "|" + edge.count() + "|" : "";
      out.println(
          "  n" + edge.to() + (edge.link() ? " -.->" : " -->") + label + " n" + edge.from());
    }
    for (GraphView.Wire wire :
        graph.wires().stream().limit(MERMAID_EDGES - edges.size()).toList()) {
      out.println(
          "  n"
              + wire.from()
              + " ==>|\""
              + entities(Text.clean(GraphText.label(wire)))
              + "\"| n"
              + wire.to());
    }
    if (!fitsMermaid(graph)) {
      int lacking = graph.edges().size() + graph.wires().size() - MERMAID_EDGES;
      out.println("  more[\"" + Text.count(lacking, "more edge") + " left out\"]");
    }
    for (Status status : Status.values()) {
      out.println("  classDef " + status + " fill:" + colour(status) + ",color:#000");
    }
  }

  /**
   * Mermaid reads HTML, Markdown, TeX and icons in a label, so all but plain characters are coded.
   */
  private static String entities(String text) {
    StringBuilder coded = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      // Its own coding of entities is made of the characters between U+00B0 and U+00DF.
      boolean isPlain =
          next > 0xFF
              || (next < 0x80 && Character.isLetterOrDigit(next))
              || " ,/".indexOf(next) >= 0;
      coded.append(isPlain ? String.valueOf(next) : "#" + (int) next + ";");
    }
    // It looks for "$$" and "fa:fa-" after decoding, so a word joiner breaks those up.
    // Any line that has "direction LR" in it is taken for that statement.
    return coded
        .toString()
        .replace("direction", "directio#110;")
        .replace("#36;#36;", "#36;#8288;#36;#8288;")
        .replace("#58;fa", "#58;#8288;fa");
  }

  private static String name(GraphView.Node node) {
    return Text.clean(
        Text.shorten(node.computation().map(Text::names).orElse(node.name()), NAME_WIDTH));
  }
}
