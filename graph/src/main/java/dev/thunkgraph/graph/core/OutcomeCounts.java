package dev.thunkgraph.graph.core;

/** How many computations have come to each end, with auxiliary operators left out. */
public record OutcomeCounts(long executed, long cached, long linked, long cancelled, long failed) {}
