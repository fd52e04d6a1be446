package dev.thunkgraph.reactors;

/** A value on one channel of an input or output of the main reactor. */
public record PortEvent(Tag tag, String port, int channel, Object value) {
  /** An event on the port's first channel. */
  public static PortEvent of(Tag tag, Port<?> port, Object value) {
    return new PortEvent(tag, port.name, 0, value);
  }
}
