/**
 * The file format in which results move between stores, with its reader and importer.
 *
 * <p>May use: {@code store}, {@code store.content}, {@code store.records}, {@code
 * store.reductions}, {@code store.storage}, {@code store.threads}.
 */
@NullMarked
package dev.thunkgraph.store.bundle;

import org.jspecify.annotations.NullMarked;
