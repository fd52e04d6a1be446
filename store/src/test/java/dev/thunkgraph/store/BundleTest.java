package dev.thunkgraph.store;

import static dev.thunkgraph.store.Samples.OPERATOR;
import static dev.thunkgraph.store.Samples.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.bundle.BundleFormat;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.TreeFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BundleTest {
  @TempDir Path temp;

  private final Store source = Store.inMemory(Digest.SHA256);
  private final Store target = Store.inMemory(Digest.SHA256);

  @Test
  void contentComesAlwaysAndReductionsOnlyOnTrust() {
    Blob large = source.contents().put(Samples.bytes(5 << 20));
    Tree inner = source.contents().putTree(Map.of("large", new TreeEntry.File(large, true)));
    Tree tree =
        source.contents().putTree(Map.of("a", inner, "b", inner, "c", Samples.file(source, "c")));
    List<Object> result = List.of(tree, "x".repeat(600));
    source.reductions().put(OPERATOR, key(0), Samples.reduction(result));
    source.reductions().put(OPERATOR, key(1), Samples.reduction(1));
    Path folder = temp.resolve("store");
    try (Bundle bundle = Bundle.open(export(Value.of(tree)));
        Store store = Store.open(folder)) {
      assertThat(bundle.summary().result()).contains(Value.of(tree));
      assertThat(bundle.importInto(store, false).objects()).isEqualTo(5);
      assertThat(store.contents().isComplete(tree)).isTrue();
      assertThat(Samples.kept(store, 2)).isEmpty();
      Bundle.Summary trusted = bundle.importInto(store, true);
      assertThat(List.of(trusted.objects(), trusted.reductions())).containsExactly(0L, 2L);
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.reductions().get(OPERATOR, key(0)))
          .isEqualTo(new Reduction(Value.of(result), 0, 0, new byte[0]));
      Samples.assertWhole(store);
    }
  }

  @Test
  void aBundleThatIsCutOrAlteredAtAnyByteIsRefused() throws IOException {
    Tree tree = source.contents().putTree(Map.of("a", Samples.file(source, "a")));
    source.reductions().put(OPERATOR, key(0), Samples.reduction(tree));
    source.reductions().put(OPERATOR, key(1), Samples.raced(1, Reduction.Basis.WINNER));
    Path file = export(Value.of(tree));
    byte[] whole = Files.readAllBytes(file);
    for (int at = 0; at < whole.length; at += whole[at] == -1 ? 50 : 1) {
      byte[] altered = whole.clone();
      altered[at] ^= (byte) (1 << (at % 8));
      assertRefused(Files.write(file, altered), "");
      assertRefused(Files.write(file, Arrays.copyOf(whole, at)), "");
    }
    assertRefused(Files.write(file, Arrays.copyOf(whole, whole.length - 1)), "cut short");
    assertRefused(Files.write(file, Arrays.copyOf(whole, whole.length + 1)), "follow its end");
    assertRefused(Files.writeString(file, "thunkgraph bundle\nformat 2\n"), "has format 2");
    assertRefused(Files.writeString(file, "PK"), "is not a bundle");
    assertRefused(temp, "not a regular file");
  }

  @Test
  void rightDigestsDoNotLetInAnEscapingNameOrADanglingTree() throws IOException {
    byte[] listing = TreeFormat.write(Map.of("..xa", new TreeEntry.Link("a")));
    listing[4] = '/';
    assertRefused(bundleOfTree(listing), "'../a' cannot be a name");
    assertRefused(bundleOfTree(TreeFormat.write(Map.of("a", new Tree(key(0))))), "it lacks tree:");
  }

  @Test
  void aReductionWhoseContentIsDamagedIsLeftOutAndSuchAResultIsAnError() throws IOException {
    Samples.putResult(source, 0, 1 << 20);
    Samples.putResult(source, 1, 10);
    Blob damaged = (Blob) source.reductions().get(key(0)).value().get();
    source.storage.put(
        RecordKey.chunk(ObjectHead.ownerOf(Item.Kind.BLOB, damaged.hash()), 2), null);
    try (Bundle bundle = Bundle.open(export(Value.of(1)))) {
      bundle.importInto(target, true);
    }
    assertThat(Samples.kept(target, 2)).containsExactly(1L);
    assertThatThrownBy(() -> export(Value.of(damaged))).isInstanceOf(MissingContentException.class);
    assertThat(Samples.files(temp, "")).hasSize(1);
  }

  @Test
  void nothingIsReplacedAndARaceThatWentAnotherWayKeepsItsConsequencesOut() {
    source.reductions().put(OPERATOR, key(0), Samples.raced("theirs", Reduction.Basis.WINNER));
    source.reductions().put(OPERATOR, key(1), Samples.raced("derived", Reduction.Basis.DERIVED));
    source.reductions().put(OPERATOR, key(2), Samples.reduction("theirs"));
    target.reductions().put(OPERATOR, key(0), Samples.raced("ours", Reduction.Basis.WINNER));
    target.reductions().put(OPERATOR, key(2), Samples.reduction("ours"));
    try (Bundle bundle = Bundle.open(export(Value.of(1)))) {
      assertThat(bundle.importInto(target, true))
          .extracting(Bundle.Summary::reductions, Bundle.Summary::leftOut)
          .containsExactly(0L, 2L);
      assertThat(target.reductions().get(key(2))).isEqualTo(Samples.reduction("ours"));
      assertThat(bundle.importInto(Store.inMemory(Digest.SHA256), true).reductions()).isEqualTo(3);
      assertThatThrownBy(() -> bundle.importInto(Store.inMemory(Digest.BLAKE3), true))
          .hasMessageContaining("the store uses blake3");
    }
  }

  private Path export(Value result) {
    Path file = temp.resolve("bundle");
    try (BundleWriter writer = new BundleWriter(source, file)) {
      writer.addMadeBy((run, computation) -> true);
      writer.setResult(result);
      writer.finish();
    }
    return file;
  }

  private Path bundleOfTree(byte[] listing) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(BundleFormat.text(Digest.SHA256));
    out.write(BundleFormat.head((byte) 't', Digest.SHA256.hash(listing), listing.length));
    Hash heads = Digest.SHA256.hash(out.toByteArray());
    out.write(listing);
    out.write(BundleFormat.head(BundleFormat.END, heads, 0));
    return Files.write(temp.resolve("bundle"), out.toByteArray());
  }

  private static void assertRefused(Path file, String words) {
    assertThatThrownBy(() -> Bundle.open(file).close())
        .isInstanceOf(StoreException.class)
        .hasMessageContainingAll(file.toString(), words);
  }
}
