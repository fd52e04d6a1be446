package dev.thunkgraph.reactors.model;

import dev.thunkgraph.reactors.Port;

/**
 * Some channels of a port, as a connection names them. The port is the class's own or a child's.
 *
 * @param id that of the whole port in the class that names it; 0 if only a mutation names it
 * @param childId that of the child that has the port; 0 for the class's own port, and for a child
 *     that a mutation has created or looked up
 * @param declaredId that of the port in the class that declares it
 * @param channel the one channel that is meant, or a negative number for all of them
 * @param isInterleaved whether a bank's channels are numbered channel first, not member first
 */
public record PortReference(
    Port<?> declaration, int id, int childId, int declaredId, int channel, boolean isInterleaved) {
  @Override
  public String toString() {
    return declaration.toString();
  }
}
