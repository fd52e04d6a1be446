package dev.thunkgraph.store.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.files.Removal;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The list of losses that a store has suffered, kept until a repair has reported them. It lies in
 * the folder {@code damaged}, with the damaged files themselves, which stay until a collection
 * finds every pin whole.
 */
public final class LossLog {
  private final @Nullable Path folder;

  /** What this process has found and cannot write down, or need not. */
  private final Set<String> noted = new LinkedHashSet<>();

  /** A store in memory has no folder. */
  public LossLog(@Nullable Path store) {
    folder = store == null ? null : store.resolve("damaged");
  }

  /** Each completes "the store is damaged:". */
  public synchronized List<String> all() {
    Set<String> all = new LinkedHashSet<>();
    if (folder != null && list().toFile().exists()) {
      textOf(list()).lines().forEach(all::add);
    }
    all.addAll(noted);
    return List.copyOf(all);
  }

  public synchronized void note(String loss) {
    noted.add(loss);
  }

  /** Keeps it for later processes, also through a loss of power. */
  public synchronized void record(String loss) throws IOException {
    Files.createDirectories(list().getParent());
    try (FileOutputStream out = new FileOutputStream(list().toFile(), true)) {
      out.write((loss + "\n").getBytes(UTF_8));
      out.getFD().sync();
    }
  }

  /** Keeps a file that is about to be deleted. */
  public void keep(Path file) throws IOException {
    Path kept = list().resolveSibling(file.getFileName());
    for (int copy = 2; Files.exists(kept); copy++) {
      if (Files.isSameFile(kept, file)) {
        return;
      }
      kept = kept.resolveSibling(copy + "-" + file.getFileName());
    }
    try {
      Files.createLink(kept, file);
    } catch (IOException | UnsupportedOperationException noLinks) {
      Files.copy(file, kept);
    }
  }

  public synchronized void acknowledge() {
    noted.clear();
    delete(folder == null ? null : list());
  }

  /** Deletes the files that were kept. */
  public synchronized void discardFiles() {
    if (all().isEmpty()) {
      delete(folder);
    }
  }

  /** A note of a loss, which stands for one even if it has been damaged in its turn. */
  public static String textOf(Path note) {
    String text;
    try {
      text = new String(Files.readAllBytes(note), UTF_8).replace('\0', ' ').strip();
    } catch (IOException unreadable) {
      text = "";
    }
    return text.isEmpty() ? "a file was lost or damaged" : text;
  }

  private Path list() {
    return Objects.requireNonNull(folder).resolve("losses");
  }

  private static void delete(@Nullable Path path) {
    try {
      if (path != null) {
        Removal.delete(path);
      }
    } catch (IOException e) {
      throw StoreErrors.cannot("delete " + path, e);
    }
  }
}
