package dev.thunkgraph.cluster.code;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.Hash;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Thrown when an operator cannot be sent to any worker, or when one worker will not run it. */
public final class RefusedException extends Exception {
  /**
   * A worker's refusal, as it is sent.
   *
   * @param lasts whether the worker would refuse such a task again
   * @param parts of the operator's identity there, if that is the trouble
   */
  public record Notice(String reason, boolean lasts, Map<String, Hash> parts) {
    private static final int PARTS_NAMED = 3;

    /** The reason, with the parts that differ from those of {@code operator} here. */
    public String explain(Operator operator) {
      if (parts.isEmpty()) {
        return reason;
      }
      Set<String> differing = new TreeSet<>();
      Map<String, Hash> own = OperatorPayload.trueIdentity(operator).parts();
      Stream.concat(own.keySet().stream(), parts.keySet().stream())
          .filter(name -> !Objects.equals(own.get(name), parts.get(name)))
          .forEach(differing::add);
      return differing.isEmpty()
          ? reason + ": the class of an argument, or an operator that it refers to"
          : reason + ": " + String.join(", ", differing.stream().limit(PARTS_NAMED).toList());
    }
  }

  public final transient Notice notice;

  public RefusedException(String reason) {
    this(new Notice(reason, true, Map.of()));
  }

  public RefusedException(Notice notice) {
    super(notice.reason, null, false, false);
    this.notice = notice;
  }
}
