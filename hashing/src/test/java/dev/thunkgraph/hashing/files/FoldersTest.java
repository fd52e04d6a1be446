package dev.thunkgraph.hashing.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FoldersTest {
  @TempDir Path root;

  private final List<String> seen = new ArrayList<>();

  @BeforeEach
  void fill() throws IOException {
    Files.writeString(Files.createDirectory(root.resolve("b")).resolve("file"), "123");
    Files.writeString(Files.createDirectory(root.resolve(".hidden")).resolve("file"), "45");
    Files.createSymbolicLink(root.resolve("a"), Path.of("b"));
    Files.createSymbolicLink(root.resolve("b/loop"), Path.of(".."));
    Files.createSymbolicLink(root.resolve("dangling"), Path.of("nowhere"));
  }

  @Test
  void aWalkIsInOrderFollowsNoLinkAndSkipsWhatItIsTold() throws IOException {
    Folders.walk(root, (path, stat) -> note(path) && !path.endsWith(".hidden"));

    assertThat(seen).containsExactly("", ".hidden", "a", "b", "b/file", "b/loop", "dangling");
  }

  @Test
  void aClassFolderIsWalkedThroughLinksWithoutLoopsOrHiddenFolders() throws IOException {
    Folders.walkClassFolder(root, (path, stat) -> note(path));

    assertThat(seen).containsExactly("", "a", "a/file", "b", "b/file");
  }

  @Test
  void aSizeCountsEachRegularFileOnce() {
    assertThat(Folders.size(root)).isEqualTo(5);
  }

  private boolean note(Path path) {
    return seen.add(root.relativize(path).toString());
  }
}
