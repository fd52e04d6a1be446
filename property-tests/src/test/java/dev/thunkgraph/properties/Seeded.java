package dev.thunkgraph.properties;

import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.PropertyAttributes;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

/**
 * Gives every property the seed in {@code thunkgraph.seed}, and multiplies its tries by {@code
 * thunkgraph.scale}. Both are 1 unless they are set.
 */
public final class Seeded implements AroundPropertyHook {
  static {
    CountedDigests.install();
  }

  @Override
  public PropagationMode propagateTo() {
    return PropagationMode.ALL_DESCENDANTS;
  }

  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) throws Throwable {
    PropertyAttributes attributes = context.attributes();
    // Each property gets other cases than its neighbours.
    long seed = 31 * Long.getLong("thunkgraph.seed", 1) + context.label().hashCode();
    attributes.setSeed(Long.toString(seed));
    attributes.setAfterFailure(AfterFailureMode.PREVIOUS_SEED);
    attributes.setTries(
        attributes.tries().orElseThrow() * Integer.getInteger("thunkgraph.scale", 1));
    return property.execute();
  }
}
