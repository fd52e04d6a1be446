package dev.thunkgraph.reactors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.strategies.Engine;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which steps of pure reactors the store answers. */
@SuppressWarnings({"unchecked", "rawtypes"})
class ReuseTest {
  @TempDir static Path folder;
  private static Engine engine;
  private final Log log = new Log();

  /** Notes which bodies ran, and is no part of their identity. */
  private static final class Log {
    @NotInput private final List<String> names = Collections.synchronizedList(new ArrayList<>());

    void ran(String name) {
      names.add(name);
    }
  }

  @BeforeAll
  static void open() {
    engine = Engine.open(folder);
  }

  @AfterAll
  static void close() {
    engine.close();
  }

  /** The outputs, and then the bodies that ran. */
  private String run(ReactorClass main, UnaryOperator<Launch> settings) {
    log.names.clear();
    List<Object> outputs = new ArrayList<>();
    settings
        .apply(
            Program.of(main)
                .on(engine)
                .fast()
                .timeoutAt(1)
                .onOutput(event -> outputs.add(event.value())))
        .run();
    return outputs + " " + String.join("", log.names);
  }

  private String run(ReactorClass main) {
    return run(main, launch -> launch);
  }

  private ReactorClass stage(String name, long factor, long modulus) {
    ReactorClass stage = new ReactorClass(name).pure().version("1");
    Port<Long> in = stage.input("in", Long.class);
    Port<Long> out = stage.output("out", Long.class);
    State<List> seen = stage.state("seen", List.class, new ArrayList<>());
    Log own = log;
    stage
        .reaction(in)
        .writes(out)
        .runs(
            r -> {
              own.ran(name);
              r.get(seen).add(r.get(in));
              r.set(out, (factor * r.get(in) + r.get(seen).size()) % modulus);
            });
    return stage;
  }

  private static ReactorClass pipeline(ReactorClass... stages) {
    ReactorClass main = new ReactorClass("Main");
    Child last = main.child("s0", stages[0]);
    Port<Long> first = last.port("in", Long.class);
    main.reaction(main.timer("tick", Duration.ZERO, Duration.ofNanos(1)))
        .writes(first)
        .runs(r -> r.set(first, r.tag().time() + 1));
    for (int i = 1; i < stages.length; i++) {
      Child next = main.child("s" + i, stages[i]);
      main.connect(last.port("out", Long.class), next.port("in", Long.class));
      last = next;
    }
    main.connect(last.port("out", Long.class), main.output("out", Long.class));
    return main;
  }

  @Test
  void anEditRunsTheEditedReactorAndThoseThatThenSeeOtherValues() {
    assertThat(run(pipeline(stage("a", 1, 99), stage("b", 2, 99), stage("c", 3, 99))))
        .isEqualTo("[16, 32] abcabc");
    assertThat(run(pipeline(stage("a", 1, 99), stage("b", 2, 99), stage("c", 3, 99))))
        .isEqualTo("[16, 32] ");
    assertThat(run(pipeline(stage("a", 1, 99), stage("b", 3, 99), stage("c", 3, 99))))
        .as("with the same version")
        .isEqualTo("[22, 44] bcbc");
    assertThat(run(pipeline(stage("a", 1, 98), stage("b", 2, 99), stage("c", 3, 99))))
        .as("cut off early")
        .isEqualTo("[16, 32] aa");
    ReactorClass same = pipeline(stage("a", 1, 99), stage("b", 2, 99), stage("c", 3, 99));
    assertThat(run(same, launch -> launch.timeoutAt(2)))
        .as("from the stored state, with shutdown no longer present at the second tag")
        .isEqualTo("[16, 32, 48] abcabc");
    assertThat(run(same, launch -> launch.reuseSteps(false))).isEqualTo("[16, 32] abcabc");
  }

  @Test
  void whatAReusedStepPrintedAndItsStopRequestAreRepeated() {
    ReactorClass main = new ReactorClass("Printer").pure();
    Log own = log;
    main.reaction(main.timer("tick", Duration.ZERO, Duration.ofNanos(1)))
        .runs(
            r -> {
              own.ran("p");
              System.out.printf("é%d", 1);
              System.out.write('!');
              System.out.println(new char[] {'ü'});
              r.requestStop();
            });
    PrintStream before = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream latin = new PrintStream(printed, true, StandardCharsets.ISO_8859_1);
    System.setOut(latin);
    try {
      assertThat(List.of(run(main), run(main))).containsExactly("[] p", "[] ");
      assertThat(System.out).isSameAs(latin);
    } finally {
      System.setOut(before);
    }
    assertThat(printed.toString(StandardCharsets.ISO_8859_1).lines())
        .containsExactly("é1!ü", "é1!ü");
  }

  private ReactorClass keeping(String name, Supplier<List<Object>> objects) {
    ReactorClass main = new ReactorClass(name).pure();
    State<Object> one = main.state("one", Object.class);
    State<Object> other = main.state("other", Object.class);
    Log own = log;
    main.reaction(Lifecycle.STARTUP)
        .runs(
            r -> {
              own.ran("k");
              List<Object> two = objects.get();
              r.set(one, two.get(0));
              r.set(other, two.get(1));
            });
    return main;
  }

  @Test
  void stateThatACopyWouldNotStandForIsNotStored() {
    Map<String, Supplier<List<Object>>> cases =
        Map.of(
            "Shared", () -> Collections.nCopies(2, new ArrayList<>()),
            "Viewed",
                () -> {
                  List<Integer> list = new ArrayList<>();
                  return List.of(list, Collections.unmodifiableList(list));
                },
            "NoValue", () -> List.of(new Object(), 0));
    cases.forEach(
        (name, objects) ->
            assertThat(run(keeping(name, objects)) + run(keeping(name, objects)))
                .as(name)
                .isEqualTo("[] k[] k"));
    Supplier<List<Object>> plain = () -> List.of(new HashSet<>(List.of(1, 16)), new int[3]);
    assertThat(run(keeping("Plain", plain)) + run(keeping("Plain", plain))).isEqualTo("[] k[] ");
  }

  @Test
  void capturedStateThatChangesDuringARunIsNotTakenForWhatItWas() {
    long[] table = {0};
    ReactorClass main = new ReactorClass("Loaded");
    Port<Long> out = main.output("out", Long.class);
    long[] file = {3};
    main.reaction(Lifecycle.STARTUP).runs(r -> table[0] = file[0]);
    main.reaction(Lifecycle.STARTUP).writes(out).pure().runs(r -> r.set(out, table[0]));
    assertThat(run(main)).isEqualTo("[3] ");
    table[0] = 0;
    file[0] = 4;
    assertThat(run(main)).isEqualTo("[4] ");
  }

  /** The last reaction is not pure, so it shows what the others have left. */
  private static ReactorClass changingAPayload(boolean throughState) {
    ReactorClass main = new ReactorClass("Payload" + throughState);
    Port<Integer> out = main.output("out", Integer.class);
    State<int[]> kept = main.state("kept", int[].class, new int[1]);
    Action<int[]> later = main.action("later", int[].class);
    main.reaction(Lifecycle.STARTUP)
        .schedules(later)
        .pure()
        .runs(r -> r.schedule(later, throughState ? r.get(kept) : new int[1]));
    main.reaction(throughState ? Lifecycle.STARTUP : later)
        .pure()
        .runs(r -> (throughState ? r.get(kept) : r.get(later))[0]++);
    main.reaction(later).writes(out).runs(r -> r.set(out, r.get(later)[0]));
    return main;
  }

  @Test
  void aPayloadThatIsChangedInPlaceIsChangedInEveryRun() {
    for (boolean throughState : List.of(false, true)) {
      assertThat(run(changingAPayload(throughState)) + run(changingAPayload(throughState)))
          .isEqualTo("[1] [1] ");
    }
  }

  @Test
  void aLineIsPrintedInOnePieceSoThatParallelStepsDoNotTearIt() {
    ReactorClass main = new ReactorClass("Lines").pure();
    main.reaction(Lifecycle.STARTUP)
        .runs(
            r -> {
              System.out.println(1);
              System.out.printf("%d and %d%n", 2, 3);
            });
    List<String> pieces = new ArrayList<>();
    PrintStream before = System.out;
    System.setOut(
        new PrintStream(
            new ByteArrayOutputStream() {
              @Override
              public synchronized void write(byte[] bytes, int offset, int length) {
                pieces.add(new String(bytes, offset, length, StandardCharsets.UTF_8).strip());
              }
            },
            true,
            StandardCharsets.UTF_8));
    try {
      run(main);
      run(main);
    } finally {
      System.setOut(before);
    }
    assertThat(pieces).containsExactly("1", "2 and 3", "1", "2 and 3");
  }

  @Test
  void aParameterAndCapturedStateAreInTheKey() {
    ReactorClass main = new ReactorClass("Scaled").pure();
    Parameter<Long> factor = main.parameter("factor", Long.class, 2L);
    Port<Long> out = main.output("out", Long.class);
    long[] table = {5};
    main.reaction(Lifecycle.STARTUP).writes(out).runs(r -> r.set(out, r.get(factor) * table[0]));
    List<Object> outputs = new ArrayList<>();
    Program program = Program.of(main);
    Consumer<Program> run =
        each -> each.on(engine).fast().onOutput(event -> outputs.add(event.value())).run();
    run.accept(program);
    run.accept(Program.of(main, Map.of("factor", 3L)));
    table[0] = 7;
    run.accept(program);
    assertThat(outputs).containsExactly(10L, 15L, 14L);
  }
}
