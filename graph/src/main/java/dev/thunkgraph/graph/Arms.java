package dev.thunkgraph.graph;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The graph's side of a race, a branch or an attempt. Its {@link Verdict} is the tasks' side. */
final class Arms {
  final Verdict verdict;

  /** The arms that the policy has left unopened. */
  final BitSet deferred = new BitSet(0);

  /** The outcomes that the verdict has yet to be shown. */
  List<Verdict.Arrival> arrived = new ArrayList<>(1);

  boolean isDecided;

  /** How many arms were unfinished when {@link Starvation} last looked. */
  int lastSeenWaiting;

  Arms(Application<?> thunk) {
    verdict = new Verdict(thunk);
  }

  List<Verdict.Arrival> takeArrived() {
    List<Verdict.Arrival> taken = arrived;
    arrived = new ArrayList<>(1);
    return taken;
  }
}
