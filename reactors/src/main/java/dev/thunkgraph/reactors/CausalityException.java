package dev.thunkgraph.reactors;

import java.util.List;

/**
 * A causality cycle: some ports depend on each other within a tag, so their reactions cannot be
 * ordered.
 */
public final class CausalityException extends ProgramException {
  private final String reactor;
  private final List<String> ports;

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

  /** The class whose children the ports belong to. */
  public String reactor() {
    return reactor;
  }

  /** The ports on the cycle, in its order, as {@code child.port}. */
  public List<String> ports() {
    return ports;
  }
}
