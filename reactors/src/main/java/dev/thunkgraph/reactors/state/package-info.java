/**
 * Copies of the user's state objects, which may change in place: as values for checkpoints and for
 * new instances, and as backups for a mutation that may be refused. The static variables of {@code
 * .lf} files are among them.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.reactors.state;

import org.jspecify.annotations.NullMarked;
