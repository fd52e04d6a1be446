package dev.thunkgraph.reactors;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.hashing.identity.Fingerprints;
import dev.thunkgraph.hashing.state.Code;
import dev.thunkgraph.hashing.state.Composite;
import dev.thunkgraph.reactors.runtime.ExecutableProgram.ReactionIdentity;
import dev.thunkgraph.reactors.state.MutableValues;
import dev.thunkgraph.reactors.state.PreambleNames;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes and caches the hash of each reactor class, from its declarations, the fingerprint of its
 * code, and the classes that it names. Checkpoints and replays are valid only for equal hashes.
 */
final class ClassHashes {
  /** Changes when the same declarations come to run differently. */
  private static final String FORMAT = "reactor 1";

  /** The hash of each class's own declarations and code, without the classes that it names. */
  private final Map<ReactorClass, Description> own = new HashMap<>();

  private final Map<Reaction<?>, Fingerprint> bodies = new HashMap<>();

  private final Map<ReactorClass, Hash> whole = new HashMap<>();

  /**
   * Reached classes are numbered in the order in which they are met, so recursion needs no special
   * case.
   */
  synchronized Hash of(ReactorClass type) {
    Hash known = whole.get(type);
    if (known != null) {
      return known;
    }
    List<ReactorClass> reached = new ArrayList<>(List.of(type));
    Map<ReactorClass, Integer> numbers = new HashMap<>(Map.of(type, 0));
    List<Object> parts = new ArrayList<>();
    for (int i = 0; i < reached.size(); i++) {
      parts.add(describe(reached.get(i)).hash().toBytes());
      for (ReactorClass named : ReachableClasses.namedBy(reached.get(i))) {
        if (numbers.putIfAbsent(named, reached.size()) == null) {
          reached.add(named);
        }
        parts.add(Objects.requireNonNull(numbers.get(named)));
      }
    }
    Hash hash = hashOf(parts);
    whole.put(type, hash);
    return hash;
  }

  private Description describe(ReactorClass type) {
    return own.computeIfAbsent(type, Description::new);
  }

  /**
   * See {@code ExecutableProgram.identitiesOf}. A version does not stand in for the code here,
   * since it is there so that code can be edited.
   */
  synchronized List<@Nullable ReactionIdentity> ofReactions(ReactorClass type) {
    List<@Nullable ReactionIdentity> identities = new ArrayList<>();
    for (Reaction<?> reaction : type.reactions) {
      Fingerprint code = isSelfContained(reaction) ? fingerprintOf(reaction) : null;
      identities.add(
          code == null
              ? null
              : new ReactionIdentity(
                  hashOf(
                      List.of(
                          describe(type).declarations.toBytes(),
                          String.valueOf(type.version),
                          reaction.index,
                          String.valueOf(
                              sourcesOf(reaction).stream()
                                  .map(Reaction.Source::arguments)
                                  .toList()),
                          code.hash().toBytes())),
                  code));
    }
    return identities;
  }

  private static List<Reaction.Source> sourcesOf(Reaction<?> reaction) {
    return Stream.of(reaction.bodySource, reaction.handlerSource).filter(Objects::nonNull).toList();
  }

  /** An operator is memoized by itself. The handler of a watchdog changes state between steps. */
  private static boolean isSelfContained(Reaction<?> reaction) {
    return (reaction.isPure || reaction.owner.isPure || sourcesOf(reaction).isEmpty())
        && !reaction.owner.hasWatchdogs
        && sourcesOf(reaction).stream().noneMatch(source -> source.code() instanceof Operator)
        && reaction.effects.stream()
            .noneMatch(effect -> effect instanceof Action<?> action && action.isPhysical);
  }

  /** Null if it has none that can be trusted. */
  private @Nullable Fingerprint fingerprintOf(Reaction<?> reaction) {
    try {
      Fingerprint known = bodies.get(reaction);
      if (known == null || !known.isCurrent()) {
        known =
            Fingerprints.of(
                new Bodies(
                    reaction.owner.name,
                    sourcesOf(reaction).stream().map(Reaction.Source::code).toList()));
        bodies.put(reaction, known);
      }
      return known.whyUncached().isPresent() ? null : known;
    } catch (FingerprintException none) {
      return null;
    }
  }

  /** See {@code ExecutableProgram.partsOf}. Code is not analysed for this alone. */
  synchronized Optional<SortedMap<String, Hash>> partsOf(ReactorClass type) {
    Description description = describe(type);
    if (type.version == null
        && description.hash == null
        && type.reactions.stream().noneMatch(bodies::containsKey)) {
      return Optional.empty();
    }
    try {
      return Optional.of(description.namedParts());
    } catch (ProgramException noFingerprint) {
      return Optional.empty();
    }
  }

  /** See {@code ExecutableProgram.changedState}. */
  synchronized Map<String, String> changedState() {
    Map<String, String> changed = new TreeMap<>();
    own.values().forEach(description -> description.addChangedState(changed));
    return changed;
  }

  private static Hash hashOf(Object value) {
    return Digest.SHA256.hash(Value.of(value).toBytes());
  }

  /** The user's code of a class, as one function whose fingerprint can be taken. */
  private record Bodies(String name, List<?> members) implements Code {
    @Override
    public Object body() {
      return new All(members);
    }

    @Override
    public Optional<String> pinnedVersion() {
      return Optional.empty();
    }

    /** Whether a reaction is pure is declared, and is in the hash. */
    @Override
    public boolean vouchesForWorld() {
      return true;
    }
  }

  private record All(List<?> members) implements Composite {}

  private static final class Description {
    private final ReactorClass type;
    private final List<Object> parts = new ArrayList<>();
    private final List<Object> code = new ArrayList<>();

    /** The hash of all but its code. */
    final Hash declarations;

    @Nullable Hash hash;
    private @Nullable Fingerprint fingerprint;

    Description(ReactorClass type) {
      this.type = type;
      add(FORMAT, type.name, type.modes, type.initialMode, type.isPure, type.dependencies);
      addCode(type.factory);
      type.elements.forEach(this::addElement);
      for (Connection connection : type.connections) {
        add(connection, connection.mode);
        addSpan(connection.delay);
      }
      type.reactions.forEach(this::addReaction);
      declarations = hashOf(parts);
    }

    Hash hash() {
      if (hash == null) {
        fingerprint = type.version != null || code.isEmpty() ? null : fingerprint();
        add(fingerprint == null ? type.version : fingerprint.hash());
        hash = hashOf(parts);
      }
      return hash;
    }

    SortedMap<String, Hash> namedParts() {
      var unused = hash();
      SortedMap<String, Hash> named = new TreeMap<>(Map.of("a declaration", declarations));
      if (fingerprint != null) {
        named.putAll(fingerprint.parts());
      } else if (type.version != null) {
        named.put("version", hashOf(type.version));
        for (Reaction<?> reaction : type.reactions) {
          // The class of a body from a .lf file has the hash of its source in its name.
          if (reaction.bodySource != null && reaction.bodySource.code() instanceof Method method) {
            named.put(reaction.toString(), hashOf(method.toString()));
          }
        }
      }
      return named;
    }

    void addChangedState(Map<String, String> changed) {
      if (fingerprint != null && fingerprint.changedState().isPresent()) {
        Map<String, Hash> before = fingerprint.parts();
        Fingerprints.of(new Bodies(type.name, List.copyOf(code)))
            .parts()
            .forEach(
                (part, now) -> {
                  if (before.containsKey(part) && !now.equals(before.get(part))) {
                    changed.put(type + ": " + part, now.toString());
                  }
                });
      }
    }

    private void addReaction(Reaction<?> reaction) {
      add(reaction, reaction.mode, reaction.triggers, reaction.sources, reaction.effects);
      add(reaction.transitions, reaction.creates, reaction.isPure);
      addSpan(reaction.deadline);
      for (Reaction.Source source : Arrays.asList(reaction.bodySource, reaction.handlerSource)) {
        // Which declarations a body takes is part of its code.
        add(source == null || type.version != null ? null : source.arguments());
        addCode(source == null ? null : source.code());
      }
    }

    private static String nameOf(Class<?> valueType) {
      return PreambleNames.withoutHash(valueType.getName());
    }

    private Fingerprint fingerprint() {
      try {
        Fingerprint taken = Fingerprints.of(new Bodies(type.name, List.copyOf(code)));
        Optional<String> doubt = taken.whyUncached();
        if (doubt.isPresent()) {
          throw new ProgramException(hasNoFingerprint(doubt.get().split("\\. To have", -1)[0]));
        }
        return taken;
      } catch (FingerprintException e) {
        Throwable reason = Objects.requireNonNullElse(e.getCause(), e);
        throw new ProgramException(hasNoFingerprint(reason.getMessage()), e);
      }
    }

    private String hasNoFingerprint(@Nullable String reason) {
      return type
          + ": its code has no fingerprint: "
          + reason
          + ". To vouch for it yourself, give the class a version";
    }

    private void addElement(Element element) {
      add(element.getClass().getSimpleName(), element, element.mode);
      if (element instanceof Parameter<?> parameter) {
        add(nameOf(parameter.type));
        addExpression(parameter.byDefault);
      } else if (element instanceof Port<?> port) {
        add(nameOf(port.type), port.isInput);
        addExpression(port.child == null ? port.width : null);
      } else if (element instanceof State<?> state) {
        add(nameOf(state.type), state.resets);
        addExpression(state.initial);
      } else if (element instanceof Timer timer) {
        addSpan(timer.offset);
        addSpan(timer.period);
      } else if (element instanceof Action<?> action) {
        add(nameOf(action.type), action.isPhysical, action.policy);
        addSpan(action.delay);
        addSpan(action.spacing);
        if (action.handler != null) {
          addReaction(action.handler);
        }
      } else if (element instanceof Child child) {
        addExpression(child.width);
        add(child.arguments.keySet());
        child.arguments.values().forEach(this::addExpression);
      }
    }

    private void addSpan(@Nullable TimeExpression span) {
      addExpression(span == null ? null : span.expression);
    }

    private void addExpression(@Nullable Expression<?> expression) {
      if (!(expression instanceof Formula<?> formula)) {
        add(expression);
      } else if (formula.literal == null) {
        add("formula", formula.operands.size());
        addCode(formula.code);
        formula.operands.forEach(this::addExpression);
      } else {
        try {
          Value value = MutableValues.encode(formula.literal);
          parts.add(value.toBytes());
          if (!value.classes().isEmpty()) {
            addCode(value);
          }
        } catch (IllegalArgumentException notAValue) {
          addCode(formula.literal);
        }
      }
    }

    private void addCode(@Nullable Object function) {
      add(function != null);
      if (function != null) {
        code.add(function);
      }
    }

    private void add(@Nullable Object... texts) {
      for (Object text : texts) {
        parts.add(String.valueOf(text));
      }
    }
  }
}
