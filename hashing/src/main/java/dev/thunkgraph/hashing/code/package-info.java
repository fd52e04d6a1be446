/**
 * What a user sees of an operator's identity: the fingerprint, and the exception when there is
 * none.
 *
 * <p>May use: {@code hashing}.
 */
@NullMarked
package dev.thunkgraph.hashing.code;

import org.jspecify.annotations.NullMarked;
