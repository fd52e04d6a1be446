package dev.thunkgraph.commands.ninja.manifest;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A parsed {@code build.ninja}, with all the files that it includes. */
public final class NinjaManifest {
  /** The version of ninja whose manual it follows. */
  public static final String VERSION = "1.14.0";

  static final String CONSOLE = "console";

  /** Gives the bytes of a file, by the path that a manifest has for it. */
  public interface Reader {
    byte[] read(String path) throws IOException;
  }

  public final List<BuildEdge> edges = new ArrayList<>();
  final Map<String, BuildEdge> producers = new HashMap<>();
  final Map<String, Integer> pools = new HashMap<>(Map.of(CONSOLE, 1));
  final List<String> defaults = new ArrayList<>();
  final NinjaScope scope = new NinjaScope(null);

  /** The statements that name each dyndep file, until that is loaded. */
  final Map<String, List<BuildEdge>> awaitingDyndep = new LinkedHashMap<>();

  final Reader reader;
  private final String file;

  private NinjaManifest(String file, Reader reader) {
    this.file = file;
    this.reader = reader;
  }

  /**
   * Reads a manifest and all that it includes.
   *
   * @throws ManifestException if it is malformed
   */
  public static NinjaManifest read(String file, Reader reader) throws IOException {
    NinjaManifest manifest = new NinjaManifest(file, reader);
    ManifestParser.parse(manifest, file, reader.read(file));
    return manifest;
  }

  /** A path without {@code .}, repeated slashes, or a {@code ..} that follows a name. */
  public static String canonical(String path) {
    if (!path.contains("./")
        && !path.contains("//")
        && !path.endsWith("/")
        && !path.endsWith(".")) {
      return path;
    }
    Deque<String> names = new ArrayDeque<>();
    for (String name : path.split("/", -1)) {
      if (name.equals("..") && !names.isEmpty() && !names.getLast().equals("..")) {
        names.removeLast();
      } else if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    String joined = (path.startsWith("/") ? "/" : "") + String.join("/", names);
    return joined.isEmpty() ? "." : joined;
  }

  /** The statement that has this output; null for a source. */
  public @Nullable BuildEdge producerOf(String path) {
    return producers.get(path);
  }

  /** How many steps of a pool may run at once. */
  public int depthOf(String pool) {
    int depth = pools.getOrDefault(pool, 0);
    return depth == 0 ? Integer.MAX_VALUE : depth;
  }

  /** The folder for the build's own records; empty for the build folder. */
  public String builddir() {
    return scope.apply("builddir");
  }

  /** The dyndep files that are not loaded yet. */
  public Set<String> pendingDyndeps() {
    return Collections.unmodifiableSet(awaitingDyndep.keySet());
  }

  /** Adds what a dyndep file says, and gives the statements that it is about. */
  public List<BuildEdge> loadDyndep(String path) throws IOException {
    List<BuildEdge> waiting = Objects.requireNonNull(awaitingDyndep.remove(path));
    try {
      DyndepParser.parse(this, path, reader.read(path), waiting);
    } catch (NoSuchFileException absent) {
      throw waiting.get(0).error("the dyndep file '" + path + "' does not exist");
    }
    return waiting;
  }

  /** Every path that some statement has as an input. */
  public Set<String> allInputs() {
    Set<String> inputs = new LinkedHashSet<>();
    edges.forEach(edge -> edge.allInputs().forEach(inputs::add));
    return inputs;
  }

  /** The outputs that are no statement's input. */
  public List<String> roots() {
    Set<String> inputs = allInputs();
    return edges.stream()
        .flatMap(edge -> edge.outputs.stream())
        .filter(output -> !inputs.contains(output))
        .toList();
  }

  /**
   * The paths that targets stand for; with none, the defaults, or else the roots. {@code a.c^} is
   * the first output that is made from {@code a.c}.
   */
  public List<String> targets(List<String> asked) {
    if (!asked.isEmpty()) {
      return asked.stream().map(this::target).toList();
    }
    List<String> targets = defaults.isEmpty() ? roots() : defaults;
    // Without roots there is a cycle, which building anything reports.
    return targets.isEmpty() ? edges.stream().map(BuildEdge::name).toList() : targets;
  }

  private String target(String written) {
    boolean wantsUser = written.endsWith("^");
    String path = canonical(written.substring(0, written.length() - (wantsUser ? 1 : 0)));
    BuildEdge user = wantsUser ? firstUserOf(path) : null;
    if (user != null) {
      return user.name();
    }
    if (!wantsUser && !written.isEmpty() && has(path)) {
      return path;
    }
    String inBuilddir = canonical(builddir() + "/" + path);
    if (!wantsUser && !builddir().isEmpty() && has(inBuilddir)) {
      return inBuilddir;
    }
    throw new ManifestException(file + ": there is no target '" + written + "'");
  }

  boolean has(String path) {
    return producers.containsKey(path) || firstUserOf(path) != null;
  }

  private @Nullable BuildEdge firstUserOf(String path) {
    for (BuildEdge edge : edges) {
      if (Iterables.contains(edge.allInputs(), path) || edge.validations.contains(path)) {
        return edge;
      }
    }
    return null;
  }

  /**
   * Visits the statements that a path needs, each after those that it needs itself.
   *
   * @param isKnown whether a statement has been visited before, so that it is left out
   * @throws ManifestException if they form a cycle
   */
  public void walk(String path, Predicate<BuildEdge> isKnown, Consumer<BuildEdge> visitor) {
    record Visit(String path, BuildEdge edge, Iterator<String> rest) {}
    Deque<Visit> visits = new ArrayDeque<>();
    Set<BuildEdge> open = new HashSet<>();
    for (String next = path; next != null; ) {
      BuildEdge edge = producers.get(next);
      if (edge != null && !isKnown.test(edge)) {
        if (!open.add(edge)) {
          List<String> cycle = new ArrayList<>(List.of(next));
          visits.stream()
              .dropWhile(visit -> visit.edge != edge)
              .skip(1)
              .forEach(visit -> cycle.add(visit.path));
          throw cycle(edge, cycle);
        }
        visits.add(new Visit(next, edge, edge.allInputs().iterator()));
      }
      while (!visits.isEmpty() && !visits.getLast().rest.hasNext()) {
        open.remove(visits.getLast().edge);
        visitor.accept(visits.removeLast().edge);
      }
      next = visits.isEmpty() ? null : visits.getLast().rest.next();
    }
  }

  /** The error for some outputs of which each needs the next, and the last needs the first. */
  public static ManifestException cycle(BuildEdge first, List<String> paths) {
    return first.error(
        "these targets form a cycle: " + String.join(" -> ", paths) + " -> " + paths.get(0));
  }

  void addOutput(BuildEdge edge, String path, String place) {
    BuildEdge other = producers.putIfAbsent(path, edge);
    if (other != null) {
      throw new ManifestException(
          place + ": '" + path + "' is an output already, at " + other.place);
    }
    edge.outputs.add(path);
  }
}
