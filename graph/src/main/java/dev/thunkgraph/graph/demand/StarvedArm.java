package dev.thunkgraph.graph.demand;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.tasks.RunnableTask;
import java.util.List;

/** An arm of a race, and the ready tasks beneath it. */
public record StarvedArm(ComputationId id, List<RunnableTask> ready) {}
