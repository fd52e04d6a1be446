package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator4;
import dev.thunkgraph.graph.Operator5;
import dev.thunkgraph.graph.Operator6;
import dev.thunkgraph.graph.Thunk;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyArgumentsTest {
  static final Operator4<String, Integer, Long, Boolean, String> FOUR =
      Operator.of("four", (String a, Integer b, Long c, Boolean d) -> a + b + c + d);
  static final Operator5<String, String, String, String, String, String> FIVE =
      Operator.expanding(
          "five",
          (String a, String b, String c, String d, String e) ->
              FOUR.call(a + b + c + d + e, 1, 2L, true));
  static final Operator6<String, Integer, Integer, Integer, Integer, String, String> SIX =
      Operator.of(
          "six",
          (String a, Integer b, Integer c, Integer d, Integer e, String f) ->
              a + b + c + d + e + f);

  @TempDir Path store;

  @Test
  void argumentsArriveInOrderAndACallHasOneKeyHoweverItWasBuilt() {
    try (Engine engine = Engine.open(store)) {
      Thunk<String> inner = FIVE.call("a", "b", "c", "d", "e");
      assertThat(
              engine.force(
                  SIX.apply(
                      Thunk.value("z"),
                      Thunk.value(1),
                      Thunk.value(2),
                      Thunk.value(3),
                      Thunk.value(4),
                      inner)))
          .isEqualTo("z1234abcde12true");
    }
    try (Engine engine = Engine.open(store)) {
      assertThat(engine.force(SIX.call("z", 1, 2, 3, 4, "abcde12true")))
          .isEqualTo("z1234abcde12true");
      assertThat(engine.stats().executed()).isZero();
      assertThat(engine.force(SIX.call("z", 1, 2, 3, 4, "!"))).isEqualTo("z1234!");
    }
  }
}
