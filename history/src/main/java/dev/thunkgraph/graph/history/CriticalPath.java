package dev.thunkgraph.graph.history;

import java.time.Duration;
import java.util.List;

/**
 * The chain of operators, each waiting for the one before, that took longest. No number of threads
 * could have ended the run sooner.
 *
 * @param spans the longest of them, in the order that they ran
 * @param steps how many there are in all
 * @param length their time together
 * @param work the time of all operators in the run
 */
public record CriticalPath(List<Span> spans, int steps, Duration length, Duration work) {}
