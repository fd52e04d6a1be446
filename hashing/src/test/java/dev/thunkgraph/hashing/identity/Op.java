package dev.thunkgraph.hashing.identity;

import dev.thunkgraph.hashing.state.Code;
import java.io.Serializable;
import java.util.Optional;

/** The least that an operator is. */
public record Op(String name, Object body, Optional<String> pinnedVersion, boolean vouchesForWorld)
    implements Code {
  /** A body. */
  public interface Fn extends Serializable {
    Object apply(int x) throws Exception;
  }

  public static Op of(Fn body) {
    return of("op", body);
  }

  public static Op of(String name, Fn body) {
    return new Op(name, body, Optional.empty(), false);
  }

  public Op version(String version) {
    return new Op(name, body, Optional.of(version), true);
  }

  public Op pure() {
    return new Op(name, body, pinnedVersion, true);
  }
}
