package dev.thunkgraph.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.runs.Runs;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for every store. */
abstract class StoreContract {
  @TempDir Path temp;
  Store store;

  abstract Store open();

  /** Makes the store forget what it need not keep. */
  abstract void restart();

  @BeforeEach
  void openStore() {
    store = open();
  }

  /** How many of the many reads of a test to make. */
  int share(int reads) {
    return reads;
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  @ParameterizedTest
  @ValueSource(
      ints = {0, 1, 8192, 16384, 16385, 262144, 262145, (4 << 20) - 1, 4 << 20, (13 << 20) + 1})
  void aBlobComesBackUnderItsPlainDigest(int size) throws IOException {
    byte[] bytes = Samples.bytes(size);
    Blob blob = store.contents().put(new ByteArrayInputStream(bytes));
    assertThat(blob).isEqualTo(new Blob(Digest.SHA256.hash(bytes), size));
    assertThat(Arrays.mismatch(store.contents().read(blob), bytes)).isEqualTo(-1);
    restart();
    assertThat(Arrays.mismatch(store.contents().open(blob).readAllBytes(), bytes)).isEqualTo(-1);
    store.contents().copy(blob, temp.resolve("copy"));
    assertThat(store.contents().put(temp.resolve("copy"))).isEqualTo(blob);
    assertThat(store.contents().put(bytes)).isEqualTo(blob);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 100_000})
  void changingAnArrayDoesNotChangeTheStore(int size) {
    byte[] bytes = Samples.bytes(size);
    Blob blob = store.contents().put(bytes);
    bytes[0]++;
    store.contents().read(blob)[1]++;
    assertThat(store.contents().read(blob)).isEqualTo(Samples.bytes(size));
  }

  @Test
  void absentContentIsNamed() {
    Blob stored = store.contents().put(Samples.text("abc"));
    for (Blob blob : List.of(new Blob(Samples.key(1), 3), new Blob(stored.hash(), 4))) {
      assertThat(store.contents().isComplete(blob)).isFalse();
      assertThatThrownBy(() -> store.contents().open(blob))
          .isInstanceOfSatisfying(
              MissingContentException.class, e -> assertThat(e.ref()).isEqualTo(blob));
    }
    assertThat(store.contents().isComplete(stored)).isTrue();
    assertThat(store.contents().isComplete(new Tree(stored.hash()))).isFalse();
  }

  @Test
  void aTreeIsListedInTheOrderOfUtf8() {
    TreeEntry file = Samples.file(store, "x");
    Map<String, TreeEntry> entries =
        Map.of("😀", file, "Ａ", new TreeEntry.Link("../a"), "a\n", file, "B", file);
    Tree tree = store.contents().putTree(entries);
    restart();
    assertThat(store.contents().list(tree)).isEqualTo(entries);
    assertThat(store.contents().list(tree).keySet()).containsExactly("B", "a\n", "Ａ", "😀");
  }

  @Test
  void aNameThatNoFolderCouldHoldIsRefused() {
    for (String name : List.of("", ".", "..", "a/b", "a\0", "a" + (char) 0xD800)) {
      assertThatThrownBy(() -> store.contents().putTree(Map.of(name, Samples.file(store, "x"))))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("cannot be a name");
    }
  }

  @Test
  void aDeepTreeOfSharedFoldersIsCompleteOnlyWithItsLastBlob() {
    byte[] leaf = Samples.text("leaf");
    TreeEntry entry = new TreeEntry.File(new Blob(Digest.SHA256.hash(leaf), 4), false);
    for (int depth = 0; depth < share(20_000); depth++) {
      entry = store.contents().putTree(Map.of("left", entry, "right", entry));
    }
    assertThat(store.contents().isComplete((Tree) entry)).isFalse();
    store.contents().put(leaf);
    assertThat(store.contents().isComplete((Tree) entry)).isTrue();
  }

  @Test
  void aReductionKeepsItsOriginAndNoteWhateverItsSize() {
    Reduction small = new Reduction(Value.of("v"), 7, Long.MAX_VALUE, Samples.bytes(200_000));
    Reduction large = Samples.reduction("x".repeat(5 << 20));
    store.reductions().put(Samples.OPERATOR, Samples.key(1), small);
    store.reductions().put(Samples.OPERATOR, Samples.key(2), large);
    restart();
    assertThat(store.reductions().get(Samples.OPERATOR, Samples.key(1))).isEqualTo(small);
    assertThat(store.reductions().get(Samples.key(2))).isEqualTo(large);
    assertThat(store.reductions().get(Samples.OPERATOR, Samples.key(3))).isNull();
    assertThat(store.reductions().lookups()).isEqualTo(3);
  }

  @Test
  void reductionsBehaveAsAMapThroughBurstsFlushesAndRestarts() {
    Random random = new Random(1);
    Map<Hash, Reduction> model = new HashMap<>();
    for (int round = 0; round < 24; round++) {
      int keys = round % 2 == 0 ? 300 : 20_000;
      for (int step = share(round % 3 == 0 ? 30_000 : 2_000); step > 0; step--) {
        Hash key = Samples.key(random.nextInt(keys));
        switch (random.nextInt(8)) {
          case 0 -> {
            store.reductions().remove(key);
            model.remove(key);
          }
          case 1, 2, 3 ->
              assertThat(store.reductions().get(Samples.OPERATOR, key)).isEqualTo(model.get(key));
          default -> {
            model.put(key, Samples.reduction(random.nextLong()));
            store.reductions().put(Samples.OPERATOR, key, model.get(key));
          }
        }
        if (round % 3 == 1 && step % 20 == 0) {
          store.flush();
        }
      }
      if (round % 8 == 7) {
        restart();
      } else {
        store.flush();
      }
    }
    for (int number = 0; number < share(20_000); number++) {
      Hash key = Samples.key(number);
      assertThat(store.reductions().get(Samples.OPERATOR, key)).isEqualTo(model.get(key));
    }
  }

  @Test
  void everyThreadReadsWhatItWroteLast() {
    List<CompletableFuture<Void>> threads = new ArrayList<>();
    for (long thread = 0; thread < 4; thread++) {
      long base = thread << 32;
      Runnable work =
          () -> {
            for (long step = 0; step < share(60_000); step++) {
              store
                  .reductions()
                  .put(Samples.OPERATOR, Samples.key(base + step), Samples.reduction(step));
              assertThat(store.reductions().get(Samples.OPERATOR, Samples.key(base + step / 2)))
                  .isEqualTo(Samples.reduction(step / 2));
              if (step % 10_000 == 0) {
                store.flush();
              }
            }
          };
      threads.add(CompletableFuture.runAsync(work, task -> new Thread(task).start()));
    }
    threads.forEach(CompletableFuture::join);
  }

  @Test
  void runsKeepTheirChunksInOrderAndTheirLastSummary() {
    Runs.Writer first = store.runs().begin();
    Runs.Writer second = store.runs().begin();
    List<byte[]> expected = new ArrayList<>();
    for (int index = 0; index < 40; index++) {
      byte[] bytes = Samples.bytes(index < 30 ? 200_000 + index : index);
      first.append(bytes, bytes.length - 1);
      second.append(bytes, 1);
      first.summarize(Samples.text("after " + index));
      expected.add(Arrays.copyOf(bytes, bytes.length - 1));
      if (index % 11 == 0) {
        store.flush();
      }
    }
    assertThat(store.runs().chunks(1)).containsExactlyElementsOf(expected);
    restart();
    assertThat(store.runs().chunks(1)).containsExactlyElementsOf(expected);
    byte[] spare = new byte[200_015];
    for (int index = 0; index < 40; index++) {
      assertThat(store.runs().chunk(1, index, spare))
          .isEqualTo(ByteBuffer.wrap(expected.get(index)));
    }
    assertThat(store.runs().chunks(2)).hasSize(40);
    assertThat(store.runs().summary(1)).contains(Samples.text("after 39"));
    assertThat(store.runs().summary(2)).isEmpty();
    assertThat(store.runs().begin().number()).isEqualTo(3);
    assertThat(store.runs().numbers()).containsExactly(1L, 2L, 3L);
    assertThat(store.runs().chunks(4)).isEmpty();
  }

  @Test
  void tablesDoNotShareRows() {
    store.table("a").put(Samples.text("bc"), Samples.text("1"));
    store.table("ab").put(Samples.text("c"), Samples.text("2"));
    store.flush();
    store.table("ab").remove(Samples.text("c"));
    assertThat(store.table("ab").get(Samples.text("c"))).isNull();
    restart();
    assertThat(store.table("a").get(Samples.text("bc"))).isEqualTo(Samples.text("1"));
    assertThat(store.table("ab").get(Samples.text("c"))).isNull();
  }

  @Test
  void anInterruptStaysPendingAndHarmsNothing() throws IOException {
    Path source = Files.write(temp.resolve("source"), Samples.bytes(6 << 20));
    Thread.currentThread().interrupt();
    try {
      Tree tree = store.snapshot(source);
      store.flush();
      store.contents().checkout(tree, temp.resolve("out"));
      restart();
      assertThat(store.capture(temp.resolve("out"))).isEqualTo(tree);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void everyUseAfterCloseIsRefused() {
    Blob blob = store.contents().put(Samples.bytes(9 << 20));
    InputStream in = store.contents().open(blob);
    Runs.Writer run = store.runs().begin();
    store.close();
    List<ThrowingCallable> uses =
        List.of(
            in::readAllBytes,
            store::flush,
            () -> store.contents().read(blob),
            () -> store.contents().put(Samples.zeros(8 << 20, () -> {})),
            () -> store.reductions().get(Samples.OPERATOR, Samples.key(1)),
            () -> store.reductions().put(Samples.OPERATOR, Samples.key(1), Samples.reduction(1)),
            () -> store.table("t").get(new byte[1]),
            () -> run.append(new byte[1], 1));
    uses.forEach(use -> assertThatThrownBy(use).hasMessage("the store is closed"));
  }

  @Test
  void closingInTheMiddleOfALargeBlobFailsThatPutOnly() {
    assertThatThrownBy(() -> store.contents().put(Samples.zeros((13 << 20) + 1, store::close)))
        .hasMessage("the store is closed");
  }

  @Test
  void closingLeavesNoThread() throws IOException {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    LongStream.range(0, share(20_000)).forEach(number -> Child.step(store, number));
    restart();
    LongStream.range(20_000, 20_000 + share(10_000))
        .forEach(number -> store.reductions().get(Samples.OPERATOR, Samples.key(number)));
    InputStream halfRead =
        store.contents().open(store.contents().put(Samples.zeros(9 << 20, () -> {})));
    assertThat(halfRead.read()).isZero();
    Samples.assertWhole(store);
    closeStore();
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> thread.getName().startsWith("thunkgraph"))
        .isSubsetOf(before);
  }
}
