package dev.thunkgraph.cluster.code;

import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.cluster.folder.ClusterFolder;
import dev.thunkgraph.cluster.transfer.ContentServer;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.files.Folders;
import dev.thunkgraph.hashing.reach.CodeLocations;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Cleaner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * On a submitter, hashes a class path into a {@link ClassPathManifest}, and offers its files to
 * workers without copying them into a store.
 */
public final class ClassPathPublisher {
  private static final int MOST_FILES = 100_000;
  private static final long MOST_BYTES = 2L << 30;

  private static final Cleaner CLEANER = Cleaner.create();

  private final ContentServer contentServer;

  /**
   * Manifests by loader, or by class if that was compiled in memory. Their files are offered until
   * that key is garbage collected.
   */
  private final Map<Object, Map<Digest, Blob>> known = new WeakHashMap<>();

  public ClassPathPublisher(ContentServer contentServer) {
    this.contentServer = contentServer;
  }

  /**
   * The blob of the {@link ClassPathManifest} of some code; empty if every worker has that code
   * built in.
   */
  public synchronized Optional<Blob> of(CodeOrigin code, Digest digest) throws IOException {
    if (code.type().filter(CodeLocations::isBuiltIn).isPresent()) {
      return Optional.empty();
    }
    Map<String, byte[]> inMemory = code.type().map(CodeLocations::inMemory).orElse(Map.of());
    Object source = inMemory.isEmpty() ? code.loader() : code.type().orElseThrow().getNestHost();
    Map<Digest, Blob> classPaths = known.computeIfAbsent(source, first -> new HashMap<>());
    Blob manifest = classPaths.get(digest);
    if (manifest == null) {
      Queue<Runnable> offers = new ConcurrentLinkedQueue<>();
      CLEANER.register(source, () -> offers.forEach(Runnable::run));
      List<ClassPathManifest.Entry> entries = new ArrayList<>();
      if (!inMemory.isEmpty()) {
        Map<String, Blob> files = new HashMap<>();
        inMemory.forEach((name, bytes) -> files.put(name, offer(bytes, digest, offers)));
        entries.add(new ClassPathManifest.Entry(false, files));
      }
      for (Path path :
          code.type()
              .map(CodeLocations::classPath)
              .orElseGet(() -> CodeLocations.classPath(code.loader()))) {
        entries.add(entry(path, digest, offers));
      }
      manifest = offer(MessageCodec.encode(new ClassPathManifest(entries)), digest, offers);
      classPaths.put(digest, manifest);
    }
    return Optional.of(manifest);
  }

  private ClassPathManifest.Entry entry(Path path, Digest digest, Queue<Runnable> offers)
      throws IOException {
    boolean isJar = !Files.isDirectory(path);
    Map<String, Blob> files = new HashMap<>();
    for (Path file : isJar ? List.of(path) : filesIn(path)) {
      Blob blob = hash(file, digest);
      offers.add(contentServer.offer(blob, () -> Files.newInputStream(file)));
      files.put((isJar ? file.getFileName() : path.relativize(file)).toString(), blob);
    }
    return new ClassPathManifest.Entry(isJar, files);
  }

  private Blob offer(byte[] bytes, Digest digest, Queue<Runnable> offers) {
    Blob blob = new Blob(digest.hash(bytes), bytes.length);
    offers.add(contentServer.offer(blob, () -> new ByteArrayInputStream(bytes)));
    return blob;
  }

  /**
   * The files to send of a class folder, which may be the whole working folder. Hidden folders are
   * left out, since no identity depends on them, and so is a cluster's folder, with its private
   * key.
   */
  private static List<Path> filesIn(Path folder) throws IOException {
    List<Path> files = new ArrayList<>();
    long[] bytes = {0};
    Folders.walkClassFolder(
        folder,
        (path, stat) -> {
          if (stat.isFile()) {
            files.add(path);
            bytes[0] += stat.size();
          }
          if (files.size() > MOST_FILES || bytes[0] > MOST_BYTES) {
            throw new IOException(
                "the class folder " + folder + " has over " + MOST_FILES + " files or 2 GiB");
          }
          return stat.isFolder() && (path.equals(folder) || !ClusterFolder.isOne(path));
        });
    return files;
  }

  static Blob hash(Path file, Digest digest) throws IOException {
    Hasher hasher = digest.newHasher();
    byte[] buffer = new byte[1 << 14];
    long size = 0;
    try (InputStream in = Files.newInputStream(file)) {
      for (int length; (length = in.read(buffer)) > 0; size += length) {
        hasher.update(buffer, 0, length);
      }
    }
    return new Blob(hasher.finish(), size);
  }
}
