package dev.thunkgraph.graph.history;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * All that happened under one id.
 *
 * @param first its rewrites from the start
 * @param omitted how many rewrites between {@code first} and {@code last} are left out
 * @param others the computations that it needs or links to in those rewrites, by id
 */
public record ComputationHistory(
    ComputationSummary summary,
    List<RecordedRewrite> first,
    long omitted,
    List<RecordedRewrite> last,
    Map<Long, ComputationSummary> others) {



}
