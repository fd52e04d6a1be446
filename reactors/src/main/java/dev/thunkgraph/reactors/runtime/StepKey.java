package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.hashing.identity.Fingerprints;
import dev.thunkgraph.reactors.model.ChildModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.ReactionModel;
import dev.thunkgraph.reactors.model.StateModel;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.plan.Wire;
import dev.thunkgraph.reactors.state.MutableValues;
import dev.thunkgraph.reactors.state.ValueWeight;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The key under which the effects of a pure step are stored: a hash of the reaction's identity and
 * of all that its context can tell it. Its constructor and {@link #variables} throw {@link
 * IllegalArgumentException} if some of that is no value, or is too large.
 */
final class StepKey {
  /**
   * Changes when the same key comes to mean another step, or effects are stored in another form.
   */
  private static final String FORMAT = "step 2";

  /** The greatest weight of an instance's parameters, which are hashed once. */
  private static final long MOST_PARAMETERS = 64 << 20;

  final Hash hash;

  /** The encoding of each variable before the step; null for one of another mode. */
  final List<@Nullable Value> variablesBefore;

  private final DefinedInstance instance;
  private final ReactionModel reaction;
  private final Map<String, Class<?>> classes = new TreeMap<>();

  /** The objects on its ports and events, with their encodings before the step. */
  private final IdentityHashMap<Object, Value> inputs = new IdentityHashMap<>(2);

  StepKey(RunningStep step, Hash identity, ValueWeight weight) {
    instance = step.instance;
    reaction = step.reaction;
    List<Object> parts = new ArrayList<>();
    Collections.addAll(
        parts,
        FORMAT,
        identity.toBytes(),
        instanceKey(instance),
        instance.run.time,
        instance.run.microstep,
        instance.signalsOf(reaction.mode()),
        step.isLate());
    for (ReactionModel.Use use :
        Iterables.concat(reaction.triggers(), reaction.sources(), reaction.effects())) {
      long[] endpoints =
          use.isPort()
              ? instance.layout.endpoints[use.id()]
              : new long[] {Wire.endpoint(Member.SELF, instance.layout.firstSlot[use.id()])};
      parts.add(endpoints);
      for (long endpoint : endpoints) {
        Object input = instance.valueAtEndpoint(endpoint);
        Value encoded = encode(input, weight, new MutableValues(), classes);
        parts.add(encoded.toBytes());
        if (input != null && !MutableValues.isScalar(input)) {
          inputs.put(input, encoded);
        }
      }
    }
    variablesBefore = variables(weight);
    for (Value variable : variablesBefore) {
      parts.add(variable == null ? new byte[0] : variable.toBytes());
    }
    hash = hashOf(parts, classes);
  }

  /** False if the step has changed one of them in place, which its effects would not repeat. */
  boolean hasSameInputs() {
    return inputs.entrySet().stream()
        .allMatch(input -> MutableValues.encode(input.getKey()).equals(input.getValue()));
  }

  /** The encoding of each variable that the reaction can see, as it is now. */
  List<@Nullable Value> variables(ValueWeight weight) {
    // One freezer refuses an object that two variables share, which would come back as two.
    MutableValues freezer = new MutableValues();
    List<@Nullable Value> values = new ArrayList<>();
    for (StateModel state : instance.layout.type.variables) {
      Value value = encode(instance.variable(state.index()), weight, freezer, classes);
      values.add(state.mode() == ModeModel.NONE || state.mode() == reaction.mode() ? value : null);
    }
    if (freezer.isEntangledWith(instance.payloads(), weight)) {
      throw new IllegalArgumentException("a copy of its state would lose a link");
    }
    return values;
  }

  /** What no step of an instance changes. */
  private static byte[] instanceKey(DefinedInstance instance) {
    if (instance.key == null) {
      List<Object> parts = new ArrayList<>(List.of(instance.path(), instance.member.bankIndex));
      for (ChildModel child : instance.layout.type.children.values()) {
        parts.add(requireNonNull(instance.layout.banks.get(child.id())).size());
      }
      Map<String, Class<?>> classes = new TreeMap<>();
      ValueWeight weight = new ValueWeight(MOST_PARAMETERS);
      instance.key = new byte[0];
      for (Object parameter : instance.parameters) {
        parts.add(encode(parameter, weight, new MutableValues(), classes).toBytes());
      }
      instance.key = hashOf(parts, classes).toBytes();
    }
    if (instance.key.length == 0) {
      throw new IllegalArgumentException("a parameter is no value");
    }
    return instance.key;
  }

  private static Value encode(
      @Nullable Object object,
      ValueWeight weight,
      MutableValues freezer,
      Map<String, Class<?>> classes) {
    if (!weight.add(object) || !weight.freezesExactly()) {
      throw new IllegalArgumentException("it is too large, or a copy may behave differently");
    }
    Map<String, Class<?>> frozenClasses = new HashMap<>();
    Value value = Value.of(object == null ? null : freezer.freeze(object, frozenClasses));
    for (Class<?> type : Iterables.concat(frozenClasses.values(), value.classes())) {
      if (type.getClassLoader() != null
          && !type.isArray()
          && type.getEnclosingClass() != MutableValues.class) {
        classes.put(type.getName(), type);
      }
    }
    return value;
  }

  /** The body may call the code of any class in what it is given. */
  private static Hash hashOf(List<Object> parts, Map<String, Class<?>> classes) {
    for (Class<?> type : classes.values()) {
      try {
        parts.add(Fingerprints.ofClass(type).hash().toBytes());
      } catch (FingerprintException e) {
        throw new IllegalArgumentException(type + " has no fingerprint", e);
      }
    }
    return Digest.SHA256.hash(Value.of(parts).toBytes());
  }
}
