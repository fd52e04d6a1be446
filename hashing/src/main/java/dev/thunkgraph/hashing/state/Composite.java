package dev.thunkgraph.hashing.state;

import java.util.List;

/** An immutable object, such as a thunk, that a function may capture although it is no value. */
public interface Composite {
  /** All that tells it from others of its class: values, {@link Code} and other composites. */
  List<?> members();
}
