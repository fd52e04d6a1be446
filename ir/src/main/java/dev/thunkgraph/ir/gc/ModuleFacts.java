package dev.thunkgraph.ir.gc;

import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.Entity.Form;
import dev.thunkgraph.ir.text.FunctionText;
import dev.thunkgraph.ir.text.LlvmNames;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.ModuleText;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.TokenKind;
import dev.thunkgraph.ir.text.Tokens;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Collects the {@link LoweringFacts} of a whole module: the pointer layout of each type, the
 * attribute groups, and which functions may trigger a collection.
 */
final class ModuleFacts {
  private final ModuleText module;
  private final Map<String, String> known = new HashMap<>();
  final LoweringFacts facts = new LoweringFacts(known);

  ModuleFacts(ModuleText module) {
    this.module = module;
    Map<String, Entity> types = new LinkedHashMap<>();
    for (Entity entity : module.entities()) {
      if (entity.form() == Form.TYPE) {
        types.put("%" + module.name(entity.name()), entity);
      } else if (entity.form() == Form.ATTRIBUTES) {
        List<Token> tokens = module.lexer(entity).rest();
        known.put(
            "#" + module.name(entity.name()),
            Tokens.join(Tokens.inside(tokens, Tokens.find(tokens, "{"))));
      }
    }
    layOut(types);
    List<Entity> functions = module.entities().stream().filter(Entity::isFunction).toList();
    for (Entity function : functions) {
      if (facts.has(module.header(function).attributes(), LoweringFacts.LEAF_ATTRIBUTE)) {
        known.put("@" + module.name(function.name()), LoweringFacts.LEAF);
      }
    }
    for (Entity function : functions) {
      if (function.form() == Form.DEFINITION && hasSafepoint(function)) {
        known.putIfAbsent("@" + module.name(function.name()), LoweringFacts.COLLECTS);
      }
    }
    for (Map.Entry<String, String> fact : Map.copyOf(known).entrySet()) {
      known.put(fact.getKey().charAt(0) + normal(fact.getKey().substring(1)), fact.getValue());
    }
  }

  /** The canonical spelling of a name. */
  static String normal(String spelled) {
    return spelled.startsWith("\"") ? LlvmNames.quote(LlvmNames.unquote(spelled)) : spelled;
  }

  /** Computes the layout of each type, after those of the types that it contains. */
  private void layOut(Map<String, Entity> types) {
    Deque<String> waiting = new ArrayDeque<>(types.keySet());
    Set<String> opened = new HashSet<>();
    while (!waiting.isEmpty()) {
      String name = waiting.element();
      Entity type = types.get(name);
      if (type == null || known.containsKey(name)) {
        waiting.pop();
        continue;
      }
      List<Token> tokens = module.lexer(type).rest();
      List<Token> body = tokens.subList(1, tokens.size());
      if (opened.add(name)) {
        body.stream()
            .filter(token -> token.kind() == TokenKind.LOCAL && !opened.contains(token.text()))
            .forEach(token -> waiting.push(token.text()));
      } else {
        known.put(name, at(type, () -> facts.layouts.of(body)));
      }
    }
  }

  private boolean hasSafepoint(Entity definition) {
    return at(definition, () -> FunctionText.read(module.lexer(definition))).blocks().stream()
        .flatMap(block -> block.instructions().stream())
        .anyMatch(facts::isSafepoint);
  }

  private static <T> T at(Entity entity, Supplier<T> reading) {
    try {
      return reading.get();
    } catch (MalformedException e) {
      throw new MalformedException(entity.line() + e.line(), e.problem());
    }
  }

  /** The facts that bear on a function with these names. */
  Map<String, String> about(List<String> names) {
    Map<String, String> some = new HashMap<>();
    for (String name : names) {
      for (String sigil : List.of("%", "#", "@")) {
        String fact = known.get(sigil + name);
        if (fact != null) {
          some.put(sigil + name, fact);
        }
      }
    }
    return some;
  }
}
