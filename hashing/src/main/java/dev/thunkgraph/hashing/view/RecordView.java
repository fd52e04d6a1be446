package dev.thunkgraph.hashing.view;

import dev.thunkgraph.hashing.Hash;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A record, seen without its class. */
public record RecordView(String className, Map<String, @Nullable Object> fields) {
  public String simpleName() {
    return ValuePrinter.simpleName(className);
  }

  /** The hash that it is, if it is one: a hash is encoded as the record that it is. */
  public Optional<Hash> asHash() {
    return className.equals(Hash.class.getName())
            && fields.get("word0") instanceof Long first
            && fields.get("word1") instanceof Long second
            && fields.get("word2") instanceof Long third
            && fields.get("word3") instanceof Long fourth
        ? Optional.of(new Hash(first, second, third, fourth))
        : Optional.empty();
  }
}
