package dev.thunkgraph.reactors;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.Fingerprints;
import dev.thunkgraph.strategies.LiveGraph;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Function;

/** The operators that start and advance a pure program. Their identity is the program's. */
final class Advancing {
  private record Request(Tag until, List<PortEvent> inputs) {}

  /** The operators' version stands for it. */
  @NotInput private final Program program;

  @NotInput private final Operator1<String, Tree> start;

  /** It asks, so that the operators which its reactions apply are memoized by themselves too. */
  @NotInput private final Asking<Request, Advance> advance;

  Advancing(Program program) {
    this.program = program;
    Optional<String> impurity = program.impurity();
    if (impurity.isPresent()) {
      throw new ProgramException(program.main() + " cannot be replayed: " + impurity.get());
    }
    List<Object> identity = new ArrayList<>();
    identity.add(program.hashOf(program.main()).toString());
    // The hash of a class with a version leaves out the JDK's defaults, which its code may use.
    identity.add(Fingerprints.ofDefaults().hash().toString());
    for (Object parameter : program.parameters) {
      identity.add(new Mutables().freeze(parameter, new HashMap<>()));
    }
    Value value = Value.of(identity);
    String version =
        Digest.SHA256.hash(value.toBytes()).toString()
            + value.classes().stream().map(type -> Fingerprints.ofClass(type).hash()).toList();
    start = Operator.of("start reactor", (String name) -> start()).version(version);
    advance = Operator.<Request, Advance>asking("advance reactor", this::advance).version(version);
  }

  Thunk<Tree> startingPoint() {
    return start.call(program.main().name);
  }

  Thunk<Advance> from(Thunk<Tree> snapshot, Tag until, List<PortEvent> inputs) {
    return advance.apply(snapshot, Thunk.value(new Request(until, inputs)));
  }

  private Run newRun(Function<Thunk<?>, Object> forcer) {
    Content content = Content.current();
    return new Run(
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
    Run run = newRun(thunk -> thunk);
    Progression progression = new Progression(run, null, Ticks.NEVER, null);
    run.flush();
    return progression.snapshot();
  }

  private Advance advance(dev.thunkgraph.graph.Context context, Request request) {
    Run run = newRun(context::get);
    List<PortEvent> outputs = new ArrayList<>();
    List<Refusal> refusals = new ArrayList<>();
    Progression progression =
        new Progression(run, context.folder("").orElseThrow(), Ticks.NEVER, outputs::add);
    try {
      request.inputs.forEach(progression::send);
      while (!run.hasEnded
          && progression.findNext(progression.root.layout.inputs > 0)
          && !progression.isBeyond(request.until)) {
        if (Thread.currentThread().isInterrupted()) {
          throw new CancellationException();
        }
        progression.step();
        run.flush();
        refusals.addAll(run.takeRefusals());
      }
      return new Advance(progression.snapshot(), run.tag(), run.hasEnded, outputs, refusals);
    } catch (ReactionException e) {
      // The engine unwinds an asking body with an error, which must reach it as it is.
      if (e.getCause() instanceof Error error && !(error instanceof AssertionError)) {
        throw error;
      }
      throw e;
    } finally {
      run.close(progression.root);
    }
  }
}
