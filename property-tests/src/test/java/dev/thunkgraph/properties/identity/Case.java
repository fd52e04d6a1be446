package dev.thunkgraph.properties.identity;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/** One operator of a generated program, made of a few {@link Idiom}s. */
final class Case {
  private static final String IMPORTS =
      """
      import com.fasterxml.jackson.databind.*;
      import dev.thunkgraph.graph.*;
      import java.util.*;
      import java.util.function.*;
      """;

  /** Ways to make an operator of the expression {@code USE}. */
  private static final List<String> STYLES =
      List.of(
          "static final Operator1<Integer, String> OP = Operator.of(\"NAME\", (Integer x) -> USE);",
          """
          static String run(Integer x) throws Exception { return USE; }
          static final Operator1<Integer, String> OP = Operator.of("NAME", NAME::run);
          """,
          """
          final String prefix = new String(); final List<Integer> log = new ArrayList<>();
          String run(Integer x) throws Exception { log.add(x); return prefix + USE; }
          static final Operator1<Integer, String> OP = Operator.of("NAME", new NAME()::run);
          """,
          """
          interface Step { String of(int x) throws Exception; }
          static Operator1<Integer, String> make(Step step) { return Operator.of("NAME", (Integer y) -> step.of(y)); }
          static final Operator1<Integer, String> OP = make(x -> USE);
          """,
          """
          static final Operator1<Integer, String> INNER = Operator.of("NAME inner", (Integer x) -> USE);
          static final Operator1<Integer, String> OP = Operator.expanding("NAME", (Integer x) -> INNER.call(x));
          """);

  /** One use of an idiom, with the number that it has now. */
  static final class Use {
    final Idiom idiom;
    final String suffix;
    int number = 2;

    Use(Idiom idiom, String suffix) {
      this.idiom = idiom;
      this.suffix = suffix;
    }
  }

  final String name;
  final List<Use> uses = new ArrayList<>();
  private final String style;

  /** How often {@code main} sets it up and asks for it. */
  private final int rounds;

  Case(int number, Random random) {
    name = "Case" + number;
    style = STYLES.get(random.nextInt(STYLES.size()));
    rounds = 1 + random.nextInt(2);
    for (int i = random.nextInt(3); i >= 0; i--) {
      uses.add(new Use(Idiom.ALL.get(random.nextInt(Idiom.ALL.size())), "_" + number + "_" + i));
    }
  }

  boolean readsWorld() {
    return uses.stream().anyMatch(use -> use.idiom.readsWorld());
  }

  /** By the path of each file. */
  Map<String, String> sources() {
    String expression = "\"\" + " + section("use", " + \" \" + ");
    return Map.of(
        "com/acme/app/" + name + ".java",
        """
        package com.acme.app;
        %s
        public class %s {
          %s
          %s
          static void run() throws Exception {
            for (int round = 0; round < %d; round++) {
              %s
              int x = 3;
              Main.report("%2$s", Main.isDirect() ? %s : Main.force(OP.call(x)));
            }
          }
        }
        """
            .formatted(
                IMPORTS,
                name,
                section("app", "\n"),
                style.replace("NAME", name).replace("USE", expression),
                rounds,
                section("main", "\n"),
                expression),
        "com/acme/core/Core" + name + ".java",
        classOf("com.acme.core", "Core", "core"),
        "org/vendor/Lib" + name + ".java",
        classOf("org.vendor", "Lib", "lib"));
  }

  private String classOf(String pack, String prefix, String section) {
    return "package %s;\nimport java.util.*;\npublic class %s {\n%s\n}"
        .formatted(pack, prefix + name, section(section, "\n"));
  }

  private String section(String section, String separator) {
    return uses.stream()
        .map(
            use ->
                use.idiom
                    .sections()
                    .getOrDefault(section, "")
                    .replace("#", use.suffix)
                    .replace("$K", Integer.toString(use.number))
                    .replace("CORE.", "com.acme.core.Core" + name + ".")
                    .replace("LIB.", "org.vendor.Lib" + name + "."))
        .collect(Collectors.joining(separator));
  }

  @Override
  public String toString() {
    return name + uses.stream().map(use -> use.idiom.name() + "=" + use.number).toList();
  }
}
