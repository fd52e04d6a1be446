package dev.thunkgraph.graph.history;

/**
 * One question in the trace of a command, or of an operator that reads the outside.
 *
 * @param sensor what it was put to, such as {@code system}; empty for a command's inputs
 * @param isAbsent whether nothing was there
 */
public record RecordedRead(String sensor, String question, boolean isAbsent) {}
