package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.bundle.BundleFormat;
import dev.thunkgraph.store.content.CompletenessCheck;
import dev.thunkgraph.store.records.PinRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Imports bundles, and exports again what they gave. Run it with .ci/fuzz.
 *
 * <p>No fuzzer can guess a digest, so an input that starts with an odd byte is a recipe: entries,
 * each a kind, a length byte and a body, in which 0xFE and a number stand for the hash of that
 * entry. It becomes a bundle whose digests are all right. After an even byte comes the file itself.
 */
public final class BundleFuzz {
  private static final byte REFERENCE = (byte) 0xFE;
  private static final Digest DIGEST = Digest.SHA256;

  private BundleFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length == 0) {
      return;
    }
    Path file = Files.createTempFile("fuzz", ".bundle");
    try (Store first = Store.inMemory(DIGEST);
        Store second = Store.inMemory(DIGEST)) {
      Files.write(
          file, input[0] % 2 == 0 ? Arrays.copyOfRange(input, 1, input.length) : cook(input));
      Bundle bundle;
      try {
        bundle = Bundle.open(file);
      } catch (StoreException refused) {
        require(
            String.valueOf(refused.getMessage()).contains(file.toString()), "no place is named");
        return;
      }
      try (bundle) {
        if (bundle.summary().digest() == DIGEST) {
          checkRoundTrip(bundle.importInto(first, true), first, second, file);
        }
      }
    } finally {
      Files.delete(file);
    }
  }

  private static void checkRoundTrip(Bundle.Summary taken, Store first, Store second, Path file) {
    Verification found = first.upkeep().verify();
    require(found.isSound() && found.incomplete() == 0, "the store is not whole: " + found);
    for (Tree tree : first.catalog().trees("", 1000)) {
      require(
          first.pinTable.missingOf(
                  new PinRecord(Item.of(tree), null), new CompletenessCheck(first.objects))
              == null,
          "a tree is not complete");
      require(
          first.contents().putTree(first.contents().list(tree)).equals(tree), "a tree has changed");
    }
    try (BundleWriter writer = new BundleWriter(first, file)) {
      writer.addMadeBy((run, computation) -> true);
      taken.result().ifPresent(writer::setResult);
      writer.finish();
    }
    try (Bundle again = Bundle.open(file)) {
      require(again.importInto(second, true).reductions() == taken.reductions(), "some are lost");
    }
    for (Hash key : first.catalog().reductions("", 1000)) {
      Value value = first.reductions().get(key).value();
      require(value.equals(second.reductions().get(key).value()), "a value has changed");
      require(value.refs().stream().allMatch(second.contents()::hold), "content is lost");
    }
  }

  private static byte[] cook(byte[] recipe) {
    ByteWriter out = new ByteWriter(256);
    Hasher heads = DIGEST.newHasher();
    writeHead(BundleFormat.text(DIGEST), heads, out);
    List<Hash> hashes = new ArrayList<>();
    for (int at = 1; at + 2 <= recipe.length; ) {
      byte kind = recipe[at++];
      int end = Math.min(recipe.length, at + 1 + (recipe[at++] & 0xFF));
      ByteWriter body = new ByteWriter(64);
      while (at < end) {
        byte next = recipe[at++];
        if (next == REFERENCE && at < end && !hashes.isEmpty()) {
          body.writeHash(hashes.get(Math.floorMod(recipe[at++], hashes.size())));
        } else {
          body.writeByte(next);
        }
      }
      Hash hash = DIGEST.hash(body.toBytes());
      hashes.add(hash);
      writeHead(BundleFormat.head(kind, hash, body.size()), heads, out);
      out.writeRaw(body.array(), 0, body.size());
    }
    writeHead(BundleFormat.head(BundleFormat.END, heads.finish(), 0), heads, out);
    return out.toBytes();
  }

  private static void writeHead(byte[] head, Hasher heads, ByteWriter out) {
    heads.update(head, 0, head.length);
    out.writeRaw(head, 0, head.length);
  }

  private static void require(boolean holds, String fault) {
    if (!holds) {
      throw new AssertionError(fault);
    }
  }
}
