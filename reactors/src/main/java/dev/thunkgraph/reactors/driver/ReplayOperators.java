package dev.thunkgraph.reactors.driver;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.live.LiveGraph;
import dev.thunkgraph.graph.term.LoadingBody;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.identity.Fingerprints;
import dev.thunkgraph.reactors.Advance;
import dev.thunkgraph.reactors.PortEvent;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.ReactionException;
import dev.thunkgraph.reactors.Refusal;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.runtime.ExecutableProgram;
import dev.thunkgraph.reactors.runtime.RunState;
import dev.thunkgraph.reactors.state.MutableValues;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Function;

/**
 * The operators that start and advance a pure program as thunks, so that a repeated run is answered
 * from the store. Their version is a hash of the program and its parameters.
 */
public final class ReplayOperators {
  private record Request(Tag until, List<PortEvent> inputs) {}

  /** It is covered by the operators' version. */
  @NotInput private final ExecutableProgram program;

  @NotInput private final Operator1<String, Tree> start;

  /**
   * An asking operator, so that the operators which reactions apply are memoized on their own too.
   */
  @NotInput private final Asking<Request, Advance> advance;

  public ReplayOperators(ExecutableProgram program) {
    this.program = program;

    List<Object> identity = new ArrayList<>();
    identity.add(program.hashOf(program.root().layout.type).toString());
    // The hash of a class with a version leaves out the JDK's defaults, which its code may use.
    identity.add(Fingerprints.ofDefaults().hash().toString());
    for (Object parameter : program.parameters()) {
      identity.add(new MutableValues().freeze(parameter, new HashMap<>()));
    }
    Value value = Value.of(identity);
    String version =
        Digest.SHA256.hash(value.toBytes()).toString()
            + value.classes().stream().map(type -> Fingerprints.ofClass(type).hash()).toList();
    start = Operator.of("start reactor", (String name) -> start()).version(version);
    advance =
        Operator.<Request, Advance>asking("advance reactor", new AdvanceBody()).version(version);
  }

  /** Its outputs may carry records of the program's own. */
  private final class AdvanceBody
      implements Operator.Function2<dev.thunkgraph.graph.Context, Request, Advance>, LoadingBody {
    private static final long serialVersionUID = 1;

    @Override
    public Advance apply(dev.thunkgraph.graph.Context context, Request request) {
      return advance(context, request);
    }

    @Override
    public Optional<Class<?>> findClass(String name) {
      return program.classFinder().apply(name);
    }
  }

  public Thunk<Tree> startingPoint() {
    return start.call(program.root().layout.type.name);
  }

  public Thunk<Advance> from(Thunk<Tree> snapshot, Tag until, List<PortEvent> inputs) {
    return advance.apply(snapshot, Thunk.value(new Request(until, inputs)));
  }

  private RunState newRun(Function<Thunk<?>, Object> forcer) {
    Content content = Content.current();
    return new RunState(
        program,
        LiveGraph.detached(content),
        content,
        forcer,
        () -> {
          throw new ProgramException("a replay cannot consult physical time");
        },
        () -> {});
  }

  private Tree start() {
    RunState run = newRun(thunk -> thunk);
    TagStepper stepper = new TagStepper(run, null, Ticks.NEVER, null);
    run.flush();
    return stepper.snapshot();
  }

  private Advance advance(dev.thunkgraph.graph.Context context, Request request) {
    RunState run = newRun(context::get);
    List<PortEvent> outputs = new ArrayList<>();
    List<Refusal> refusals = new ArrayList<>();
    TagStepper stepper =
        new TagStepper(run, context.folder("").orElseThrow(), Ticks.NEVER, outputs::add);
    try {
      request.inputs.forEach(stepper::send);
      while (!run.hasEnded
          && stepper.findNext(stepper.root.layout.inputs > 0)
          && !stepper.isBeyond(request.until)) {
        if (Thread.currentThread().isInterrupted()) {
          throw new CancellationException();
        }
        stepper.step();
        run.flush();
        refusals.addAll(run.takeRefusals());
      }
      return new Advance(stepper.snapshot(), run.tag(), run.hasEnded, outputs, refusals);
    } catch (ReactionException e) {
      // The engine suspends an asking body by throwing an Error, which must reach the engine
      // unwrapped.
      if (e.getCause() instanceof Error error && !(error instanceof AssertionError)) {
        throw error;
      }
      throw e;
    } finally {
      run.close(stepper.root);
    }
  }
}
