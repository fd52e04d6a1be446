/**
 * Captures what one reaction prints, so that it can be printed again without running, or not
 * printed at all.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.reactors.printing;

import org.jspecify.annotations.NullMarked;
