package dev.thunkgraph.commands.observe;

import dev.thunkgraph.commands.files.Signature;
import dev.thunkgraph.commands.files.Stat;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * The times that a command which decides by them finds on its inputs. A file that the project's
 * folder has too gets its rank among those. Any other has been made for this command, and is
 * newest.
 */
public final class InputTimes {
  /** What the files of a view have unless they are given another. */
  public static final FileTime FIXED = FileTime.from(946_684_800, TimeUnit.SECONDS);

  private static final String QUESTION = "times ";
  private static final long SECOND = 1_000_000_000;

  /** How much of the real times a command gets. */
  public enum Precision {
    /** Their order, in whole seconds, as GCC compares two headers. */
    SECONDS,
    ORDER,
    /** The times themselves, for a tool that compares them with those in its log. */
    EXACT
  }

  private final Precision precision;
  private final String project;

  /** By path, in nanoseconds. */
  private final Map<String, Long> real;

  private final long[] sorted;

  private InputTimes(Precision precision, String project, Map<String, Long> real) {
    this.precision = precision;
    this.project = project;
    this.real = real;
    this.sorted = distinct(real.values());
  }

  /** Looks at the project's folder, whose path is empty if there is none. */
  public static InputTimes of(Precision wanted, String project, Tree inputs, Content content)
      throws IOException {
    Map<String, Long> real = new TreeMap<>();
    Map<String, Blob> files = content.files(inputs);
    boolean hasLog = files.keySet().stream().anyMatch(path -> path.endsWith(".ninja_log"));
    Precision precision = hasLog && wanted == Precision.ORDER ? Precision.EXACT : wanted;
    for (Map.Entry<String, Blob> input :
        project.isEmpty() ? Map.<String, Blob>of().entrySet() : files.entrySet()) {
      Path file = realPath(project, input.getKey());
      Stat stat = SystemState.statIfAble(file);
      if (stat != null && FileHashes.holds(file, stat, input.getValue(), content.digest())) {
        real.put(input.getKey(), rounded(stat, precision));
      }
    }
    return new InputTimes(precision, project, real);
  }

  /** The time to give the input file at a path. */
  public FileTime timeOf(String path) {
    Long time = real.get(path);
    if (precision == Precision.EXACT) {
      return FileTime.from(time != null ? time : Stat.now(), TimeUnit.NANOSECONDS);
    }
    int rank = time != null ? Arrays.binarySearch(sorted, time) : sorted.length;
    // Some tools and file systems see only even seconds.
    return FileTime.fromMillis(FIXED.toMillis() + 2000L * (rank + 1));
  }

  Set<String> paths() {
    return real.keySet();
  }

  String question(List<String> paths) {
    return QUESTION + precision + '\0' + project + '\0' + String.join("\0", paths);
  }

  String answer(List<String> paths) {
    return summary(precision, paths.stream().map(real::get).toList());
  }

  static boolean isQuestion(String question) {
    return question.startsWith(QUESTION);
  }

  static String answerNow(String question) throws IOException {
    List<String> parts = List.of(Depth.subjectOf(question).split("\0", -1));
    Precision precision = Precision.valueOf(parts.get(0));
    List<Long> times = new ArrayList<>();
    for (String path : parts.subList(2, parts.size())) {
      Stat stat = SystemState.statIfAble(realPath(parts.get(1), path));
      if (stat == null) {
        return "";
      }
      times.add(rounded(stat, precision));
    }
    return summary(precision, times);
  }

  private static Path realPath(String project, String path) throws IOException {
    Path file = Path.of(project, path);
    return Files.isSymbolicLink(file) && Files.exists(file) ? file.toRealPath() : file;
  }

  private static long rounded(Stat stat, Precision precision) {
    return precision == Precision.SECONDS ? stat.modified() / SECOND : stat.modified();
  }

  private static String summary(Precision precision, List<Long> times) {
    long[] order = distinct(times);
    Signature summary = new Signature();
    for (long time : times) {
      summary.add(precision == Precision.EXACT ? time : Arrays.binarySearch(order, time));
    }
    return Long.toHexString(summary.value());
  }

  private static long[] distinct(Collection<Long> times) {
    return times.stream().mapToLong(Long::longValue).sorted().distinct().toArray();
  }
}
