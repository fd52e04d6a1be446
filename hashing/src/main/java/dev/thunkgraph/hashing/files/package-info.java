/**
 * How the whole project looks at files: one record of stat data, one rule for when that data can be
 * trusted, one cache of file hashes by stat data, and one folder walker.
 *
 * <p>May use: {@code hashing}.
 */
@NullMarked
package dev.thunkgraph.hashing.files;

import org.jspecify.annotations.NullMarked;
