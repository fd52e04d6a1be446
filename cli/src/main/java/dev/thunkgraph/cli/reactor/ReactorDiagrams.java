package dev.thunkgraph.cli.reactor;

import dev.thunkgraph.cli.page.HtmlPage;
import dev.thunkgraph.cli.shared.Dot;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.reactors.Outline;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Draws each class of a reactor program as Graphviz DOT or an HTML page, with its causality cycles
 * in red.
 */
final class ReactorDiagrams {
  private static final String CYCLE = "#d11a2a";
  private static final int WIDTH = 60;

  private ReactorDiagrams() {}

  private static String colour(Outline.Kind kind) {
    return switch (kind) {
      case INPUT, JUNCTION -> "#ffffff";
      case OUTPUT -> "#c3ecec";
      case TIMER -> "#b5e3b5";
      case ACTION -> "#d7c4f2";
      case REACTION -> "#ffd27f";
      case CHILD -> "#b8d4f7";
      case MODE -> "#d9d9d9";
    };
  }

  private static String shape(Outline.Kind kind) {
    return kind == Outline.Kind.INPUT
        ? ", shape=cds, style=filled, margin=0.2"
        : kind == Outline.Kind.OUTPUT ? ", shape=oval" : "";
  }

  private static String label(Outline.Node node) {
    return text(node.name()) + (node.detail().isEmpty() ? "" : "\n" + text(node.detail()));
  }

  private static String text(String any) {
    return Text.clean(Text.shorten(any, WIDTH));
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
      Map<String, List<String>> byMode = new LinkedHashMap<>();
      int index = 0;
      for (Outline.Node node : outline.nodes()) {
        String style =
            "fillcolor=\""
                + colour(node.kind())
                + '"'
                + shape(node.kind())
                + (node.isOnCycle() ? marked : "");
        byMode
            .computeIfAbsent(node.mode(), first -> new ArrayList<>())
            .add(prefix + index++ + " [label=" + quoted(label(node)) + ", " + style + "];");
      }
      int modes = 0;
      for (Map.Entry<String, List<String>> mode : byMode.entrySet()) {
        String name = mode.getKey().isEmpty() ? "" : "subgraph cluster" + prefix + modes++ + " ";
        out.println("    " + name + "{");
        if (!name.isEmpty()) {
          out.println("      label=\"\"; style=\"rounded,dashed\";");
        }
        mode.getValue().forEach(node -> out.println("      " + node));
        out.println("    }");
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
        "classes",
        JsonOutput.object(
            "title",
            title,
            "error",
            error,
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
        "name", Text.clean(node.name()),
        "detail", Text.clean(node.detail()),
        "mode", node.mode(),
        "kind", Text.word(node.kind()),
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
