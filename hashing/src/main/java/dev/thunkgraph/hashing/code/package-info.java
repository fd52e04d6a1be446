/**
 * Names for code: a fingerprint changes when what a function can run changes. It reads class files,
 * the objects that a function holds, and the settings and resources that it uses. It says so when a
 * function can read what no fingerprint can hold.
 */
@NullMarked
package dev.thunkgraph.hashing.code;

import org.jspecify.annotations.NullMarked;
