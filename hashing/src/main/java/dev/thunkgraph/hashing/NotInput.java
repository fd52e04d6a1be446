package dev.thunkgraph.hashing;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Leaves a field out of the identity of each operator that reads it. You vouch that what the field
 * holds never changes a result, as with a metrics registry or a pool. In a record or a plain object
 * that is an argument or a result, the field is not stored, and arrives unset.
 *
 * <pre>{@code
 * @NotInput private final MeterRegistry metrics;
 * }</pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface NotInput {}
