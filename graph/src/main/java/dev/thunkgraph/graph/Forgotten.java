package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Results that are to be dropped, with all that stands for them under another key.
 *
 * @param operators the identities of operators, of which every result goes
 * @param keys the keys of thunks, as built or as resolved
 * @param operatorOfUnresolved the operator of a thunk among {@code keys} whose arguments are other
 *     thunks. If nothing tells what call that came to, it may have been any of this operator's
 */
public record Forgotten(Set<Hash> operators, Set<Hash> keys, Optional<Hash> operatorOfUnresolved) {
  public static Forgotten ofOperators(Set<Hash> identities) {
    return new Forgotten(identities, Set.of(), Optional.empty());
  }

  public static Forgotten ofKeys(Set<Hash> keys) {
    return new Forgotten(Set.of(), keys, Optional.empty());
  }

  /** An operator, with the identity that it was last used with and the one that it has now. */
  public static Forgotten of(Operator operator) {
    Hash last = operator.fingerprint().hash();
    return ofOperators(Set.copyOf(List.of(last, KeyHasher.identityOf(operator))));
  }

  /** A thunk; for an asking operator, also its traces for that key in other source trees. */
  public static Forgotten of(Application<?> thunk, KeyHasher keys) {
    Hash key = keys.hash(thunk);
    Operator operator = thunk.operator();
    boolean hasTraces =
        operator.kind() == Operator.Kind.ASKING && !(thunk.at(1) instanceof Application);
    return new Forgotten(
        Set.of(),
        hasTraces ? Set.of(key, keys.ofTraces(operator, thunk.valueAt(1))) : Set.of(key),
        thunk.isStrict() && !thunk.isCall()
            ? Optional.of(operator.fingerprint().hash())
            : Optional.empty());
  }
}
