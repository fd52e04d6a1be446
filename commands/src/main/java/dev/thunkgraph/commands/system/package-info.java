/**
 * The software that is installed on this machine: the system's folders, programs on PATH, and
 * interpreters.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.commands.system;

import org.jspecify.annotations.NullMarked;
