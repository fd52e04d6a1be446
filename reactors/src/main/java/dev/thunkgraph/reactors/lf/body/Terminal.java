package dev.thunkgraph.reactors.lf.body;

import dev.thunkgraph.reactors.Port;

/**
 * A port, or one channel of it, that a mutation in a {@code .lf} file can connect or disconnect.
 */
public class Terminal<T> {
  /** Stands for all the channels of a port. */
  static final int WHOLE = -1;

  final Port<T> port;
  final int channel;

  public Terminal(Port<T> port) {
    this(port, WHOLE);
  }

  Terminal(Port<T> port, int channel) {
    this.port = port;
    this.channel = channel;
  }

  /** One channel of a multiport, to connect. */
  public final Terminal<T> channel(int index) {
    return new Terminal<>(toConnect().channel(index));
  }

  final Port<T> toConnect() {
    return channel == WHOLE ? port : port.channel(channel);
  }

  @Override
  public String toString() {
    return toConnect().toString();
  }
}
