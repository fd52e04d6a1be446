package dev.thunkgraph.commands.graphfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.commands.Project;
import dev.thunkgraph.commands.graphfile.outputs.OutputCheck;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A run with nothing to do takes shortcuts for many files, and must notice all that it would for
 * few.
 */
class LargeTargetTest {
  private static final int FILES = 4200;

  @TempDir Path temp;

  @Test
  void eachChangeToASourceAnOutputOrTheStoreIsNoticed() throws Exception {
    try (Project project = new Project(temp, Engine.builder().store(temp.resolve("store")))) {
      Path first = project.write("in/0", "0");
      for (int i = 1; i < FILES; i++) {
        Files.createLink(first.resolveSibling("" + i), first);
      }
      project.write("in/last", "old");
      project.graph(
          "thunks: {a: {run: 'cat in/last > last; seq 300 | split -l1 - d/x', inputs: [in/*, d], outputs: [last, d]}}");
      project.write("d/keep", "");
      assertThat(project.run()).containsExactly("a");
      Path output = project.out.resolve("a/d/xaa");
      for (Callable<?> change :
          List.<Callable<?>>of(
              () -> Files.writeString(output, "9\n"), () -> Files.deleteIfExists(output))) {
        settle(project);
        change.call();
        assertThat(project.run()).isEmpty();
        assertThat(output).hasContent("1");
      }
      Tree tree = settle(project);
      Blob absent = new Blob(Digest.SHA256.hash(new byte[7]), 7);
      assertThatThrownBy(() -> project.engine.content().read(absent))
          .isInstanceOf(MissingContentException.class);
      try (OutputCheck check = new OutputCheck(project.out, List.of())) {
        assertThat(check.hasCopyOf(tree, project.engine.store())).as("after a loss").isFalse();
      }
      settle(project);
      project.write("in/last", "new");
      assertThat(project.run()).containsExactly("a");
      assertThat(project.output("a/last")).isEqualTo("new");
    }
  }

  /** Runs until the next run would take every shortcut, and gives the target's tree. */
  private static Tree settle(Project project) throws IOException {
    while (true) {
      Tree tree = project.outcome().targets().get("a");
      assertThat(project.ran()).isEmpty();
      try (OutputCheck check = new OutputCheck(project.out, List.of())) {
        if (check.hasCopyOf(tree, project.engine.store())) {
          return tree;
        }
      }
    }
  }
}
