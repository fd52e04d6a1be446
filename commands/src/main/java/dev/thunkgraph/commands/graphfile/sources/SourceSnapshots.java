package dev.thunkgraph.commands.graphfile.sources;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeBuilder;
import dev.thunkgraph.commands.graphfile.sources.SourceFiles.Found;
import dev.thunkgraph.commands.sandbox.ViewPlan;
import dev.thunkgraph.commands.state.HostFileHashes;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.Signature;
import dev.thunkgraph.hashing.files.StatCache;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.snapshot.StatTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Copies {@link SourceFiles} into the store as one tree. It caches that tree and the files of each
 * folder by their stat data, so after an edit it examines only the edited file's folder.
 */
final class SourceSnapshots {
  /** Fewer files are as quickly looked up one by one. */
  private static final int FEWEST_TO_REMEMBER = 8;

  /** What was taken of a file. It is {@code steady} if its signature is sure to stand for that. */
  private record Taken(TreeEntry entry, boolean steady) {}

  private final Store store;
  private final Content content;
  private final StatTable table;
  private final byte[] key;
  private final boolean trusting;

  /**
   * @param key names the graph
   * @param trusting whether to take it that the store still has the sources that it had
   */
  SourceSnapshots(Store store, Content content, byte[] key, boolean trusting) {
    this.store = store;
    this.content = content;
    this.table = new StatTable(store.table("graph sources"));
    this.key = key;
    this.trusting = trusting;
  }

  Tree of(SourceFiles sources) {
    Tree known = recall(key, sources.signature());
    return known != null ? known : take(sources);
  }

  private Tree take(SourceFiles sources) {
    TreeBuilder layout = new TreeBuilder(content);
    Map<String, List<Found>> folders = new LinkedHashMap<>();
    for (Found source : sources.all()) {
      if (source.stat().isFolder()) {
        filesOf(source.path(), folders);
      } else {
        filesOf(RelativePaths.parent(source.path()), folders).add(source);
      }
    }
    Map<String, List<Found>> changed = new LinkedHashMap<>();
    List<Found> wanted = new ArrayList<>();
    for (Map.Entry<String, List<Found>> folder : folders.entrySet()) {
      List<Found> files = folder.getValue();
      Tree known =
          files.size() < FEWEST_TO_REMEMBER
              ? null
              : recall(keyOf(sources, folder.getKey()), signatureOf(files));
      if (known != null) {
        layout.put(folder.getKey(), known);
      } else {
        changed.put(folder.getKey(), files);
        wanted.addAll(files);
      }
    }
    List<Taken> taken = wanted.parallelStream().map(file -> take(file, sources)).toList();
    int next = 0;
    for (Map.Entry<String, List<Found>> folder : changed.entrySet()) {
      List<Found> files = folder.getValue();
      add(sources, folder.getKey(), files, taken.subList(next, next + files.size()), layout);
      next += files.size();
    }
    Tree tree = layout.toTree();
    if (areSteady(taken)) {
      remember(key, sources.signature(), tree);
    }
    return tree;
  }

  private void add(
      SourceFiles sources,
      String folder,
      List<Found> files,
      List<Taken> taken,
      TreeBuilder layout) {
    if (files.size() < FEWEST_TO_REMEMBER) {
      layout.putFolder(folder);
      for (int at = 0; at < files.size(); at++) {
        layout.put(files.get(at).path(), taken.get(at).entry);
      }
      return;
    }
    Map<String, TreeEntry> entries = new HashMap<>();
    for (int at = 0; at < files.size(); at++) {
      entries.put(RelativePaths.name(files.get(at).path()), taken.get(at).entry);
    }
    Tree tree = content.putTree(entries);
    if (areSteady(taken)) {
      remember(keyOf(sources, folder), signatureOf(files), tree);
    }
    layout.put(folder, tree);
  }

  private Taken take(Found file, SourceFiles sources) {
    StatCache.Read read = HostFileHashes.CACHE.beginRead(sources.fileOf(file), file.stat());
    TreeEntry entry = store.snapshotEntry(sources.fileOf(file));
    boolean vouches = read.isTrusted() && sources.isSettled(file.stat());
    // A command can read a large file where it lies, and then need not hash it again.
    Hash hash =
        vouches
                && entry instanceof TreeEntry.File large
                && large.blob().size() >= ViewPlan.LARGE_FILE
                && content.digest() == Digest.SHA256
            ? large.blob().hash()
            : null;
    return new Taken(entry, vouches && read.finish(hash));
  }

  private static boolean areSteady(List<Taken> files) {
    for (Taken file : files) {
      if (!file.steady) {
        return false;
      }
    }
    return true;
  }

  private static List<Found> filesOf(String folder, Map<String, List<Found>> folders) {
    return folders.computeIfAbsent(folder, first -> new ArrayList<>());
  }

  private static long signatureOf(List<Found> files) {
    Signature signature = new Signature();
    for (Found file : files) {
      signature.add(file.path()).add(file.stat().signature());
    }
    return signature.value();
  }

  /** No graph's key begins with a slash. */
  private static byte[] keyOf(SourceFiles sources, String folder) {
    return sources.root().resolve(folder).toString().getBytes(UTF_8);
  }

  private @Nullable Tree recall(byte[] name, long signature) {
    Hash hash = trusting ? table.get(name, stamp(signature)) : null;
    Tree known = hash == null ? null : new Tree(hash);
    return known != null && store.contents().hold(known) ? known : null;
  }

  private void remember(byte[] name, long signature, Tree tree) {
    table.put(name, stamp(signature), tree.hash());
  }

  private static byte[] stamp(long signature) {
    return ByteBuffer.allocate(Long.BYTES).putLong(signature).array();
  }
}
