/**
 * The API for compiled code. {@link dev.thunkgraph.ir.ProgramLink} links a smaller program, {@link
 * dev.thunkgraph.ir.ProgramSizes} tells what fills one, {@link dev.thunkgraph.ir.Deduplication}
 * finds and shares equal functions, {@link dev.thunkgraph.ir.Inputs} restores the files that it has
 * stored, and {@link dev.thunkgraph.ir.GcLowering} lowers managed pointers. No other package of the
 * module uses this one.
 *
 * <p>May use: {@code ir.gc}, {@code ir.hash}, {@code ir.jvm}, {@code ir.link}, {@code ir.share},
 * {@code ir.text}, {@code ir.threads}, {@code ir.tools}.
 */
@NullMarked
package dev.thunkgraph.ir;

import org.jspecify.annotations.NullMarked;
