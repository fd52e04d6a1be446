package dev.thunkgraph.reactors;

import java.util.List;
import java.util.Optional;

/**
 * The instances of a reactor program as they were at the end of one tag.
 *
 * @param tag the last tag that was executed up to the one that was asked for
 * @param isLast whether the record has no later tag
 * @param instances parents first
 */
public record ProgramState(Tag tag, boolean isLast, List<InstanceState> instances) {
  /**
   * One instance.
   *
   * @param mode the mode that it is in after the tag, if it has modes
   * @param ports each channel of its inputs and outputs, but of a multiport only those that are
   *     present
   * @param events its timers and actions that are present
   * @param isDeleted whether it was deleted at this very tag
   */
  public record InstanceState(
      String path,
      String type,
      Optional<String> mode,
      List<Reading> parameters,
      List<Reading> variables,
      List<Reading> ports,
      List<Reading> events,
      boolean isDeleted) {}
}
