package dev.thunkgraph.store.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RemovalTest {
  @Test
  void foldersThatNestPastTheLongestPathGoAndNoLinkIsFollowed(@TempDir Path folder)
      throws IOException {
    Path kept = Files.writeString(Files.createDirectory(folder.resolve("kept")).resolve("a"), "a");
    Path top = Files.createDirectory(folder.resolve("top"));
    Files.createSymbolicLink(top.resolve("link"), kept.getParent());
    for (int depth = 0; depth < 100; depth++) {
      Path above = Files.createDirectory(folder.resolve("above"));
      Files.move(top, above.resolve("n".repeat(100)));
      Files.move(above, top);
    }

    Removal.delete(top);

    assertThat(top).doesNotExist();
    assertThat(kept).hasContent("a");
  }
}
