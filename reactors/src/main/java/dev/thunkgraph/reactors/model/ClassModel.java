package dev.thunkgraph.reactors.model;

import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.Reactor;
import dev.thunkgraph.reactors.ReactorClass;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A reactor class in the form that planning and running read. It is filled in while its program is
 * checked, and never changes afterwards.
 *
 * <p>Each parameter, port, variable, timer, action and child has an id that is unique in its class.
 * A mode is given by its index in {@link #modes}, or as {@link ModeModel#NONE}.
 */
public final class ClassModel {
  /** The output may depend on these inputs within a tag. All are given by their ids. */
  public record Dependency(int output, List<Integer> inputs) {}

  /** The object on which the user declared the class. */
  public final ReactorClass declaration;

  public final String name;

  /** The start of its error messages: where it is declared, or the empty string. */
  public final String place;

  /** Null unless the class is native. */
  public final Reactor.@Nullable Factory factory;

  public final int initialMode;

  /** Every id is less than this. */
  public final int idLimit;

  public final List<ParameterModel> parameters = new ArrayList<>();
  public final List<PortModel> inputs = new ArrayList<>();
  public final List<PortModel> outputs = new ArrayList<>();
  public final Map<String, PortModel> portsByName = new HashMap<>();

  /** Its own ports, and those ports of its children that it names. */
  public final List<PortReference> namedPorts = new ArrayList<>();

  public final List<StateModel> variables = new ArrayList<>();
  public final List<EventModel> events = new ArrayList<>();

  /** By name, in the order of their declaration. */
  public final Map<String, ChildModel> children = new LinkedHashMap<>();

  public final List<ConnectionModel> connections = new ArrayList<>();
  public final List<ReactionModel> reactions = new ArrayList<>();
  public final List<ModeModel> modes = new ArrayList<>();

  /** The dependencies that {@code dependsOn} has declared. */
  public final List<Dependency> dependencies = new ArrayList<>();

  /** The classes that its mutations may instantiate. */
  public final List<ClassModel> created = new ArrayList<>();

  public ClassModel(
      ReactorClass declaration,
      String place,
      Reactor.@Nullable Factory factory,
      int initialMode,
      int idLimit) {
    this.declaration = declaration;
    this.name = declaration.name();
    this.place = place;
    this.factory = factory;
    this.initialMode = initialMode;
    this.idLimit = idLimit;
  }

  /** An exception whose message names this class and where it is declared. */
  public ProgramException error(String problem) {
    return new ProgramException(place + name + ": " + problem);
  }

  @Override
  public String toString() {
    return name;
  }
}
