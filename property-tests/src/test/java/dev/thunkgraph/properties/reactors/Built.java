package dev.thunkgraph.properties.reactors;

import static dev.thunkgraph.properties.reactors.Blueprint.NONE;
import static dev.thunkgraph.properties.reactors.Blueprint.OUTSIDE;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.properties.reactors.Blueprint.Kind;
import dev.thunkgraph.reactors.Action;
import dev.thunkgraph.reactors.Child;
import dev.thunkgraph.reactors.Connection;
import dev.thunkgraph.reactors.Context;
import dev.thunkgraph.reactors.Execution;
import dev.thunkgraph.reactors.Expression;
import dev.thunkgraph.reactors.Launch;
import dev.thunkgraph.reactors.Lifecycle;
import dev.thunkgraph.reactors.Mode;
import dev.thunkgraph.reactors.Mutation;
import dev.thunkgraph.reactors.Port;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.Reaction;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.Scope;
import dev.thunkgraph.reactors.State;
import dev.thunkgraph.reactors.Trigger;
import dev.thunkgraph.strategies.Engine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/** A blueprint as a program of the real runtime. */
@SuppressWarnings("unchecked")
final class Built {
  final List<ReactorClass> classes = new ArrayList<>();
  final Program program;
  private final Blueprint blueprint;
  private final List<String> lines = Collections.synchronizedList(new ArrayList<>());

  /**
   * Whether its classes are declared pure, with their variables in arrays that bodies change in
   * place.
   */
  private final boolean isPure;

  /** How many bodies have run. */
  final AtomicInteger runs = new AtomicInteger();

  Built(Blueprint blueprint) {
    this(blueprint, 0);
  }

  /** Each edition has other hashes, and does the same. */
  Built(Blueprint blueprint, int edition) {
    this(blueprint, edition, false);
  }

  static Built pure(Blueprint blueprint) {
    return new Built(blueprint, 0, true);
  }

  private Built(Blueprint blueprint, int edition, boolean isPure) {
    this.blueprint = blueprint;
    this.isPure = isPure;
    for (Kind kind : blueprint.kinds()) {
      ReactorClass type =
          new ReactorClass("K" + classes.size())
              .version("seed " + blueprint.seed() + ", edition " + edition);
      for (int i = 0; i < kind.inputWidths().size(); i++) {
        type.input("i" + i, Long.class, Expression.of(kind.inputWidths().get(i)));
      }
      for (int i = 0; i < kind.outputWidths().size(); i++) {
        type.output("o" + i, Long.class, Expression.of(kind.outputWidths().get(i)));
      }
      classes.add(isPure ? type.pure() : type);
    }
    for (int i = 0; i < classes.size(); i++) {
      declare(blueprint.kinds().get(i), classes.get(i));
    }
    program = Program.of(classes.get(0));
  }

  Launch on(Engine engine) {
    return program
        .on(engine)
        .fast()
        .timeoutAt(Blueprint.TIMEOUT)
        .onRefusal(refusal -> lines.add(refusal.tag() + " " + refusal.path() + " refused"));
  }

  /** Takes up to {@code tags} tags. Each gives itself, and then its lines in sorted order. */
  List<String> step(Execution execution, int tags) {
    List<String> trace = new ArrayList<>();
    for (int i = 0; i < tags && execution.step(); i++) {
      trace.add(execution.tag().toString());
      trace.addAll(lines.stream().sorted().toList());
      lines.clear();
    }
    return trace;
  }

  private void declare(Kind kind, ReactorClass type) {
    for (int mode = 0; mode < kind.modes(); mode++) {
      if (mode == 0) {
        type.initialMode("m0");
      } else {
        type.mode("m" + mode);
      }
    }
    for (Blueprint.Variable it : kind.variables()) {
      Scope scope = scope(type, it.mode());
      State<?> state =
          isPure
              ? scope.state(it.name(), long[].class, new long[1])
              : scope.state(it.name(), Long.class, 0L);
      if (it.resets()) {
        state.resets();
      }
    }
    for (Blueprint.Timer it : kind.timers()) {
      scope(type, it.mode())
          .timer(it.name(), Duration.ofNanos(it.offset()), Duration.ofNanos(it.period()));
    }
    for (Blueprint.Action it : kind.actions()) {
      Action<Long> action = scope(type, it.mode()).action(it.name(), Long.class);
      action.delay(Duration.ofNanos(it.delay()));
      if (it.spacing() != NONE) {
        action.spacing(Duration.ofNanos(it.spacing()), Action.Policy.valueOf(it.policy()));
      }
    }
    for (List<Blueprint.Child> bank :
        kind.children().stream()
            .collect(groupingBy(it -> Blueprint.whole(it.name()), LinkedHashMap::new, toList()))
            .values()) {
      Blueprint.Child it = bank.get(0);
      if (bank.size() == 1) {
        scope(type, it.mode()).child(it.name(), classes.get(it.kind()));
      } else {
        scope(type, it.mode())
            .bank(Blueprint.whole(it.name()), classes.get(it.kind()), bank.size());
      }
    }
    for (Blueprint.Connection it : kind.connections()) {
      Connection connection =
          scope(type, it.mode()).connect(ports(type, it.from()), ports(type, it.to()));
      if (Blueprint.Connection.channelsOf(it.from()).size() < it.wires().size()) {
        connection.repeated();
      }
      if (it.delay() != NONE) {
        connection.after(Duration.ofNanos(it.delay()));
      }
    }
    kind.dependsOn()
        .forEach(
            (output, inputs) ->
                inputs.forEach(input -> type.dependsOn(port(type, output), port(type, input))));
    for (int i = 0; i < kind.reactions().size(); i++) {
      declareReaction(kind, type, i);
    }
  }

  private void declareReaction(Kind kind, ReactorClass type, int index) {
    Blueprint.Reaction it = kind.reactions().get(index);
    Trigger[] triggers =
        it.triggers().stream().map(name -> trigger(type, name)).distinct().toArray(Trigger[]::new);
    Scope scope = scope(type, it.mode());
    Reaction<?> reaction = it.isMutation() ? scope.mutation(triggers) : scope.reaction(triggers);
    it.sources().forEach(name -> reaction.reads(trigger(type, name)));
    it.writes().forEach(name -> reaction.writes(port(type, name)));
    it.schedules().forEach(name -> reaction.schedules((Action<?>) trigger(type, name)));
    it.creates().forEach(created -> reaction.creates(classes.get(created)));
    it.enters()
        .forEach(
            (target, byReset) -> {
              if (byReset) {
                reaction.enters((Mode) scope(type, target));
              } else {
                reaction.resumes((Mode) scope(type, target));
              }
            });
    // Deadlines that are never missed change only the order of unrelated reactions.
    int days = Math.floorMod(Objects.hash(blueprint.seed(), type.name(), index), 8);
    if (blueprint.seed() % 3 == 0 && days > 4) {
      reaction.deadline(Duration.ofDays(days), late -> {});
    }
    Scripted body = new Scripted(this, type, index, blueprint.saltOf(classes.indexOf(type), index));
    reaction.runs(body::run);
  }

  /**
   * A body whose identity is its salt, since the rest follows from the seed and the declarations.
   */
  private static final class Scripted {
    @NotInput private final Built built;
    @NotInput private final ReactorClass type;
    private final int index;
    private final long salt;

    Scripted(Built built, ReactorClass type, int index, long salt) {
      this.built = built;
      this.type = type;
      this.index = index;
      this.salt = salt;
    }

    void run(Context context) {
      built.runs.incrementAndGet();
      Kind kind = built.blueprint.kinds().get(built.classes.indexOf(type));
      Script.run(built.blueprint, kind, index, salt, built.new Real(type, context));
    }
  }

  private static Scope scope(ReactorClass type, int mode) {
    return mode == OUTSIDE ? type : (Mode) type.find("m" + mode).orElseThrow();
  }

  private static List<Port<Long>> ports(ReactorClass type, List<Blueprint.End> ends) {
    List<Port<Long>> ports = new ArrayList<>();
    for (Blueprint.End end : ends) {
      Port<Long> whole =
          end.isInterleaved() ? port(type, end.port()).interleaved() : port(type, end.port());
      ports.add(end.channel() == NONE ? whole : whole.channel(end.channel()));
    }
    return ports;
  }

  /** The whole port that a channel is of. */
  private static Port<Long> port(ReactorClass type, String name) {
    return (Port<Long>) trigger(type, name);
  }

  private static Trigger trigger(ReactorClass type, String name) {
    if (Blueprint.isLifecycle(name)) {
      return Lifecycle.valueOf(name.toUpperCase(Locale.ROOT));
    }
    String[] parts = Blueprint.whole(name).split("\\.", -1);
    Object found = type.find(parts[0]).orElseThrow();
    return found instanceof Child child ? child.port(parts[1], Long.class) : (Trigger) found;
  }

  private final class Real implements Script.World {
    private final ReactorClass type;
    private final Context context;

    Real(ReactorClass type, Context context) {
      this.type = type;
      this.context = context;
    }

    @Override
    public String path() {
      return context.path();
    }

    @Override
    public void log(String line) {
      lines.add(context.tag() + " " + path() + " " + line);
    }

    @Override
    public Long read(String source) {
      Trigger trigger = trigger(type, source);
      if (!context.isPresent(trigger)) {
        return null;
      }
      if (trigger instanceof Port<?> port) {
        if (context.width(port) == 1) {
          return (Long) context.get(port);
        }
        int channel = channelOf(port, source);
        return context.isPresent(port, channel) ? (Long) context.get(port, channel) : null;
      }
      return trigger instanceof Action<?> action ? (Long) context.get(action) : Long.valueOf(1);
    }

    /** Its number among all those of its port, which goes through the whole of a bank. */
    private int channelOf(Port<?> port, String name) {
      int dot = name.indexOf('.');
      int first =
          dot < 0 ? 0 : context.firstChannel(port, Blueprint.indexOf(name.substring(0, dot)));
      return first + Blueprint.indexOf(name.substring(dot + 1));
    }

    @Override
    public long get(String variable) {
      Object value = context.get((State<?>) type.find(variable).orElseThrow());
      return isPure ? ((long[]) value)[0] : (Long) value;
    }

    @Override
    public void set(String variable, long value) {
      if (isPure) {
        context.get((State<long[]>) type.find(variable).orElseThrow())[0] = value;
      } else {
        context.set((State<Long>) type.find(variable).orElseThrow(), value);
      }
    }

    @Override
    public void write(String channel, long value) {
      Port<Long> port = port(type, channel);
      if (context.width(port) == 1) {
        context.set(port, value);
      } else {
        context.set(port, channelOf(port, channel), value);
      }
    }

    @Override
    public void schedule(String action, int delay, long value) {
      context.scheduleIn((Action<Long>) trigger(type, action), delay, value);
    }

    @Override
    public void enter(int mode) {
      context.enter((Mode) scope(type, mode));
    }

    @Override
    public void stop() {
      context.requestStop();
    }

    private Mutation mutation() {
      return (Mutation) context;
    }

    private Port<Long> current(String name) {
      String[] parts = name.split("\\.", -1);
      String last = parts[parts.length - 1];
      Port<Long> whole =
          parts.length == 1
              ? port(type, name)
              : mutation().child(parts[0]).orElseThrow().port(Blueprint.whole(last), Long.class);
      return last.endsWith("]") ? whole.channel(Blueprint.indexOf(last)) : whole;
    }

    @Override
    public List<String> children() {
      return mutation().children().stream().map(Child::name).toList();
    }

    @Override
    public void create(String name, int kind) {
      mutation().create(name, classes.get(kind));
    }

    @Override
    public void delete(String name) {
      mutation().delete(mutation().child(name).orElseThrow());
    }

    @Override
    public void connect(String from, String to, int delay) {
      if (delay == NONE) {
        mutation().connect(current(from), current(to));
      } else {
        mutation().connect(current(from), current(to), Duration.ofNanos(delay));
      }
    }

    @Override
    public void disconnect(String to) {
      mutation().disconnect(current(to));
    }
  }
}
