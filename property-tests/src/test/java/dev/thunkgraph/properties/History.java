package dev.thunkgraph.properties;

import dev.thunkgraph.graph.Operator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * What the owner of a graph does, in order. A step that has nothing to act on is skipped, so any
 * list of steps is a history. Whenever no root is unfinished, one is added.
 *
 * @param seed picks the arms to defer, and orders the work that is left after the last step
 */
record History(
    Program program,
    boolean bottomUp,
    boolean keepGoing,
    boolean hasMemo,
    Habits habits,
    List<Step> steps,
    int seed) {

  /**
   * How the owner treats its graph.
   *
   * @param answersLate whether look-ups, keys and decisions wait their turn as operators do
   * @param savesLate whether the memo learns only at a step that saves
   * @param room the bytes of finished work that a step that forgets may leave
   */
  record Habits(boolean answersLate, boolean savesLate, boolean defersArms, long room) {
    static Arbitrary<Habits> any() {
      List<Long> rooms = List.of(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, 3000L, 900L, 0L);
      return Combinators.combine(
              Picks.oneIn(3),
              Picks.oneIn(3),
              Picks.oneIn(4),
              Picks.below(rooms.size()).map(rooms::get))
          .as(Habits::new);
    }

    boolean forgets() {
      return room != Long.MAX_VALUE;
    }
  }

  enum Action {
    ADD(3),
    OPEN(4),
    OPEN_ALL(3),
    START(6),
    /** Lets the graph choose the task to start. */
    NEXT(4),
    /** Runs a task that has started, and keeps its outcome for a later step. */
    RUN(4),
    /** Delivers what a running task's operator returns or throws. */
    FINISH(8),
    /** Starts and finishes a few tasks. */
    WORK(8),
    /** Fails a running task that might have succeeded, and will next time. */
    FAIL(2),
    RETRY(1),
    RELEASE(2),
    /**
     * Delivers its own outcome, or a wrong one, for a task that is cancelled, replaced or
     * delivered.
     */
    DELIVER_LATE(3),
    ASK_HASH(6),
    UNTANGLE(1),
    /** Opens an arm that was deferred, whose race may be over. */
    OPEN_ARM(2),
    /** Changes a cell of the world. */
    CHANGE(3),
    /** Moves the clock. */
    TICK(1),
    /** Lets the memo catch up, and tells the graph so. */
    SAVE(2),
    /** Has the graph forget the finished work that does not fit its room, or all of it. */
    FORGET(3),
    /** Starts a finished root again, as the engine does when its content is missing. */
    REWIND(1),
    /** Starts a new graph on the memo as it is, without its latest results, or with gaps. */
    REOPEN(1);

    private final int weight;

    Action(int weight) {
      this.weight = weight;
    }
  }

  /** {@code pick} chooses among the things that the action can apply to. */
  record Step(Action action, int pick) {
    @Override
    public String toString() {
      return action + " " + pick;
    }
  }

  static Arbitrary<History> of(Arbitrary<Program> programs) {
    Arbitrary<List<Step>> steps =
        Arbitraries.oneOf(
            stepsFavouring(),
            stepsFavouring(Action.START, Action.OPEN_ALL),
            stepsFavouring(Action.ADD, Action.FAIL, Action.START),
            stepsFavouring(Action.ADD, Action.RELEASE),
            stepsFavouring(Action.ADD, Action.REWIND),
            stepsFavouring(Action.WORK, Action.REOPEN),
            stepsFavouring(Action.ADD, Action.WORK, Action.CHANGE, Action.FORGET));
    return Combinators.combine(
            programs,
            Picks.oneIn(3),
            Picks.oneIn(3),
            Picks.oneIn(2),
            Habits.any(),
            steps,
            Picks.below(1000))
        .as(History::new);
  }

  private static Arbitrary<List<Step>> stepsFavouring(Action... favourites) {
    List<Action> actions = new ArrayList<>();
    for (Action action : Action.values()) {
      actions.addAll(
          Collections.nCopies(
              action.weight + (List.of(favourites).contains(action) ? 8 : 0), action));
    }
    return Picks.list(
        Combinators.combine(Picks.below(actions.size()).map(actions::get), Picks.below(60))
            .as(Step::new),
        0,
        100);
  }

  boolean defers(int arm) {
    return habits.defersArms() && (seed >> arm) % 2 == 1;
  }

  boolean endsEarly(Operator operator) {
    return operator.kind() == Operator.Kind.SHORT_CIRCUITING ? !bottomUp : !keepGoing;
  }
}
