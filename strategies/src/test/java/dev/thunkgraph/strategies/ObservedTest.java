package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Outside;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.tasks.TaskRunner;
import dev.thunkgraph.hashing.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Results that are found by what their runs have read. */
class ObservedTest {
  private static final Map<String, String> WORLD = new ConcurrentHashMap<>();
  private static final AtomicInteger QUESTIONS = new AtomicInteger();
  private static final Outside.Sensor<String> SENSOR =
      Outside.sensor(
          "observed world",
          name -> {
            QUESTIONS.incrementAndGet();
            return WORLD.getOrDefault(name, "");
          });

  /** Joins one entry of a map with the world's, and reads 200 more names that all runs share. */
  private static final class Join
      implements Operator.Function2<String, Map<String, String>, String>, Observed {
    @Override
    public String apply(String name, Map<String, String> given) {
      Map<String, String> outside = new HashMap<>();
      for (int i = 0; i < 200; i++) {
        outside.put("shared " + i, "");
      }
      outside.put(name, WORLD.getOrDefault(name, ""));
      String own = given.getOrDefault(name, "");
      TaskRunner.report(
          () -> new Reads(SENSOR.name(), outside, Map.of(name, own), !own.equals("socket")));
      return own + outside.get(name);
    }

    @Override
    public UnaryOperator<String> answers(List<Value> arguments, Content content) {
      return name -> Objects.toString(((Map<?, ?>) arguments.get(1).get()).get(name), "");
    }
  }

  private static final Operator2<String, Map<String, String>, String> JOIN =
      Operator.of("join", new Join()).version("1");

  private static final Operator1<String, Map<String, String>> WITH_UNREAD =
      Operator.of("with unread", (String unread) -> Map.of("a", "1", "unread", unread));

  @TempDir Path folder;

  @BeforeEach
  void emptyTheWorld() {
    WORLD.clear();
  }

  private static long runs(Engine engine, Map<String, String> given, String expected) {
    long before = engine.stats().executed();
    assertThat(engine.force(JOIN.call("a", given))).isEqualTo(expected);
    return engine.stats().executed() - before;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyWhatWasReadCountsAndEarlierWorldsAreRemembered(boolean onDisk) {
    try (Engine engine = onDisk ? Engine.open(folder) : Engine.inMemory()) {
      assertThat(runs(engine, Map.of("a", "1"), "1")).isOne();
      assertThat(runs(engine, Map.of("a", "1", "unread", "x"), "1")).isZero();
      assertThat(runs(engine, Map.of("a", "2"), "2")).isOne();
      WORLD.put("a", "!");
      assertThat(runs(engine, Map.of("a", "1"), "1!")).isOne();
      WORLD.remove("a");
      assertThat(runs(engine, Map.of("a", "1"), "1")).isZero();
      assertThat(runs(engine, Map.of("a", "2", "unread", "y"), "2")).isZero();
      assertThat(runs(engine, Map.of("a", "socket"), "socket")).isOne();
      assertThat(runs(engine, Map.of("a", "socket"), "socket")).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noOtherCallsTraceAnswersAForgottenCall(boolean onDisk) {
    Map<String, String> neverForced = Map.of("a", "1", "unread", "x");
    try (Engine engine = onDisk ? Engine.open(folder) : Engine.inMemory()) {
      assertThat(runs(engine, Map.of("a", "1"), "1")).isOne();
      engine.forget(JOIN.call("a", neverForced));
      assertThat(runs(engine, neverForced, "1")).isOne();

      Thunk<String> ofThunk = JOIN.apply(Thunk.value("a"), WITH_UNREAD.call("y"));
      engine.forget(ofThunk);
      long before = engine.stats().executed();
      assertThat(engine.force(ofThunk)).isEqualTo("1");
      assertThat(engine.stats().executed() - before).isEqualTo(2);
    }
  }

  @Test
  void theCandidatesAreBounded() {
    try (Engine engine = Engine.open(folder)) {
      for (int i = 0; i < 9; i++) {
        WORLD.put("a", "" + i);
        assertThat(runs(engine, Map.of(), "" + i)).isOne();
      }
      WORLD.put("a", "1");
      assertThat(runs(engine, Map.of(), "1")).isZero();
      WORLD.put("a", "0");
      assertThat(runs(engine, Map.of(), "0")).isOne();
    }
  }

  @Test
  void whatRunsShareIsAskedOnce() {
    List<Thunk<String>> all = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      all.add(JOIN.call("name " + i, Map.of()));
    }
    for (int executed : new int[] {50, 0}) {
      try (Engine engine = Engine.open(folder)) {
        QUESTIONS.set(0);
        engine.force(Thunk.all(all));
        assertThat(engine.stats().executed()).isEqualTo(executed);
      }
    }
    assertThat(QUESTIONS).hasValue(200 + 50);
  }
}
