/**
 * The places where a cache keeps its files: a web server, an S3 bucket or a folder.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.sharing.backend;

import org.jspecify.annotations.NullMarked;
