/**
 * Starts and ends the processes of commands, and copies what they print. It is no part of the API.
 */
@NullMarked
package dev.thunkgraph.commands.launch;

import org.jspecify.annotations.NullMarked;
