package dev.thunkgraph.commands.compdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.commands.Mode;
import dev.thunkgraph.commands.ProjectTest;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        new Import(project.folder.resolve("build/compile_commands.json"), Optional.empty());
    assertThat(graph.file).isEqualTo(project.folder.resolve("thunks.yaml"));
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
      assertThatThrownBy(() -> new Import(database, Optional.empty()))
          .isInstanceOf(ImportException.class)
          .hasMessageContaining("bad.json:2: ");
    }
  }

  /** Each command is split at its spaces, and its last word is its source. */
  private void database(String... commands) throws Exception {
    StringJoiner entries = new StringJoiner(",\n", "[", "]");
    for (String command : commands) {
      entries.add(
          "{\"directory\": \"ROOT/build\", \"file\": \"%s\", \"command\": \"%s\"}"
              .formatted(command.substring(command.lastIndexOf(' ') + 1), command));
    }
    project.write(
        "build/compile_commands.json",
        entries.toString().replace("ROOT", project.folder.toString()));
  }

  private static String main(String start, String value) {
    return start
        + "\nint printf(const char *, ...);\nint main(void) { printf(\"%d\", "
        + value
        + "); }\n";
  }

  @Test
  void theDatabaseAndItsResponseFilesAreReadEachTime() throws Exception {
    project.write("src/m.c", main("#include \"h.h\"", "N + V"));
    database("cc @flags @absent.modmap -oo/main.o -c ROOT/src/m.c");
    for (int value : List.of(1, 2)) {
      project.write("build/flags", "-I" + project.folder + "/b -DV=" + value);
      assertThat(project.result()).isEqualTo("" + (1 + value));
    }
  }

  @Test
  void aFileThatOnlyTheCompilerKnowsOfCounts() throws Exception {
    Tools.require("clang-19");
    project.write("src/m.c", main("", "V"));
    project.write("cfg/my.cfg", "@common.cfg");
    database(
        "clang-19 --config ROOT/cfg/my.cfg -o o/main.o -mllvm -optimize-regalloc -c ROOT/src/m.c",
        "clang-19 -cc1 -unknown -o o/main.o ROOT/src/m.c");
    for (String value : List.of("1", "2")) {
      project.write("cfg/common.cfg", "-DV=" + value);
      assertThat(project.result()).isEqualTo(value);
    }
  }

  @Test
  void anOldModuleOrPrecompiledHeaderInTheBuildFolderIsNotUsed() throws Exception {
    Tools.require("clang++-19");
    project.write(
        "src/m.cc",
        "import v;\nextern \"C\" int printf(const char *, ...);\nint main() { printf(\"%d\", v); }\n");
    project.write("src/v.cppm", "export module v;\nexport constexpr int v = 7;\n");
    project.write("build/v.pcm", "old");
    database(
        "clang++-19 -std=c++20 -fmodule-file=v=v.pcm -o o/main.o -c ROOT/src/m.cc",
        "clang++-19 -std=c++20 -fmodule-output=v.pcm -o v.o -c ROOT/src/v.cppm");
    project.graph(
        "include: build/compile_commands.json\nthunks:\n  a: {run: cc build/o/main.o build/v.o && ./a.out, needs: objects, stdout: o}");
    assertThat(project.result()).isEqualTo("7");

    project.write("src/m.c", main("", "N"));
    Exit.of(new ProcessBuilder("cc", project.folder + "/b/h.h")).output();
    project.write("b/h.h", "#define N 8\n");
    database("cc -include ROOT/b/h.h -o o/main.o -c ROOT/src/m.c", "cc -o v.o -c ROOT/src/other.c");
    assertThat(project.result()).isEqualTo("8");
  }

  @Test
  void aProfileIsFoundWhereAPlainBuildLeftIt() throws Exception {
    project.host = Mode.SANDBOX.host();
    project.write("src/m.c", main("", "5"));
    String train =
        "cc -fprofile-generate=$0/pgo -c $0/src/m.c -o m.o && cc -fprofile-generate m.o && ./a.out";
    Exit.of(new ProcessBuilder("sh", "-c", "cd $0/build && " + train, project.folder.toString()))
        .output();
    database("cc -Werror=missing-profile -fprofile-use=ROOT/pgo -o m.o -c ROOT/src/m.c");
    project.graph(
        "include: build/compile_commands.json\nthunks:\n  a: {run: cc build/m.o && ./a.out, needs: objects, stdout: o}");
    assertThat(project.result()).isEqualTo("5");
  }

  @ParameterizedTest
  @CsvSource({
    "build.ninja, 'rule r\n command = x\nbuild paths.h: r\nbuild o/main.o: r || paths.h\n'",
    "CMakeFiles/CMakeRuleHashes.txt, 0123 paths.h"
  })
  void aHeaderThatIsYetToBeGeneratedIsNotTakenFromTheSystem(String file, String text)
      throws Exception {
    project.write("build/" + file, text);
    project.write("src/m.c", main("#include \"paths.h\"", "(int) sizeof _PATH_TMP"));
    database("cc -I. -o o/main.o -c ROOT/src/m.c");
    assertThatThrownBy(project::result)
        .hasStackTraceContaining("build/paths.h is generated by the build");
    project.write("build/paths.h", "#define _PATH_TMP \"\"\n");
    assertThat(project.result()).isEqualTo("1");
  }

  @ParameterizedTest
  @CsvSource({
    "-c ROOT/src/generated.c, generated.c does not exist",
    "@absent -c ROOT/src/other.c, @absent",
    "-fmodule-mapper=m -c ROOT/src/other.c, -fmodule-mapper=m",
    "-o other.o -c ROOT/src/part.c, are compiled to it"
  })
  void anEntryThatCannotRunAloneIsRefusedByName(String rest, String cause) throws Exception {
    database("cc -c ROOT/src/other.c", "cc " + rest);
    assertThatThrownBy(project::result)
        .hasStackTraceContaining("cannot run alone")
        .hasStackTraceContaining(cause)
        .hasStackTraceContaining("build/build.ninja");
  }
}
