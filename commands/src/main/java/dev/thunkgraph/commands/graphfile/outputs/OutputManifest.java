package dev.thunkgraph.commands.graphfile.outputs;

import com.google.common.collect.Lists;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.state.FolderStats;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.hashing.files.FileStat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The record of which files thunk has written in an out folder, and for which target. It is saved
 * in that folder, so it outlives any store.
 */
public final class OutputManifest {
  public static final String PREFIX = ".thunk-";
  static final String NAME = PREFIX + "owned";
  static final String LOCK = PREFIX + "lock";

  /** It holds the outputs that the user had edited when they were to be replaced. */
  static final String EDITED = PREFIX + "edited";

  /** A file has this name, in its own folder, while it is written. */
  static final String PARTIAL = PREFIX + "partial";

  /** The folder that holds the working folders of failed commands. */
  public static final String FAILED = PREFIX + "failed";

  /** The {@link Row#content} of a folder. */
  static final long FOLDER = 0;

  private static final int FORMAT = 1;
  private static final int ROWS_AT_ONCE = 8192;

  /**
   * One path of a target.
   *
   * @param content stands for what it should hold
   * @param signature its {@link FileStat#signature} when it did
   * @param owned false for a file of the user's that happened to be right
   */
  record PathEntry(String path, long content, long signature, boolean owned) {}

  /** A target's rows, each folder before what it holds. */
  record TargetEntry(Hash tree, List<PathEntry> rows) {}

  public final Map<String, TargetEntry> targets = new LinkedHashMap<>();

  private final Path file;
  private final @Nullable FileStat written;

  public OutputManifest(Path out) throws IOException {
    file = out.resolve(NAME);
    written = FileStat.find(file);
    if (written != null) {
      try {
        read(new ByteReader(Files.readAllBytes(file)));
      } catch (MalformedDataException ownsNothing) {
        targets.clear();
      }
    }
  }

  /** Git's rule: a file that changed in the ledger's own tick may have changed again unseen. */
  boolean vouchesFor(PathEntry row, FileStat stat) {
    return stat.signature() == row.signature
        && (stat.isFolder() || (written != null && stat.isSettledBefore(written)));
  }

  /** Whether no run has saved another since this was read. */
  boolean isUnchanged() throws IOException {
    return Objects.equals(written, FileStat.find(file));
  }

  /**
   * Whether every path of a target has the stat data that vouches for it. False if it is given up.
   */
  boolean isAsWritten(String target, BooleanSupplier isGivenUp) throws IOException {
    try (FolderStats folder = new FolderStats(file.resolveSibling(target))) {
      for (List<PathEntry> rows :
          Lists.partition(Objects.requireNonNull(targets.get(target)).rows, ROWS_AT_ONCE)) {
        if (isGivenUp.getAsBoolean()) {
          return false;
        }
        @Nullable FileStat[] stats = folder.find(Lists.transform(rows, PathEntry::path));
        for (int at = 0; at < stats.length; at++) {
          FileStat stat = stats[at];
          if (stat == null || !vouchesFor(rows.get(at), stat)) {
            return false;
          }
        }
      }
    }
    return true;
  }

  /** Whether a path in the out folder is an output of some target. */
  boolean lists(String path) {
    return targets.entrySet().stream()
        .anyMatch(
            page ->
                page.getValue().rows.stream()
                    .anyMatch(row -> RelativePaths.join(page.getKey(), row.path).equals(path)));
  }

  /** The files and links that thunk has written in the out folder, its own included. */
  public List<Path> ownedFiles() {
    List<Path> files =
        new ArrayList<>(
            List.of(
                file,
                file.resolveSibling(LOCK),
                file.resolveSibling(EDITED),
                file.resolveSibling(FAILED)));
    targets.forEach(
        (target, page) -> {
          for (PathEntry row : page.rows) {
            if (row.owned && row.content != FOLDER) {
              files.add(file.resolveSibling(target).resolve(row.path));
            }
          }
        });
    return files;
  }

  void save() throws IOException {
    ByteWriter out = new ByteWriter(1 << 12);
    out.writeVarint(FORMAT);
    out.writeVarint(targets.size());
    for (Map.Entry<String, TargetEntry> page : targets.entrySet()) {
      out.writeString(page.getKey());
      out.writeHash(page.getValue().tree);
      out.writeVarint(page.getValue().rows.size());
      for (PathEntry row : page.getValue().rows) {
        out.writeString(row.path);
        out.writeFixed(row.content);
        out.writeFixed(row.signature);
        out.writeByte(row.owned ? 1 : 0);
      }
    }
    Path next = Files.write(file.resolveSibling(NAME + ".next"), out.toBytes());
    Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private void read(ByteReader in) {
    if (in.readVarint() != FORMAT) {
      return;
    }
    for (int left = in.readCount(); left > 0; left--) {
      String target = in.readString();
      TargetEntry page = new TargetEntry(in.readHash(), new ArrayList<>());
      for (int rows = in.readCount(); rows > 0; rows--) {
        page.rows.add(
            new PathEntry(in.readString(), in.readFixed(), in.readFixed(), in.readByte() == 1));
      }
      targets.put(target, page);
    }
  }
}
