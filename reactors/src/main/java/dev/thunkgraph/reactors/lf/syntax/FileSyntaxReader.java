package dev.thunkgraph.reactors.lf.syntax;

import dev.thunkgraph.reactors.lf.grammar.LfParser;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.jspecify.annotations.Nullable;

/**
 * Converts the ANTLR parse tree of a {@code .lf} file to {@link Syntax}: its target, imports,
 * preambles and values. {@link ReactorSyntaxReader} converts each class.
 */
final class FileSyntaxReader {
  /** The short name of each of Lingua Franca's units. */
  private static final Map<String, String> UNITS =
      Map.of(
          "nsec", "ns", "usec", "us", "msec", "ms", "sec", "s", "second", "s", "minute", "min",
          "min", "min", "hour", "h", "day", "d", "week", "week");

  final String file;
  private final List<String> notes = new ArrayList<>();

  FileSyntaxReader(String file) {
    this.file = file;
  }

  Syntax.File read(LfParser.FileContext tree) {
    LfParser.PropertiesContext properties = tree.target().properties();
    Map<String, Object> settings =
        TargetProperties.read(this, properties == null ? List.of() : properties.property());
    List<Syntax.Reactor> reactors =
        tree.reactor().stream()
            .map(reactor -> new ReactorSyntaxReader(this, reactor).read())
            .toList();
    return new Syntax.File(
        settings,
        notes,
        tree.importing().stream().map(this::importing).toList(),
        tree.preamble().stream().map(preamble -> java(preamble.java())).toList(),
        reactors);
  }

  void note(SourcePosition place, String remark) {
    notes.add(place + ": note: " + remark);
  }

  private Syntax.Import importing(LfParser.ImportingContext tree) {
    List<Syntax.Alias> aliases = new ArrayList<>();
    for (LfParser.AliasContext alias : tree.alias()) {
      aliases.add(
          new Syntax.Alias(excerpt(alias.name(0)), excerpt(alias.name(alias.name().size() - 1))));
    }
    return new Syntax.Import(string(tree.STRING().getSymbol()), aliases);
  }

  SourcePosition place(ParserRuleContext tree) {
    return SourceParser.placeOf(file, tree.start);
  }

  SourceText excerpt(ParserRuleContext tree) {
    return new SourceText(
        text(tree.start, tree.start.getStartIndex(), tree.stop.getStopIndex()), place(tree));
  }

  /** The text between the quotes. */
  SourceText string(Token token) {
    String text = token.getText();
    return new SourceText(text.substring(1, text.length() - 1), SourceParser.placeOf(file, token));
  }

  /** The Java between the marks that open and close it. */
  SourceText java(LfParser.JavaContext tree) {
    String java = text(tree.start, tree.start.getStopIndex() + 1, tree.stop.getStartIndex() - 1);
    SourcePosition place = place(tree).after("{=", 0, 2);
    String masked = JavaText.mask(java);
    char[] spaced = java.toCharArray();
    for (int i = 0, depth = 0; i < masked.length(); i++) {
      // Text from a web page has no-break spaces, which Java takes only in literals and comments.
      spaced[i] =
          Character.isSpaceChar(masked.charAt(i)) && masked.charAt(i) != ' ' ? ' ' : spaced[i];
      depth += "([{".indexOf(masked.charAt(i)) >= 0 ? 1 : 0;
      depth -= ")]}".indexOf(masked.charAt(i)) >= 0 ? 1 : 0;
      if (depth > LfLimits.JAVA_NESTING) {
        throw place
            .after(java, 0, i)
            .error("Java may nest only " + LfLimits.JAVA_NESTING + " deep");
      }
    }
    return new SourceText(new String(spaced), place);
  }

  private static String text(Token any, int first, int last) {
    return any.getInputStream().getText(Interval.of(first, last));
  }

  Syntax.Value value(LfParser.ValueContext tree) {
    SourcePosition place = place(tree);
    if (tree.unit != null) {
      return new Syntax.Time(ticks(tree), place);
    }
    if (tree.name() != null) {
      return new Syntax.Name(tree.getText(), place);
    }
    if (tree.java() != null) {
      SourceText java = java(tree.java());
      return new Syntax.Java(java.text(), java.place());
    }
    if (tree.getChildCount() == 1) {
      String text = tree.getText();
      return new Syntax.Literal(
          tree.BOOLEAN() != null ? text.toLowerCase(Locale.ROOT) : text, place);
    }
    return items(tree.values(), tree.OPEN_PAREN() != null, place);
  }

  Syntax.Value value(LfParser.InitialiserContext tree) {
    return tree.value() != null
        ? value(tree.value())
        : items(tree.values(), tree.OPEN_PAREN() != null, place(tree));
  }

  /** One value in parentheses is no list. */
  private Syntax.Value items(
      LfParser.@Nullable ValuesContext list, boolean isInParentheses, SourcePosition place) {
    List<Syntax.Value> items =
        list == null ? List.of() : list.value().stream().map(this::value).toList();
    return isInParentheses && items.size() == 1 ? items.get(0) : new Syntax.Items(items, place);
  }

  private long ticks(LfParser.ValueContext time) {
    String written = time.unit.getText();
    String unit =
        written.equals("wk")
            ? "week"
            : UNITS.containsValue(written) ? written : UNITS.get(written.replaceFirst("s$", ""));
    if (unit == null) {
      throw SourceParser.placeOf(file, time.unit)
          .error(
              "'"
                  + SyntaxErrors.abbreviate(written)
                  + "' is no unit of time: use ns, us, ms, s, min, h, d or week");
    }
    String count = time.start.getText().replace("_", "");
    if (time.INTEGER() == null || count.startsWith("-")) {
      throw place(time).error("a time is a whole number from 0 up, and a unit");
    }
    try {
      return unit.equals("week")
          ? Math.multiplyExact(Ticks.parse(count + "d"), 7)
          : Ticks.parse(count + unit);
    } catch (ArithmeticException | IllegalArgumentException e) {
      throw place(time).error("a time may be at most 292 years");
    }
  }
}
