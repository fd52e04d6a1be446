package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.StoreCheck;
import java.util.List;

/**
 * A {@linkplain Engine.Builder#check check} has found stored results that running again does not
 * give. They have been {@linkplain Engine#forget forgotten}.
 */
public final class CheckException extends RuntimeException {
  private static final int SHOWN = 10;
  private static final int VALUE_WIDTH = 80;

  CheckException(List<StoreCheck.Difference> differences) {
    super(describe(differences));
  }

  /** What lies above a wrong result differs too, so only the likely causes are named. */
  private static String describe(List<StoreCheck.Difference> all) {
    List<StoreCheck.Difference> ofRuns =
        all.stream().filter(StoreCheck.Difference::isOfRun).toList();
    List<StoreCheck.Difference> causes = ofRuns.isEmpty() ? all.subList(0, 1) : ofRuns;
    StringBuilder text = new StringBuilder("the check failed: ");
    for (StoreCheck.Difference each : causes.subList(0, Math.min(SHOWN, causes.size()))) {
      text.append(each.name())
          .append(" gave ")
          .append(each.fresh().toString(VALUE_WIDTH))
          .append(", but the store had ")
          .append(each.stored().toString(VALUE_WIDTH))
          .append("; ");
    }
    if (causes.size() > SHOWN) {
      text.append(causes.size() - SHOWN).append(" more differ; ");
    }
    return text.append("what was wrong has been dropped. An operator that reads more than its")
        .append(" arguments must read through Outside, or be uncached()")
        .toString();
  }
}
