package dev.thunkgraph.strategies.scheduler;

import dev.thunkgraph.store.cache.SharedCache;
import dev.thunkgraph.strategies.Listener;
import dev.thunkgraph.strategies.Strategy;
import org.jspecify.annotations.Nullable;

/** What an engine's builder has been told, apart from where the store is. */
public record EngineOptions(
    int threads,
    long memory,
    long maxSize,
    Strategy strategy,
    boolean keepGoing,
    boolean check,
    boolean dryRun,
    @Nullable Listener listener,
    String title,
    @Nullable SharedCache cache) {}
