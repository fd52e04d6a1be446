package dev.thunkgraph.cluster.jobs;

import dev.thunkgraph.cluster.code.RefusedException;
import java.util.Optional;
import java.util.UUID;

/**
 * What a worker sends back for a {@link JobRequest}.
 *
 * @param node the worker that ran the calls
 * @param outcomes of the first calls of the request; the others were not started
 * @param shared whether they were run for someone else
 * @param refusal why there are no outcomes
 */
@SuppressWarnings("ArrayRecordComponent")
public record JobResponse(
    UUID node,
    int slot,
    byte[] outcomes,
    boolean shared,
    InlineContent inlineContent,
    Optional<RefusedException.Notice> refusal) {}
