/** The one place that makes threads, for every module. It touches only the JDK. */
@NullMarked
package dev.thunkgraph.store.threads;

import org.jspecify.annotations.NullMarked;
