package dev.thunkgraph.cli.shared;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** Collects rows of text, and prints them in aligned columns. */
public final class TextTable {
  private final String alignment;
  private final List<String[]> rows = new ArrayList<>();
  private final int[] widths;

  /** {@code alignment} has an "l" or an "r" for each column. */
  public TextTable(String alignment) {
    this.alignment = alignment;
    this.widths = new int[alignment.length()];
  }

  public TextTable add(Object... cells) {
    String[] row = new String[cells.length];
    for (int i = 0; i < row.length; i++) {
      row[i] = Text.clean(cells[i].toString());
      widths[i] = Math.max(widths[i], row[i].length());
    }
    rows.add(row);
    return this;
  }

  public void print(PrintStream out, String indent) {
    for (String[] row : rows) {
      StringBuilder line = new StringBuilder(indent);
      for (int i = 0; i < row.length; i++) {
        boolean isLeft = alignment.charAt(i) == 'l';
        String gap = isLeft && i == row.length - 1 ? "" : " ".repeat(widths[i] - row[i].length());
        line.append(isLeft ? row[i] + gap : gap + row[i]).append("  ");
      }
      out.println(line.toString().stripTrailing());
    }
  }
}
