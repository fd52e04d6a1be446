/**
 * Computes fingerprints: it joins a function's code, state, libraries, settings and resources with
 * the fingerprints of the functions that it calls.
 *
 * <p>May use: {@code hashing}, {@code hashing.adapters}, {@code hashing.bytecode}, {@code
 * hashing.classpath}, {@code hashing.code}, {@code hashing.effects}, {@code hashing.files}, {@code
 * hashing.libraries}, {@code hashing.reach}, {@code hashing.state}.
 */
@NullMarked
package dev.thunkgraph.hashing.identity;

import org.jspecify.annotations.NullMarked;
