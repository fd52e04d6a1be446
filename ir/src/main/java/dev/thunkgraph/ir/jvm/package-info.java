/**
 * Class files and jars: their lossless storage, and the hashes of their methods.
 *
 * <p>May use: {@code ir.hash}, {@code ir.text}, {@code ir.threads}.
 */
@NullMarked
package dev.thunkgraph.ir.jvm;

import org.jspecify.annotations.NullMarked;
