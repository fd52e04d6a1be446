/**
 * The text of shell commands: quoting, parsing, and rewriting a script so that it stops at its
 * first failure. It starts no process.
 *
 * <p>May use: {@code commands.files}.
 */
@NullMarked
package dev.thunkgraph.commands.shell;

import org.jspecify.annotations.NullMarked;
