package dev.thunkgraph.cluster.code;

import com.google.common.base.Throwables;
import dev.thunkgraph.cluster.codec.ClosureCodec;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.hashing.identity.Fingerprints;
import dev.thunkgraph.hashing.reach.CodeLocations;
import dev.thunkgraph.hashing.state.Code;
import java.io.IOException;
import java.io.NotSerializableException;
import java.util.Optional;

/**
 * All that a worker needs to load an operator: its serialized form, its class path and the locale.
 *
 * @param code its {@link ClassPathManifest}
 * @param unpinned the identity that a pinned operator would have without its version. Its owner
 *     vouches for the program that it runs in, not for a worker whose statics are fresh.
 * @param defaults empty if they are in none of its identities
 */
@SuppressWarnings("ArrayRecordComponent")
public record OperatorPayload(
    Optional<Blob> code,
    byte[] blueprint,
    Optional<Hash> unpinned,
    Optional<JvmDefaults> defaults) {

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
  public static OperatorPayload of(Operator operator, ClassPathPublisher classPaths, Digest digest)
      throws RefusedException {
    Class<?> type = operator.body().getClass();
    boolean isPinned = operator.pinnedVersion().isPresent();
    try {
      byte[] blueprint = ClosureCodec.write(operator);
      if (isPinned && CodeLocations.isBuiltIn(type)) {
        return new OperatorPayload(Optional.empty(), blueprint, Optional.empty(), Optional.empty());
      }
      Optional<Hash> unpinned =
          isPinned ? Optional.of(trueIdentity(operator).hash()) : Optional.empty();

      return new OperatorPayload(
          classPaths.of(CodeOrigin.of(operator.body()), digest),
          blueprint,
          unpinned,
          Optional.of(JvmDefaults.current()));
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
  public static Fingerprint trueIdentity(Operator operator) {
    return operator.pinnedVersion().isPresent()
        ? Fingerprints.of(new Unpinned(operator.name(), operator.body()))
        : operator.fingerprint();
  }
}
