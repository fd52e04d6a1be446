package dev.thunkgraph.reactors;

import org.jspecify.annotations.Nullable;

/**
 * An input or output of a reactor, or of one of its children. It has one channel or many; those of
 * a bank's port are numbered member by member.
 */
public final class Port<T> extends Element implements Trigger {
  static final int ALL = -1;

  final Class<?> type;
  final boolean isInput;
  final Expression<?> width;

  /** The child that it is a port of, and the port as that child's class declares it. */
  final @Nullable Child child;

  final Port<T> declared;

  /** The port that it is a channel or an interleaving of, or else itself. */
  final Port<T> whole;

  /** The one channel that is meant, or {@link #ALL}. */
  final int channel;

  final boolean isInterleaved;

  Port(ReactorClass owner, String name, int id, Class<?> type, boolean input, Expression<?> width) {
    super(owner, name, id, Mode.NONE);
    this.type = boxed(type);
    this.isInput = input;
    this.width = width;
    this.child = null;
    this.declared = this;
    this.whole = this;
    this.channel = ALL;
    this.isInterleaved = false;
  }

  Port(Child child, Port<T> declared, int id) {
    super(child.owner, child.name + "." + declared.name, id, child.mode);
    this.type = declared.type;
    this.isInput = declared.isInput;
    this.width = declared.width;
    this.child = child;
    this.declared = declared;
    this.whole = this;
    this.channel = ALL;
    this.isInterleaved = false;
  }

  private Port(Port<T> whole, int channel, boolean isInterleaved) {
    super(whole.owner, whole.name, UNDECLARED, whole.mode);
    this.type = whole.type;
    this.isInput = whole.isInput;
    this.width = whole.width;
    this.child = whole.child;
    this.declared = whole.declared;
    this.whole = whole;
    this.channel = channel;
    this.isInterleaved = isInterleaved;
  }

  /** The class of its values. */
  public Class<?> type() {
    return type;
  }

  /** One of its channels, to connect. */
  public Port<T> channel(int channel) {
    if (channel < 0 || this.channel != ALL) {
      throw owner.error(this + " has no channel " + channel);
    }
    return new Port<>(whole, channel, isInterleaved);
  }

  /** A bank's port, to connect channel first: channel 0 of every member, then channel 1. */
  public Port<T> interleaved() {
    return new Port<>(whole, channel, true);
  }

  /** Whether its reactor reads it: an input of its own, or an output of a child. */
  boolean isSource() {
    return isInput == (child == null);
  }

  boolean isWhole() {
    return channel == ALL && !isInterleaved;
  }

  @Override
  public String toString() {
    return (isInterleaved ? "interleaved(" + name + ")" : name)
        + (channel == ALL ? "" : "[" + channel + "]");
  }
}
