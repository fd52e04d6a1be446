/**
 * Logical time as a count of ticks: its arithmetic and its text form.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.reactors.time;

import org.jspecify.annotations.NullMarked;
