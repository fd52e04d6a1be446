package dev.thunkgraph.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.commands.files.Disk;
import dev.thunkgraph.commands.files.Signature;
import dev.thunkgraph.commands.files.Stat;
import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.store.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One look at the files of an installed tool.
 *
 * @param signature changes with any write to them, even one that is undone
 * @param content the hash of their names, kinds and bytes
 * @param settled whether all were old enough for the signature to vouch for the content later
 * @param files how many there are, folders included
 */
record Survey(long signature, Hash content, boolean settled, int files, List<Path> folders) {
  private static final Map<List<String>, Survey> LATEST = new ConcurrentHashMap<>();

  private static final Path PYTHON_CACHE = Path.of("__pycache__");

  private record Found(String name, Path path, Stat stat) {}

  /** Surveys {@code roots}, and reads their bytes only if {@code table} does not know them. */
  static Survey of(List<String> roots, Table table) throws IOException {
    byte[] key = String.join("\0", roots).getBytes(UTF_8);
    byte[] row = table.get(key);
    Survey known = row == null ? null : decode(row);
    Survey survey = take(roots, known);
    if (survey.settled && (known == null || known.signature != survey.signature)) {
      ByteWriter out = new ByteWriter(40);
      out.writeFixed(survey.signature);
      out.writeHash(survey.content);
      table.put(key, out.toBytes());
    }
    return survey;
  }

  /** A survey from before now that shows {@code tool} as its key has it. */
  static Survey before(Tool tool) throws IOException {
    Survey latest = LATEST.get(tool.installed());
    if (latest == null || !latest.shows(tool)) {
      latest = take(tool.installed(), latest);
    }
    if (!latest.shows(tool)) {
      throw changed(tool);
    }
    return latest;
  }

  static boolean isCurrent(Tool tool) throws IOException {
    try {
      return take(tool.installed(), LATEST.get(tool.installed())).shows(tool);
    } catch (NoSuchFileException removed) {
      return false;
    }
  }

  /** Fails if {@code tool} was written to between this survey and a {@code later} one. */
  void checkUnchanged(Tool tool, Survey later) throws IOException {
    if (later.signature != signature || !later.shows(tool)) {
      throw changed(tool);
    }
  }

  /** Python fills these as it runs, and checks them against their sources. */
  static boolean isCache(Path path) {
    return path.endsWith(PYTHON_CACHE);
  }

  private boolean shows(Tool tool) {
    return content.equals(tool.content().orElseThrow());
  }

  private static IOException changed(Tool tool) {
    return new IOException("the tool " + tool.path() + " changed during this run: run again");
  }

  private static Survey decode(byte[] bytes) {
    ByteReader in = new ByteReader(bytes);
    return new Survey(in.readFixed(), in.readHash(), true, 0, List.of());
  }

  /** Reads no bytes if nothing has changed since an {@code earlier} survey. */
  static Survey take(List<String> roots, @Nullable Survey earlier) throws IOException {
    long now = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
    List<Found> files = new ArrayList<>();
    for (String root : roots) {
      find(root, Path.of(root).toRealPath(), files);
    }
    Signature all = new Signature();
    boolean settled = true;
    List<Path> folders = new ArrayList<>();
    for (Found file : files) {
      all.add(file.name).add(file.stat.signature());
      settled &= file.stat.isSettled(now);
      if (file.stat.isFolder()) {
        folders.add(file.path);
      }
    }
    long signature = all.value();
    boolean known = earlier != null && earlier.settled && earlier.signature == signature;
    Hash content = earlier != null && known ? earlier.content : hash(files);
    Survey survey = new Survey(signature, content, known || settled, files.size(), folders);
    LATEST.put(List.copyOf(roots), survey);
    return survey;
  }

  private static void find(String name, Path path, List<Found> files) throws IOException {
    Stat stat = Stat.of(path);
    if (stat == null || isCache(path)) {
      return;
    }
    files.add(new Found(name, path, stat));
    if (stat.isFolder() && Files.isReadable(path)) {
      for (Path child : Disk.list(path)) {
        find(name + "/" + child.getFileName(), child, files);
      }
    }
  }

  private static Hash hash(List<Found> files) throws IOException {
    Hasher hasher = Digest.SHA256.newHasher();
    ByteWriter listing = new ByteWriter(1024);
    for (Found file : files) {
      listing.writeString(file.name);
      listing.writeVarint(file.stat.mode() & 0170100);
      if (file.stat.isLink()) {
        listing.writeString(Files.readSymbolicLink(file.path).toString());
      } else if (file.stat.isFile() && Files.isReadable(file.path)) {
        listing.writeHash(Disk.hash(file.path, hasher));
      }
    }
    return listing.drainTo(hasher);
  }
}
