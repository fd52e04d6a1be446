/**
 * A program's classes as plain data, translated from the API's declarations. Planning and running
 * read only this form.
 *
 * <p>May use: {@code reactors}.
 */
@NullMarked
package dev.thunkgraph.reactors.model;

import org.jspecify.annotations.NullMarked;
