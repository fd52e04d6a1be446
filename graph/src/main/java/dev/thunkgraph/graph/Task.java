package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.List;

/**
 * One piece of work that a graph has handed out: as a rule, one execution of an operator on
 * resolved arguments. The graph takes its outcome only while it is the current task of its
 * computation, so a late or repeated outcome changes nothing. Only a graph makes tasks.
 */
public interface Task {
  /** What a task is for. */
  enum Kind {
    /** Runs an operator. */
    RUN,
    /** Shows a decider the arms that have finished. */
    DECIDE,
    /** Works out the key of a call whose arguments are too large to compare. */
    KEY,
    /** Asks the memo, or checks whether an earlier result still holds. */
    LOOK_UP
  }

  Kind kind();

  ComputationId id();

  /** The thunk as it was built, whose arguments may be other thunks. */
  Application<?> thunk();

  Operator operator();

  /** The values that the operator is to run on. */
  List<Value> arguments();

  /** The hash of the thunk with its arguments resolved. */
  Hash key();

  /** How many tries came before this one. */
  int retried();

  /**
   * Does the work on this thread. An operator that asks, or that reads or creates content, needs an
   * engine. One that reads the outside must run on the thread that owns the graph.
   *
   * @return what to give {@link ExecutionGraph#reduce}
   */
  Thunk<?> run() throws Exception;
}
