/**
 * Subprocesses as thunks. A {@link dev.thunkgraph.commands.Command} runs in a private view of its
 * inputs, and its result is reused as long as all that it has read is unchanged.
 */
@NullMarked
package dev.thunkgraph.commands;

import org.jspecify.annotations.NullMarked;
