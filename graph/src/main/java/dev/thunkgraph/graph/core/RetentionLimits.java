package dev.thunkgraph.graph.core;

/**
 * How much finished work a graph keeps.
 *
 * @param countsContent whether the blobs and trees that results name are part of those bytes
 * @param releasesContent whether no result that names any is left, so that it can be collected
 */
public record RetentionLimits(long bytes, boolean countsContent, boolean releasesContent) {}
