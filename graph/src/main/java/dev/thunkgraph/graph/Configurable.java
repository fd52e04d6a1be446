package dev.thunkgraph.graph;

import dev.thunkgraph.graph.term.Definition;
import dev.thunkgraph.graph.term.KnownOperators;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The options that every operator has. Each returns a variant and leaves this operator as it is.
 *
 * @param <O> the operator's own type
 */
public abstract sealed class Configurable<O extends Configurable<O>> extends Operator
    permits Operator1,
        Operator2,
        Operator3,
        Operator4,
        Operator5,
        Operator6,
        ShortCircuit,
        Asking,
        ListOperator {

  Configurable(Kind kind, Definition definition, Settings settings) {
    super(kind, definition, settings);
  }

  abstract O copy(Definition definition, Settings settings);

  /**
   * Pins the identity: {@code version} stands in for all the code that the function reaches, and
   * the caller vouches that it changes whenever the results would. It implies {@link #pure}. What
   * the function captures still counts.
   */
  public final O version(String version) {
    Objects.requireNonNull(version, "version");
    return redefined(version, definition.lifetime, definition.isPure);
  }

  /**
   * Vouches that no file, socket, process, clock or random source which the function can reach
   * changes its result, so that it is cached although it can reach one. Its code and state still
   * count. The variant has an identity of its own.
   */
  public final O pure() {
    return redefined(definition.version, definition.lifetime, true);
  }

  /**
   * Declares that the function reads the world. It runs again for each root, and its result is
   * never stored. What takes that result runs again only if it differs. The variant has an identity
   * of its own.
   */
  public final O uncached() {
    return redefined(definition.version, Duration.ZERO, definition.isPure);
  }

  /**
   * As {@link #uncached}, but a result is stored, and serves each root that needs it within {@code
   * lifetime} of when its run began.
   */
  public final O freshFor(Duration lifetime) {
    if (lifetime.isNegative()) {
      throw new IllegalArgumentException("the freshFor of " + name() + " must not be negative");
    }
    return redefined(definition.version, lifetime, definition.isPure);
  }

  private O redefined(@Nullable String version, @Nullable Duration lifetime, boolean isPure) {
    return variant(
        new Definition(
            definition.name, definition.body, definition.isAsync, version, lifetime, isPure),
        settings);
  }

  /** Interrupts and fails a try that takes longer than {@code timeout}. */
  public final O timeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("the timeout of " + name() + " must be positive");
    }
    Settings s = settings;
    return variant(
        definition,
        new Settings(
            Optional.of(timeout),
            s.retries(),
            s.priority(),
            s.blocking(),
            s.auxiliary(),
            s.concurrency()));
  }

  /** Tries up to {@code retries} more times after a failure or a timeout. */
  public final O retries(int retries) {
    if (retries < 0) {
      throw new IllegalArgumentException("the retries of " + name() + " must not be negative");
    }
    Settings s = settings;
    return variant(
        definition,
        new Settings(
            s.timeout(), retries, s.priority(), s.blocking(), s.auxiliary(), s.concurrency()));
  }

  /** Runs before ready work of a lower priority, whatever the strategy prefers. */
  public final O priority(int priority) {
    Settings s = settings;
    return variant(
        definition,
        new Settings(
            s.timeout(), s.retries(), priority, s.blocking(), s.auxiliary(), s.concurrency()));
  }

  /** Declares that the function mostly waits, so that it does not take a compute thread. */
  public final O blocking() {
    Settings s = settings;
    return variant(
        definition,
        new Settings(s.timeout(), s.retries(), s.priority(), true, s.auxiliary(), s.concurrency()));
  }

  /**
   * Declares that the operator only connects other work, so that statistics and progress leave it
   * out.
   */
  public final O auxiliary() {
    Settings s = settings;
    return variant(
        definition,
        new Settings(s.timeout(), s.retries(), s.priority(), s.blocking(), true, s.concurrency()));
  }

  /**
   * Lets at most {@code calls} calls be under way at once in one engine, as a server may ask. The
   * others wait in order. Operators of one name that have a limit are counted together. A call no
   * longer counts once it has timed out or been cancelled, or while it waits for what it has asked.
   */
  public final O concurrency(int calls) {
    if (calls < 1) {
      throw new IllegalArgumentException("the concurrency of " + name() + " must be positive");
    }
    Settings s = settings;
    return variant(
        definition,
        new Settings(s.timeout(), s.retries(), s.priority(), s.blocking(), s.auxiliary(), calls));
  }

  private O variant(Definition definition, Settings settings) {
    return KnownOperators.replace(this, copy(definition, settings));
  }
}
