package dev.thunkgraph.commands.invocation;

import java.util.List;

/**
 * The settings of a command that are not in its cache key, so that checkouts and users share
 * results. The project's path counts only if the command's trace shows that it used that path.
 *
 * @param project the folder that the inputs were taken from, with no link in its path; or empty
 * @param overlays whether a mounted folder may be an overlay
 * @param observes whether the command is observed if that can be done
 * @param system the folders whose whole state a command rests on if it is not
 * @param weight see {@link Observed#weight}
 * @param cpus how many processors it keeps busy
 * @param memory how many bytes it takes; 0 if the user has not said
 * @param forcedBy the token of the run that has it run again, though it may be stored; or empty
 */
public record RunSettings(
    String project,
    boolean overlays,
    boolean observes,
    List<String> system,
    int weight,
    int cpus,
    long memory,
    String forcedBy) {
  public RunSettings withForcedBy(String token) {
    return new RunSettings(project, overlays, observes, system, weight, cpus, memory, token);
  }
}
