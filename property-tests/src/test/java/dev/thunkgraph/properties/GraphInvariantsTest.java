package dev.thunkgraph.properties;

import java.util.Set;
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

  @Provide
  Arbitrary<History> pureHistories() {
    return History.of(Programs.pure());
  }

  @Provide
  Arbitrary<History> lookingHistories() {
    return History.of(Programs.looking());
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
  void aLookAtTheWorldRunsOnlyWhenItIsDue(@ForAll("lookingHistories") History history) {
    Replay.check(history, new LooksRunWhenDue());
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
  void allHoldAtOnceInHistoriesThatReachTheHardCases(@ForAll("pureHistories") History history) {
    checkAll(history, Coverage.Case.OF_PURE_PROGRAMS);
  }

  @Property(tries = 1_000)
  @Tag("slow")
  void allHoldAtOnceWhileTheWorldChanges(@ForAll("lookingHistories") History history) {
    checkAll(history, Coverage.Case.OF_LOOKING_PROGRAMS);
  }

  private static void checkAll(History history, Set<Coverage.Case> cases) {
    Coverage coverage = new Coverage();
    Replay.check(
        history,
        new StableIds(),
        new LinearWork(),
        new EagerHashes(),
        new WorkRunsOnce(),
        new LooksRunWhenDue(),
        new PermittedResults(),
        new NoStall(),
        new OnlyDemandedWork(),
        new LateResults(),
        new SoundMemo(),
        coverage);
    coverage.collect(cases);
  }
}
