package dev.thunkgraph.properties;

import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;
import net.jqwik.api.lifecycle.AddLifecycleHook;

/** The invariants, on an execution graph that is driven by hand. */
@AddLifecycleHook(Seeded.class)
class GraphInvariantsTest {
  private static final int TRIES = 200;

  @Provide
  Arbitrary<History> histories() {
    return History.of(Programs.any());
  }

  @Property(tries = TRIES)
  void anIdNamesOneComputation(@ForAll("histories") History history) {
    Replay.check(history, new StableIds());
  }

  @Property(tries = TRIES)
  void aLazyHashEqualsAnEagerOne(@ForAll("histories") History history) {
    Replay.check(history, new EagerHashes());
  }

  @Property(tries = TRIES)
  void workIsLinearAndRewritesHashNothing(@ForAll("histories") History history) {
    Replay.check(history, new LinearWork());
  }

  @Property(tries = TRIES)
  void equalWorkRunsOnce(@ForAll("histories") History history) {
    Replay.check(history, new WorkRunsOnce());
  }

  @Property(tries = TRIES)
  void everyOrderGivesAPermittedResult(@ForAll("histories") History history) {
    Replay.check(history, new PermittedResults());
  }

  @Property(tries = TRIES)
  void noRootStalls(@ForAll("histories") History history) {
    Replay.check(history, new NoStall());
  }

  @Property(tries = TRIES)
  void workGoesOnExactlyWhileItIsDemanded(@ForAll("histories") History history) {
    Replay.check(history, new OnlyDemandedWork());
  }

  @Property(tries = TRIES)
  void aLateResultChangesNothing(@ForAll("histories") History history) {
    Replay.check(history, new LateResults());
  }

  @Property(tries = TRIES)
  void aReopenedMemoGivesRightAnswers(@ForAll("histories") History history) {
    Replay.check(history, new SoundMemo());
  }

  @Property(tries = 2_000)
  @Tag("slow")
  void allHoldAtOnceInHistoriesThatReachTheHardCases(@ForAll("histories") History history) {
    Coverage coverage = new Coverage();
    Replay.check(
        history,
        new StableIds(),
        new LinearWork(),
        new EagerHashes(),
        new WorkRunsOnce(),
        new PermittedResults(),
        new NoStall(),
        new OnlyDemandedWork(),
        new LateResults(),
        new SoundMemo(),
        coverage);
    coverage.collect();
  }
}
