/**
 * Where classes and resources come from: loaders, their folders and jars, and the class files in
 * those. It notices a file that changed after it was loaded.
 *
 * <p>May use: {@code hashing}, {@code hashing.bytecode}, {@code hashing.code}, {@code
 * hashing.files}.
 */
@NullMarked
package dev.thunkgraph.hashing.classpath;

import org.jspecify.annotations.NullMarked;
