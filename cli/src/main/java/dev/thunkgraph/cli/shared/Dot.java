package dev.thunkgraph.cli.shared;

import java.io.PrintStream;

/** What all drawings in Graphviz's DOT language share. */
public final class Dot {
  private Dot() {}

  public static void begin(String name, PrintStream out) {
    out.println("digraph " + name + " {");
    out.println("  rankdir=LR;");
    out.println("  node [shape=box, style=\"rounded,filled\", fontname=\"sans-serif\"];");
  }

  /** Graphviz reads both backslash escapes and HTML entities in a label. */
  public static String escape(String text) {
    return text.replace("\\", "\\\\").replace("\"", "\\\"").replace("&", "&amp;");
  }
}
