package dev.thunkgraph.reactors.lf.resolve;

import static java.util.Objects.requireNonNullElse;

import dev.thunkgraph.reactors.lf.syntax.SourceText;
import dev.thunkgraph.reactors.lf.syntax.Syntax;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * The triggers, sources and effects of a reaction in a {@code .lf} file, resolved and checked. They
 * are named as in the JSON form.
 */
public final class ReactionUses {
  private static final Set<String> SIGNALS = Set.of("startup", "reset", "shutdown");

  public final Set<String> triggers = new LinkedHashSet<>();
  public final Set<String> sources = new LinkedHashSet<>();

  /** Ports and actions. */
  public final Set<String> effects = new LinkedHashSet<>();

  /** For each mode that it may enter, {@code reset} or {@code history}. */
  public final Map<String, String> transitions = new LinkedHashMap<>();

  /** The classes that a mutation may instantiate, by the names that its body has for them. */
  public final Map<String, ReactorType> creates = new LinkedHashMap<>();

  private final Specialisation owner;

  /** An empty set of uses, for a reactor's methods. */
  public ReactionUses(Specialisation owner) {
    this.owner = owner;
  }

  public ReactionUses(Specialisation owner, Syntax.Reaction reaction) {
    this(owner);
    reaction.triggers().forEach(it -> read(it, triggers));
    reaction.sources().forEach(it -> read(it, sources));
    reaction.effects().forEach(it -> affect(it, reaction.isMutation()));
  }

  public static boolean isSignal(String name) {
    return SIGNALS.contains(name);
  }

  public boolean has(String name) {
    return triggers.contains(name) || sources.contains(name) || effects.contains(name);
  }

  private void read(Syntax.Reference reference, Set<String> into) {
    SourceText name = reference.name();
    if (reference.port() == null && isSignal(name.text())) {
      into.add(name.text());
      return;
    }
    Syntax.Member member = owner.find(name).member();
    ReactorType child = owner.classOfChild(name);
    if (reference.port() == null && child != null) {
      child.ports().entrySet().stream()
          .filter(it -> !it.getValue().isInput())
          .forEach(it -> into.add(name + "." + it.getKey()));
      return;
    }
    boolean isEvent =
        reference.port() == null
            && (member instanceof Syntax.Timer
                || member instanceof Syntax.Action
                || member instanceof Syntax.Watchdog);
    if (!isEvent && !isSource(reference)) {
      throw name.error(
          reference
              + " cannot be read: a trigger or source is an input, a child's output, a timer or an action");
    }
    into.add(reference.toString());
  }

  private boolean isSource(Syntax.Reference reference) {
    return isPort(reference) && owner.port(reference).isInput() == (reference.port() == null);
  }

  private boolean isPort(Syntax.Reference reference) {
    return reference.port() != null || owner.ports().containsKey(reference.name().text());
  }

  private void affect(Syntax.Reference reference, boolean isMutation) {
    SourceText name = reference.name();
    boolean isPlain = reference.port() == null;
    if (isPlain
        && reference.wrapper() == null
        && !owner.named.containsKey(name.text())
        && owner.definition.knowsClass(name.text())) {
      if (!isMutation) {
        throw name.error("only a mutation can create a " + name);
      }
      ReactorType type = owner.use(new Syntax.Use(name, reference.typeArguments()));
      if (creates.put(name.text(), type) != null) {
        throw name.error(
            name + " is among the effects twice: for a second specialisation, extend it");
      }
      return;
    }
    Syntax.Member member = owner.find(name).member();
    if (!reference.typeArguments().isEmpty()) {
      throw name.error(reference + " is no reactor class, so it takes no type arguments");
    }
    if (isPlain && member instanceof Syntax.Mode) {
      String kind = requireNonNullElse(reference.wrapper(), "reset");
      if (!kind.equals(transitions.computeIfAbsent(name.text(), unused -> kind))) {
        throw name.error(name + " is entered both by reset and by history");
      }
    } else if (reference.wrapper() != null) {
      throw name.error(name + " is not a mode");
    } else if (isPlain && (member instanceof Syntax.Action || member instanceof Syntax.Watchdog)) {
      effects.add(name.text());
    } else if (!isPort(reference) || isSource(reference)) {
      throw name.error(
          reference
              + " cannot be an effect: that is an output, a child's input, an action or a mode");
    } else if (!isMutation) {
      // A mutation may connect any port, and set none.
      effects.add(reference.toString());
    }
  }
}
