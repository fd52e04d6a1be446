package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.live.LiveGraph;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.driver.HostedReactor;
import dev.thunkgraph.reactors.driver.ReplayOperators;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.PortModel;
import dev.thunkgraph.reactors.plan.ClassLayout;
import dev.thunkgraph.reactors.plan.LayoutChecker;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.plan.PortOrders;
import dev.thunkgraph.reactors.runtime.DefinedInstance;
import dev.thunkgraph.reactors.runtime.ExecutableProgram;
import dev.thunkgraph.reactors.runtime.RunningStep;
import dev.thunkgraph.strategies.Engine;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A main reactor that has been checked, with all the classes that it can instantiate. It never
 * changes, and any number of executions may share it.
 *
 * <pre>{@code
 * Program.of(main).on(engine).fast().timeout(Duration.ofSeconds(1)).run();
 * }</pre>
 */
public final class Program {
  final ReachableClasses classes;
  final ExecutableProgram executable = new Executable();
  private final Map<ReactorClass, ClassModel> models;
  private final LayoutChecker layouts = new LayoutChecker();
  private final ClassHashes hashes = new ClassHashes();
  private final Member root;
  private final Object[] parameters;
  private @Nullable ReplayOperators replay;

  private Program(ReactorClass main, Map<String, ?> arguments) {
    classes = new ReachableClasses(main);
    models = ModelBuilder.build(classes);
    parameters = ParameterValues.of(main, arguments, parameter -> true);
    root =
        new Member(Member.SELF, "main", layouts.of(executable.modelOf(main), parameters), null, 0);
    for (ReactorClass type : classes.all) {
      type.created().forEach(this::checkWithDefaults);
    }
  }

  /**
   * Checks a program. That takes time for each class, and none for each instance.
   *
   * @throws CausalityException for a cycle
   * @throws ProgramException for a type or width mismatch, a port with two writers, or recursion
   *     that unfolds without end
   */
  public static Program of(ReactorClass main) {
    return of(main, Map.of());
  }

  /** As {@link #of(ReactorClass)}, with values for the main reactor's parameters by name. */
  public static Program of(ReactorClass main, Map<String, ?> arguments) {
    return new Program(main, arguments);
  }

  /**
   * Checks a class that a mutation may create, at its default widths. Other widths are checked when
   * a mutation asks for them.
   */
  private void checkWithDefaults(ReactorClass type) {
    Object[] values = new Object[type.parameters.size()];
    for (Parameter<?> parameter : type.parameters) {
      if (classes.isStructural(parameter)) {
        if (parameter.byDefault == null) {
          return;
        }
        values[parameter.index] = ParameterValues.defaultOf(parameter, values);
      }
    }
    layouts.of(executable.modelOf(type), values);
  }

  public ReactorClass main() {
    return root.layout.type.declaration;
  }

  /** All its classes, the main one first. The same definitions give the same order in any JVM. */
  public List<ReactorClass> classes() {
    return classes.all;
  }

  /** How many instances it starts with. */
  public BigInteger instances() {
    return root.layout.instances;
  }

  /** About how much memory those take. */
  public double estimateBytes() {
    return root.layout.bytes;
  }

  /**
   * The causality interface of a class: for each output, the inputs that it may depend on within a
   * tag. It goes port by port, and holds for all the widths that the class has in this program.
   */
  public Map<String, Set<String>> causality(ReactorClass type) {
    Map<String, Set<String>> inputs = new LinkedHashMap<>();
    type.outputs.forEach(output -> inputs.put(output.name, new TreeSet<>()));
    for (ClassLayout layout :
        models.containsKey(type) ? layouts.of(executable.modelOf(type)) : List.<ClassLayout>of()) {
      for (int output = 0; output < layout.dependencies.length; output++) {
        PortModel port = layout.portAt(layout.inputs + output);
        int[] channels = layout.dependencies[output];
        boolean isFirst = layout.firstSlot[port.id()] == layout.inputs + output;
        if (isFirst || channels != layout.dependencies[output - 1]) {
          for (int input : channels) {
            requireNonNull(inputs.get(port.name())).add(layout.portAt(input).name());
          }
        }
      }
    }
    return inputs;
  }

  /**
   * The hash of a class: its declarations, the fingerprints of its code, and the hashes of the
   * classes that it names.
   *
   * @throws ProgramException if a body captures something that has no fingerprint
   */
  public Hash hashOf(ReactorClass type) {
    return hashes.of(type);
  }

  /**
   * Computes the hashes that a checkpoint will need. A worker does that if every class has a
   * version. A fingerprint must see the user's static fields before the program changes them.
   */
  void hashAhead(LiveGraph graph) {
    if (classes.all.stream().allMatch(type -> type.version != null)) {
      graph.offer(() -> hashes.of(main()));
      return;
    }
    try {
      var unused = hashes.of(main());
    } catch (ProgramException noFingerprint) {
      // The first checkpoint reports it.
    }
  }

  /**
   * The total port orders that the program's parents give the instances of its classes, until they
   * mutate. An order lists for each level the inputs that become known at it, and then the outputs
   * that become final.
   */
  public Map<ReactorClass, Set<List<List<String>>>> portOrders() {
    return PortOrders.beneath(root.layout);
  }

  /** Sets up a run in an engine's graph. */
  public Launch on(Engine engine) {
    return new Launch(this, engine);
  }

  /**
   * Instantiates {@code host.type()}, one of its classes, behind the ABI. The instance lives in the
   * engine's graph, and its snapshots are {@link Tree}s in the engine's store.
   */
  public Reactor host(Engine engine, Reactor.Host host) {
    if (!classes.all.contains(host.type())) {
      throw host.type().error("it is no class of the program " + main());
    }
    return new HostedReactor(
        executable,
        engine,
        host,
        ParameterValues.of(host.type(), host.parameters(), parameter -> true));
  }

  /** Why {@link #advance} is refused, if it is. */
  public Optional<String> impurity() {
    return classes.impurity();
  }

  /**
   * The thunk that runs the program from its start through a tag, with these inputs. Like any other
   * it is answered from the store the second time.
   *
   * @throws ProgramException unless all reactions are declared pure, and none can consult physical
   *     time
   */
  public Thunk<Advance> advance(Tag until, List<PortEvent> inputs) {
    return advance(replay().startingPoint(), until, inputs);
  }

  /** As {@link #advance(Tag, List)}, from a checkpoint or the snapshot of an earlier advance. */
  public Thunk<Advance> advance(Thunk<Tree> snapshot, Tag until, List<PortEvent> inputs) {
    return replay().from(snapshot, until, inputs);
  }

  private synchronized ReplayOperators replay() {
    if (replay == null) {
      Optional<String> impurity = impurity();
      if (impurity.isPresent()) {
        throw new ProgramException(main() + " cannot be replayed: " + impurity.get());
      }
      replay = new ReplayOperators(executable);
    }
    return replay;
  }

  /** This program as the runtime sees it. */
  private final class Executable implements ExecutableProgram {
    @Override
    public LayoutChecker layouts() {
      return layouts;
    }

    @Override
    public Member root() {
      return root;
    }

    @Override
    public Object[] parameters() {
      return parameters;
    }

    @Override
    public ClassModel modelOf(ReactorClass type) {
      return requireNonNull(models.get(type));
    }

    @Override
    public Hash hashOf(ClassModel type) {
      return hashes.of(type.declaration);
    }

    @Override
    public Function<String, Optional<Class<?>>> classFinder() {
      return classes.finder();
    }

    @Override
    public List<ClassLoader> generatedLoaders() {
      return classes.generatedLoaders();
    }

    @Override
    public Map<String, String> changedState() {
      return hashes.changedState();
    }

    @Override
    public List<ClassModel> classes() {
      return classes.all.stream().map(this::modelOf).toList();
    }

    @Override
    public boolean isPure(ClassModel type) {
      return type.declaration.reactions.stream().allMatch(Reaction::isDeclaredPure);
    }

    @Override
    public List<@Nullable ReactionIdentity> identitiesOf(ClassModel type) {
      return hashes.ofReactions(type.declaration);
    }

    @Override
    public Optional<SortedMap<String, Hash>> partsOf(ClassModel type) {
      return hashes.partsOf(type.declaration);
    }

    @Override
    public boolean appliesOperators() {
      return classes.applyOperators();
    }

    @Override
    public boolean hasDeadlines() {
      return classes.haveDeadlines();
    }

    @Override
    @SuppressWarnings("unchecked")
    public List<Object> handle(DefinedInstance instance, Reaction<?> handler, Tag expiry)
        throws Exception {
      WatchdogContext context = new WatchdogContext(instance, handler, expiry);
      ((Body<Context>) handler.body).run(context);
      context.close();
      return List.copyOf(context.requests);
    }

    @Override
    @SuppressWarnings("unchecked")
    public void react(
        DefinedInstance instance, Reaction<?> reaction, Body<?> body, @Nullable RunningStep step)
        throws Exception {
      Context context = new Context(instance, reaction, step);
      ((Body<Context>) body).run(context);
      context.close();
    }

    @Override
    @SuppressWarnings("unchecked")
    public void mutate(
        DefinedInstance instance, Reaction<?> mutation, Body<?> body, @Nullable RunningStep step)
        throws Exception {
      // The handler of a watchdog must not run meanwhile.
      synchronized (instance) {
        Mutation context = new Mutation(instance, mutation, step);
        ((Body<Mutation>) body).run(context);
        context.close();
        context.transaction.commit();
        if (step != null && context.transaction.isRefused()) {
          step.noteRefused();
        }
      }
    }
  }
}
