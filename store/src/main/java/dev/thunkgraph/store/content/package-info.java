/**
 * Blobs, trees and large values under their hashes: storing them, reading them with checks, holding
 * them against collection, and writing them out as files.
 *
 * <p>May use: {@code store}, {@code store.errors}, {@code store.records}, {@code store.storage},
 * {@code store.threads}.
 */
@NullMarked
package dev.thunkgraph.store.content;

import org.jspecify.annotations.NullMarked;
