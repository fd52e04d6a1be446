/**
 * Reads the JSON form of reactor programs, which docs/reactor-program.schema.json describes. It
 * declares classes through the public API.
 *
 * <p>May use: {@code reactors}, {@code reactors.time}.
 */
@NullMarked
package dev.thunkgraph.reactors.json;

import org.jspecify.annotations.NullMarked;
