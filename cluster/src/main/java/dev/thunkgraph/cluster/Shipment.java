package dev.thunkgraph.cluster;

import com.google.common.base.Throwables;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.code.Code;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.hashing.code.Fingerprints;
import dev.thunkgraph.hashing.code.Origins;
import java.io.IOException;
import java.io.NotSerializableException;
import java.util.Optional;

/**
 * An operator on its way to a worker.
 *
 * @param code its {@link Bundle}
 * @param unpinned the identity that a pinned operator would have without its version. Its owner
 *     vouches for the program that it runs in, not for a worker whose statics are fresh.
 * @param defaults empty if they are in none of its identities
 */
@SuppressWarnings("ArrayRecordComponent")
record Shipment(
    Optional<Blob> code, byte[] blueprint, Optional<Hash> unpinned, Optional<Defaults> defaults) {

  private record Unpinned(String name, Object body) implements Code {
    @Override
    public Optional<String> pinnedVersion() {
      return Optional.empty();
    }

    @Override
    public boolean vouchesForWorld() {
      return true;
    }
  }

  /**
   * Throws a {@link RefusedException} if no worker could be trusted to give what this process
   * would.
   */
  static Shipment of(Operator operator, Bundles classPaths, Digest digest) throws RefusedException {
    Class<?> type = operator.body().getClass();
    boolean isPinned = operator.pinnedVersion().isPresent();
    try {
      byte[] blueprint = Closures.write(operator);
      if (isPinned && Origins.isBuiltIn(type)) {
        return new Shipment(Optional.empty(), blueprint, Optional.empty(), Optional.empty());
      }
      Optional<Hash> unpinned =
          isPinned ? Optional.of(trueIdentity(operator).hash()) : Optional.empty();

      return new Shipment(
          classPaths.of(Anchor.of(operator.body()), digest),
          blueprint,
          unpinned,
          Optional.of(Defaults.current()));
    } catch (NotSerializableException e) {
      throw new RefusedException(
          "it captures a " + e.getMessage() + ", which is neither a value nor Serializable");
    } catch (FingerprintException e) {
      throw new RefusedException(String.valueOf(Throwables.getRootCause(e).getMessage()));
    } catch (IOException e) {
      throw new RefusedException(String.valueOf(e.getMessage()));
    }
  }

  /** The identity of all that an operator reaches, pinned or not. */
  static Fingerprint trueIdentity(Operator operator) {
    return operator.pinnedVersion().isPresent()
        ? Fingerprints.of(new Unpinned(operator.name(), operator.body()))
        : operator.fingerprint();
  }
}
