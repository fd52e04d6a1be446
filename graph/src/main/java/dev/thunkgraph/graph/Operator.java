package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.code.Code;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.code.Fingerprints;
import java.io.Serializable;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A pure function that the engine may run, or may answer from its store.
 *
 * <pre>{@code
 * static final Operator2<Long, Long, Long> ADD = Operator.of("add", (Long a, Long b) -> a + b);
 * Thunk<Long> sum = ADD.call(1L, 2L);
 * }</pre>
 *
 * <p>Its identity is its name, what it captures and all the code and static state that it can
 * reach. It is taken at its first use, and again when that state has changed. One that reads the
 * world by itself is uncached, unless it is declared {@link Configurable#pure pure}. The function
 * interfaces are serializable only so that those can be found.
 */
public abstract sealed class Operator implements Code permits Configurable {

  /** How the graph treats an operator's arguments and result. The order is part of every key. */
  public enum Kind {
    /** Takes the values of all arguments, and returns a value. */
    FUNCTION,
    /** Takes the values of all arguments, and returns the thunk to go on with. */
    EXPANDING,
    /** Is shown each argument as it finishes, and may answer before the last. */
    SHORT_CIRCUITING,
    /** Demands its first argument, and goes on as its second or third. */
    BRANCH,
    /** Turns the value or the failure of its argument into a value. */
    ATTEMPT,
    /** Finds out what it needs as it runs. */
    ASKING
  }

  /**
   * How an operator is run. None of it is part of the operator's identity.
   *
   * @param timeout how long one try may take
   * @param retries how many more tries follow one that fails or times out
   * @param priority higher runs sooner; 0 by default
   * @param blocking whether it mostly waits, and so gets a thread of its own
   * @param auxiliary whether it is glue that statistics and progress leave out
   */
  public record Settings(
      Optional<Duration> timeout, int retries, int priority, boolean blocking, boolean auxiliary) {
    static final Settings DEFAULT = new Settings(Optional.empty(), 0, 0, false, false);
  }

  @FunctionalInterface
  public interface Function1<A, R> extends Serializable {
    R apply(A a) throws Exception;
  }

  @FunctionalInterface
  public interface Function2<A, B, R> extends Serializable {
    R apply(A a, B b) throws Exception;
  }

  @FunctionalInterface
  public interface Function3<A, B, C, R> extends Serializable {
    R apply(A a, B b, C c) throws Exception;
  }

  /** What variants of an operator share when they differ only in their settings. */
  static final class Definition {
    final String name;
    final Kind kind;
    final Object body;
    final @Nullable String version;

    /** How long a result may be served: zero if it is uncached, and null if for ever. */
    final @Nullable Duration lifetime;

    /** Whether the user vouches that nothing which it reads of the world changes a result. */
    final boolean isPure;

    /** Whether the user vouches for code that the identity leaves out. */
    final boolean vouched;

    @Nullable Fingerprint fingerprint;
    volatile int epoch;

    Definition(String name, Kind kind, Object body, @Nullable String version) {
      this(name, kind, body, version, null, false);
    }

    Definition(
        String name,
        Kind kind,
        Object body,
        @Nullable String version,
        @Nullable Duration lifetime,
        boolean isPure) {
      if (name.isBlank()) {
        throw new IllegalArgumentException("an operator needs a name");
      }
      this.name = name;
      this.kind = kind;
      this.body = Objects.requireNonNull(body, "the operator's function");
      this.version = version;
      this.lifetime = lifetime;
      this.isPure = isPure;
      this.vouched = version != null && !(body instanceof BuiltIn);
    }
  }

  /** How often any operator has been found to have another identity than it had. */
  static final AtomicInteger IDENTITY_CHANGES = new AtomicInteger();

  final Definition definition;
  final Settings settings;

  /** Whether a thunk has been made of this very variant. */
  boolean applied;

  Operator(Definition definition, Settings settings) {
    this.definition = definition;
    this.settings = settings;
  }

  /**
   * An operator that returns a value.
   *
   * @throws dev.thunkgraph.hashing.UnencodableException if the function takes or returns a type
   *     that no value has
   */
  public static <A, R> Operator1<A, R> of(String name, Function1<A, R> function) {
    return KnownOperators.add(
        new Operator1<>(define(name, Kind.FUNCTION, function), Settings.DEFAULT));
  }

  public static <A, B, R> Operator2<A, B, R> of(String name, Function2<A, B, R> function) {
    return KnownOperators.add(
        new Operator2<>(define(name, Kind.FUNCTION, function), Settings.DEFAULT));
  }

  public static <A, B, C, R> Operator3<A, B, C, R> of(String name, Function3<A, B, C, R> function) {
    return KnownOperators.add(
        new Operator3<>(define(name, Kind.FUNCTION, function), Settings.DEFAULT));
  }

  /** An operator that returns a thunk: its computation goes on as that thunk, under the same id. */
  public static <A, R> Operator1<A, R> expanding(String name, Function1<A, Thunk<R>> function) {
    return KnownOperators.add(
        new Operator1<>(define(name, Kind.EXPANDING, function), Settings.DEFAULT));
  }

  public static <A, B, R> Operator2<A, B, R> expanding(
      String name, Function2<A, B, Thunk<R>> function) {
    return KnownOperators.add(
        new Operator2<>(define(name, Kind.EXPANDING, function), Settings.DEFAULT));
  }

  public static <A, B, C, R> Operator3<A, B, C, R> expanding(
      String name, Function3<A, B, C, Thunk<R>> function) {
    return KnownOperators.add(
        new Operator3<>(define(name, Kind.EXPANDING, function), Settings.DEFAULT));
  }

  /**
   * An operator that may answer before all of its arms have finished.
   *
   * @param deciders makes a new decider for each computation, given the number of arms
   */
  public static <A, R> ShortCircuit<A, R> shortCircuiting(
      String name, Function1<Integer, Decider<A, R>> deciders) {
    return KnownOperators.add(
        new ShortCircuit<>(
            new Definition(name, Kind.SHORT_CIRCUITING, deciders, null), Settings.DEFAULT));
  }

  /**
   * An operator on a source tree and a key, which asks its context for what it needs.
   *
   * <pre>{@code
   * static final Asking<String, Integer> LENGTH =
   *     Operator.asking("length", (context, path) -> context.readText(path).orElse("").length());
   * }</pre>
   */
  public static <K, R> Asking<K, R> asking(String name, Function2<Context, K, R> function) {
    return KnownOperators.add(
        new Asking<>(define(name, Kind.ASKING, function), Settings.DEFAULT, false));
  }

  private static Definition define(String name, Kind kind, Object function) {
    Definition definition = new Definition(name, kind, function, null);
    Signatures.check(definition);
    return definition;
  }

  @Override
  public final String name() {
    return definition.name;
  }

  public final Kind kind() {
    return definition.kind;
  }

  public final Settings settings() {
    return settings;
  }

  @Override
  public final Object body() {
    return definition.body;
  }

  @Override
  public final Object sharedByVariants() {
    return definition;
  }

  /**
   * How long a result may be served: zero if it is uncached, whether by declaration or for what it
   * reads, and empty if for ever.
   */
  public final Optional<Duration> lifetime() {
    return isNeverStored() ? Optional.of(Duration.ZERO) : Optional.ofNullable(definition.lifetime);
  }

  /** Whether it is declared {@linkplain Configurable#uncached uncached}. */
  @Override
  public final boolean isUncached() {
    return definition.lifetime != null && definition.lifetime.isZero();
  }

  final boolean isNeverStored() {
    return isUncached() || fingerprint().whyUncached().isPresent();
  }

  @Override
  public final boolean vouchesForWorld() {
    return definition.isPure || definition.version != null || definition.lifetime != null;
  }

  /** Whether its identity has been taken, and holds nothing that can change. */
  final boolean isKnownSettled() {
    Fingerprint fingerprint = definition.fingerprint;
    return fingerprint != null && fingerprint.isSettled();
  }

  @Override
  public final String keyedOptions() {
    String purity = definition.isPure ? "pure" : "";
    return definition.lifetime == null ? purity : purity + " fresh for " + definition.lifetime;
  }

  @Override
  public final Optional<String> pinnedVersion() {
    return Optional.ofNullable(definition.version);
  }

  /**
   * The identity, and what went into it.
   *
   * @throws dev.thunkgraph.hashing.code.FingerprintException if its code has changed on disk since
   *     it was loaded
   */
  public final Fingerprint fingerprint() {
    Fingerprint fingerprint = definition.fingerprint;
    return fingerprint != null ? fingerprint : identify();
  }

  /** The identity, taken anew if state that it holds has changed before this {@code epoch}. */
  final Fingerprint fingerprintIn(int epoch) {
    Fingerprint fingerprint = definition.fingerprint;
    if (fingerprint == null || (!fingerprint.isSettled() && definition.epoch != epoch)) {
      fingerprint = fingerprint != null && fingerprint.isCurrent() ? fingerprint : identify();
      definition.epoch = epoch;
    }
    return fingerprint;
  }

  private Fingerprint identify() {
    // No lock is held meanwhile, since fingerprinting may wait for a class initialiser.
    Fingerprint fingerprint = Fingerprints.of(this);
    onIdentified(fingerprint);
    return fingerprint;
  }

  /** An operator has the identity that its callers hold, so that a change between the two shows. */
  @Override
  public final void onIdentified(Fingerprint fingerprint) {
    Fingerprint before = definition.fingerprint;
    if (before != null && !before.equals(fingerprint)) {
      IDENTITY_CHANGES.incrementAndGet();
    }
    definition.fingerprint = fingerprint;
  }

  @Override
  public final String toString() {
    return definition.name;
  }
}
