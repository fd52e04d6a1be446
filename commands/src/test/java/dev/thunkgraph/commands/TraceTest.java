package dev.thunkgraph.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What runs a command again, and what does not. */
@ParameterizedClass
@EnumSource(names = {"SANDBOX", "FOLDER", "UNOBSERVED_SANDBOX", "UNOBSERVED_FOLDER"})
class TraceTest extends ProjectTest {
  @Parameter Mode mode;

  /** It stands in for the system, which a test cannot change. */
  private Path system;

  @BeforeEach
  void isolate() throws Exception {
    project.host = mode.host();
    system = Files.createDirectory(temp.resolve("system")).toRealPath();
  }

  private String result(String script) throws IOException {
    String thunk = "run: |\n%s    inputs: [d/]\n    tools: [%s]\n    hermetic: true\n    stdout: o";
    project.write("d/.keep", "");
    project.graph(
        "thunks:\n  a:\n    "
            + thunk.formatted(script.replace("SYSTEM", "" + system).indent(6), system));
    return project.result();
  }

  /** Nothing runs where commands are observed, and elsewhere the command does. */
  private void assertUnread() throws IOException {
    assertThat(project.run()).hasSize(mode.observed ? 0 : 1);
  }

  @Test
  void onlyTheFilesThatWereReadCount() throws Exception {
    project.write("d/read", "1");
    project.write("../system/read", "2");
    assertThat(result("cat d/read SYSTEM/read")).isEqualTo("12");
    assertThat(project.run()).isEmpty();
    project.write("d/unread", "x");
    assertUnread();
    project.write("../system/unread", "x");
    assertUnread();
    project.write("d/read", "3");
    assertThat(project.result()).isEqualTo("32");
  }

  @Test
  void aSystemFileOfTheSameSizeAndTimeIsKnownByItsBytes() throws Exception {
    for (String version : List.of("1", "2", "3")) {
      Files.setLastModifiedTime(project.write("../system/data", version), FileTime.fromMillis(0));
      assertThat(result("cat SYSTEM/data")).isEqualTo(version);
    }
  }

  @Test
  void anAbsentPathAListingAModeAndALinkAreAnswers() throws Exception {
    for (String folder : List.of("d", system.toString())) {
      Path at = Files.createDirectories(project.folder.resolve(folder).resolve("sub"));
      String name = folder + "/sub";
      assertThat(result("test -e " + name + "/f || echo absent")).isEqualTo("absent");
      Files.writeString(at.resolve("f"), "f");
      assertThat(project.result()).isEmpty();

      assertThat(result("ls " + name)).isEqualTo("f");
      Files.writeString(at.resolve("g"), "g");
      assertThat(project.result()).isEqualTo("f\ng");

      assertThat(result("test -x " + name + "/f || echo plain")).isEqualTo("plain");
      assertThat(at.resolve("f").toFile().setExecutable(true)).isTrue();
      assertThat(project.result()).isEmpty();

      for (String target : List.of("f", "../sub/g")) {
        Files.deleteIfExists(at.resolve("link"));
        Files.createSymbolicLink(at.resolve("link"), Path.of(target));
        assertThat(result("cat " + name + "/link"))
            .isEqualTo(target.substring(target.length() - 1));
      }
    }
  }

  @Test
  void aFoldersLinkCountAndSizeDoNotGoStale() throws Exception {
    for (String folder : List.of("d", system.toString())) {
      Path sub = Files.createDirectories(project.folder.resolve(folder).resolve("sub"));
      String script = "stat -c '%%h %%s %%b %%u' %s/sub".formatted(folder);
      result(script);
      for (int i = 0; i < 30; i++) {
        Files.createDirectory(sub.resolve("long".repeat(50) + i));
      }
      assertThat(project.result()).isEqualTo(result(script + " # new"));
      assertThat(result("test -O %s/sub && test ! -e d/.keep/..; echo own".formatted(folder)))
          .isEqualTo("own");
    }
  }

  @Test
  void aProcessThatChangesItsFolderReadsFromTheNewOne() throws Exception {
    project.write("d/a/f", "a");
    for (String text : List.of("1", "2")) {
      project.write("d/b/f", text);
      assertThat(result("cd d/a; /bin/true; read -r x < f || cd ../b; read -r y < f || echo $x$y"))
          .isEqualTo("a" + text);
    }
  }

  @Test
  void aScriptsInterpreterIsRead() throws Exception {
    Files.writeString(project.script("d/job", ""), "#!" + system + "/interpreter\n");
    for (String program : List.of("/bin/true", "/bin/echo")) {
      Files.copy(
          Path.of(program), system.resolve("interpreter"), StandardCopyOption.REPLACE_EXISTING);
      assertThat(result("d/job")).isEqualTo(program.endsWith("echo") ? "d/job" : "");
    }
  }

  @Test
  void whatIsMovedLinkedOrReachedThroughProcIsRead() throws Exception {
    for (String script :
        List.of(
            "mv d/in x; cat x/f",
            "ln d/in/f x; cat x",
            "ln -s d/in x; cat x/../in/f",
            "cd d; cat /proc/self/cwd/in/f",
            "exec 4<d/in; cat /dev/fd/4/f",
            "echo >> d/in/f; cat d/in/f",
            "{ echo > d/in; } 2>&- || cat d/in/f")) {
      for (String text : List.of("1", "2")) {
        project.write("d/in/f", text);
        assertThat(result(script)).as(script).isEqualTo(text);
      }
    }
  }

  @Test
  void aFileThatRmdirFailsToRemoveIsStillAnInput() throws Exception {
    for (String text : List.of("1", "2")) {
      project.write("d/f", text);
      assertThat(result("rmdir d/* 2>&- || true; cat d/f")).isEqualTo(text);
    }
  }

  @Test
  void aFileThatARenameFailsToReplaceIsStillAnInput() throws Exception {
    Tools.require("perl");
    String script =
        "cp d/.keep $TMPDIR/t; perl -e 'rename shift, q(d/f)' $TMPDIR/t\n"
            + "if [ -e $TMPDIR/t ]; then cat d/f; else echo replaced; fi";
    for (String text : List.of("1", "2")) {
      project.write("d/f", text);
      assertThat(result(script)).isIn(text, "replaced");
    }
  }

  @Test
  void whatItOverwritesIsNoInput() throws Exception {
    project.write("d/f", "old");
    assertThat(result("echo own > d/f; cat d/f")).isEqualTo("own");
    project.write("d/f", "older");
    assertUnread();
  }

  @Test
  void goingBackToAnEarlierStateRunsNothing() throws Exception {
    for (String text : List.of("1", "2")) {
      project.write("d/f", text);
      result("cat d/f");
    }
    project.write("d/f", "1");
    assertThat(project.run()).isEmpty();
    assertThat(project.output("a/o")).isEqualTo("1");
  }

  @Test
  void aFileThatIsWrittenThroughAMappingIsReadAgain() throws Exception {
    for (Path file : List.of(project.write("d/f", "0"), project.write("../system/f", "0"))) {
      try (FileChannel channel =
          FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
        MappedByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 1);
        mapped.put(0, (byte) '1');
        while (!FileStat.find(file).isSettled(FileStat.now())) {
          Thread.sleep(20);
        }
        String script = file.endsWith("d/f") ? "cat d/f" : "cat SYSTEM/f";
        assertThat(result(script)).isEqualTo("1");
        mapped.put(0, (byte) '2');
        assertThat(project.result()).isEqualTo("2");
      }
    }
  }

  @Test
  void aCommandThatNobodyVouchesForIsStoredOnlyWhereItsReadsAreKnown() throws Exception {
    project.graph("thunks: {a: {run: echo, stdout: o}, b: {run: cat o, needs: a, hermetic: true}}");
    assertThat(project.run()).containsExactly("a", "b");
    assertThat(project.run()).isEqualTo(mode.stores() ? List.of() : List.of("a"));
  }

  @Test
  void codeForThisProcessorRestsOnIt() throws Exception {
    project.script("d/cc", "/bin/true -march=native");
    Command command =
        Command.of("d/cc").input("d", project.engine.snapshot(project.folder.resolve("d")));
    assertThat(Traces.of(command, project).outside()).containsKey("processor ");
    assertThat(Traces.of(Command.of("true"), project).outside()).doesNotContainKey("processor ");
  }
}
