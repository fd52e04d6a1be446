package dev.thunkgraph.reactors;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The declaration of a reactor within another, or of a bank of them. A mutation also gets one as a
 * handle for a child that it creates or looks up.
 */
public final class Child extends Element {
  final ReactorClass type;
  final Map<Parameter<?>, Expression<?>> arguments;

  /** Null unless it is a bank. */
  final @Nullable Expression<?> width;

  /**
   * The runtime's member that this handle stands for, if a mutation created it or looked it up.
   * Only {@link Mutation} knows its type.
   */
  final @Nullable Object member;

  private final Map<Port<?>, Port<?>> ports;

  Child(
      ReactorClass owner,
      String name,
      int id,
      int mode,
      ReactorClass type,
      @Nullable Expression<?> width) {
    super(owner, name, id, mode);
    this.type = type;
    this.width = width;
    this.member = null;
    this.arguments = new LinkedHashMap<>();
    this.ports = new HashMap<>();
  }

  Child(ReactorClass owner, String name, int mode, ReactorClass type, Object member) {
    super(owner, name, UNDECLARED, mode);
    this.type = type;
    this.width = null;
    this.member = member;
    this.arguments = Map.of();
    this.ports = Map.of();
  }

  public ReactorClass type() {
    return type;
  }

  /** Gives one of its class's parameters a value. */
  public <T> Child with(Parameter<T> parameter, T value) {
    return with(parameter, Expression.of(value));
  }

  /** The expression may use the parent's parameters, and {@link Expression#bankIndex}. */
  public Child with(Parameter<?> parameter, Expression<?> value) {
    owner.checkVariables(value, "the argument " + name + "." + parameter, true);
    if (parameter.owner != type) {
      throw owner.error(name + " is a " + type + ", which has no parameter " + parameter);
    }
    arguments.put(parameter, value);
    return this;
  }

  /** A port of its class, as the parent sees it. */
  @SuppressWarnings("unchecked")
  public <T> Port<T> port(Port<T> port) {
    if (port.owner != type || port.declared != port) {
      throw owner.error(name + " is a " + type + ", which has no port " + port);
    }
    Port<T> known = (Port<T>) ports.get(port);
    if (known == null && owner.isSealed()) {
      return new Port<>(this, port, UNDECLARED);
    }
    if (known == null) {
      known = owner.number(new Port<>(this, port, owner.nextId()));
      ports.put(port, known);
    }
    return known;
  }

  /** As {@link #port(Port)}, by name. {@code valueType} is that of the port, or a supertype. */
  @SuppressWarnings("unchecked")
  public <T> Port<T> port(String port, Class<? super T> valueType) {
    if (!(type.names.get(port) instanceof Port<?> found)) {
      throw owner.error(name + " is a " + type + ", which has no port " + port);
    }
    if (!boxed(valueType).isAssignableFrom(found.type)) {
      throw owner.error(
          name + "." + port + " carries " + found.type.getName() + ", not " + valueType.getName());
    }
    return port((Port<T>) found);
  }
}
