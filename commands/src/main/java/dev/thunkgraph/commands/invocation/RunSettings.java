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
 */
public record RunSettings(
    String project, boolean overlays, boolean observes, List<String> system, int weight) {}
