package dev.thunkgraph.properties;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All that the rewrites of one graph have said. It works out no key until it is asked for one. */
final class Trace implements Consumer<Rewrite> {
  /** A computation has had this thunk, or has resolved to this call. */
  record Borne(ComputationId id, Application<?> thunk) {
    Hash key() {
      return new KeyHasher(Digest.SHA256).lastHash(thunk);
    }
  }

  record Link(ComputationId id, ComputationId target) {}

  /** One edge, with what it has brought. */
  static final class Need {
    final ComputationId argument;
    Outcome outcome = Outcome.Unfinished.PENDING;
    @Nullable Value value;

    /** The id was rewound, so the rewrite does not say which of its runs is meant. */
    boolean isAmbiguous;

    Need(ComputationId argument) {
      this.argument = argument;
    }
  }

  final Set<ComputationId> ids = new LinkedHashSet<>();
  final List<Borne> thunks = new ArrayList<>();
  final List<Borne> resolved = new ArrayList<>();
  final List<Link> links = new ArrayList<>();

  /** The members of the cycles that have been cut since the graph last had no root. */
  final Set<ComputationId> cut = new LinkedHashSet<>();

  final List<Rewrite.Recalled> recalls = new ArrayList<>();

  int edges;
  int failures;
  int cancellations;
  int events;
  int rewinds;
  int linksOnResolving;

  private final Map<ComputationId, SortedMap<Integer, Need>> needs = new HashMap<>();
  private final Map<ComputationId, List<Need>> awaited = new HashMap<>();
  private final Map<ComputationId, Rewrite> endings = new HashMap<>();
  private final Map<ComputationId, Application<?>> calls = new HashMap<>();
  private final Set<ComputationId> rewound = new HashSet<>();

  /** The edges of the current thunk, by position. */
  SortedMap<Integer, Need> needsOf(ComputationId id) {
    return needs.computeIfAbsent(id, absent -> new TreeMap<>());
  }

  /** The current thunk on values, once its arguments have resolved. */
  Optional<Application<?>> callOf(ComputationId id) {
    return Optional.ofNullable(calls.get(id));
  }

  /** The value that it ended with, which the graph may have let go of. */
  Optional<Value> valueOf(ComputationId id) {
    return endings.get(id) instanceof Rewrite.Done done
        ? Optional.of(done.value())
        : Optional.empty();
  }

  Outcome outcomeOf(ComputationId id) {
    return endings.get(id) instanceof Rewrite.Failed failed
        ? Outcome.Failed.by(failed.failure().firstThrown())
        : valueOf(id)
            .<Outcome>map(value -> new Outcome.Gave(value.get(), false))
            .orElse(Outcome.Unfinished.PENDING);
  }

  boolean wasRewound(ComputationId id) {
    return rewound.contains(id);
  }

  /** What a root has been so far says nothing of how it will end next. */
  void onRewound(ComputationId id) {
    rewinds++;
    rewound.add(id);
    endings.remove(id);
    cut.remove(id);
    thunks.removeIf(borne -> borne.id().equals(id));
    resolved.removeIf(borne -> borne.id().equals(id));
    links.removeIf(link -> link.id().equals(id) || link.target().equals(id));
  }

  @Override
  public void accept(Rewrite rewrite) {
    ComputationId id = rewrite.id();
    ids.add(id);
    events++;
    if (rewrite instanceof Rewrite.Became became) {
      onBecame(id, became.thunk());
    } else if (rewrite instanceof Rewrite.Needs edge) {
      onNeeds(edge);
    } else if (rewrite instanceof Rewrite.Cut edge) {
      Need need = needsOf(id).get(edge.position());
      awaited.getOrDefault(need.argument, new ArrayList<>()).remove(need);
      need.outcome = Outcome.Failed.CYCLE;
      cut.addAll(List.of(id, need.argument));
    } else if (rewrite instanceof Rewrite.Resolved call) {
      resolved.add(new Borne(id, call.call()));
      calls.put(id, call.call());
    } else if (rewrite instanceof Rewrite.Linked link) {
      onLinked(link);
    } else if (rewrite instanceof Rewrite.Recalled recall) {
      recalls.add(recall);
    } else if (rewrite instanceof Rewrite.Cancelled) {
      cancellations++;
    } else if (rewrite instanceof Rewrite.Done || rewrite instanceof Rewrite.Failed) {
      failures += rewrite instanceof Rewrite.Failed ? 1 : 0;
      endings.put(id, rewrite);
      awaited.getOrDefault(id, List.of()).forEach(this::bring);
      awaited.remove(id);
    }
  }

  private void onBecame(ComputationId id, Application<?> thunk) {
    thunks.add(new Borne(id, thunk));
    needs.remove(id);
    calls.remove(id);
    if (Rules.isCall(thunk)) {
      calls.put(id, thunk);
    }
  }

  private void onNeeds(Rewrite.Needs edge) {
    edges++;
    Need need = new Need(edge.argument());
    need.isAmbiguous = rewound.contains(edge.argument());
    needsOf(edge.id()).put(edge.position(), need);
    if (endings.containsKey(edge.argument())) {
      bring(need);
    } else {
      awaited.computeIfAbsent(edge.argument(), absent -> new ArrayList<>()).add(need);
    }
  }

  private void onLinked(Rewrite.Linked link) {
    linksOnResolving += needsOf(link.id()).isEmpty() ? 0 : 1;
    if (!rewound.contains(link.target())) {
      links.add(new Link(link.id(), link.target()));
    }
  }

  private void bring(Need need) {
    need.outcome = outcomeOf(need.argument);
    need.value = valueOf(need.argument).orElse(null);
  }
}
