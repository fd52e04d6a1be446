package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.code.Target.Kind;
import java.util.List;
import java.util.Set;

/** Finds the code that stands for an object which cannot be looked into, beyond its initialiser. */
final class Setups {
  private static final Set<Use> HARMLESS = Set.of(Use.READ, Use.CLEAR, Use.RETURN);

  private Setups() {}

  /**
   * The methods outside the function that may have set up what a field holds: those that call it
   * for the effect alone, hand it on, or assign it, also by way of a getter. Their callers follow:
   * in full while they pass something, and from there on alone.
   */
  static List<Target> of(Target field, Reach reach) {
    Numbering<Target> methods = direct(field, reach);
    for (int i = 0; i < methods.items().size(); i++) {
      Target method = methods.items().get(i);
      boolean isGivenInput =
          method.kind == Kind.SETUP
              && !(method.descriptor.startsWith("()") && Users.isStatic(method));
      for (Target caller : Users.callersOf(method)) {
        methods.add(caller.as(isGivenInput ? Kind.SETUP : Kind.CALLER));
      }
    }
    return methods.items();
  }

  private static Numbering<Target> direct(Target field, Reach reach) {
    Numbering<Target> methods = new Numbering<>();
    Numbering<Target> sources = new Numbering<>();
    sources.add(field);
    for (int i = 0; i < sources.items().size(); i++) {
      Target source = sources.items().get(i);
      for (Target user : i == 0 ? Users.of(field) : Users.callersOf(source)) {
        if (Users.isFunction(user.name)) {
          continue;
        }
        Set<Use> uses = FieldUses.of(user, source);
        if (uses.contains(Use.RETURN)) {
          sources.add(user);
        }
        // A caller with no use of a getter has made a lambda of it.
        boolean mayChange = !HARMLESS.containsAll(uses) || (i > 0 && uses.isEmpty());
        if (mayChange && !reach.runs(user) && !FieldRoles.initialises(user, field)) {
          methods.add(user.as(Kind.SETUP));
        }
      }
    }
    return methods;
  }
}
