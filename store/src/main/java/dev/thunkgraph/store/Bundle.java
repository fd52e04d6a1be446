package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.bundle.BundleFormat;
import dev.thunkgraph.store.bundle.BundleImport;
import dev.thunkgraph.store.bundle.BundleReader;
import dev.thunkgraph.store.content.HashNumbering;
import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.records.ObjectFormat;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionRecord;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A file of results that a {@link BundleWriter} wrote, and that has been checked from end to end.
 *
 * <pre>{@code
 * try (Bundle bundle = Bundle.open(Path.of("ci.bundle"))) {
 *   bundle.importInto(store, true);
 * }
 * }</pre>
 */
public final class Bundle implements AutoCloseable {
  /**
   * What a bundle holds, or what an import took of it.
   *
   * @param objects how many blobs, trees and large values
   * @param leftOut how many reductions an export or import did not take
   * @param size of the file
   * @param result the value that it was made for, not bound to its classes
   */
  public record Summary(
      Digest digest,
      long objects,
      long reductions,
      long leftOut,
      long size,
      Optional<Value> result) {}

  private final Path file;
  private final FileChannel channel;
  private final Summary summary;

  private Bundle(Path file, FileChannel channel) throws IOException {
    this.file = file;
    this.channel = channel;
    this.summary = check(new BundleReader(file, channel), channel.size());
  }

  /**
   * Reads a bundle through, and checks every digest, tree, value and reduction in it.
   *
   * @throws StoreException naming the place, if it is cut short, altered or no bundle
   */
  public static Bundle open(Path file) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new StoreException(file + " is not a regular file, and a bundle is read twice");
    }
    try {
      FileChannel channel = FileChannel.open(file);
      try {
        return new Bundle(file, channel);
      } catch (IOException | RuntimeException | Error e) {
        channel.close();
        throw e;
      }
    } catch (IOException e) {
      throw StoreErrors.cannot("read " + file, e);
    }
  }

  public Summary summary() {
    return summary;
  }

  /**
   * Adds what the store lacks, and replaces nothing. The content of the result is held for as long
   * as this object or its summary is.
   *
   * @param trustsReductions whether to take the reductions too. No digest can show that they are
   *     what their thunks come to, so they are as good as whoever made the bundle
   * @return what was new to the store
   * @throws StoreException if the store has another digest
   */
  public Summary importInto(Store store, boolean trustsReductions) {
    if (store.digest() != summary.digest) {
      throw new StoreException(
          "the bundle "
              + file
              + " uses "
              + summary.digest
              + ", and the store uses "
              + store.digest());
    }
    summary.result.ifPresent(store.objects.holds::addNamedBy);
    store.maintenance.pauseCollections();
    try {
      BundleImport taken =
          new BundleImport(store.storage, store.objects, store.reductions(), trustsReductions);
      taken.run(new BundleReader(file, channel));
      return new Summary(
          summary.digest,
          taken.objects,
          taken.reductions,
          trustsReductions ? taken.leftOut : summary.reductions,
          summary.size,
          summary.result);
    } catch (IOException e) {
      throw StoreErrors.cannot("read " + file, e);
    } catch (DamagedFileException e) {
      throw e.forUser();
    } finally {
      store.maintenance.resumeCollections();
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw StoreErrors.cannot("close " + file, e);
    }
  }

  private static Summary check(BundleReader in, long size) throws IOException {
    HashNumbering seen = HashNumbering.byFirstWord();
    byte[] buffer = new byte[ObjectHead.CHUNK_SIZE];
    long reductions = 0;
    Value result = null;
    while (in.next()) {
      try {
        switch (in.kind) {
          case 'b' -> {
            in.skipChecked(buffer);
            seen.add(new Item(Item.Kind.BLOB, in.hash));
          }
          case 't', 'v' -> {
            Item.Kind kind = in.kind == 't' ? Item.Kind.TREE : Item.Kind.VALUE;
            checkObject(kind, in.readChecked(), seen);
            seen.add(new Item(kind, in.hash));
          }
          case BundleFormat.REDUCTIONS, BundleFormat.RACES ->
              reductions += checkPage(in.readChecked(), in.kind == BundleFormat.RACES, seen);
          case BundleFormat.RESULT -> {
            byte[] bytes = in.readChecked();
            checkObject(Item.Kind.VALUE, bytes, seen);
            result = Value.fromBytes(bytes);
          }
          case BundleFormat.OPERATORS -> in.skipChecked(buffer);
          default -> throw new MalformedDataException("an entry is of an unknown kind");
        }
      } catch (MalformedDataException e) {
        throw in.refusal(String.valueOf(e.getMessage()));
      }
    }
    return new Summary(in.digest, seen.size(), reductions, 0, size, Optional.ofNullable(result));
  }

  private static void checkObject(Item.Kind kind, byte[] bytes, HashNumbering seen) {
    String fault = ObjectFormat.faultOf(kind, bytes);
    if (fault != null) {
      throw new MalformedDataException(fault);
    }
    checkNamed(ObjectFormat.namedBy(kind, bytes), seen);
  }

  private static int checkPage(byte[] page, boolean isOfRaces, HashNumbering seen) {
    List<Map.Entry<Hash, ReductionRecord>> all = BundleFormat.reductionsIn(page);
    for (Map.Entry<Hash, ReductionRecord> entry : all) {
      ReductionRecord reduction = entry.getValue();
      if (!reduction.isWellFormed() || isOfRaces == (reduction.basis == Reduction.Basis.KEY)) {
        throw new MalformedDataException("a reduction is malformed");
      }
      checkNamed(reduction.named(), seen);
    }
    return all.size();
  }

  private static void checkNamed(List<Item> named, HashNumbering seen) {
    for (Item item : named) {
      if (!seen.contains(item)) {
        throw new MalformedDataException("it lacks " + item);
      }
    }
  }
}
