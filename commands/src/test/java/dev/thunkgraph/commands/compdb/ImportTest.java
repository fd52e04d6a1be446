package dev.thunkgraph.commands.compdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.commands.ProjectTest;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ImportTest extends ProjectTest {
  private static final String FLAGS = "-Werror -Wmissing-include-dirs -MD -MF x.d";

  @BeforeEach
  void writeProject() throws Exception {
    Tools.require("cc");
    project.write("a/unused.h", "");
    project.write("b/h.h", "#define N 1\n");
    project.write("src/part.c", "#define PART 10\n");
    project.write("src/other.c", "int other;\n");
    project.write(
        "src/my main.c",
        """
        #include <stdio.h>
        #include "h.h"
        #include "part.c"
        int main(void) {
        #if __has_include("probed.h")
          printf("probed ");
        #endif
          printf("%s %d", TEXT, N + PART);
        }
        """);
    project.write(
        "build/compile_commands.json",
        """
        [{"directory": "ROOT/build", "file": "ROOT/src/my main.c",
          "command": "ccache cc FLAGS -DTEXT=\\\\\\"${x}\\\\\\" -IROOT/a -I ROOT/b -o o/main.o -c 'ROOT/src/my main.c'"},
         {"directory": "ROOT/build", "file": "../src/other.c", "arguments": ["cc", "-c", "../src/other.c"]}]
        """
            .replace("FLAGS", FLAGS)
            .replace("ROOT", project.folder.toString()));
    Import graph =
        Import.of(project.folder.resolve("build/compile_commands.json"), Optional.empty());
    assertThat(graph.file()).isEqualTo(project.folder.resolve("thunks.yaml"));
    assertThat(graph.text()).doesNotContain(temp.toString());
    project.graph(
        graph.text() + "  a: {run: cc build/o/main.o && ./a.out, needs: objects, stdout: o}");
    assertThat(project.result()).isEqualTo("${x} 11");
  }

  @Test
  void editingAnUnusedHeaderCompilesNothing() throws Exception {
    project.write("a/unused.h", "int unused;");
    assertThat(project.run()).isEmpty();
  }

  @Test
  void editingASourceCompilesOnlyThat() throws Exception {
    project.write("src/other.c", "int other; // The same object.\n");
    assertThat(project.run()).containsExactly("build/other.o");
  }

  @Test
  void aNewHeaderThatShadowsAnOldOneIsNoticed() throws Exception {
    project.write("a/h.h", "#define N 2\n");
    assertThat(project.result()).endsWith(" 12");
    project.write("src/h.h", "#define N 3\n");
    assertThat(project.result()).endsWith(" 13");
  }

  @Test
  void aHeaderThatIsOnlyProbedForIsNoticed() throws Exception {
    project.write("b/probed.h", "");
    assertThat(project.result()).startsWith("probed ");
  }

  @Test
  void aBrokenDatabaseIsRefusedWithItsLine() throws Exception {
    for (String text :
        List.of(
            "\n{}", "[\n{\"file\": \"a.c\"}]", "[\n{", "\n[]", "[\n{\"command\": \"cc 'a\"}]")) {
      Path database = project.write("bad.json", text);
      assertThatThrownBy(() -> Import.of(database, Optional.empty()))
          .isInstanceOf(ImportException.class)
          .hasMessageContaining("bad.json:2: ");
    }
  }
}
