package dev.thunkgraph.cluster;

import dev.thunkgraph.cluster.code.CodeOrigin;
import dev.thunkgraph.cluster.federation.Federate;
import dev.thunkgraph.cluster.federation.FederateProxy;
import dev.thunkgraph.cluster.ignite.Grid;
import dev.thunkgraph.cluster.session.WorkerGroup;
import dev.thunkgraph.cluster.transfer.ContentFetcher;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.reactors.Launch;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.Reactor;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.strategies.Engine;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A reactor program whose top-level children are <i>federates</i>: each runs unchanged on a worker,
 * behind the ABI. This process is the coordinator. It has the main reactor's own reactions, state
 * and mutations, and grants tags and levels.
 *
 * <pre>{@code
 * try (Federation federation = Federation.of(cluster, engine, Plant::program)) {
 *   federation.launch().fast().timeout(Duration.ofSeconds(1)).run();
 * }
 * }</pre>
 *
 * <p>Each federate has a worker to itself while there are enough. If that dies, the execution
 * fails, and can be resumed from its last checkpoint on the workers that are left.
 */
public final class Federation implements AutoCloseable {
  /** Defines the program, here and again on each worker. */
  @FunctionalInterface
  public interface Source extends Serializable {
    Program program() throws Exception;
  }

  private final WorkerGroup cluster;
  private final Engine engine;
  private final Program program;
  private final Source source;
  private final CodeOrigin codeOrigin;
  private final ContentFetcher fetcher;
  private final List<FederateProxy> federates = new CopyOnWriteArrayList<>();

  private Federation(
      Cluster cluster, Engine engine, Program program, Source source, CodeOrigin codeOrigin) {
    Digest digest = engine.store().digest();
    this.cluster = cluster.group.where(node -> node.digest() == digest);
    this.engine = engine;
    this.program = program;
    this.source = source;
    this.codeOrigin = codeOrigin;
    this.fetcher = this.cluster.session().fetcherInto(engine.store().contents());
    this.cluster.session().contentServer().add(engine.store().contents());
  }

  /**
   * The federation of a program that is defined in Java.
   *
   * @param engine the coordinator's, whose store takes the checkpoints
   */
  public static Federation of(Cluster cluster, Engine engine, Source source) throws Exception {
    return new Federation(cluster, engine, source.program(), source, CodeOrigin.of(source));
  }

  /** The federation of a program file, with values for its main reactor's parameters. */
  public static Federation of(
      Cluster cluster, Engine engine, ProgramFile file, Map<String, ?> arguments) {
    String name = file.name();
    byte[] json = file.json();
    Map<String, ?> given = new HashMap<>(arguments);
    Source source =
        () ->
            ProgramFile.parse(name, json, Thread.currentThread().getContextClassLoader())
                .program(given);
    return new Federation(
        cluster,
        engine,
        file.program(arguments),
        source,
        new CodeOrigin(file.loader(), Optional.empty()));
  }

  /** The coordinator's copy of the program. */
  public Program program() {
    return program;
  }

  /** A launch of it, which can be set up, started and resumed as any other. */
  public Launch launch() {
    return program.on(engine).childrenBy(this::instantiate);
  }

  /** The worker of each federate that there is now, by its path. */
  public Map<String, Node> federates() {
    Map<String, Node> workers = new LinkedHashMap<>();
    federates.forEach(federate -> workers.put(federate.path(), federate.worker()));
    return workers;
  }

  private Reactor instantiate(Reactor.Host host) throws InterruptedException {
    FederateProxy federate = place(host);
    try {
      federate.start(
          new Federate.Plan(
              source::program,
              program.classes().indexOf(host.type()),
              Federate.hashOf(program, host.type()),
              host.path(),
              new LinkedHashMap<>(host.parameters()),
              host.bankIndex(),
              host.snapshot().orElse(null)));
      return federate;
    } catch (RuntimeException e) {
      federate.close();
      throw e;
    }
  }

  private synchronized FederateProxy place(Reactor.Host host) throws InterruptedException {
    cluster.awaitWorkers(1, Grid.NO_WORKER_TIMEOUT);
    Node emptiest =
        cluster.workers().stream()
            .min(
                Comparator.comparingLong(
                    node ->
                        federates.stream()
                            .filter(federate -> federate.worker().equals(node))
                            .count()))
            .orElseThrow(cluster::noWorker);
    FederateProxy federate =
        new FederateProxy(
            cluster.session().actors().newActor(emptiest, codeOrigin),
            host,
            fetcher,
            federates::remove);
    federates.add(federate);
    return federate;
  }

  /** Ends the federates of any execution that is still open. */
  @Override
  public void close() {
    federates.forEach(FederateProxy::close);
    cluster.session().contentServer().remove(engine.store().contents());
  }
}
