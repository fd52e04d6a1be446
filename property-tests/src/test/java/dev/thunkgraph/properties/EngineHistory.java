package dev.thunkgraph.properties;

import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * Rounds of roots for a threaded engine. The roots of a round are in it at the same time.
 *
 * @param maxSize of an engine in memory
 */
record EngineHistory(
    Program program,
    boolean bottomUp,
    boolean keepGoing,
    boolean delaysArms,
    long maxSize,
    int threads,
    List<Round> rounds) {

  /**
   * One submission.
   *
   * @param pick chooses the definition
   * @param changes to the world that come just before it, while the earlier roots are under way
   */
  record Root(int pick, boolean isCancelled, List<Integer> changes) {}

  /**
   * Roots, and what goes wrong around them.
   *
   * @param flakiness chooses the calls that fail in this round alone; 0 for none
   * @param reopens whether the engine is closed afterwards, and a new one opened
   * @param closesEarly whether that close comes without waiting for the roots
   */
  record Round(List<Root> roots, int flakiness, boolean reopens, boolean closesEarly) {}

  static Arbitrary<EngineHistory> of(Arbitrary<Program> programs) {
    Arbitrary<Root> roots =
        Combinators.combine(Picks.below(6), Picks.oneIn(4), Picks.list(Picks.below(4), 0, 1))
            .as(Root::new);
    Arbitrary<Integer> flakiness = Picks.below(15).map(pick -> Math.max(0, pick - 9));
    Arbitrary<Round> rounds =
        Combinators.combine(Picks.list(roots, 1, 4), flakiness, Picks.oneIn(2), Picks.oneIn(3))
            .as(Round::new);
    return Combinators.combine(
            programs,
            Picks.oneIn(2),
            Picks.oneIn(2),
            Picks.oneIn(3),
            Picks.below(6).map(pick -> pick < 4 ? Long.MAX_VALUE : (pick - 4) * 4000L),
            Picks.below(4).map(n -> n + 1),
            Picks.list(rounds, 1, 4))
        .as(EngineHistory::new);
  }
}
