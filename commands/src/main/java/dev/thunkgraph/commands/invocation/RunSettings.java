package dev.thunkgraph.commands.invocation;

import java.util.List;

/**
 * Where and how a command is run. It is in the key only as far as the command's trace asks about
 * it, so that checkouts and users share results.
 *
 * @param project the folder that the inputs were taken from, with no link in its path; or empty
 * @param overlays whether a mounted folder may be an overlay
 * @param observes whether the command is observed if that can be done
 * @param system the folders whose whole state a command rests on if it is not
 * @param weight see {@link Observed#weight}
 */
public record RunSettings(
    String project, boolean overlays, boolean observes, List<String> system, int weight) {}
