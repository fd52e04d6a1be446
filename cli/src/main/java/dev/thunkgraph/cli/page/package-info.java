/**
 * The frame of the HTML pages that {@code graph} and {@code reactor check} write. Its modules and
 * styles are this package's resources: {@code run.js} and {@code classes.js} are the main ones.
 *
 * <p>May use: {@code cli.shared}.
 */
@NullMarked
package dev.thunkgraph.cli.page;

import org.jspecify.annotations.NullMarked;
