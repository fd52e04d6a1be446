package dev.thunkgraph.graph.history;

import java.time.Duration;
import java.util.Optional;

/**
 * One time that an operator ran.
 *
 * @param name the thunk's label, or else its operator; on a critical path, with its arguments
 * @param start since the start of the run
 * @param worker the worker of a cluster that it ran on, of which {@code thread} is then a slot
 */
public record Span(
    Address address,
    String name,
    String operator,
    Duration start,
    Duration time,
    int thread,
    Optional<String> worker) {}
