package dev.thunkgraph.reactors.runtime;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.live.LiveComputations;
import dev.thunkgraph.graph.live.LiveGraph;
import dev.thunkgraph.graph.memo.StoredSteps;
import dev.thunkgraph.graph.steps.StepTally;
import dev.thunkgraph.graph.steps.StructureEdit;
import dev.thunkgraph.reactors.Firing;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.ReactionException;
import dev.thunkgraph.reactors.Reactor;
import dev.thunkgraph.reactors.Refusal;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.plan.ClassLayout;
import dev.thunkgraph.reactors.plan.LayoutChecker;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The state that all instances of one execution share: the present tag, physical time, the memory
 * budget, events posted by other threads, and the pending updates of the engine's graph. The
 * methods that instances call during a tag are thread-safe.
 */
public final class RunState {
  /** About the size of a processor's last-level cache. */
  private static final long CACHE_BYTES = 16 << 20;

  public final ExecutableProgram program;
  public final LiveGraph graph;
  public final Content content;
  public final Function<Thunk<?>, Object> forcer;
  public final LongSupplier physicalTime;
  final SlabAllocator cellAllocator = new SlabAllocator();

  /** Wakes the thread that drives the run, when another thread has posted something. */
  private final Runnable wakeUp;

  @Nullable ParallelSteps parallelSteps;

  /** See {@link DeadlineQueue}. Null unless the program has deadlines. */
  final @Nullable Queue<DeadlineQueue> staleDeadlines;

  final WatchdogTimer watchdogs = new WatchdogTimer(this);

  /** If set, a checkpoint may be of an edited program, and this is told what differs. */
  public @Nullable Consumer<String> onChange;

  public @Nullable Consumer<Firing> tracer;

  /** How many bytes the record of the engine's run may take; 0 if it has none. */
  final long recordLimit;

  /** Null unless steps are recorded, and until the instances have been restored. */
  public @Nullable StepRecorder recorder;

  @Nullable StepReuse reuse;
  private boolean recordsSteps;
  private final Map<ClassLayout, ClassProfile> profiles = new LinkedHashMap<>();

  /** The declared wires of each layout, if they are the same for all its instances. */
  private final Map<ClassLayout, List<StructureEdit>> wires = new HashMap<>();

  /** See {@link StepTally#bounds}. */
  public final SortedMap<String, String> bounds = new TreeMap<>();

  /** If set, it instantiates every child of the root, whatever the child's class. */
  public Reactor.@Nullable Factory topLevelFactory;

  public long time;
  public long microstep;

  /** How far the root's time is behind the program's; 0 unless it is hosted. */
  public long lag;

  /**
   * Whether the instances outgrow the processor's cache, so that prefetching pays. It is only a
   * hint, so it is not volatile.
   */
  boolean exceedsCaches;

  /**
   * Whether there are rewrites, refusals, posted events or a stop request to handle between tags.
   */
  public volatile boolean needsAttention;

  public volatile boolean isStopRequested;
  public volatile boolean hasEnded;

  private record Posted(Instance instance, Runnable change) {}

  private final Queue<Posted> inbox = new ConcurrentLinkedQueue<>();

  /** The changes to the engine's graph that are still to be applied, in one batch after the tag. */
  private List<Consumer<LiveComputations>> rewrites = new ArrayList<>();

  private final List<Refusal> refusals = new ArrayList<>(0);

  /** The instance that each failure came from. Parallel steps may fail together. */
  private final IdentityHashMap<Throwable, Instance> failures = new IdentityHashMap<>(0);

  private final AtomicLong bytes = new AtomicLong();
  private final long heap = Runtime.getRuntime().maxMemory();

  public RunState(
      ExecutableProgram program,
      LiveGraph graph,
      Content content,
      Function<Thunk<?>, Object> forcer,
      LongSupplier physicalTime,
      Runnable wakeUp) {
    this.program = program;
    this.graph = graph;
    this.content = content;
    this.forcer = forcer;
    this.physicalTime = physicalTime;
    this.wakeUp = wakeUp;
    this.recordLimit = graph.recordLimit();
    this.staleDeadlines = program.hasDeadlines() ? new ConcurrentLinkedQueue<>() : null;
  }

  /**
   * Lets independent children run on the engine's workers. A worker cannot wait for the engine, so
   * a program that applies operators stays on one thread.
   */
  public void useWorkers(boolean always, int workers) {
    if (Math.min(workers, graph.threads()) > 1 && !program.appliesOperators()) {
      parallelSteps = new ParallelSteps(graph, always, workers);
    }
  }

  /**
   * Has the effects of pure steps stored, and all steps counted, if there is a store. Call it
   * before there is an instance.
   *
   * @param records whether {@link #startRecording} is to have an effect
   * @param reuses whether the store may answer for a step
   */
  public void useStore(boolean records, boolean reuses) {
    StoredSteps steps = graph.storedSteps();
    reuse = steps == null ? null : new StepReuse(steps, program, reuses);
    recordsSteps = records && recordLimit > 0;
  }

  /** Call it once the instances are in the graph, before any tag. */
  public void startRecording(Instance root, boolean hasStarted, String note) {
    if (recordLimit > 0) {
      root.forEach(this::recordRestoredWires);
      flush();
    }
    recorder = recordsSteps ? new StepRecorder(this, root, hasStarted, note) : null;
  }

  private void recordRestoredWires(Instance instance) {
    if (instance instanceof DefinedInstance defined && defined.structure != null) {
      List<StructureEdit> restored =
          WireEdits.connecting(defined.structure.wires, instance, defined.structure.members::get);
      record(instance, live -> live.emit(new Rewrite.Wired(instance.id(), restored)));
    }
  }

  @Nullable ClassProfile profileOf(ClassLayout layout) {
    if (!recordsSteps && reuse == null) {
      return null;
    }
    synchronized (profiles) {
      ClassProfile profile =
          profiles.computeIfAbsent(
              layout, first -> new ClassProfile(profiles.size(), layout, program));
      return recordsSteps || profile.mayReuse ? profile : null;
    }
  }

  public Tag tag() {
    return new Tag(time, microstep);
  }

  /** How far a delay that counts from physical time reaches past this tag. */
  public long fromNow(long delay) {
    long due = Ticks.sum(physicalTime.getAsLong(), delay);
    return due == Ticks.NEVER ? due : Math.max(0, due - time);
  }

  boolean misses(long deadline) {
    return deadline == 0 || physicalTime.getAsLong() - time > deadline;
  }

  Reactor.@Nullable Factory factoryOf(@Nullable Instance parent, Member member) {
    boolean isTopLevel = parent != null && parent.parent == null;
    return isTopLevel && topLevelFactory != null ? topLevelFactory : member.layout.type.factory;
  }

  /**
   * Adds a new instance to the engine's graph, unless the program would nest too deep or outgrow
   * the heap.
   */
  void register(Instance instance) {
    ClassLayout layout = instance.layout;
    long before = bytes.getAndAdd(layout.ownBytes());
    if (exceedsCaches != (before > CACHE_BYTES)) {
      exceedsCaches = !exceedsCaches;
    }
    DefinedInstance parent = instance.parent;
    boolean isTooDeep = instance.depth + layout.height > LayoutChecker.MAX_DEPTH;
    boolean isElsewhere = topLevelFactory != null;
    if (isTooDeep || (!isElsewhere && before + layout.bytes > heap)) {
      throw layout.type.error(
          instance.shortPath()
              + (parent == null ? " is too large: " : " unfolds without end: ")
              + (isTooDeep
                  ? "reactors may nest " + LayoutChecker.MAX_DEPTH + " deep"
                  : "with its "
                      + layout.instances
                      + " instances the program needs about "
                      + (long) ((before + layout.bytes) / (1 << 20))
                      + " MB, and the heap has "
                      + (heap >> 20)));
    }
    String name = instance.member.name;
    List<StructureEdit> declared =
        recordLimit == 0 || layout.wires.isEmpty() ? List.of() : wiresOf(instance);
    record(
        instance,
        live -> {
          instance.id =
              live.spawn(
                  instance.number, parent == null ? null : parent.id(), name, layout.type.name);
          if (!declared.isEmpty()) {
            live.emit(new Rewrite.Wired(instance.id(), declared));
          }
        });
  }

  private List<StructureEdit> wiresOf(Instance instance) {
    ClassLayout layout = instance.layout;
    synchronized (wires) {
      List<StructureEdit> declared = wires.get(layout);
      if (declared == null) {
        declared = WireEdits.connecting(layout.wires, instance, layout.members::get);
        if (instance.parameters.length == 0
            || layout.wires.stream().allMatch(wire -> wire.delay == null)) {
          wires.put(layout, declared);
        }
      }
      return declared;
    }
  }

  void recordMutation(Instance instance, List<StructureEdit> edits) {
    if (recorder != null) {
      recorder.packer().mutated(edits);
    }
    String at = recordLimit == 0 ? "" : tag().toString();
    record(instance, live -> live.apply(new Rewrite.Mutated(instance.id(), at, edits)));
  }

  /** Takes an instance out of the graph, with all beneath it. */
  void end(Instance instance) {
    if (recorder != null && !hasEnded) {
      recorder.packer().ended(instance.number);
    }
    record(
        instance,
        live -> {
          if (recordLimit > 0) {
            instance.forEach(each -> tally(each, live));
          }
          live.end(instance.id());
        });
    instance.forEach(each -> each.hasLeftGraph = true);
  }

  private void tally(Instance instance, LiveComputations live) {
    boolean isRoot = instance.parent == null;
    if (instance.id != null
        && instance.profile != null
        && instance instanceof DefinedInstance it
        && (it.steps > 0 || isRoot)) {
      StepTally tally =
          new StepTally(
              it.steps,
              it.reusedSteps,
              program.isPure(it.layout.type),
              isRoot ? bounds : Collections.emptySortedMap());
      live.emit(new Rewrite.Tallied(instance.id, tally));
    }
  }

  /** Records the identities of the classes that have had instances. */
  private void identify(Instance root) {
    Set<ClassModel> types = new LinkedHashSet<>();
    profiles.keySet().forEach(layout -> types.add(layout.type));
    for (ClassModel type : types) {
      program
          .partsOf(type)
          .ifPresent(
              parts ->
                  record(
                      root,
                      live -> live.emit(new Rewrite.Identified(root.id(), type.name, parts))));
    }
  }

  /** Frees an instance and all beneath it, once they have left the graph and shut down. */
  void release(Instance instance) {
    instance.forEach(
        each -> {
          bytes.addAndGet(-each.layout.ownBytes());
          if (each instanceof DefinedInstance defined) {
            WatchdogSource.stopAll(defined);
          }
          if (!hasEnded) {
            each.freeCells();
          }
          if (each instanceof NativeInstance nativeInstance) {
            nativeInstance.close();
          }
        });
  }

  /** Takes all instances out of the graph, and frees them. */
  public void close(Instance root) {
    hasEnded = true;
    try {
      if (recorder != null) {
        recorder.flush();
      }
      if (recordLimit > 0) {
        identify(root);
      }
      end(root);
      flush();
    } finally {
      release(root);
    }
  }

  private void record(Instance instance, Consumer<LiveComputations> rewrite) {
    if (!instance.hasLeftGraph) {
      synchronized (this) {
        rewrites.add(rewrite);
      }
      if (!needsAttention) {
        needsAttention = true;
      }
    }
  }

  /** Applies the rewrites of the last tag. */
  public void flush() {
    if (!rewrites.isEmpty()) {
      List<Consumer<LiveComputations>> batch = rewrites;
      rewrites = new ArrayList<>(4);
      graph.rewrite(
          live -> {
            batch.forEach(rewrite -> rewrite.accept(live));
            return batch;
          });
    }
  }

  /** Wraps what a reaction or native code has thrown, and notes the instance that it ran in. */
  synchronized ReactionException failure(Instance instance, Object what, Throwable cause) {
    String message =
        what
            + " of "
            + instance.shortPath()
            + " ("
            + instance.layout.type
            + ") failed at "
            + tag()
            + ": "
            + (cause instanceof ProgramException ? cause.getMessage() : cause);
    ReactionException failure = new ReactionException(message, instance.path(), tag(), cause);
    failures.put(failure, instance);
    return failure;
  }

  /** The instance for which {@link #failure} made this exception, if it did. */
  public synchronized Optional<Instance> failedInstance(Throwable thrown) {
    return Optional.ofNullable(failures.get(thrown));
  }

  synchronized void refuse(Refusal refusal) {
    refusals.add(refusal);
    needsAttention = true;
  }

  /** The refusals of the last tag, in an order that does not depend on threads. */
  public List<Refusal> takeRefusals() {
    if (refusals.isEmpty()) {
      return List.of();
    }
    List<Refusal> taken = new ArrayList<>(refusals);
    refusals.clear();
    taken.sort(Comparator.comparing(Refusal::path));
    return taken;
  }

  public void requestStop() {
    isStopRequested = true;
    needsAttention = true;
  }

  /**
   * Queues a change to an instance's events, to be applied between tags. Any thread may call it.
   */
  public void post(Instance instance, Runnable change) {
    if (!hasEnded) {
      inbox.add(new Posted(instance, change));
      wakeDriver();
    }
  }

  public void wakeDriver() {
    needsAttention = true;
    wakeUp.run();
  }

  /**
   * Applies the changes that have been posted so far. Later ones wait, so a thread that keeps
   * posting cannot hold up the run.
   */
  public void readInbox() {
    for (int count = inbox.isEmpty() ? 0 : inbox.size(); count > 0; count--) {
      Posted posted = inbox.remove();
      if (!posted.instance.hasLeftGraph) {
        posted.change.run();
        posted.instance.notifyAncestors();
      }
    }
  }
}
