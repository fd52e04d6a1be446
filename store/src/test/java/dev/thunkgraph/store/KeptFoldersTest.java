package dev.thunkgraph.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.store.keptfolders.KeptFolder;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeptFoldersTest {
  /** All that a program can see but for inode numbers and ctimes, in the order of the listings. */
  private static final String SURVEY = "find . -printf '%p %y %m %s %n %T@ %l\\n'";

  @TempDir Path temp;
  private Path folder;
  private Store store;

  @BeforeEach
  void open() {
    Tools.require(Path.of("/proc/sys/kernel/random/boot_id"));
    folder = temp.resolve("store");
    store = Store.open(folder);
  }

  @AfterEach
  void close() {
    store.close();
  }

  private void reopen() {
    store.close();
    store = Store.open(folder);
  }

  private TreeEntry file(String text) {
    return new TreeEntry.File(store.contents().put(text.getBytes(UTF_8)), false);
  }

  private Tree files(String prefix, Map<String, TreeEntry> others) {
    Map<String, TreeEntry> entries = new HashMap<>();
    for (int i = 0; i < 8; i++) {
      entries.put("" + i, file(prefix + i));
    }
    entries.putAll(others);
    return store.contents().putTree(entries);
  }

  /** Eight files in each of the root, a/, a/deep/ and b/, and a link in b/. */
  private Tree version(Map<String, TreeEntry> inDeep) {
    Tree a = files("a", Map.of("deep", files("d", inDeep)));
    return files("r", Map.of("a", a, "b", files("b", Map.of("link", new TreeEntry.Link("0")))));
  }

  private KeptFolder borrow(Tree tree) {
    return store.borrow(tree, () -> {});
  }

  private Path use(Tree tree) {
    KeptFolder kept = borrow(tree);
    assertThat(store.capture(kept.path())).isEqualTo(tree);
    assertThat(kept.isIntact()).isTrue();
    kept.release();
    return kept.path();
  }

  private static String shell(Path in, String script) throws Exception {
    return Exit.of(new ProcessBuilder("sh", "-ec", script).directory(in.toFile())).output();
  }

  private List<Path> kept() throws IOException {
    try (Stream<Path> homes = Files.list(folder.resolve("folders"))) {
      return homes.map(home -> home.resolve("tree")).toList();
    }
  }

  @Test
  void aLaterProcessWritesOnlyWhatHasChanged() throws Exception {
    Path first = use(version(Map.of()));
    String inodes = "stat -c %i 0 a/0 a/deep/0 b b/0";
    String before = shell(first, inodes);
    reopen();
    assertThat(use(version(Map.of()))).isEqualTo(first);
    reopen();
    Path second = use(version(Map.of("3", file("edited"))));
    assertThat(shell(second, inodes)).isEqualTo(before);
    assertThat(kept()).containsExactly(second);
  }

  @Test
  void aFolderWithAHistoryLooksLikeOneWithout() throws Exception {
    assertHistoryLeavesNoTrace(temp);
  }

  @Test
  void alsoWhereAFolderIsListedByAge() throws Exception {
    Path memory = Files.createTempDirectory(Tools.require(Path.of("/dev/shm")), "kept");
    try {
      assertHistoryLeavesNoTrace(memory);
    } finally {
      store.close();
      Removal.delete(memory);
    }
  }

  private void assertHistoryLeavesNoTrace(Path parent) throws Exception {
    folder = parent.resolve("edited");
    reopen();
    TreeEntry program = new TreeEntry.File(((TreeEntry.File) file("d5")).blob(), true);
    List<Map<String, TreeEntry>> edits =
        List.of(
            Map.of("00", file("added"), "4", files("was a file", Map.of())),
            Map.of("3", file("d!"), "5", program, "4", new TreeEntry.Link("..")),
            Map.of("4", new TreeEntry.Link("."), "empty", store.contents().putTree(Map.of())),
            Map.of());
    for (Map<String, TreeEntry> edit : edits) {
      Path patched = use(version(edit));
      assertThat(kept()).hasSize(1);
      try (Store other = Store.open(parent.resolve("fresh"))) {
        KeptFolder fresh = other.borrow(other.snapshot(patched), () -> {});
        assertThat(shell(patched, SURVEY)).isEqualTo(shell(fresh.path(), SURVEY));
      }
      Removal.delete(parent.resolve("fresh/folders"));
      assertThat(shell(patched, "find . -printf '%T@\\n' | uniq"))
          .startsWith("946684800.0")
          .hasLineCount(1);
    }
  }

  @Test
  void whateverAnotherProgramHasDoneIsUndone() throws Exception {
    Path outside = temp.resolve("outside");
    Tree tree = version(Map.of());
    String right = shell(use(tree), SURVEY);
    for (String damage :
        List.of(
            // The size and the mtime stay; the loop waits for the clock's next tick.
            "was=$(stat -c %z b/1); until [ \"$(stat -c %z b/1)\" != \"$was\" ];"
                + " do printf xx > b/1; touch -r b/0 b/1; done",
            "touch a/deep/2",
            "chmod +x a/1; chmod 700 b",
            "rm a/deep/7",
            "touch b/extra",
            "mv 0 x; mv 1 0; mv x 1",
            "ln -sf 1 b/link",
            "ln b/2 '" + temp + "/linked'",
            "rm -r b; mkfifo b",
            "mv a '" + outside + "'; ln -s '" + outside + "' a",
            "cd ..; rm -r tree")) {
      KeptFolder kept = borrow(tree);
      shell(kept.path(), damage);
      assertThat(kept.isIntact()).as(damage).isFalse();
      kept.release();
      assertThat(shell(use(tree), SURVEY)).as(damage).isEqualTo(right);
      assertThat(kept()).hasSize(1);
    }
    assertThat(outside.resolve("deep/0")).hasContent("d0");
  }

  @Test
  void aChangeBetweenProcessesReachesNeitherTheSameTreeNorTheNext() throws Exception {
    Path path = use(version(Map.of()));
    for (Map<String, TreeEntry> edit :
        List.of(Map.<String, TreeEntry>of(), Map.of("0", file("")))) {
      reopen();
      shell(path, "printf xx | tee b/1 a/deep/1; touch a/extra");
      path = use(version(edit));
    }
  }

  @Test
  void whatACrashLeavesIsMendedOrRemoved() throws Exception {
    for (String crash :
        List.of(
            "rm index", "truncate -s 20 index", "truncate -s -21 index", "mv tree/b ../kept-")) {
      Path path = use(version(Map.of()));
      reopen();
      shell(path.getParent(), crash);
      assertThat(List.of(use(version(Map.of())))).as(crash).isEqualTo(kept());
    }
  }

  @Test
  void aLinkToAFolderOfTheUsersLosesNothingThere() throws Exception {
    Path mine = Files.createDirectories(temp.resolve("disk/mine"));
    Files.createSymbolicLink(folder.resolve("folders"), mine.getParent());
    use(version(Map.of()));
    store.upkeep().collect();
    assertThat(mine.getParent().toFile().list()).containsExactly("mine");
  }

  @Test
  void aWriteThatFailsLeavesNothingAndCanBeTriedAgain() throws Exception {
    Blob absent = new Blob(Digest.SHA256.hash("late".getBytes(UTF_8)), 4);
    Tree tree = version(Map.of("7", new TreeEntry.File(absent, false)));
    assertThatThrownBy(() -> borrow(tree)).isInstanceOf(MissingContentException.class);
    assertThat(kept()).isEmpty();
    store.borrow(tree, () -> file("late")).release();
    assertThat(List.of(use(tree))).isEqualTo(kept());
  }

  @Test
  void aFolderThatIsLentIsNeitherTakenApartNorCollected() throws Exception {
    KeptFolder old = borrow(version(Map.of()));
    use(version(Map.of("0", file("new"))));
    assertThat(kept()).hasSize(2);
    Collected done = store.upkeep().collect();
    assertThat(done.sizeBefore() - done.sizeAfter()).isGreaterThan(30 * 4096);
    assertThat(kept()).containsExactly(old.path());
    assertThat(old.isIntact()).isTrue();
  }

  @Test
  void otherInputsAndVersionsThatTakeTurnsEachKeepAFolder() throws Exception {
    List<Tree> trees =
        List.of(version(Map.of()), version(Map.of("0", file("new"))), files("other", Map.of()));
    trees.forEach(this::use);
    List<Path> places = trees.stream().map(this::use).toList();
    assertThat(trees.stream().map(this::use)).isEqualTo(places);
    assertThat(kept()).hasSize(3);
  }

  @Test
  void theirNumberIsBounded() throws Exception {
    Path first = use(files("first", Map.of()));
    for (int i = 0; i < 260; i++) {
      borrow(store.contents().putTree(Map.of("f", new TreeEntry.Link("" + i)))).release();
    }
    assertThat(kept()).hasSize(256).doesNotContain(first);
  }

  @Test
  void underACapTheyGoBeforeAnyResultAndTheLeastRecentlyUsedFirst() throws Exception {
    // A hundred names for one blob take 1.6 MB, and next to nothing in the database.
    List<Tree> trees = Stream.of("x", "y", "z").map(this::copies).toList();
    store.upkeep().cap(4_000_000);
    List<Path> places = trees.stream().map(this::use).toList();
    use(trees.get(0));
    reopen();
    assertThat(kept()).containsExactlyInAnyOrder(places.get(0), places.get(2));
    store.upkeep().cap(1_000_000);
    assertThat(kept()).isEmpty();
    assertThat(trees).allMatch(store.contents()::isComplete);
  }

  private Tree copies(String letter) {
    Map<String, TreeEntry> entries = new HashMap<>();
    TreeEntry file = file(letter.repeat(16_000));
    for (int i = 0; i < 100; i++) {
      entries.put("" + i, file);
    }
    return store.contents().putTree(entries);
  }

  @Test
  void aStoreInMemoryLeavesNone() {
    store.close();
    store = Store.inMemory(Digest.SHA256);
    Path path = use(version(Map.of()));
    store.close();
    assertThat(path.getParent().getParent()).doesNotExist();
  }
}
