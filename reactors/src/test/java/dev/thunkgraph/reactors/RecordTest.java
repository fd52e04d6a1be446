package dev.thunkgraph.reactors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.Verification;
import dev.thunkgraph.strategies.Engine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@link ReactorHistory} tells of a run. */
class RecordTest {
  @TempDir Path folder;
  private Engine engine;

  @BeforeEach
  void open() {
    engine = Engine.open(folder.resolve("store"));
  }

  @AfterEach
  void close() {
    engine.close();
  }

  private ReactorHistory history() {
    engine.live().publish();
    return ReactorHistory.latest(engine.store());
  }

  private ReactorHistory run(Program program, long timeout) {
    program.on(engine).fast().timeoutAt(timeout).run();
    return history().replayingWith(() -> program);
  }

  private static List<String> lines(List<?> items) {
    return items.stream().map(Object::toString).toList();
  }

  private static List<String> steps(ReactorHistory history, String path) {
    return lines(history.lastSteps(path, Tag.ZERO, ReactorHistory.END, 100));
  }

  private static List<String> variables(ReactorHistory history, long time, String path) {
    return lines(history.at(new Tag(time, Long.MAX_VALUE), path).instances().get(0).variables());
  }

  private static Timer everyTick(Scope scope) {
    return scope.timer("tick", Duration.ZERO, Duration.ofNanos(1));
  }

  /** A source that sends the time, through a delay of 2, to a sum. */
  private static ReactorClass summing() {
    ReactorClass source = new ReactorClass("Source");
    Port<Long> out = source.output("out", Long.class);
    source.reaction(everyTick(source)).writes(out).runs(r -> r.set(out, r.tag().time()));
    ReactorClass sum = new ReactorClass("Sum");
    Port<Long> in = sum.input("in", Long.class);
    State<Long> total = sum.state("total", Long.class, 0L);
    State<String> name = sum.state("name", String.class, "");
    sum.reaction(Lifecycle.STARTUP).runs(r -> r.set(name, "started"));
    sum.reaction(in).runs(r -> r.set(total, r.get(total) + r.get(in)));
    ReactorClass main = new ReactorClass("Main");
    main.connect(main.child("source", source).port(out), main.child("sum", sum).port(in))
        .after(Duration.ofNanos(2));
    return main;
  }

  @Test
  void whyFollowsAValueThroughVariablesDelaysAndTimers() {
    ReactorHistory history = run(Program.of(summing()), 9);
    assertThat(lines(history.why("main.sum.total", new Tag(3, 0), 20)))
        .containsExactly(
            "(3 ns, 0) main.sum reaction 2 on in: total = 1",
            "(3 ns, 0) main.sum delayed wire from main.source.out: in = 1",
            "(2 ns, 0) main.sum reaction 2 on in: total = 0",
            "(2 ns, 0) main.sum delayed wire from main.source.out: in = 0",
            "(1 ns, 0) main.source reaction 1 on tick: out = 1",
            "(1 ns, 0) main.source timer tick",
            "(0 s, 0) main.sum initial value: total = 0",
            "(0 s, 0) main.source reaction 1 on tick: out = 0",
            "(0 s, 0) main.source timer tick");
    assertThatThrownBy(() -> history.why("main.sum.nothing", ReactorHistory.END, 1))
        .hasMessage("main.sum has no nothing, only [in, total, name]");
  }

  @Test
  void aLongRunIsReadAcrossItsSegments() {
    ReactorHistory history = run(Program.of(summing()), 15_000);
    for (long time : List.of(2L, 7_000L, 15_000L)) {
      assertThat(variables(history, time, "main.sum"))
          .containsExactly("total = " + (time - 1) * (time - 2) / 2, "name = \"started\"");
    }
    assertThat(lines(history.why("main.sum.name", ReactorHistory.END, 5)))
        .containsExactly("(0 s, 0) main.sum reaction 1 on startup: name = \"started\"");
    // Each addition has four links, of which two lie two tags earlier.
    assertThat(history.why("main.sum.total", ReactorHistory.END, Integer.MAX_VALUE))
        .hasSize(4 * 14_999 + 1);
  }

  @Test
  void aRunThatOutgrowsItsRecordKeepsTheLatestSteps() {
    engine.close();
    engine = Engine.builder().store(folder.resolve("small")).maxSize(16 << 20).build();
    ReactorHistory history = run(Program.of(summing()), 80_000);
    long start = history.start().orElseThrow().time();
    assertThat(start).isBetween(10_000L, 70_000L);
    assertThat(variables(history, start + 1, "main.sum"))
        .containsExactly("total = " + start * (start - 1) / 2, "name = \"started\"");
    assertThat(variables(history, 80_000, "main.sum").get(0))
        .isEqualTo("total = " + 79_999L * 79_998 / 2);
    assertThatThrownBy(() -> history.at(new Tag(start - 1, 0), "main"))
        .isInstanceOf(HistoryException.class)
        .hasMessageContaining("begins after");
    assertThat(lines(history.why("main.sum.name", ReactorHistory.END, 5)))
        .singleElement()
        .asString()
        .endsWith("before the record: name = \"started\"");
    assertThat(engine.store().runs().head(1).bytes()).isLessThanOrEqualTo(2 << 20);

    List<Long> parts = engine.store().runs().partsOf(1);
    engine.close();
    engine = Engine.open(folder.resolve("small"));
    Verification verified = engine.store().upkeep().verify();
    assertThat(List.of(verified.runs(), (long) verified.problems().size())).containsExactly(1L, 0L);
    assertThat(engine.store().runs().drop(1)).isTrue();
    assertThat(parts).isNotEmpty().allMatch(part -> engine.store().runs().head(part) == null);
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  private static ReactorClass collecting(String name, AtomicInteger runs) {
    ReactorClass type = new ReactorClass(name);
    Port<Long> in = type.input("in", Long.class);
    State<List> seen = type.state("seen", List.class, new ArrayList<>());
    Counter counter = new Counter(runs);
    type.reaction(in)
        .runs(
            r -> {
              counter.add();
              r.get(seen).add(r.get(in));
            });
    return type;
  }

  private static final class Counter {
    @NotInput private final AtomicInteger runs;

    Counter(AtomicInteger runs) {
      this.runs = runs;
    }

    void add() {
      runs.incrementAndGet();
    }
  }

  @Test
  void atReplaysTheMutableStateOfPureReactorsAndOfNoOthers() {
    AtomicInteger effects = new AtomicInteger();
    ReactorClass main = new ReactorClass("Main");
    Port<Long> pure =
        main.child("pure", collecting("Pure", new AtomicInteger()).pure()).port("in", Long.class);
    Port<Long> impure = main.child("impure", collecting("Impure", effects)).port("in", Long.class);
    main.reaction(everyTick(main))
        .writes(pure, impure)
        .runs(
            r -> {
              r.set(pure, (long) effects.get());
              r.set(impure, 0L);
            });
    ReactorHistory history = run(Program.of(main), 5);
    assertThat(variables(history, 2, "main.pure")).containsExactly("seen = [0, 1, 2]");
    assertThat(variables(history, 2, "main.impure")).containsExactly("seen: not recorded");
    assertThat(effects).hasValue(6);
    assertThat(variables(history(), 2, "main.pure"))
        .as("without the program")
        .containsExactly("seen: not recorded");
  }

  @Test
  void aReplayedStepSeesAnActionThatIsOnlyAmongItsEffects() {
    ReactorClass main = new ReactorClass("Main").pure();
    State<int[]> met = main.state("met", int[].class, new int[1]);
    Action<Boolean> again = main.action("again", Boolean.class).delay(Duration.ofNanos(1));
    main.reaction(everyTick(main))
        .schedules(again)
        .runs(
            r -> {
              r.get(met)[0] += r.isPresent(again) ? 1 : 0;
              r.schedule(again);
            });
    assertThat(variables(run(Program.of(main), 3), 3, "main")).containsExactly("met = [3]");
  }

  @Test
  void aReplayedStepChangesAVariableThroughAPayload() {
    ReactorClass main = new ReactorClass("Main").pure();
    State<int[]> kept = main.state("kept", int[].class, new int[1]);
    Action<int[]> later = main.action("later", int[].class);
    main.reaction(Lifecycle.STARTUP).schedules(later).runs(r -> r.schedule(later, r.get(kept)));
    main.reaction(later).runs(r -> r.get(later)[0]++);
    assertThat(variables(run(Program.of(main), 1), 1, "main")).containsExactly("kept = [1]");
  }

  /** A class whose variable gets what {@code seen} makes of the input that {@code sent} gives. */
  private String replayed(Supplier<Object> sent, ToIntFunction<Object> seen, Runnable afterwards) {
    ReactorClass pure = new ReactorClass("Pure").pure();
    Port<Object> in = pure.input("in", Object.class);
    State<int[]> kept = pure.state("kept", int[].class, new int[1]);
    pure.reaction(in).runs(r -> r.get(kept)[0] = seen.applyAsInt(r.get(in)));
    ReactorClass main = new ReactorClass("Main");
    Port<Object> port = main.child("pure", pure).port(in);
    main.reaction(Lifecycle.STARTUP).writes(port).runs(r -> r.set(port, sent.get()));
    ReactorHistory history = run(Program.of(main), 1);
    afterwards.run();
    return variables(history, 1, "main.pure").get(0);
  }

  @Test
  void aStepIsNotReplayedIfItWouldSeeSomethingElse() {
    ToIntFunction<Object> first = set -> (Integer) ((Set<?>) set).iterator().next();
    assertThat(replayed(() -> new HashSet<>(List.of(1, 16)), first, () -> {}))
        .isEqualTo("kept = [16]");
    Supplier<Object> roomy =
        () -> {
          Set<Integer> set = new HashSet<>(1024);
          set.addAll(List.of(1, 16));
          return set;
        };
    assertThat(replayed(roomy, first, () -> {})).isEqualTo("kept = [1]");
    int[] table = {0};
    assertThat(replayed(() -> table[0] = 7, unused -> table[0], () -> table[0] = 0))
        .isEqualTo("kept: not recorded");
  }

  @Test
  void aDeletedInstanceIsThereAtTheTagsOfItsLife() {
    ReactorClass worker = new ReactorClass("Worker");
    State<Long> age = worker.state("age", Long.class, 0L);
    worker.reaction(everyTick(worker)).runs(r -> r.set(age, r.get(age) + 1));
    ReactorClass main = new ReactorClass("Main");
    main.mutation(main.timer("birth", Duration.ofNanos(1), Duration.ZERO))
        .creates(worker)
        .runs(m -> m.create("w", worker));
    main.mutation(main.timer("death", Duration.ofNanos(3), Duration.ZERO))
        .runs(m -> m.delete(m.child("w").orElseThrow()));
    ReactorHistory history = run(Program.of(main), 5);
    assertThat(steps(history, "main"))
        .containsExactly(
            "(1 ns, 0) main mutation 1 on birth: create Worker w",
            "(1 ns, 0) main.w reaction 1 on tick: age = 1",
            "(2 ns, 0) main.w reaction 1 on tick: age = 2",
            "(3 ns, 0) main mutation 2 on death: delete w");
    assertThat(variables(history, 2, "main.w")).containsExactly("age = 2");
    assertThat(history.at(new Tag(3, 0), "main.w").instances().get(0).isDeleted()).isTrue();
    assertThatThrownBy(() -> history.at(new Tag(5, 0), "main.w"))
        .hasMessageContaining("no instance main.w at (5 ns, 0)");
  }

  @Test
  void aStepThatThrowsIsTheLastOnRecord() {
    ReactorClass main = new ReactorClass("Main");
    State<Long> share = main.state("share", Long.class, 0L);
    main.reaction(everyTick(main)).runs(r -> r.set(share, 6 / (1 - r.tag().time())));
    assertThatThrownBy(() -> run(Program.of(main), 5)).isInstanceOf(ReactionException.class);
    assertThat(steps(history(), "main"))
        .containsExactly(
            "(0 s, 0) main reaction 1 on tick: share = 6",
            "(1 ns, 0) main reaction 1 on tick: throws");
  }

  @Test
  void valuesFromOutsideAndVariablesPastTheSixtyFourthAreRecorded() {
    ReactorClass main = new ReactorClass("Main");
    Port<int[]> in = main.input("in", int[].class);
    Action<String> news = main.physicalAction("news", String.class);
    List<State<Integer>> all =
        IntStream.range(0, 70).mapToObj(i -> main.state("v" + i, Integer.class, -i)).toList();
    main.reaction(in, news).runs(r -> r.set(all.get(69), r.get(all.get(68)) + 1));
    try (Execution execution =
        Program.of(main).on(engine).shell(Shell.fast().withClock(() -> 0)).start()) {
      execution.send(new PortEvent(Tag.ZERO, "in", 0, new int[] {4, 2}));
      execution.step();
      execution.inlet("main", news).schedule("hello");
      execution.step();
    }
    assertThat(lines(history().why("main.v69", Tag.ZERO, 5)))
        .containsExactly(
            "(0 s, 0) main reaction 1 on in: v69 = -67",
            "(0 s, 0) main from outside: in = [4, 2]",
            "(0 s, 0) main initial value: v68 = -68");
    assertThat(lines(history().why("main.news", ReactorHistory.END, 5)))
        .containsExactly(
            "(0 s, 1) main action: news = \"hello\"",
            "(0 s, 0) main from outside: news = \"hello\"");
  }

  @Test
  void aResumedExecutionBeginsItsRecordAtItsCheckpoint() {
    Program program = Program.of(summing());
    try (Execution first = program.on(engine).fast().recordSteps(false).start()) {
      first.advanceTo(new Tag(4, 0));
      Tree checkpoint = first.checkpoint();
      assertThatThrownBy(this::history).isInstanceOf(HistoryException.class);
      try (Execution second = program.on(engine).fast().resume(checkpoint)) {
        second.step();
      }
    }
    assertThat(history().start()).contains(new Tag(4, 0));
    assertThat(variables(history(), 4, "main.sum").get(0)).isEqualTo("total = 3");
    assertThat(variables(history(), 5, "main.sum").get(0)).isEqualTo("total = 6");
  }
}
