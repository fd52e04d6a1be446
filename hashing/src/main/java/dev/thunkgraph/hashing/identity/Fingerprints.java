package dev.thunkgraph.hashing.identity;

import dev.thunkgraph.hashing.bytecode.PerClassSlot;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.libraries.AnalysisCache;
import dev.thunkgraph.hashing.libraries.LibrarySummary;
import dev.thunkgraph.hashing.reach.ProgramSearch;
import dev.thunkgraph.hashing.state.Code;
import java.util.Map;
import java.util.Optional;

/**
 * Computes fingerprints, as docs/operator-identity.md describes. It is safe for many threads, and
 * holds no lock while classes initialise.
 */
public final class Fingerprints {
  private static final PerClassSlot<Fingerprint> OF_CLASS = new PerClassSlot<>();

  /** What was found of a class's methods, while the class had this fingerprint. */
  private record Doubt(Fingerprint ofClass, Optional<String> reason) {}

  private static final PerClassSlot<Doubt> DOUBT_OF_METHODS = new PerClassSlot<>();

  private Fingerprints() {}

  /**
   * The identity of a function. Unless it is pinned, this initialises the classes that it can
   * reach.
   *
   * @throws dev.thunkgraph.hashing.code.FingerprintException if its code has changed on disk
   */
  public static Fingerprint of(Code code) {
    return RecursiveGroups.of(code);
  }

  /**
   * The identity of the code that comes with a value: a record, an enum, a plain class or a codec.
   *
   * @throws FingerprintException as {@link #of} does
   */
  public static Fingerprint ofClass(Class<?> type) {
    Fingerprint known = OF_CLASS.get(type).get();
    if (known == null || !known.isCurrent()) {
      known = RecursiveGroups.complete(null, Identity.ofClass(type));
      OF_CLASS.get(type).set(known);
    }
    return known;
  }

  /** As {@link Fingerprint#isCurrent}, but it may miss a change that came during the epoch. */
  public static boolean isCurrentIn(Fingerprint fingerprint, int epoch) {
    return ((WatchedFingerprint) fingerprint).isCurrentIn(epoch);
  }

  /** What {@link #ofClass} last gave, without a look at whether that is current. */
  public static Fingerprint lastOfClass(Class<?> type) {
    Fingerprint known = OF_CLASS.get(type).get();
    return known != null ? known : ofClass(type);
  }

  /** Why code that can call any method of a value's class is uncached; empty if it need not be. */
  public static Optional<String> whyAnyMethodIsUncached(Class<?> type) {
    Fingerprint current = lastOfClass(type);
    Doubt known = DOUBT_OF_METHODS.get(type).get();
    if (known == null || !known.ofClass.equals(current)) {
      known = new Doubt(current, Optional.ofNullable(Identity.doubtOfMethods(type)));
      DOUBT_OF_METHODS.get(type).set(known);
    }
    return known.reason;
  }

  /** The JDK's version, and its default locale, time zone and charset. */
  public static Fingerprint ofDefaults() {
    return RecursiveGroups.complete(null, Identity.ofDefaults());
  }

  /**
   * Tells of the files, by name, from which a loader defines classes in memory. Otherwise a static
   * field that only those classes change would be taken for a constant.
   */
  public static void addLoader(ClassLoader loader, Map<String, byte[]> files) {
    ProgramSearch.addLoader(loader, files);
  }

  /** Has the analyses of libraries looked up in a cache, and put there, until it is removed. */
  public static void addCache(AnalysisCache cache) {
    LibrarySummary.CACHES.add(cache);
  }

  public static void removeCache(AnalysisCache cache) {
    LibrarySummary.CACHES.remove(cache);
  }
}
