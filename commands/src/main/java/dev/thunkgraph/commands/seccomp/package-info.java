/**
 * Intercepts the system calls of child processes through Linux's seccomp listener. All native calls
 * of this module go through here.
 *
 * <p>May use: {@code commands.files}.
 */
@NullMarked
package dev.thunkgraph.commands.seccomp;

import org.jspecify.annotations.NullMarked;
