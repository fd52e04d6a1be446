package dev.thunkgraph.reactors.plan;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/**
 * Finds cycles that together have every edge which is on any, so that a diagram can mark them all.
 */
final class CycleCover {
  private static final int MOST_CYCLES = 100;

  /** Each edge may need a search of the whole graph, so a huge plan is given up on. */
  private int stepsLeft = 1_000_000;

  private CycleCover() {}

  /** {@code unplaced} has the vertices that a topological sort has left. */
  static List<List<Vertex>> among(List<Vertex> unplaced) {
    CycleCover cover = new CycleCover();
    List<List<Vertex>> cycles = new ArrayList<>();
    Set<List<Vertex>> covered = new HashSet<>();
    for (Vertex from : unplaced) {
      for (Vertex to : from.after) {
        boolean isWanted = cycles.size() < MOST_CYCLES && !covered.contains(List.of(from, to));
        List<Vertex> cycle = isWanted ? cover.path(to, from) : List.of();
        for (int i = 0; i < cycle.size(); i++) {
          covered.add(List.of(cycle.get(i), cycle.get((i + 1) % cycle.size())));
        }
        if (!cycle.isEmpty()) {
          cycles.add(cycle);
        }
      }
    }
    return cycles;
  }

  /** A shortest path, with both its ends; empty if there is none. */
  private List<Vertex> path(Vertex start, Vertex end) {
    Map<Vertex, Vertex> cameFrom = new HashMap<>(Map.of(start, start));
    Queue<Vertex> pending = new ArrayDeque<>(List.of(start));
    while (!pending.isEmpty() && !cameFrom.containsKey(end) && stepsLeft > 0) {
      Vertex at = pending.remove();
      for (Vertex next : at.after) {
        stepsLeft--;
        if (cameFrom.putIfAbsent(next, at) == null) {
          pending.add(next);
        }
      }
    }
    if (!cameFrom.containsKey(end)) {
      return List.of();
    }
    List<Vertex> path = new ArrayList<>(List.of(end));
    for (Vertex at = end; !at.equals(start); path.add(at)) {
      at = requireNonNull(cameFrom.get(at));
    }
    Collections.reverse(path);
    return path;
  }
}
