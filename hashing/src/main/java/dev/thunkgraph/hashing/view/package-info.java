/**
 * Values as they are seen without their classes, and printed.
 *
 * <p>May use: {@code hashing}, {@code hashing.text}.
 */
@NullMarked
package dev.thunkgraph.hashing.view;

import org.jspecify.annotations.NullMarked;
