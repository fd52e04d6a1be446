package dev.thunkgraph.reactors;

import com.google.common.base.Joiner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Joins the channels of some ports, in order, to as many channels of others. */
public final class Connection {
  final ReactorClass owner;
  final int mode;
  final List<Port<?>> from;
  final List<Port<?>> to;
  @Nullable Span delay;
  boolean repeats;
  private @Nullable String place;

  Connection(
      ReactorClass owner, int mode, List<? extends Port<?>> from, List<? extends Port<?>> to) {
    this.owner = owner;
    this.mode = mode;
    this.from = List.copyOf(from);
    this.to = List.copyOf(to);
    this.from.forEach(port -> check(port, true));
    this.to.forEach(port -> check(port, false));
  }

  private void check(Port<?> port, boolean isSource) {
    owner.checkVisible(port, mode, this);
    if (port.isSource() != isSource) {
      throw owner.error(
          this
              + " cannot "
              + (isSource ? "start" : "end")
              + " at "
              + port
              + ": a connection leads from an input or a child's output, to an output or a child's"
              + " input");
    }
  }

  /** Delays each value. A delay of 0 is one microstep, and like any other it breaks a cycle. */
  public Connection after(Duration delay) {
    return after(Expression.of(delay));
  }

  public Connection after(Expression<?> delay) {
    this.delay = owner.span(delay, "the delay of " + this);
    return this;
  }

  /** Repeats the sources until every target has one. */
  public Connection repeated() {
    owner.checkOpen();
    repeats = true;
    return this;
  }

  /** Says where it is declared, for the messages of errors. */
  public Connection at(String place) {
    this.place = place + ": ";
    return this;
  }

  private ProgramException error(String problem) {
    return place == null
        ? owner.error(problem)
        : new ProgramException(place + owner + ": " + problem);
  }

  /** One wire for each channel, given where the channels of a port are. */
  List<Wire> wires(Function<Port<?>, long[]> endpoints) {
    List<Port<?>> sourcePorts = new ArrayList<>(from.size());
    List<long[]> sources = new ArrayList<>(from.size());
    for (Port<?> port : from) {
      long[] channels = endpoints.apply(port);
      if (channels.length > 0) {
        sourcePorts.add(port);
        sources.add(channels);
      }
    }
    List<long[]> targets = new ArrayList<>(to.size());
    for (Port<?> port : to) {
      targets.add(endpoints.apply(port));
    }
    checkWidths(width(sources), width(targets));
    List<Wire> wires = new ArrayList<>(1);
    int source = 0;
    int channel = 0;
    for (int target = 0; target < to.size(); target++) {
      for (long endpoint : targets.get(target)) {
        checkTypes(sourcePorts.get(source), to.get(target));
        wires.add(new Wire(sources.get(source)[channel], endpoint, delay, mode));
        if (++channel == sources.get(source).length) {
          channel = 0;
          source = (source + 1) % sources.size();
        }
      }
    }
    return wires;
  }

  private static long width(List<long[]> ports) {
    long width = 0;
    for (long[] channels : ports) {
      width += channels.length;
    }
    return width;
  }

  private void checkWidths(long sources, long targets) {
    if (sources != targets && !(repeats && sources > 0 && targets % sources == 0)) {
      throw error(
          this + " has a width of " + sources + " on the left, but " + targets + " on the right");
    }
  }

  private void checkTypes(Port<?> source, Port<?> target) {
    if (!target.type.isAssignableFrom(source.type)) {
      throw error(
          source
              + " carries "
              + source.type.getName()
              + ", but is connected to "
              + target
              + ", which takes "
              + target.type.getName());
    }
  }

  @Override
  public String toString() {
    return "the connection " + (repeats ? "(" + list(from) + ")+" : list(from)) + " -> " + list(to);
  }

  private static String list(List<Port<?>> ports) {
    return Joiner.on(", ").join(ports);
  }
}
