/**
 * The frame of the HTML pages that {@code graph} and {@code reactor check} write. Its scripts and
 * styles are this package's resources.
 *
 * <p>May use: {@code cli.shared}.
 */
@NullMarked
package dev.thunkgraph.cli.page;

import org.jspecify.annotations.NullMarked;
