/**
 * Checks the causality of each class, and works out the order in which its reactions and children
 * run within a tag. It knows no instance, and runs no reaction.
 *
 * <p>May use: {@code reactors}, {@code reactors.model}, {@code reactors.state}.
 */
@NullMarked
package dev.thunkgraph.reactors.plan;

import org.jspecify.annotations.NullMarked;
