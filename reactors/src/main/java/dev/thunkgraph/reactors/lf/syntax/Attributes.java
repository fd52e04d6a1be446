package dev.thunkgraph.reactors.lf.syntax;

import dev.thunkgraph.reactors.lf.grammar.LfParser;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The attributes before a declaration. One that means nothing there is refused. */
final class Attributes {
  /**
   * They change nothing that a program computes here. Some are for diagrams and model checkers. The
   * others tune how tags are scheduled or how long late messages are waited for, and none is late.
   */
  private static final Set<String> MOOT =
      Set.of(
          "label",
          "icon",
          "side",
          "layout",
          "property",
          "sparse",
          "enclave",
          "maxwait",
          "absent_after");

  /** What each of the others stands before. */
  private static final Map<String, String> PLACES =
      Map.of(
          "pure",
          "a reactor or a reaction",
          "version",
          "a reactor",
          "native",
          "a reactor",
          "depends_on",
          "an output of a native reactor");

  private final FileSyntaxReader file;
  private final Map<String, LfParser.AttributeContext> byName = new HashMap<>();

  Attributes(FileSyntaxReader file, List<LfParser.AttributeContext> written, String... allowed) {
    this.file = file;
    for (LfParser.AttributeContext attribute : written) {
      String name = attribute.name().getText();
      SourcePosition place = file.place(attribute);
      if (MOOT.contains(name)) {
        continue;
      }
      if (!PLACES.containsKey(name)) {
        throw place.unsupported("the attribute @" + SyntaxErrors.abbreviate(name), "");
      }
      if (!List.of(allowed).contains(name)) {
        throw place.error("@" + name + " stands before " + PLACES.get(name));
      }
      if (byName.put(name, attribute) != null && !name.equals("pure")) {
        throw place.error("@" + name + " is given twice");
      }
    }
  }

  boolean isPure() {
    LfParser.AttributeContext pure = byName.get("pure");
    if (pure != null && pure.OPEN_PAREN() != null) {
      throw file.place(pure).error("@pure takes no arguments");
    }
    return pure != null;
  }

  @Nullable String version() {
    LfParser.ValueContext value =
        only("version", it -> it.STRING() != null, "a string, as in @version(\"2\")");
    return value == null ? null : file.string(value.STRING().getSymbol()).text();
  }

  @Nullable SourceText factory() {
    LfParser.ValueContext value =
        only(
            "native",
            it -> it.java() != null,
            "Java that makes a Reactor, as in @native({= new Motor(host) =})");
    return value == null ? null : file.java(value.java());
  }

  @Nullable List<SourceText> dependsOn() {
    LfParser.AttributeContext attribute = byName.get("depends_on");
    return attribute == null ? null : attribute.option().stream().map(file::excerpt).toList();
  }

  private LfParser.@Nullable ValueContext only(
      String name, Predicate<LfParser.ValueContext> fits, String expected) {
    LfParser.AttributeContext attribute = byName.get(name);
    if (attribute != null
        && (attribute.option().size() != 1 || !fits.test(attribute.option(0).value()))) {
      throw file.place(attribute).error("@" + name + " takes " + expected);
    }
    return attribute == null ? null : attribute.option(0).value();
  }
}
