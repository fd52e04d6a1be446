package dev.thunkgraph.cluster;

/**
 * How busy a worker is, as {@link Cluster#status} reports it.
 *
 * @param running how many of its slots are in use
 * @param queued how many jobs wait for one
 * @param residents how many members of farms, ranks and federates it has
 * @param executed how many tasks it has run since it joined
 * @param jobs how many jobs it has had, each of one task or a batch
 */
public record Load(
    int running, int queued, int residents, long executed, long jobs, Traffic traffic) {}
