/**
 * The record of a run's rewrites, and questions about it. It reads and writes a store's runs, and
 * needs none of the user's classes to read them.
 */
@NullMarked
package dev.thunkgraph.graph.history;

import org.jspecify.annotations.NullMarked;
