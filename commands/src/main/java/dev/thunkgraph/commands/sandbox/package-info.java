/**
 * What a command sees: its inputs on disk, bubblewrap's mounts, and the slots in which commands
 * take turns. It is no part of the library's API.
 */
@NullMarked
package dev.thunkgraph.commands.sandbox;

import org.jspecify.annotations.NullMarked;
