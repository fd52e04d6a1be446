package dev.thunkgraph.store.owner;

import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.pins.PinTable;
import dev.thunkgraph.store.reductions.Reductions;
import dev.thunkgraph.store.runs.Runs;
import dev.thunkgraph.store.storage.Storage;

/** What one open store is made of, whether this process owns it, reads it or is a client of it. */
public record StoreParts(
    Storage storage,
    ObjectStore objects,
    Reductions reductions,
    Runs runs,
    PinTable pins,
    Maintenance maintenance) {}
