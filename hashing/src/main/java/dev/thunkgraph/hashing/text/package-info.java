/**
 * Makes stored text safe to print.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.hashing.text;

import org.jspecify.annotations.NullMarked;
