package dev.thunkgraph.graph.tasks;

import dev.thunkgraph.graph.basis.BasisCheck;
import dev.thunkgraph.graph.memo.CandidateResults;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.graph.nodes.Generations;
import dev.thunkgraph.hashing.Digest;

/**
 * The parts of a graph that its tasks may use, on any thread.
 *
 * @param generations for a task that is run by hand, which is on the owner's thread
 */
public record TaskEnvironment(
    Digest digest,
    Memo memo,
    BasisCheck check,
    CandidateResults candidates,
    StateCheck state,
    Generations generations) {}
