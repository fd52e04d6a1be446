/**
 * Converts objects to plainer values and back: the user's codecs, and the types of the JDK, Guava,
 * Jackson and protobuf that are values as they are. It knows nothing of bytes.
 *
 * <p>May use: {@code hashing}, {@code hashing.access}.
 */
@NullMarked
package dev.thunkgraph.hashing.adapters;

import org.jspecify.annotations.NullMarked;
