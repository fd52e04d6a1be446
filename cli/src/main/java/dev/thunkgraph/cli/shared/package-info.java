/**
 * What the subcommands share: their base classes, exit statuses, errors, signals and formatting.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.cli.shared;

import org.jspecify.annotations.NullMarked;
