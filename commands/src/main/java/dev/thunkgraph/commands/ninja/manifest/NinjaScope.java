package dev.thunkgraph.commands.ninja.manifest;

import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The variables and rules of one manifest, with those of the manifests above a subninja. */
final class NinjaScope implements UnaryOperator<String> {
  record Rule(String name, Map<String, Unexpanded> variables) {}

  static final Rule PHONY = new Rule("phony", Map.of());

  final Map<String, String> variables = new HashMap<>();
  final Map<String, Rule> rules = new HashMap<>();
  private final @Nullable NinjaScope parent;

  NinjaScope(@Nullable NinjaScope parent) {
    this.parent = parent;
    if (parent == null) {
      rules.put(PHONY.name, PHONY);
    }
  }

  /** The value of a variable, which is empty if it has none. */
  @Override
  public String apply(String name) {
    String value = variables.get(name);
    return value != null ? value : parent == null ? "" : parent.apply(name);
  }

  @Nullable Rule rule(String name) {
    Rule rule = rules.get(name);
    return rule != null || parent == null ? rule : parent.rule(name);
  }
}
