package dev.thunkgraph.commands.graphfile.outputs;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.thunkgraph.commands.graphfile.outputs.OutputManifest.TargetEntry;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Writes the targets' outputs to the out folder. It replaces and removes only files that its {@link
 * OutputManifest} lists, and checks for conflicts before it writes anything.
 */
public final class OutFolder {
  /** A file lock keeps out other processes only. */
  private static final Object WRITING = new Object();

  private final Path out;
  private final Content content;

  private final Consumer<String> onNotice;

  public OutFolder(Path out, Content content, Consumer<String> onNotice) {
    this.out = out;
    this.content = content;
    this.onNotice = onNotice;
  }

  /** Has git ignore it, unless it is a folder that the user had already. */
  public static Path createFolder(Path out) throws IOException {
    boolean isOwn = !Files.exists(out) || out.toAbsolutePath().normalize().endsWith("thunk-out");
    Path ignore = Files.createDirectories(out).resolve(".gitignore");
    if (isOwn && !Files.exists(ignore, NOFOLLOW_LINKS)) {
      Files.writeString(ignore, "*\n");
    }
    return out;
  }

  /**
   * Brings the folders of some targets up to date.
   *
   * @param partial the targets that are written in part, each with the paths that its tree replaces
   */
  public void write(Map<String, Tree> targets, Map<String, List<String>> partial)
      throws IOException {
    OutputManifest ledger = new OutputManifest(out);
    Map<String, Tree> outdated = new LinkedHashMap<>();
    for (Map.Entry<String, Tree> target : targets.entrySet()) {
      if (!isCurrent(target.getKey(), target.getValue(), ledger)) {
        outdated.put(target.getKey(), target.getValue());
      }
    }
    if (outdated.isEmpty()) {
      return;
    }
    // Runs with different stores may share the folder.
    Path lock = createFolder(out).resolve(OutputManifest.LOCK);
    synchronized (WRITING) {
      try (FileChannel file =
              FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
          FileLock held = file.lock()) {
        update(outdated, partial, new OutputManifest(out));
      }
    }
  }

  private void update(
      Map<String, Tree> targets, Map<String, List<String>> partial, OutputManifest ledger)
      throws IOException {
    List<TargetUpdate> deliveries = new ArrayList<>();
    Map<Path, Long> claimed = new HashMap<>();
    for (Map.Entry<String, Tree> target : targets.entrySet()) {
      String name = target.getKey();
      TargetUpdate delivery =
          new TargetUpdate(name, out.resolve(name), target.getValue(), ledger, content);
      if (partial.containsKey(name)) {
        delivery.limitTo(partial.get(name));
      }
      delivery.check(claimed);
      deliveries.add(delivery);
    }
    for (TargetUpdate delivery : deliveries) {
      for (Path edited : delivery.edited) {
        setAside(edited);
      }
    }
    // What is about to be written is owned first, in case this process is killed half way.
    deliveries.forEach(delivery -> ledger.targets.put(delivery.target, delivery.intent()));
    ledger.save();
    for (TargetUpdate delivery : deliveries) {
      ledger.targets.put(delivery.target, delivery.apply());
    }
    ledger.save();
  }

  private void setAside(Path file) throws IOException {
    Path copy = out.resolve(OutputManifest.EDITED).resolve(out.relativize(file));
    Files.createDirectories(copy.getParent());
    Path place = copy;
    for (int number = 2; Files.exists(place, NOFOLLOW_LINKS); number++) {
      place = copy.resolveSibling(copy.getFileName() + "." + number);
    }
    Files.move(file, place);
    onNotice.accept(file + " was edited, and is replaced: your version is now " + place);
  }

  private boolean isCurrent(String target, Tree tree, OutputManifest ledger) throws IOException {
    TargetEntry page = ledger.targets.get(target);
    if (page == null || !page.tree().equals(tree.hash())) {
      return page == null && content.list(tree).isEmpty();
    }
    return ledger.isAsWritten(target, () -> false);
  }
}
