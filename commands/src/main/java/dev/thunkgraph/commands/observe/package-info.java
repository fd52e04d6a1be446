/**
 * Watches the system calls of a command, and turns them into questions about its inputs and the
 * system, which can be asked again without running it. It is no part of the library's API.
 */
@NullMarked
package dev.thunkgraph.commands.observe;

import org.jspecify.annotations.NullMarked;
