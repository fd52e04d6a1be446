package dev.thunkgraph.reactors;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A causality cycle: some ports depend on each other within a tag, so their reactions cannot be
 * ordered.
 */
public final class CausalityException extends ProgramException {
  private final String reactor;
  private final List<String> ports;
  private final ArrayList<CausalityException> others = new ArrayList<>();

  /** The index of the mode that it is in, if the class has modes. */
  final int mode;

  /**
   * Reports a cycle in a class.
   *
   * @param mode the index of the mode that has it; ignored if the class has no modes
   * @param ports those on the cycle, in its order
   */
  public CausalityException(ReactorClass reactor, int mode, List<String> ports) {
    super(
        reactor.place
            + reactor
            + ": a causality cycle"
            + (reactor.modes.isEmpty() ? "" : " in mode " + reactor.modes.get(mode))
            + ": "
            + String.join(" -> ", ports)
            + " -> "
            + ports.get(0)
            + ". Put a delay on one of its connections, or reorder the reactions");
    this.reactor = reactor.name;
    this.mode = mode;
    this.ports = List.copyOf(ports);
  }

  /** This cycle, and then others that the class has, in any of its modes. */
  public List<CausalityException> cycles() {
    return Stream.concat(Stream.of(this), others.stream()).toList();
  }

  /** Adds to {@link #cycles} those that it does not have yet. */
  public void addCycles(List<CausalityException> more) {
    for (CausalityException cycle : more) {
      if (cycles().stream()
          .noneMatch(it -> it.mode == cycle.mode && it.ports.equals(cycle.ports))) {
        others.add(cycle);
      }
    }
  }

  /** The class whose children the ports belong to. */
  public String reactor() {
    return reactor;
  }

  /** The ports on the cycle, in its order, as {@code child.port}. */
  public List<String> ports() {
    return ports;
  }
}
