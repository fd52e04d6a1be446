package dev.thunkgraph.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.snapshot.StatTable;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotTest {
  @TempDir Path temp;
  private Path sources;
  private Store store;

  @BeforeEach
  void open() throws IOException {
    Tools.require("sh");
    sources = Files.createDirectory(temp.resolve("sources"));
    store = Store.open(sources.resolve(".thunk"));
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void modesLinksAndEmptyFoldersSurviveACheckout() throws Exception {
    shell(
        "mkdir -p d/empty; echo x > plain; echo x > tool; chmod +x tool; ln -s loop loop; ln -s ../nowhere d/dangling; ln -s d//empty/ slashes");
    Tree tree = store.snapshot(sources);
    assertThat(store.contents().list(tree).keySet())
        .containsExactly("d", "loop", "plain", "slashes", "tool");
    Path out = temp.resolve("out");
    store.contents().checkout(tree, out);
    assertThat(store.capture(out)).isEqualTo(tree);
    assertThat(Files.readSymbolicLink(out.resolve("slashes"))).hasToString("d//empty/");
    assertThat(Files.isExecutable(out.resolve("tool"))).isTrue();
    assertThat(Files.isExecutable(out.resolve("plain"))).isFalse();
    for (String name : List.of("", "d", "d/empty", "plain", "loop")) {
      assertThat(Files.getLastModifiedTime(out.resolve(name), NOFOLLOW_LINKS))
          .hasToString("2000-01-01T00:00:00Z");
    }
    Files.delete(out.resolve("d/empty"));
    assertThat(store.capture(out)).isNotEqualTo(tree);
  }

  @Test
  void aCheckoutIsACopyAndWritesOverNothing() throws IOException {
    Tree tree = store.snapshot(Files.writeString(sources.resolve("a"), "a"));
    Path out = temp.resolve("out");
    store.contents().checkout(tree, out);
    Files.writeString(out.resolve("a"), "+", StandardOpenOption.APPEND);
    assertThatThrownBy(() -> store.contents().checkout(tree, out))
        .hasMessageContaining("there already");
    assertThat(out.resolve("a")).hasContent("a+");
    store
        .contents()
        .copy(((TreeEntry.File) store.contents().list(tree).get("a")).blob(), out.resolve("a"));
    assertThat(out.resolve("a")).hasContent("a");
  }

  @Test
  void aWideFolderIsReadWhole() throws IOException {
    Map<String, TreeEntry> expected = new HashMap<>();
    for (int number = 0; number < 300; number++) {
      Files.writeString(sources.resolve("f" + number), "n" + number);
      expected.put("f" + number, Samples.file(store, "n" + number));
    }
    assertThat(store.contents().list(store.snapshot(sources))).isEqualTo(expected);
    store.contents().checkout(store.snapshot(sources), temp.resolve("out"));
    assertThat(store.capture(temp.resolve("out"))).isEqualTo(store.snapshot(sources));
  }

  @Test
  void aRewriteIsSeenThoughSizeAndMtimeStayTheSame() throws IOException {
    Path file = Files.writeString(sources.resolve("a"), "----");
    FileTime mtime = Files.getLastModifiedTime(file);
    awaitCached(file);
    for (int round = 1000; round < 2000; round++) {
      Files.setLastModifiedTime(Files.writeString(file, "" + round), mtime);
      assertThat(store.snapshotEntry(file)).isEqualTo(Samples.file(store, "" + round));
    }
  }

  @Test
  void aCachedHashIsUsedOnlyWhileItsBlobIsStored() throws IOException {
    Path file = Files.writeString(sources.resolve("a"), "real");
    StatTable cache = new StatTable(store.table(StatTable.FILES));
    Blob planted = new Blob(Digest.SHA256.hash(Samples.text("fake")), 4);
    cache.put(file, FileStat.of(file), planted.hash());
    assertThat(store.snapshotEntry(file)).isEqualTo(Samples.file(store, "real"));
    cache.put(file, FileStat.of(file), store.contents().put(Samples.text("fake")).hash());
    assertThat(store.snapshotEntry(file)).isEqualTo(new TreeEntry.File(planted, false));
    assertThat(store.capture(file)).isEqualTo(Samples.file(store, "real"));
  }

  @Test
  void aCachedFolderShowsEveryChangeAndIsStoredAgainAfterALoss() throws Exception {
    shell("for n in a b c d e; do printf $n > $n; done; mkdir inner; ln -s a link");
    for (String change :
        List.of("printf x > a", "chmod +x b", "mv c f", "printf y > inner/g", "ln -sf b link")) {
      awaitCached(sources.resolve("a"), sources.resolve("b"), sources.resolve("e"));
      Tree before = store.snapshot(sources);
      shell(change);
      assertThat(store.snapshot(sources)).isEqualTo(store.capture(sources)).isNotEqualTo(before);
    }
    awaitCached(sources.resolve("f"));
    Tree tree = store.snapshot(sources);
    store.storage.put(
        RecordKey.object(Item.Kind.BLOB, Digest.SHA256.hash(Samples.text("e"))), null);
    assertThat(store.contents().isComplete(store.snapshot(sources))).isFalse();
    assertThat(store.snapshot(sources)).isEqualTo(tree);
    assertThat(store.contents().isComplete(tree)).isTrue();
  }

  @Test
  void whatATreeCannotHoldIsRefusedByName() throws Exception {
    shell(
        "mkdir p n l; mkfifo p/pipe; : > \"n/$(printf 'a\\376')\"; ln -s \"$(printf '\\377')\" l/link");
    assertThatThrownBy(() -> store.snapshot(sources.resolve("p")))
        .hasMessageContaining("p/pipe: it is a pipe");
    assertThatThrownBy(() -> store.snapshot(sources.resolve("n")))
        .hasMessageContaining("n/a")
        .hasMessageContaining("UTF-8");
    assertThatThrownBy(() -> store.snapshot(sources.resolve("l")))
        .hasMessageContaining("l/link")
        .hasMessageContaining("UTF-8");
    assertThatThrownBy(() -> store.snapshot(sources.resolve("typo")))
        .hasMessageContaining("typo: no such file");
    assertThatThrownBy(() -> store.snapshot(sources.resolve(".thunk")))
        .hasMessageContaining("own folder");
  }

  private void awaitCached(Path... files) throws IOException {
    for (Path file : files) {
      while (new StatTable(store.table(StatTable.FILES)).get(file, FileStat.of(file)) == null) {
        store.snapshotEntry(file);
      }
    }
  }

  private void shell(String script) throws Exception {
    Exit.of(new ProcessBuilder("sh", "-ec", script).directory(sources.toFile())).output();
  }
}
