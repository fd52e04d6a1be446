package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class StrategyTest {
  final Runs runs = new Runs();
  final Operator1<String, String> say =
      Operator.of("say", (String text) -> runs.note(text, text)).version("1");

  private static Engine hedging(Duration delay) {
    Strategy strategy =
        new Strategy() {
          @Override
          public Duration delay(Application<?> race, int arm) {
            return delay.multipliedBy(arm);
          }

          @Override
          public boolean endsEarly(Operator operator) {
            return true;
          }
        };
    return Engine.builder().strategy(strategy).threads(2).build();
  }

  @Test
  void aDelayedArmNeverStartsIfTheFirstWinsAndAtOnceIfThatFails() {
    try (Engine engine = hedging(Duration.ofDays(1))) {
      assertThat(engine.force(Thunk.any(List.of(say.call("first"), say.call("second")))))
          .isEqualTo("first");
      assertThat(
              engine.force(
                  Thunk.any(List.of(RaceTest.REFUSE.call("no"), say.call("b"), say.call("c")))))
          .isEqualTo("b");
      assertThat(runs.take()).containsExactly("first", "b");
    }
  }

  @Test
  void aDelayedArmStartsWhenItsTimeHasCome() {
    try (Engine engine = hedging(Duration.ofMillis(1))) {
      assertThat(engine.force(Thunk.any(List.of(new Gate("stuck").thunk(), say.call("second")))))
          .isEqualTo("second");
    }
  }

  @Test
  void shortCircuitingStartsTheNearestArmFirstAndBottomUpTheLongestPath() {
    Operator1<String, String> far =
        Operator.of("far", (String text) -> runs.note("far", text)).version("1");
    Operator1<String, String> after = Operator.of("after", (String text) -> text + "!");
    for (Strategy strategy : List.of(Strategy.shortCircuiting(), Strategy.bottomUp())) {
      try (Engine engine = Engine.builder().strategy(strategy).threads(1).build()) {
        Thunk<String> longArm = after.apply(after.apply(far.call("x")));
        engine.force(Thunk.any(List.of(longArm, say.call("near"))));
      }
      assertThat(runs.take()).startsWith(strategy == Strategy.bottomUp() ? "far" : "near");
    }
  }
}
