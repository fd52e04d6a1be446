package dev.thunkgraph.reactors;

import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.hashing.state.Lambdas;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A body with all that it may touch. The reactions of a reactor run in the order of their
 * declaration, after its mutations.
 *
 * @param <C> what its body is given: a {@link Context}, or a {@link Mutation}
 */
public final class Reaction<C extends Context> {
  /** The user's function, method or operator, and what it is applied to. */
  record Source(Object code, List<?> arguments) {}

  /** The index of the handler of a watchdog, which is not among the reactions of its class. */
  static final int OF_A_WATCHDOG = -1;

  final ReactorClass owner;
  final int index;
  final int mode;
  final boolean isMutation;
  final List<Trigger> triggers;

  final List<Element> sources = new ArrayList<>();
  final List<Element> effects = new ArrayList<>();

  /** The modes that it may enter, each with whether that is by reset. */
  final Map<Mode, Boolean> transitions = new LinkedHashMap<>();

  final List<ReactorClass> creates = new ArrayList<>();
  Body<C> body = context -> {};
  @Nullable Source bodySource;
  @Nullable TimeExpression deadline;
  Body<C> handler = body;
  @Nullable Source handlerSource;
  boolean isPure;

  /** Each an {@link ElementSet} of ports, timers and actions; set when its class is sealed. */
  @Nullable Element[] readable = {};

  @Nullable Element[] writable = {};

  Reaction(ReactorClass owner, int index, int mode, boolean isMutation, List<Trigger> triggers) {
    this.owner = owner;
    this.index = index;
    this.mode = mode;
    this.isMutation = isMutation;
    this.triggers = triggers;
    for (Trigger trigger : triggers) {
      if (trigger instanceof Element element) {
        checkSource(element);
      }
    }
    if (triggers.isEmpty()) {
      throw owner.error(this + " needs a trigger");
    }
  }

  private void checkSource(Element source) {
    checkUse(source);
    if (source instanceof Port<?> port && !port.isSource()) {
      throw owner.error(this + " cannot read " + port + ", which is no input or child's output");
    }
    if (source instanceof Port<?> port && port.child != null && isMutation) {
      throw owner.error(
          this
              + " cannot read "
              + port
              + ", since it runs before the children: react to that, and schedule an action");
    }
  }

  private void checkUse(Element element) {
    owner.checkOpen();
    owner.checkVisible(element, mode, this);
    if (element instanceof Port<?> port && !port.isWhole()) {
      throw owner.error(this + " must declare " + port.name + " as a whole");
    }
  }

  /** Declares ports, actions and timers that it reads, but that do not trigger it. */
  public Reaction<C> reads(Trigger... sources) {
    for (Trigger source : sources) {
      if (source instanceof Element element) {
        checkSource(element);
        this.sources.add(element);
      }
    }
    return this;
  }

  /** Declares outputs, and inputs of children, that it may set and read back. */
  public Reaction<C> writes(Port<?>... ports) {
    for (Port<?> port : ports) {
      checkUse(port);
      if (port.isSource()) {
        throw owner.error(this + " cannot write " + port + ", which is no output or child's input");
      }
      if (isMutation) {
        throw owner.error(this + " cannot write " + port + ": do that in a reaction");
      }
      effects.add(port);
    }
    return this;
  }

  public Reaction<C> schedules(Action<?>... actions) {
    for (Action<?> action : actions) {
      checkUse(action);
      effects.add(action);
    }
    return this;
  }

  /** Declares a transition by reset. */
  public Reaction<C> enters(Mode target) {
    return transition(target, true);
  }

  /** Declares a transition by history. */
  public Reaction<C> resumes(Mode target) {
    return transition(target, false);
  }

  private Reaction<C> transition(Mode target, boolean byReset) {
    owner.checkOpen();
    if (target.owner() != owner) {
      throw owner.error(this + " cannot enter " + target + ", a mode of " + target.owner());
    }
    if (transitions.getOrDefault(target, byReset) != byReset) {
      throw owner.error(this + " enters " + target + " both by reset and by history");
    }
    transitions.put(target, byReset);
    target.isResumed |= !byReset;
    return this;
  }

  /** Declares the classes that a mutation may instantiate. */
  public Reaction<C> creates(ReactorClass... classes) {
    owner.checkOpen();
    if (!isMutation) {
      throw owner.error(this + " cannot create reactors: declare it as a mutation");
    }
    creates.addAll(List.of(classes));
    return this;
  }

  /** Vouches that its body uses and changes nothing but what its context gives it. */
  public Reaction<C> pure() {
    owner.checkOpen();
    isPure = true;
    return this;
  }

  /** Runs {@code handler} in the place of the body, if it starts this late. 0 always misses. */
  public Reaction<C> deadline(Duration within, Body<C> handler) {
    return deadline(Expression.of(within), handler);
  }

  public Reaction<C> deadline(Expression<?> within, Body<C> handler) {
    return deadline(within, handler, new Source(handler, List.of()));
  }

  /** The handler is a method, as for {@link #runs(Method, List)}. */
  public Reaction<C> deadline(Expression<?> within, Method handler, List<?> arguments) {
    return deadline(within, bind(handler, arguments), new Source(handler, List.copyOf(arguments)));
  }

  private Reaction<C> deadline(Expression<?> within, Body<C> handler, Source source) {
    this.deadline = owner.span(within, "the deadline of " + this);
    this.handler = handler;
    this.handlerSource = source;
    return this;
  }

  /** Sets its body. With none, it does nothing. */
  public void runs(Body<C> body) {
    runs(body, new Source(body, List.of()));
  }

  /**
   * The body is a static method, which takes the context and then the given declarations. Or the
   * method takes only the declarations, is called once, and returns the {@link Body}.
   */
  public void runs(Method method, List<?> arguments) {
    runs(bind(method, arguments), new Source(method, List.copyOf(arguments)));
  }

  private void runs(Body<C> body, Source source) {
    owner.checkOpen();
    Lambdas.describe(source.code);
    this.body = body;
    this.bodySource = source;
  }

  private Body<C> bind(Method method, List<?> arguments) {
    try {
      return StaticMethods.body(method, isMutation ? Mutation.class : Context.class, arguments);
    } catch (ProgramException e) {
      throw owner.error(this + ": " + e.getMessage());
    }
  }

  /** The body is an operator, memoized like any other. It runs when its input is present. */
  public <A, R> void applies(Operator1<A, R> operator, Port<A> in, Port<R> out) {
    Body<C> call =
        r -> {
          if (r.isPresent(in)) {
            r.set(out, r.force(operator.call(r.get(in))));
          }
        };
    reads(in).writes(out).pure().runs(call, new Source(operator, List.of(in, out)));
  }

  /** As {@link #applies(Operator1, Port, Port)}, when both inputs are present. */
  public <A, B, R> void applies(Operator2<A, B, R> operator, Port<A> a, Port<B> b, Port<R> out) {
    Body<C> call =
        r -> {
          if (r.isPresent(a) && r.isPresent(b)) {
            r.set(out, r.force(operator.call(r.get(a), r.get(b))));
          }
        };
    reads(a, b).writes(out).pure().runs(call, new Source(operator, List.of(a, b, out)));
  }

  void seal() {
    List<Element> all = new ArrayList<>(sources);
    all.addAll(effects);
    for (Trigger trigger : triggers) {
      if (trigger instanceof Element element) {
        all.add(element);
      }
    }
    readable = ElementSet.of(all);
    writable = ElementSet.of(effects);
  }

  Body<C> bodyToRun() {
    return exclusive(body);
  }

  Body<C> handlerToRun() {
    return exclusive(handler);
  }

  /**
   * The handler of a watchdog may run on another thread, but never beside a reaction of its
   * instance.
   */
  private Body<C> exclusive(Body<C> code) {
    if (!owner.hasWatchdogs) {
      return code;
    }
    return context -> {
      synchronized (context.monitor()) {
        code.run(context);
      }
    };
  }

  boolean isDeclaredPure() {
    return isPure || owner.isPure || bodySource == null;
  }

  /** The mode in whose plan it stands. A shutdown reaction stands in those of all modes. */
  int planMode() {
    return triggers.contains(Lifecycle.SHUTDOWN) ? Mode.NONE : mode;
  }

  @Override
  public String toString() {
    return index == OF_A_WATCHDOG
        ? "the handler of " + triggers.get(0)
        : (isMutation ? "mutation " : "reaction ") + (index + 1);
  }
}
