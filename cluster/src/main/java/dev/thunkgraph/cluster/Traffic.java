package dev.thunkgraph.cluster;

/**
 * The blobs that a node has sent and received since it joined. Code counts too.
 *
 * @param sentBytes and {@code receivedBytes} are the sizes of those blobs
 */
public record Traffic(long sentBlobs, long sentBytes, long receivedBlobs, long receivedBytes) {}
