package dev.thunkgraph.commands.sandbox;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.state.InputTimes;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Decides for each input of a command whether it is copied into the command's view, with a fixed
 * time and mode, or is too large for that and gets mounted.
 */
public final class ViewPlan {
  /** From this size on, a file is read where it lies. */
  public static final long LARGE_FILE = 16 << 20;

  /** From this many entries on, a folder is mounted. */
  private static final int LARGE_FOLDER = 32;

  /** Bubblewrap reads the whole mount table for each mount. */
  private static final int MAX_MOUNTS = 64;

  /** A folder with more large files than this is mounted whole. */
  private static final int MAX_LENT_OF_A_FOLDER = 16;

  private static final Cache<Tree, Size> SIZES =
      CacheBuilder.newBuilder().maximumSize(20_000).build();

  /** All that is beneath a folder. */
  public record Size(long entries, long bytes, long largeFiles) {}

  /** A file or link, or with no entry a folder. */
  record Item(@Nullable TreeEntry entry, FileTime time) {
    static final Item FOLDER = new Item(null, InputTimes.FIXED);
  }

  /** The folders that are left empty, to be mounted. */
  public final Map<String, Tree> mounts = new LinkedHashMap<>();

  /** The files that are left out, to be lent. */
  public final Map<String, TreeEntry.File> lent = new LinkedHashMap<>();

  /** By path, so that a folder comes before what it holds. */
  final NavigableMap<String, Item> items = new TreeMap<>();

  private final Content content;
  private final Set<String> needed = new HashSet<>();
  private final Set<String> covered = new HashSet<>();
  private final List<String> outputs;
  private final @Nullable InputTimes times;

  /** With no {@code times}, every file has the same. */
  public ViewPlan(Content content, String cwd, List<String> outputs, @Nullable InputTimes times) {
    this.content = content;
    this.outputs = outputs;
    this.times = times;
    need(cwd);
    outputs.forEach(output -> need(RelativePaths.parent(output)));
  }

  /** Makes room for a mount that is no input, in the place of any that is there. */
  public void addMountPoint(String path, boolean isFolder) {
    need(RelativePaths.parent(path));
    covered.add(path);
    items.put(path, isFolder ? Item.FOLDER : stub());
  }

  public void addInputs(Tree inputs, boolean mountsFolders, boolean lendsFiles) throws IOException {
    add("", inputs, mountsFolders, lendsFiles);
  }

  /** Puts a link, or with no target a mount point, in the place of a {@link #lent} file. */
  public void standIn(String path, @Nullable Path target) {
    items.put(
        path,
        target == null
            ? stub()
            : new Item(new TreeEntry.Link(target.toString()), InputTimes.FIXED));
  }

  public FileTime timeOf(String path) {
    return times == null ? InputTimes.FIXED : times.timeOf(path);
  }

  private Item stub() {
    return new Item(new TreeEntry.File(content.put(new byte[0]), false), InputTimes.FIXED);
  }

  private void need(String folder) {
    for (String at = folder; !at.isEmpty() && needed.add(at); at = RelativePaths.parent(at)) {
      items.put(at, Item.FOLDER);
    }
  }

  private void add(String folder, Tree tree, boolean mountsFolders, boolean lendsFiles)
      throws IOException {
    for (Map.Entry<String, TreeEntry> named : content.list(tree).entrySet()) {
      String at = RelativePaths.join(folder, named.getKey());
      boolean hasRoom = mounts.size() + lent.size() < MAX_MOUNTS;
      if (covered.contains(at)) {
        continue;
      }
      if (named.getValue() instanceof Tree inner) {
        items.put(at, times == null ? Item.FOLDER : new Item(null, times.timeOfFolder(at)));
        if (mountsFolders && hasRoom && isMounted(inner, at, lendsFiles)) {
          mounts.put(at, inner);
        } else {
          add(at, inner, mountsFolders, lendsFiles);
        }
      } else if (needed.contains(at)) {
        throw new IOException(
            "the input '" + at + "' is no folder, so it cannot hold an output or be the cwd");
      } else if (lendsFiles && hasRoom && isLarge(named.getValue()) && !isInOutput(at)) {
        lent.put(at, (TreeEntry.File) named.getValue());
      } else {
        boolean isFile = named.getValue() instanceof TreeEntry.File;
        items.put(at, new Item(named.getValue(), isFile ? timeOf(at) : InputTimes.FIXED));
      }
    }
  }

  private boolean isMounted(Tree tree, String at, boolean lendsFiles) {
    if (needed.contains(at) || isInOutput(at)) {
      return false;
    }
    Size size = sizeOf(tree, content);
    if (size.largeFiles > 0) {
      return !lendsFiles || size.largeFiles > MAX_LENT_OF_A_FOLDER;
    }
    return size.entries >= LARGE_FOLDER;
  }

  private boolean isInOutput(String path) {
    return outputs.stream().anyMatch(output -> RelativePaths.isWithin(path, output));
  }

  private static boolean isLarge(TreeEntry entry) {
    return entry instanceof TreeEntry.File file && file.blob().size() >= LARGE_FILE;
  }

  public static Size sizeOf(TreeEntry root, Content content) {
    if (!(root instanceof Tree tree)) {
      return new Size(
          0, root instanceof TreeEntry.File file ? file.blob().size() : 0, isLarge(root) ? 1 : 0);
    }
    Size size = SIZES.getIfPresent(tree);
    if (size == null) {
      size = new Size(0, 0, 0);
      for (TreeEntry entry : content.list(tree).values()) {
        Size inner = sizeOf(entry, content);
        size =
            new Size(
                size.entries + inner.entries + 1,
                size.bytes + inner.bytes,
                size.largeFiles + inner.largeFiles);
      }
      SIZES.put(tree, size);
    }
    return size;
  }
}
