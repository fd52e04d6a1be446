package dev.thunkgraph.commands.graphfile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.commands.ProjectTest;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExclusionTest extends ProjectTest {
  private static final String LIST = "run: 'find . -type f | sort | xargs'";

  private String seenWith(String inputs) throws IOException {
    return project
        .graph("thunks: {a: {%s, inputs: [%s], stdout: o}}".formatted(LIST, inputs))
        .result();
  }

  @BeforeEach
  void writeSources() throws IOException {
    for (String path : List.of("s/a.ts", "s/a.test.ts", "s/d/b.ts", "s/d/.c.test.ts")) {
      project.write(path, path);
    }
  }

  @Test
  void anExclusionTakesFilesOutOfTheInputsBeforeIt() throws Exception {
    assertThat(seenWith("'s/*.ts', '!s/*.test.ts'")).isEqualTo("./s/a.ts");
    assertThat(seenWith("s, '!**/*.test.ts'")).isEqualTo("./s/a.ts ./s/d/b.ts");
    assertThat(seenWith("., '!s/d/', '!*.yaml', '!absent'")).isEqualTo("./s/a.test.ts ./s/a.ts");
    assertThat(seenWith("s, '!s/**/*.ts', s/d/b.ts")).isEqualTo("./s/d/b.ts");
  }

  @Test
  void whatOneCommandExcludesAnotherStillSees() throws Exception {
    project.graph(
        """
        thunks:
          a: {%s, inputs: [s, '!s/d'], stdout: o}
          b: {%<s, inputs: [s, '!s/a.*'], stdout: o}
          c: {%<s, foreach: 's/*.ts', inputs: ['s/*.ts', s/d, '!s/d/.*', '!s/${stem}.test.ts'], stdout: '${stem}'}
        """
            .formatted(LIST));
    assertThat(project.result()).isEqualTo("./s/a.test.ts ./s/a.ts");
    assertThat(project.output("b/o")).isEqualTo("./s/d/.c.test.ts ./s/d/b.ts");
    assertThat(project.output("c/a")).isEqualTo("./s/a.ts ./s/d/b.ts");
    assertThat(project.output("c/a.test")).isEqualTo("./s/a.test.ts ./s/a.ts ./s/d/b.ts");
  }

  @Test
  void anExcludedFileDoesNotReachTheStore() throws Exception {
    byte[] text = Files.readAllBytes(project.write("s/.env", "private"));
    seenWith("s, '!**/.env'");
    Blob blob = new Blob(Digest.SHA256.hash(text), text.length);
    assertThat(project.engine.store().contents().isComplete(blob)).isFalse();
    seenWith("s");
    assertThat(project.engine.store().contents().isComplete(blob)).isTrue();
  }

  @Test
  void aFileOrAnItemMayStartWithTheMark() throws Exception {
    project.write("!s/x", "");
    assertThat(seenWith("s/a.ts, '!s'")).isEqualTo("./!s/x ./s/a.ts");
    project.graph(
        "thunks: {a: {%s, foreach: ['!s'], inputs: ['${item}/*'], stdout: o}}".formatted(LIST));
    assertThat(project.result()).isEqualTo("./!s/x");
  }
}
