package dev.thunkgraph.commands.observe;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.seccomp.NativeStat;
import dev.thunkgraph.commands.state.FolderEntries;
import dev.thunkgraph.commands.state.HostFileHashes;
import dev.thunkgraph.commands.state.LoaderCache;
import dev.thunkgraph.commands.state.ReadDepth;
import dev.thunkgraph.commands.state.SystemState;
import dev.thunkgraph.hashing.files.FileStat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Records what one run of a command has read outside its inputs. Each file is examined while the
 * command is suspended in its system call, and again when the command has ended, to detect a change
 * in between.
 */
final class SystemReads {
  private static final Pattern BYTECODE =
      Pattern.compile("(.*)/__pycache__/([^/]+?)\\.[^/.]+(\\.opt-\\d)?\\.pyc");

  /** A path as the command first found it. */
  private static final class Seen {
    final Path path;
    final @Nullable FileStat stat;
    ReadDepth depth = ReadDepth.KIND;

    /** Null while it is no input. */
    @Nullable String answer;

    /** Whether the command has changed it, or what it holds, so that a later look says nothing. */
    boolean isWritten;

    /** Whether the command has set out to replace it, with no look at its bytes. */
    boolean isReplaced;

    boolean wasExecuted;
    TimeUse timeUse = TimeUse.NONE;

    /** The {@link #clock} when it was first opened, and when its time was last got; else 0. */
    long openedAt;

    long timedAt;

    /** Of a folder, as the command first listed it. */
    @Nullable FolderEntries listing;

    Seen(Path path, @Nullable FileStat stat) {
      this.path = path;
      this.stat = stat;
    }
  }

  final List<String> changedFiles = new ArrayList<>();

  /** Whether anything else that it looked at was no longer so when it ended. */
  boolean wasDisturbed;

  /** Whether the times of all files that it looked at count, whichever program did. */
  boolean usesAllTimes;

  /** Counts the opens and the stats, to tell their order. */
  private long clock;

  /** The {@link #clock} after which a script may have compared the times of folders. */
  private long comparesFoldersFrom = Long.MAX_VALUE;

  private final CommandTrace trace;
  private final Map<String, Seen> seen = new HashMap<>();
  private final Set<String> libraries = new HashSet<>();
  private final Set<String> temporary = new HashSet<>();

  /** By folder, the names at which the command has written. */
  private final SetMultimap<String, String> written = HashMultimap.create();

  private boolean usesLibraryCache;

  SystemReads(CommandTrace trace) {
    this.trace = trace;
  }

  /**
   * Asks for the kind of a place, and answers as {@link
   * dev.thunkgraph.commands.seccomp.Notification#readLink} does.
   */
  @Nullable String look(PathNode place) {
    Seen file = see(place.source);
    if (file == null) {
      return null;
    }
    if (!place.isAboveOwn && !isBytecode(place.source)) {
      ask(file, ReadDepth.KIND);
    }
    place.isFolder = file.stat != null && file.stat.isFolder();
    place.isFile = file.stat != null && file.stat.isFile();
    if (file.stat == null || !file.stat.isLink()) {
      return file.stat == null ? null : "";
    }
    try {
      return Files.readSymbolicLink(file.path).toString();
    } catch (IOException e) {
      trace.markUnstorable(file.path + " changed while it ran");
      return null;
    }
  }

  void ask(PathNode place, ReadDepth depth) {
    if (place.isAboveOwn && !depth.covers(ReadDepth.READ)) {
      return;
    }
    if (isBytecode(place.source)) {
      askSourceOf(place.source, depth);
      return;
    }
    Seen file = see(place.source);
    if (file != null) {
      ask(file, depth);
    }
    if (depth == ReadDepth.READ && place.name().contains(".so")) {
      libraries.add(place.name());
    }
  }

  private void ask(Seen file, ReadDepth depth) {
    if (file.answer != null && file.depth.covers(depth)) {
      return;
    }
    if (file.isWritten && file.stat != null && file.stat.isFile()) {
      if (depth.covers(ReadDepth.SIZE)) {
        trace.markUnstorable("it reads " + file.path + " after changing it");
      }
      return;
    }
    if (depth.covers(ReadDepth.READ) && file.stat != null && file.stat.isOther()) {
      trace.markUnstorable("it reads " + file.path + ", which is a pipe, socket or device");
      return;
    }
    file.depth = depth;
    file.answer = answer(file, file.stat);
    if (depth == ReadDepth.READ && file.stat != null && file.stat.isFolder()) {
      file.listing = listingOf(file);
    }
  }

  /** Null if it cannot be listed. */
  private static @Nullable FolderEntries listingOf(Seen folder) {
    try {
      return new FolderEntries(folder.path);
    } catch (IOException e) {
      return null;
    }
  }

  /** A program has got the times of a place, which has been asked for. */
  void useTime(PathNode place, TimeUse use) {
    Seen file = seen.get(place.source);
    if (file != null && use.compareTo(TimeUse.COMPILER) > 0) {
      file.timeUse = use.compareTo(file.timeUse) > 0 ? use : file.timeUse;
      file.timedAt = ++clock;
    }
  }

  void onOpen(PathNode place) {
    Seen file = place.zone == PathNode.Zone.SYSTEM ? seen.get(place.source) : null;
    if (file != null && file.openedAt == 0) {
      file.openedAt = ++clock;
    }
  }

  /**
   * Has the time of each folder count that was asked for after a script was opened. Before that, a
   * shell asks for its working folder, whose time changes with every build.
   */
  void askFolderTimes(Path script) {
    Seen file = seen.get(script.toString());
    comparesFoldersFrom = Math.min(comparesFoldersFrom, file == null ? 0 : file.openedAt);
  }

  void onExecute(PathNode program) {
    Seen file = seen.get(program.source);
    if (file != null) {
      file.wasExecuted = true;
    }
  }

  /**
   * Whether a path is in a bytecode cache, which Python writes as it runs and ignores when stale.
   */
  private static boolean isBytecode(String path) {
    int at = path.indexOf("/__pycache__");
    return at >= 0 && (path.endsWith("/__pycache__") || path.indexOf(".pyc", at) >= 0);
  }

  /** Bytecode stands for its source, unless it is older and Python may fail to notice. */
  private void askSourceOf(String path, ReadDepth depth) {
    Matcher parts = BYTECODE.matcher(path);
    if (depth != ReadDepth.READ || !parts.matches()) {
      return;
    }
    Seen code = see(path);
    String name = parts.group(1) + "/" + parts.group(2) + ".py";
    Seen source = see(name);
    if (code != null && code.stat != null && source != null) {
      ask(source, depth);
      if (source.stat == null || source.stat.isLink() || source.stat.ctime() > code.stat.ctime()) {
        ask(code, depth);
      }
    }
  }

  /** The loader has opened its index, of which only the libraries that it then opens count. */
  void useLibraryCache() {
    usesLibraryCache = true;
  }

  /**
   * Notes a write. What the command finds at this path afterwards is its own work, and no input.
   *
   * @param replaces whether the command means nothing of what is there to stay
   * @param isReplayed whether a hit will write there too, so that what was there still counts
   */
  void write(PathNode place, boolean replaces, boolean isReplayed) {
    Seen file = see(place.source);
    if (file != null && !place.isChanging) {
      file.isWritten = true;
      file.isReplaced = replaces;
      // Only the way here has been asked, and this call does not depend on the answer.
      if (!place.wasFound && !isReplayed) {
        file.answer = null;
      }
    }
    Seen folder = seen.get(RelativePaths.parent(place.source));
    if (folder != null) {
      folder.isWritten = true;
    }
    leaveOutOfListing(place.source);
  }

  void leaveOutOfListing(String path) {
    written.put(RelativePaths.parent(path), RelativePaths.name(path));
  }

  /** What was at a path when the command first came to it. */
  @Nullable FileStat firstStat(String path) {
    Seen file = see(path);
    return file == null ? null : file.stat;
  }

  boolean hasRead(String path) {
    Seen file = seen.get(path);
    return file != null && file.answer != null && file.depth.covers(ReadDepth.READ);
  }

  /** Takes a temporary file out of the trace. */
  void forget(String path) {
    seen.remove(path);
    temporary.add(path);
  }

  private @Nullable Seen see(String path) {
    Seen file = seen.get(path);
    if (file == null) {
      try {
        if (path.indexOf('\uFFFD') >= 0) {
          throw new InvalidPathException(path, "it is not UTF-8");
        }
        Path parsed = Path.of(path.isEmpty() ? "/" : path);
        file = new Seen(parsed, NativeStat.of(parsed));
        seen.put(path, file);
      } catch (InvalidPathException e) {
        trace.markUnstorable("it reads " + path + ", whose name this JVM cannot decode");
      }
    }
    return file;
  }

  private String answer(Seen file, @Nullable FileStat stat) {
    try {
      return SystemState.answer(file.depth, file.path, stat);
    } catch (IOException e) {
      trace.markUnstorable(file.path + " cannot be read: " + e.getMessage());
      return "";
    }
  }

  /**
   * Records a dependency on the times of the files that were looked at, for the times that pass a
   * test.
   */
  void askTimes(LongPredicate matters) {
    for (Seen file : seen.values()) {
      FileStat stat = file.answer == null || file.isWritten ? null : file.stat;
      if (stat != null
          && stat.isFile()
          && file.depth.covers(ReadDepth.SIZE)
          && matters.test(stat.mtime())) {
        trace.add(SystemState.MODIFIED + file.path, Long.toString(stat.mtime()));
      }
    }
  }

  /** The regular files whose bytes it has read, and has not changed. */
  List<Path> filesRead() {
    return seen.values().stream()
        .filter(file -> file.answer != null && file.depth == ReadDepth.READ && !file.isWritten)
        .filter(file -> file.stat != null && file.stat.isFile())
        .map(file -> file.path)
        .toList();
  }

  /** {@code folder} is where a command in place has run, and null for any other command. */
  void finish(@Nullable Path folder) {
    if (usesAllTimes) {
      askTimes(time -> true);
    }
    for (Seen file : seen.values()) {
      if (file.isReplaced && file.stat != null && file.stat.equals(NativeStat.of(file.path))) {
        // The old file is still there, and what the command has read of it went unrecorded.
        file.depth = ReadDepth.READ;
        file.answer = answer(file, file.stat);
      }
      if (file.answer != null) {
        add(file, file.answer, folder != null);
        if (folder != null && file.stat != null && usesTime(file, file.stat, folder)) {
          trace.add(SystemState.MODIFIED + file.path, Long.toString(file.stat.mtime()));
        }
      }
    }
    for (String name : usesLibraryCache ? libraries : Set.<String>of()) {
      trace.add(SystemState.LIBRARY + name, LoaderCache.pathsOf(name));
    }
  }

  private void add(Seen file, String answer, boolean isInPlace) {
    String path = file.path.toString();
    FolderEntries listing = file.listing;
    Set<String> own = listing == null ? Set.of() : written.get(path.equals("/") ? "" : path);
    if (listing != null && !own.isEmpty() && !hasRemoved(file)) {
      String others = listing.digestWithout(own);
      FolderEntries now = listingOf(file);
      if (now == null || !now.digestWithout(own).equals(others)) {
        onChange(file, false);
      }
      if (isInPlace) {
        // What was at its own names is asked by name, so this holds before the run and after it.
        List<String> lasting = own.stream().filter(name -> lasts(file.path.resolve(name))).toList();
        trace.add(FolderEntries.question(file.path, lasting), others);
        trace.add(ReadDepth.KIND.about(path), answer.split(" ", 2)[0]);
      } else {
        trace.add(file.depth.about(path), answer);
      }
    } else {
      trace.add(file.depth.about(path), answer);
      if (!file.isWritten) {
        check(file);
      }
    }
  }

  private boolean hasRemoved(Seen folder) {
    String path = folder.path.toString();
    return written.containsEntry(RelativePaths.parent(path), RelativePaths.name(path))
        && !Files.isDirectory(folder.path, NOFOLLOW_LINKS);
  }

  /** False for a temporary file. */
  private boolean lasts(Path file) {
    return !temporary.contains(file.toString());
  }

  private boolean usesTime(Seen file, FileStat stat, Path buildFolder) {
    boolean isOthersFolder = stat.isFolder() && !file.isWritten;
    boolean comparesFolders = file.timedAt > comparesFoldersFrom;
    return switch (file.timeUse) {
      case NONE, COMPILER -> false;
      case FILES_NOT_RUN ->
          (stat.isFile() && !file.wasExecuted) || (isOthersFolder && comparesFolders);
      case FILES ->
          !stat.isFolder()
              || (isOthersFolder && (comparesFolders || !keepsChanging(file.path, buildFolder)));
      case FILES_AND_FOLDERS -> !stat.isFolder() || isOthersFolder;
    };
  }

  /** Nearly every program asks for these folders, and none would ever be up to date. */
  private static boolean keepsChanging(Path folder, Path buildFolder) {
    return folder.startsWith(buildFolder)
        || buildFolder.startsWith(folder)
        || folder.toString().equals("/tmp");
  }

  private void onChange(Seen file, boolean wasRead) {
    trace.markUnstorable(file.path + " changed while it ran");
    if (wasRead) {
      changedFiles.add(file.path.toString());
    } else {
      wasDisturbed = true;
    }
  }

  private void check(Seen file) {
    FileStat now = NativeStat.of(file.path);
    boolean wasRead = file.depth == ReadDepth.READ && file.stat != null && file.stat.isFile();
    if (Objects.equals(now, file.stat)
        && (now == null
            || (wasRead ? HostFileHashes.knows(file.path, now) : file.depth != ReadDepth.READ))) {
      return;
    }
    // A write that was undone shows only in the ctime.
    if ((wasRead && !Objects.equals(now, file.stat)) || !answer(file, now).equals(file.answer)) {
      onChange(file, wasRead);
    }
  }
}
