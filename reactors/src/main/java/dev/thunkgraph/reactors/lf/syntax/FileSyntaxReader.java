package dev.thunkgraph.reactors.lf.syntax;

import dev.thunkgraph.reactors.lf.grammar.LfParser;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;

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

  FileSyntaxReader(String file) {
    this.file = file;
  }

  Syntax.File read(LfParser.FileContext tree) {
    OptionalLong timeout = OptionalLong.empty();
    boolean isFast = false;
    Set<String> keys = new HashSet<>();
    for (LfParser.PropertyContext property : tree.target().property()) {
      SourceText key = checkKey(property.key());
      Syntax.Value value = value(property.value());
      if (!keys.add(key.text())) {
        throw key.error("the property " + key + " is given twice");
      } else if (key.text().equals("fast")) {
        if (property.value().BOOLEAN() == null) {
          throw value.place().error("fast is true or false");
        }
        isFast = Boolean.parseBoolean(property.value().getText());
      } else if (value instanceof Syntax.Time time) {
        timeout = OptionalLong.of(time.ticks());
      } else if (property.value().getText().equals("0")) {
        timeout = OptionalLong.of(0);
      } else {
        throw value.place().error("timeout is a time, such as 2 s");
      }
    }
    return new Syntax.File(
        timeout,
        isFast,
        tree.importing().stream().map(this::importing).toList(),
        tree.preamble().stream().map(preamble -> java(preamble.java())).toList(),
        tree.reactor().stream()
            .map(reactor -> new ReactorSyntaxReader(this, reactor).read())
            .toList());
  }

  SourceText checkKey(LfParser.KeyContext tree) {
    SourceText key = excerpt(tree);
    if (!key.text().equals("timeout") && !key.text().equals("fast")) {
      throw key.place().unsupported("the target property " + key, "only timeout and fast are");
    }
    return key;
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
    for (int i = 0, depth = 0; i < masked.length(); i++) {
      depth += "([{".indexOf(masked.charAt(i)) >= 0 ? 1 : 0;
      depth -= ")]}".indexOf(masked.charAt(i)) >= 0 ? 1 : 0;
      if (depth > LfLimits.JAVA_NESTING) {
        throw place
            .after(java, 0, i)
            .error("Java may nest only " + LfLimits.JAVA_NESTING + " deep");
      }
    }
    return new SourceText(java, place);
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
    return new Syntax.Items(
        tree.values() == null
            ? List.of()
            : tree.values().value().stream().map(this::value).toList(),
        place);
  }

  private long ticks(LfParser.ValueContext time) {
    String written = time.unit.getText();
    String unit =
        UNITS.containsValue(written) ? written : UNITS.get(written.replaceFirst("s$", ""));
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
