package dev.thunkgraph.commands.graphfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.commands.ProjectTest;
import dev.thunkgraph.testing.Exit;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class InputsTest extends ProjectTest {
  private static final String COPY = "thunks: {a: {run: cat in, inputs: [in], stdout: o}}";

  @Test
  void anInputThatIsEditedWhileItsCommandRunsIsNotStoredUnderTheOldKey() throws Exception {
    Path in = project.write("in", "A");
    project.graph("thunks: {a: {run: echo B > %s; cat in, inputs: [in], stdout: o}}".formatted(in));
    assertThat(project.result()).isEqualTo("A");
    assertThat(in).hasContent("B");
    project.write("in", "A");
    assertThat(project.run()).isEmpty();
    assertThat(project.output("a/o")).isEqualTo("A");
  }

  @Test
  @Tag("slow")
  void anEditIsSeenThoughSizeAndTimeAreTheSame() throws Exception {
    Path in = project.write("in", "aaaa");
    FileTime time = Files.getLastModifiedTime(in);
    project.graph(COPY);
    // Old enough for its stat data to be trusted.
    Thread.sleep(150);
    assertThat(project.result()).isEqualTo("aaaa");
    Files.setLastModifiedTime(Files.writeString(in, "bbbb"), time);
    assertThat(project.result()).isEqualTo("bbbb");
    for (int i = 0; i < 1000; i++) {
      String text = i % 2 == 0 ? "aaaa" : "bbbb";
      Files.writeString(in, text);
      assertThat(project.result()).isEqualTo(text);
    }
    Files.setLastModifiedTime(in, FileTime.fromMillis(0));
    assertThat(project.run()).isEmpty();
  }

  @Test
  void aFileThatAppearsIsSeen() throws Exception {
    project.write("d/b.txt", "");
    for (String inputs : List.of("d/", "'d/*.txt'", "'**/*.txt'", "'d/{a,b}.tx?'", ".")) {
      Files.deleteIfExists(project.folder.resolve("d/a.txt"));
      project.graph("thunks: {a: {run: ls d, inputs: [" + inputs + "], stdout: o}}");
      assertThat(project.result()).isEqualTo("b.txt");
      project.write("d/a.txt", "");
      assertThat(project.result()).isEqualTo("a.txt\nb.txt");
    }
  }

  @Test
  void aFolderThatIsRememberedFollowsEveryEdit() throws Exception {
    for (int i = 10; i < 20; i++) {
      for (String folder : List.of("d/", "d/same/", "d/edited/")) {
        project.write(folder + i, folder + i);
      }
    }
    String list = "find d | sort; find d -type f -perm -100; grep -r '' d | sort";
    project.graph("thunks: {a: {run: \"%s\", inputs: d, stdout: o}}".formatted(list));
    // Old enough for their stat data to be trusted.
    Thread.sleep(150);
    for (String edit :
        List.of(
            ":",
            "printf 0123456789a > d/edited/12; touch -r d/10 d/edited/12",
            "rm d/edited/13; chmod +x d/14",
            "mkdir d/same/new; mv d/edited d/moved",
            "mv d/same d/edited")) {
      ProcessBuilder shell = new ProcessBuilder("sh", "-c", edit + "; export LC_ALL=C; " + list);
      String expected = Exit.of(shell.directory(project.folder.toFile())).output();
      assertThat(project.result()).as(edit).isEqualTo(expected);
    }
  }

  @Test
  void outputsAreNeverTakenForSources() throws Exception {
    project.graph("thunks: {a: {run: ls -A, inputs: [.], stdout: o}}");
    assertThat(project.result()).isEqualTo("thunks.yaml");
    assertThat(project.run()).isEmpty();
  }

  @Test
  void anUndeclaredSiblingIsNotThere() throws Exception {
    project.write("in", "a");
    project.write("b", "b");
    project.graph("thunks: {a: {run: cat in b, inputs: [in]}, c: {run: cat b, inputs: [b]}}");
    assertThatThrownBy(project::run).hasMessageContaining("b: No such file");
  }

  @Test
  void theExecutableBitIsPartOfAnInput() throws Exception {
    Path in = project.write("in", "");
    project.graph("thunks: {a: {run: 'set +e; test -x in; echo $?', inputs: [in], stdout: o}}");
    assertThat(project.result()).isEqualTo("1");
    assertThat(in.toFile().setExecutable(true)).isTrue();
    assertThat(project.result()).isEqualTo("0");
  }

  @Test
  void emptyFoldersAndLinksArePartOfAnInput() throws Exception {
    Path empty = Files.createDirectories(project.folder.resolve("t/empty"));
    Files.createSymbolicLink(empty.resolveSibling("loop"), Path.of("loop"));
    project.graph("thunks: {a: {run: ls -F t, inputs: [t], stdout: o}}");
    assertThat(project.result()).isEqualTo("empty/\nloop@");
    Files.delete(empty);
    assertThat(project.result()).isEqualTo("loop@");
  }

  @Test
  void aNamedLinkBringsWhatItLeadsTo() throws Exception {
    project.graph(COPY);
    for (String target : List.of("deep/real", "../outside")) {
      Files.deleteIfExists(project.folder.resolve("in"));
      Files.createSymbolicLink(project.folder.resolve("in"), Path.of(target));
      for (String text : List.of("one", "two")) {
        project.write(target, text);
        assertThat(project.result()).isEqualTo(text);
      }
    }
  }

  @Test
  void aFileWhoseNameLooksLikeAGlobHidesNoMatch() throws Exception {
    project.write("a[1].txt", "literal");
    project.write("a1.txt", "matched");
    project.graph("thunks: {a: {run: cat *.txt, inputs: ['a[1].txt'], stdout: o}}");
    assertThat(project.result()).isEqualTo("matchedliteral");
  }

  @Test
  void aNameThatIsNotUtf8IsRefusedOnlyIfItIsWanted() throws Exception {
    project.write("in", "fine");
    Exit.of(
            new ProcessBuilder("sh", "-c", "touch \"$(printf 'x\\376')\" \"$(printf 'x\\377')\"")
                .directory(project.folder.toFile()))
        .output();
    project.graph("thunks: {a: {run: cat in, inputs: ['i*'], stdout: o}}");
    assertThat(project.result()).isEqualTo("fine");
    project.graph("thunks: {a: {run: ls, inputs: ['x*']}}");
    assertThatThrownBy(project::run).hasMessageContaining("not UTF-8");
  }

  @Test
  void aWatchWakesForANewFile() throws Exception {
    project.write("a.txt", "");
    project.graph("thunks: {a: {run: ls, inputs: ['*.txt'], stdout: o}}");
    GraphRun run =
        new GraphRun(project.folder.resolve(project.file), List.of(), Map.of(), project.out, false);
    run.run(project.engine, () -> project.host);
    project.write("b.txt", "");
    run.awaitChange();
    run.run(project.engine, () -> project.host);
    assertThat(project.output("a/o")).isEqualTo("a.txt\nb.txt");
  }

  @Test
  void aFolderThatIsRenamedIsSeenWhateverItsNames() throws Exception {
    Path file = project.write("d/Aa/f", "");
    project.graph("thunks: {a: {run: ls d, inputs: d, stdout: o}}");
    // Old enough for its stat data to be trusted.
    Thread.sleep(150);
    assertThat(project.result()).isEqualTo("Aa");

    // The file keeps its times, and the two names have one hashCode.
    Files.move(file.getParent(), project.folder.resolve("d/BB"));

    assertThat(project.result()).isEqualTo("BB");
  }

  @Test
  void aStarPassesALinkToAFolderAndTwoStarsDoNot() throws Exception {
    project.write("data/a/x", "a");
    project.write("../disk/x", "b");
    Files.createSymbolicLink(project.folder.resolve("data/b"), Path.of("../../disk"));
    String graph = "thunks: {a: {run: cat data/*/x, inputs: '%s', stdout: o}}";

    assertThat(project.graph(graph.formatted("data/*/x")).result()).isEqualTo("ab");
    assertThat(project.graph(graph.formatted("data/**/x")).result()).isEqualTo("a");
  }

  @Test
  void anItemsFolderIsItselfInAGlob() throws Exception {
    project.write("src/deep/[id]/page", "");
    project.write("src/deep/[id]/own.h", "");
    project.write("src/deep/i/other.h", "");
    project.graph(
        """
        thunks:
          a: {foreach: 'src/**/page', run: 'ls ${dir}', inputs: '${dir}/*.h', stdout: o}
        """);

    assertThat(project.result()).isEqualTo("own.h\npage");
  }

  @Test
  void anInputMayLieAboveAnItemAtAnyDepth() throws Exception {
    for (String path : List.of("src/m.c", "inc/0.h", "src/a/x/n.c", "src/a/inc/1.h")) {
      project.write(path, path);
    }
    project.graph(
        """
        thunks:
          a:
            foreach: src/**/*.c
            run: cat ${dir}/../inc/*.h
            inputs: ["${dir}/../inc/*.h"]
            stdout: ${stem}
        """);
    project.run();
    assertThat(project.output("a/m")).isEqualTo("inc/0.h");
    assertThat(project.output("a/n")).isEqualTo("src/a/inc/1.h");
  }

  @Test
  void outputsAreNoSourcesEvenInTheGraphsOwnFolder() throws Exception {
    project.write("a/mine", "");
    project.graph("thunks: {a: {run: find . -type f | sort, inputs: ., stdout: o}}");
    GraphRun run =
        new GraphRun(
            project.folder.resolve(project.file), List.of(), Map.of(), project.folder, false);
    for (int round = 0; round < 2; round++) {
      run.run(project.engine, () -> project.host);
      assertThat(project.folder.resolve("a/o")).hasContent("./a/mine\n./thunks.yaml");
    }
  }

  @Test
  void aFileThatCannotBeLookedAtIsNotTakenForAbsent() throws Exception {
    String nest =
        "mkdir d; cd d; n=$(printf %0200d 0); for i in $(seq 22); do mkdir $n; cd -P $n; done";
    project.graph("thunks: {a: {run: ls, inputs: d}}");
    try {
      Exit.of(new ProcessBuilder("sh", "-c", nest).directory(project.folder.toFile()));
      assertThatThrownBy(project::run).hasMessageContaining("too long");
    } finally {
      Exit.of(new ProcessBuilder("rm", "-r", project.folder + "/d")).output();
    }
    project.graph("thunks: {a: {run: ls, inputs: " + "d/".repeat(100_000) + "}}");
    assertThatThrownBy(project::run).hasMessageContaining(":1: a path cannot be longer");
  }

  @Test
  void manyDoubleStarsOverADeepFolderTakeNoTime() throws Exception {
    project.write("a/".repeat(40) + "f", "deep");
    project.graph(
        "thunks: {a: {run: find . -type f | wc -l, inputs: ['"
            + "**/".repeat(20)
            + "f'], stdout: o}}");
    assertThat(project.result()).isEqualTo("1");
  }

  @Test
  void anOversizeValueIsRefusedWithItsLine() throws Exception {
    for (String value : List.of("x".repeat(20_000_000), "|\n      " + "x ".repeat(10_000_000))) {
      project.graph("thunks:\n  a:\n    run: " + value);
      assertThatThrownBy(project::run)
          .hasMessageContaining("thunks.yaml:3: a value here is longer than 1 MiB");
    }
  }
}
