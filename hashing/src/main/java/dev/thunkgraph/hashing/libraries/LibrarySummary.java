package dev.thunkgraph.hashing.libraries;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytecode.HashBuilder;
import dev.thunkgraph.hashing.bytecode.WeakIdentityMap;
import dev.thunkgraph.hashing.classpath.ClassPath;
import dev.thunkgraph.hashing.classpath.ClassPathEntry;
import dev.thunkgraph.hashing.effects.EffectSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a {@link LibraryAnalysis}: the effects of the library code that a function calls,
 * and the hashes of the jars that hold it. It depends only on the jars and on the calls into them,
 * so it is cached for later processes.
 */
public final class LibrarySummary {
  public static final List<AnalysisCache> CACHES = new CopyOnWriteArrayList<>();

  /** It changes with the analysis. */
  private static final String FORMAT = "libraries 6";

  /** The summaries of this process, by class path and by the hash of the requests. */
  private static final WeakIdentityMap<Map<Hash, LibrarySummary>> KNOWN = new WeakIdentityMap<>();

  public final EffectSet findings;

  /** Pairs of a name and a hash. */
  private final List<String> parts;

  /** The {@link ClassPathEntry#id}s of the jars whose code can run. */
  private final List<String> jars;

  /** Files and folders that would take the place of the jars', if a class folder had them. */
  private final List<String> shadows;

  LibrarySummary(EffectSet findings, List<String> parts, List<String> jars, List<String> shadows) {
    this.findings = findings;
    this.parts = parts;
    this.jars = jars;
    this.shadows = shadows;
  }

  /**
   * Each request is one of {@code call CLASS NAME DESCRIPTOR}, {@code new CLASS}, {@code members
   * CLASS} for one that reflection is shown, {@code resource PATTERN}, {@code providers}, {@code
   * classes} for any class by name, {@code program} for the jars with its own classes, and {@code
   * constant TEXT} for {@code KnownLibraries}.
   */
  public static LibrarySummary of(OwnCode own, SortedSet<String> requests) {
    HashBuilder sum =
        new HashBuilder().add(FORMAT).add(Runtime.version().feature()).add(own.describe());
    for (String request : requests) {
      sum.add(request);
    }
    Hash asked = sum.finish();
    Map<Hash, LibrarySummary> summaries =
        KNOWN.putIfAbsent(own.classPath, new ConcurrentHashMap<>());
    LibrarySummary known = summaries.get(asked);
    if (known == null) {
      Hash key = keyOf(asked, own.classPath);
      known = load(key, own.classPath);
      if (known == null) {
        LibraryAnalysis analysis = new LibraryAnalysis(own, requests);
        known = analysis.run();
        if (analysis.restsOnJarsAlone() && !known.isShadowed(own.classPath)) {
          known.save(key);
        }
      }
      summaries.put(asked, known);
    }
    return known;
  }

  boolean uses(ClassPathEntry jar) {
    return jars.contains(jar.id);
  }

  /** The hashes of jars and of resources, by name. Several may have one name. */
  public List<Map.Entry<String, Hash>> parts() {
    List<Map.Entry<String, Hash>> named = new ArrayList<>();
    for (int i = 0; i < parts.size(); i += 2) {
      named.add(Map.entry(parts.get(i), Hash.parse(parts.get(i + 1))));
    }
    return named;
  }

  private static Hash keyOf(Hash requests, ClassPath classPath) {
    HashBuilder sum = new HashBuilder().add(requests);
    for (ClassPathEntry entry : classPath.entries()) {
      if (entry.isJar) {
        sum.add(entry.id).add(entry.stamp());
      }
    }
    return sum.finish();
  }

  private static @Nullable LibrarySummary load(Hash key, ClassPath classPath) {
    for (AnalysisCache cache : CACHES) {
      List<List<String>> lists = cache.get(key);
      if (lists != null) {
        LibrarySummary stored =
            new LibrarySummary(
                EffectSet.fromList(lists.get(0)), lists.get(1), lists.get(2), lists.get(3));
        for (ClassPathEntry entry : classPath.entries()) {
          if (stored.uses(entry)) {
            entry.requireUnchanged("");
          }
        }
        return stored.isShadowed(classPath) ? null : stored;
      }
    }
    return null;
  }

  private void save(Hash key) {
    for (AnalysisCache cache : CACHES) {
      cache.put(key, List.of(findings.toList(), parts, jars, shadows));
    }
  }

  private boolean isShadowed(ClassPath classPath) {
    for (ClassPathEntry entry : classPath.entries()) {
      for (String name : entry.isJar ? List.<String>of() : shadows) {
        if (entry.mayHave(name)) {
          return true;
        }
      }
    }
    return false;
  }
}
