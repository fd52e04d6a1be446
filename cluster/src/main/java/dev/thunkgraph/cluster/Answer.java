package dev.thunkgraph.cluster;

import java.util.Optional;
import java.util.UUID;

/**
 * What a job gives back.
 *
 * @param node the worker that ran the calls
 * @param outcomes of the first calls of the order; the others were not started
 * @param shared whether they were run for someone else
 * @param refusal why there are no outcomes
 */
@SuppressWarnings("ArrayRecordComponent")
record Answer(
    UUID node,
    int slot,
    byte[] outcomes,
    boolean shared,
    Parcel inlineContent,
    Optional<RefusedException.Notice> refusal) {}
