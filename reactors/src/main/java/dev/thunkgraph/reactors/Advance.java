package dev.thunkgraph.reactors;

import dev.thunkgraph.hashing.Tree;
import java.util.List;

/**
 * The result of {@link Program#advance}: the program's state at a tag, and what it has produced on
 * the way.
 *
 * @param snapshot its state, to advance further or to {@linkplain Launch#resume resume}
 * @param tag the last tag that it executed
 * @param outputs what the main reactor's outputs carried on the way
 */
public record Advance(
    Tree snapshot, Tag tag, boolean hasEnded, List<PortEvent> outputs, List<Refusal> refusals) {}
