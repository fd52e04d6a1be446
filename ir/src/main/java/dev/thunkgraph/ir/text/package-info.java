/**
 * Splits LLVM text losslessly into function templates and a skeleton, and parses it as far as its
 * structure and names go. Strings here hold one byte in each char, since LLVM's names need not be
 * UTF-8.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.ir.text;

import org.jspecify.annotations.NullMarked;
