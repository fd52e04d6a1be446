package dev.thunkgraph.reactors.plan;

import dev.thunkgraph.reactors.Port;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.ConnectionModel;
import dev.thunkgraph.reactors.model.PortReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Expands a connection into one wire for each channel, and checks its widths and types. */
public final class ConnectionWiring {
  private final ClassModel owner;
  private final ConnectionModel connection;

  public ConnectionWiring(ClassModel owner, ConnectionModel connection) {
    this.owner = owner;
    this.connection = connection;
  }

  /** Each function gives the endpoints of the channels of a port on its side of the connection. */
  public List<Wire> wires(
      Function<PortReference, long[]> ofSource, Function<PortReference, long[]> ofTarget) {
    List<PortReference> sourcePorts = new ArrayList<>(connection.from().size());
    List<long[]> sources = new ArrayList<>(connection.from().size());
    for (PortReference port : connection.from()) {
      long[] channels = ofSource.apply(port);
      if (channels.length > 0) {
        sourcePorts.add(port);
        sources.add(channels);
      }
    }
    List<long[]> targets = new ArrayList<>(connection.to().size());
    for (PortReference port : connection.to()) {
      targets.add(ofTarget.apply(port));
    }
    checkWidths(width(sources), width(targets));
    List<Wire> wires = new ArrayList<>(1);
    int source = 0;
    int channel = 0;
    for (int target = 0; target < targets.size(); target++) {
      for (long endpoint : targets.get(target)) {
        checkTypes(
            sourcePorts.get(source).declaration(), connection.to().get(target).declaration());
        wires.add(
            new Wire(
                sources.get(source)[channel], endpoint, connection.delay(), connection.mode()));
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
    if (sources != targets && !(connection.repeats() && sources > 0 && targets % sources == 0)) {
      throw error(
          connection
              + " has a width of "
              + sources
              + " on the left, but "
              + targets
              + " on the right");
    }
  }

  private void checkTypes(Port<?> source, Port<?> target) {
    if (!target.type().isAssignableFrom(source.type())) {
      throw error(
          source
              + " carries "
              + source.type().getName()
              + ", but is connected to "
              + target
              + ", which takes "
              + target.type().getName());
    }
  }

  private ProgramException error(String problem) {
    return new ProgramException(connection.place() + owner + ": " + problem);
  }
}
