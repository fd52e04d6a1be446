package dev.thunkgraph.reactors.json;

import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.reactors.Action;
import dev.thunkgraph.reactors.Lifecycle;
import dev.thunkgraph.reactors.Mode;
import dev.thunkgraph.reactors.Port;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.Reaction;
import dev.thunkgraph.reactors.Scope;
import dev.thunkgraph.reactors.Trigger;
import java.util.ArrayList;
import java.util.List;

/** Declares one reaction, mutation or handler of a watchdog from its JSON. */
final class ReactionJsonReader {
  private final ClassJsonReader owner;
  private final LocatedJson node;

  ReactionJsonReader(ClassJsonReader owner, LocatedJson node) {
    this.owner = owner;
    this.node =
        node.allow(
            "mode",
            "mutation",
            "triggers",
            "sources",
            "effects",
            "creates",
            "body",
            "operator",
            "with",
            "deadline",
            "pure");
  }

  Reaction<?> read() {
    Scope scope = node.find("mode").<Scope>map(name -> mode(name.text())).orElse(owner.type);
    Trigger[] triggers = triggers("triggers");
    Reaction<?> reaction =
        node.flag("mutation") ? scope.mutation(triggers) : scope.reaction(triggers);
    reaction.reads(triggers("sources"));
    node.items("effects").forEach(effect -> addEffect(reaction, effect.text()));
    node.items("creates").forEach(name -> reaction.creates(owner.reactor(name)));
    if (node.flag("pure")) {
      reaction.pure();
    }
    node.find("deadline")
        .ifPresent(
            it ->
                reaction.deadline(
                    owner.time(it.allow("within", "body", "with").get("within")),
                    owner.java.method(it.get("body")),
                    arguments(it)));
    if (node.find("body").isPresent() && node.find("operator").isPresent()) {
      throw error("a reaction has a body or an operator, not both");
    }
    node.find("body").ifPresent(body -> reaction.runs(owner.java.method(body), arguments(node)));
    node.find("operator").ifPresent(name -> apply(reaction, owner.java.constant(name)));
    return reaction;
  }

  /** Makes an action a watchdog, with this as its handler. */
  Reaction<?> readHandler(Action<?> watchdog) {
    Reaction<?> handler = watchdog.watchdog();
    node.allow("effects", "body", "with")
        .items("effects")
        .forEach(effect -> addEffect(handler, effect.text()));
    node.find("body").ifPresent(body -> handler.runs(owner.java.method(body), arguments(node)));
    return handler;
  }

  private Trigger[] triggers(String key) {
    List<Trigger> triggers = new ArrayList<>();
    for (LocatedJson name : node.items(key)) {
      triggers.add(trigger(name.text()));
    }
    return triggers.toArray(new Trigger[0]);
  }

  private Trigger trigger(String name) {
    for (Lifecycle lifecycle : Lifecycle.values()) {
      if (lifecycle.toString().equals(name)) {
        return lifecycle;
      }
    }
    if (!(owner.named(name) instanceof Trigger trigger)) {
      throw error(name + " is no port, timer or action");
    }
    return trigger;
  }

  private void addEffect(Reaction<?> reaction, String name) {
    if (name.startsWith("history(") && name.endsWith(")")) {
      reaction.resumes(mode(name.substring("history(".length(), name.length() - 1)));
    } else if (name.startsWith("reset(") && name.endsWith(")")) {
      reaction.enters(mode(name.substring("reset(".length(), name.length() - 1)));
    } else if (owner.named(name) instanceof Port<?> port) {
      reaction.writes(port);
    } else if (owner.named(name) instanceof Action<?> action) {
      reaction.schedules(action);
    } else {
      throw error("an effect is a port, an action, reset(Mode) or history(Mode), but not " + name);
    }
  }

  private Mode mode(String name) {
    if (!(owner.named(name) instanceof Mode mode)) {
      throw error(name + " is not a mode");
    }
    return mode;
  }

  private List<Object> arguments(LocatedJson call) {
    List<Object> arguments = new ArrayList<>();
    call.items("with").forEach(name -> arguments.add(owner.named(name.text())));
    return arguments;
  }

  @SuppressWarnings("unchecked")
  private void apply(Reaction<?> reaction, Object operator) {
    List<Port<Object>> ports = new ArrayList<>();
    for (Object argument : arguments(node)) {
      if (!(argument instanceof Port<?> port)) {
        throw error("an operator is applied to ports, and " + argument + " is none");
      }
      ports.add((Port<Object>) port);
    }
    if (operator instanceof Operator1<?, ?> unary && ports.size() == 2) {
      reaction.applies((Operator1<Object, Object>) unary, ports.get(0), ports.get(1));
    } else if (operator instanceof Operator2<?, ?, ?> binary && ports.size() == 3) {
      reaction.applies(
          (Operator2<Object, Object, Object>) binary, ports.get(0), ports.get(1), ports.get(2));
    } else {
      throw error(
          "'with' must list a port for each of an operator's 1 or 2 arguments, then one for its result");
    }
  }

  private ProgramException error(String problem) {
    return new ProgramException(owner.type + ": " + problem);
  }
}
