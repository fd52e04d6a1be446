package dev.thunkgraph.reactors;

/** Something that makes a reaction run: a port, an action, a timer or a lifecycle signal. */
public sealed interface Trigger permits Lifecycle, Port, Action, Timer {}
