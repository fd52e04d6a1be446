package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.TreeEditor;
import dev.thunkgraph.hashing.Tree;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TreeEditorTest {
  @TempDir Path folder;

  @Test
  void anEditGivesTheTreeThatTheSameChangesOnDiskWould() throws Exception {
    Files.createDirectories(folder.resolve("src/old"));
    Files.writeString(folder.resolve("src/old/A"), "a");
    assertThat(Files.writeString(folder.resolve("run"), "old").toFile().setExecutable(true))
        .isTrue();
    try (Engine engine = Engine.inMemory()) {
      Tree edited =
          engine
              .content()
              .edit(engine.snapshot(folder))
              .putText("run", "new")
              .putText("src/new/deep/B", "b")
              .putText("gone/C", "c")
              .remove("gone")
              .remove("./src/old/A")
              .remove("never/was")
              .build();

      Files.writeString(folder.resolve("run"), "new");
      Files.writeString(Files.createDirectories(folder.resolve("src/new/deep")).resolve("B"), "b");
      Files.delete(folder.resolve("src/old/A"));
      assertThat(edited).isEqualTo(engine.snapshot(folder));
    }
  }

  @Test
  void aBadPathIsNamedAndChangesNothing() {
    try (Engine engine = Engine.inMemory()) {
      TreeEditor editor =
          engine
              .content()
              .edit(engine.content().putTree(Map.of()))
              .putText("file", "text")
              .putText("src/A", "a");
      assertThatThrownBy(() -> editor.putText("src", "")).hasMessageContaining("is a folder");
      Tree before = editor.build();

      assertThatThrownBy(() -> editor.putText("file/inner", ""))
          .hasMessage("'file/inner' leads through 'file', which is no folder");
      assertThatThrownBy(() -> editor.putText("src/", ""))
          .hasMessage("'src/' is a folder: remove it first");
      assertThatThrownBy(() -> editor.putText("../up", ""))
          .hasMessageContaining("'../up' is outside the tree");
      assertThatThrownBy(() -> editor.remove(".")).hasMessageContaining("is the tree itself");
      assertThat(editor.build()).isEqualTo(before);
    }
  }
}
