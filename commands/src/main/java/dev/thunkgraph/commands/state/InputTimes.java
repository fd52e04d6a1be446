package dev.thunkgraph.commands.state;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.hashing.files.Signature;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the modification times of the inputs for a command that compares them, such as make. An
 * input that equals a file in the project's folder gets a time in the same order as that file's.
 * Any other input counts as freshly generated, and is the newest. With no project, {@link
 * InputOrigins} finds the files.
 */
public final class InputTimes {
  /** What the files of a view have unless they are given another. */
  public static final FileTime FIXED = FileTime.from(946_684_800, TimeUnit.SECONDS);

  private static final String QUESTION = "times ";
  private static final long SECOND = 1_000_000_000;

  /** What ninja and compilers leave for the next build: times, and the system's headers. */
  private static final Pattern RECORDS =
      Pattern.compile("\\.ninja_(log|deps)|.*\\.(d|dep|deps|Po|Plo)|\\.depend|.*depend\\.make");

  private static final Pattern MAKEFILE =
      Pattern.compile("(GNUm|[Mm])akefile.*|.*\\.(mk|make|ninja)");

  private static final Pattern ABSOLUTE_PATH =
      Pattern.compile("[\\s:=]/(?!dev/|bin/(ba)?sh\\b)\\w");
  private static final int MAX_MAKEFILE = 1 << 22;

  /** How much of the real times a command gets. */
  public enum Precision {
    /** Their order, in whole seconds, as GCC compares two headers. */
    SECONDS,
    ORDER,
    /** The times themselves, for a tool that compares them with its log or with system files. */
    EXACT
  }

  /** What the project's folder has at a path: its time, and a number for a file's bytes. */
  private record Original(long time, long bytes) {}

  private final Precision precision;
  private final String project;
  private final @Nullable InputOrigins origins;
  private final Set<String> files;

  /** For each input; null where the project's folder has nothing. */
  private final Map<String, @Nullable Original> originals;

  /** The times of the inputs that equal their originals, in nanoseconds. */
  private final Map<String, Long> real;

  private final long[] sorted;

  /** The exact time of what has been made for the command. */
  private final long newest;

  private InputTimes(
      Precision precision,
      String project,
      @Nullable InputOrigins origins,
      Set<String> files,
      Map<String, @Nullable Original> originals,
      Map<String, Long> real) {
    this.precision = precision;
    this.project = project;
    this.origins = origins;
    this.files = files;
    this.originals = originals;
    this.real = real;
    this.sorted = distinct(real.values());
    this.newest = Math.max(FileStat.now(), sorted.length == 0 ? 0 : sorted[sorted.length - 1] + 1);
  }

  /** Looks at the project's folder, whose path is empty if there is none. */
  public static InputTimes of(Precision wanted, String project, Tree inputs, Content content)
      throws IOException {
    Map<String, TreeEntry> entries = TreeIndex.flatten(content, inputs);
    InputOrigins origins = project.isEmpty() ? new InputOrigins(inputs, entries, content) : null;
    boolean isExact =
        wanted == Precision.ORDER
            && entries.entrySet().stream()
                .anyMatch(input -> namesOtherTimes(input.getKey(), input.getValue(), content));
    Precision precision = isExact ? Precision.EXACT : wanted;
    Set<String> files = new HashSet<>();
    Map<String, @Nullable Original> originals = new TreeMap<>();
    Map<String, Long> real = new HashMap<>();
    for (Map.Entry<String, TreeEntry> input : entries.entrySet()) {
      String path = input.getKey();
      Blob blob = input.getValue() instanceof TreeEntry.File file ? file.blob() : null;
      if (blob != null) {
        files.add(path);
      } else if (precision == Precision.SECONDS || !(input.getValue() instanceof Tree)) {
        continue;
      }
      Path found = origins == null ? Path.of(project, path) : origins.places.get(path);
      if (found == null) {
        continue;
      }
      Path place = realPath(found);
      FileStat stat = FileStat.ifReachable(place);
      originals.put(path, original(place, stat, precision));
      if (stat != null
          && (blob == null
              ? stat.isFolder()
              : HostFileHashes.holds(place, stat, blob, content.digest()))) {
        real.put(path, rounded(stat, precision));
      }
    }
    return new InputTimes(precision, project, origins, files, originals, real);
  }

  /** Whether a file may have a build tool compare an input's time with one that is no input's. */
  private static boolean namesOtherTimes(String path, TreeEntry entry, Content content) {
    String name = RelativePaths.name(path);
    return entry instanceof TreeEntry.File file
        && (RECORDS.matcher(name).matches()
            || (MAKEFILE.matcher(name).matches()
                && (file.blob().size() > MAX_MAKEFILE
                    || ABSOLUTE_PATH.matcher(content.readText(file.blob())).find())));
  }

  /** The time to give the input folder at a path. */
  public FileTime timeOfFolder(String path) {
    return originals.containsKey(path) ? timeOf(path) : FIXED;
  }

  /** The time to give the input file at a path. */
  public FileTime timeOf(String path) {
    Long time = real.get(path);
    if (precision == Precision.EXACT) {
      return FileTime.from(time != null ? time : newest, TimeUnit.NANOSECONDS);
    }
    return timeOfRank(time != null ? Arrays.binarySearch(sorted, time) : sorted.length);
  }

  /** Some tools and file systems see only even seconds. */
  private static FileTime timeOfRank(int rank) {
    return FileTime.fromMillis(FIXED.toMillis() + 2000L * (rank + 1));
  }

  public Set<String> paths() {
    return originals.keySet();
  }

  public boolean isFile(String path) {
    return files.contains(path);
  }

  public String question(List<String> paths) {
    StringJoiner question = new StringJoiner("\0").add(QUESTION + precision).add(project);
    paths.forEach(path -> question.add(origins == null ? path : "" + origins.places.get(path)));
    return question.toString();
  }

  /** The questions on which the search for the inputs' folders rests; empty if there was none. */
  public Optional<Map<String, String>> originAnswers() {
    return Optional.ofNullable(origins).map(InputOrigins::answers);
  }

  /** Whether a system file of this time can be older than an input, as the command sees them. */
  public boolean mayPrecedeAnInput(long time) {
    return switch (precision) {
      case SECONDS -> false;
      case ORDER -> time <= timeOfRank(sorted.length).to(TimeUnit.NANOSECONDS);
      case EXACT -> true;
    };
  }

  public String answer(List<String> paths) {
    List<@Nullable Original> asked = new ArrayList<>();
    paths.forEach(path -> asked.add(originals.get(path)));
    return summary(precision, asked);
  }

  static boolean isQuestion(String question) {
    return question.startsWith(QUESTION);
  }

  static String answerNow(String question) throws IOException {
    List<String> parts = List.of(ReadDepth.subjectOf(question).split("\0", -1));
    Precision precision = Precision.valueOf(parts.get(0));
    List<@Nullable Original> asked = new ArrayList<>();
    for (String path : parts.subList(2, parts.size())) {
      Path place = realPath(Path.of(parts.get(1), path));
      asked.add(original(place, FileStat.ifReachable(place), precision));
    }
    return summary(precision, asked);
  }

  private static @Nullable Original original(
      Path place, @Nullable FileStat stat, Precision precision) throws IOException {
    if (stat == null) {
      return null;
    }
    boolean hasBytes = stat.isFile() && Files.isReadable(place);
    return new Original(
        rounded(stat, precision), hasBytes ? HostFileHashes.of(place, stat).word0() : 0);
  }

  private static Path realPath(Path file) throws IOException {
    return Files.isSymbolicLink(file) && Files.exists(file) ? file.toRealPath() : file;
  }

  private static long rounded(FileStat stat, Precision precision) {
    return precision == Precision.SECONDS ? stat.mtime() / SECOND : stat.mtime();
  }

  private static String summary(Precision precision, List<@Nullable Original> asked) {
    List<Long> times = new ArrayList<>();
    for (Original original : asked) {
      if (original != null) {
        times.add(original.time);
      }
    }
    long[] order = distinct(times);
    Signature summary = new Signature();
    for (Original original : asked) {
      if (original == null) {
        summary.add(-1L);
      } else {
        long time = original.time;
        summary.add(precision == Precision.EXACT ? time : Arrays.binarySearch(order, time));
        summary.add(original.bytes);
      }
    }
    return Long.toHexString(summary.value());
  }

  private static long[] distinct(Collection<Long> times) {
    return times.stream().mapToLong(Long::longValue).sorted().distinct().toArray();
  }
}
