package dev.thunkgraph.reactors.state;

import java.util.Optional;

/**
 * What a checkpoint holds of one static variable. The names of this record and of its fields are
 * stored.
 *
 * @param owner the name of its class
 * @param initial the digest of its initial value, which may be a secret from the environment
 * @param value its frozen form, if it has changed since its class was initialised
 * @param whyLost empty unless it has changed, and cannot be restored
 */
public record SavedVariable(
    String owner, String name, String initial, Optional<Object> value, String whyLost) {
  public boolean hasChanged() {
    return value.isPresent() || !whyLost.isEmpty();
  }

  /** As in {@code the static variable Plant.count}. */
  public String title() {
    return titleOf(owner, name);
  }

  static String titleOf(String owner, String name) {
    String plain = PreambleNames.withoutHash(owner);
    return "the static variable "
        + plain.substring(plain.indexOf('.') + 1).replace('$', '.')
        + "."
        + name;
  }
}
