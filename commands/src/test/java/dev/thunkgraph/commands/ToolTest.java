package dev.thunkgraph.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.strategies.Computation;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "sandbox: {0}")
@ValueSource(booleans = {true, false})
class ToolTest extends ProjectTest {
  @Parameter boolean sandbox;

  @BeforeEach
  void isolate() throws Exception {
    project.host = Project.host(sandbox);
  }

  @Test
  void editingAToolRunsItAgainWhereverItLies() throws Exception {
    for (String kit : new String[] {"kit", "../kit"}) {
      project.script(kit + "/bin/answer", "echo 1");
      project.graph("thunks: {a: {run: [answer], tools: [" + kit + "/], stdout: o}}");
      assertThat(project.result()).isEqualTo("1");
      project.script(kit + "/bin/answer", "echo 2");
      assertThat(project.result()).isEqualTo("2");
      assertThat(project.run()).isEmpty();
    }
  }

  @Test
  void repointingALinkToAToolRunsItAgain() throws Exception {
    Path link = project.script("../kit/bin/other", "").resolveSibling("answer");
    for (String tool : new String[] {link.toString(), "../kit"}) {
      project.graph("thunks: {a: {run: answer, tools: [" + tool + "], stdout: o}}");
      for (String answer : new String[] {"1", "2"}) {
        Files.deleteIfExists(link);
        Path target = project.script("../elsewhere/" + answer, "echo " + answer).normalize();
        Files.createSymbolicLink(link, target);
        assertThat(project.result()).isEqualTo(answer);
      }
      project.script("../elsewhere/2", "echo 3");
      assertThat(project.result()).isEqualTo("3");
    }
  }

  @Test
  void aLoneProgramDoesNotPutItsSiblingsOnPath() throws Exception {
    project.script("../bin/wanted", "echo wanted");
    project.script("../bin/sibling", "echo sibling");
    project.graph("thunks: {a: {run: wanted; sibling || true, tools: [../bin/wanted], stdout: o}}");
    assertThat(project.result()).isEqualTo("wanted");
  }

  @Test
  void aToolThatIsEditedAndRestoredDuringACommandStoresNothing() throws Exception {
    Path data = project.write("../kit/data", "A").normalize();
    Processes processes = new Processes();
    Thunk<CommandResult> command =
        Command.shell("sleep " + processes.time + "; cat " + data)
            .tool(Tool.at(data.getParent(), project.engine))
            .on(project.host);
    Computation<CommandResult> running = project.engine.submit(command);
    processes.await(1);
    Files.delete(data);
    Files.writeString(data, "B");
    Files.writeString(data, "A");
    processes.sleepers().forEach(ProcessHandle::destroy);
    assertThatThrownBy(running.future()::join).hasMessageContaining("changed during this run");
  }

  @Test
  void aProgramThatTheUsersPathFindsElsewhereIsNeverSwappedSilently() throws Exception {
    Path own = project.script("../own/bin/sort", "echo own").normalize();
    project.host = Host.inspect(sandbox, own.getParent() + ":/usr/bin:/bin");
    Files.writeString(project.script("s", ""), "#!/usr/bin/env sort\n");
    project.script("t", "ls | sort");
    for (String run :
        new String[] {"[sort]", "echo | A=1 sort", "[./s]", "[sh, -ec, sort]", "./t", "sh t"}) {
      project.graph("thunks: {a: {run: " + run + ", inputs: [s, t]}}");
      assertThatThrownBy(project::run)
          .isInstanceOf(GraphFileException.class)
          .hasMessageContaining("tools: [" + own + "]");
    }
    project.graph("thunks: {a: {run: [sort], tools: [" + own + "], stdout: o}}");
    assertThat(project.result()).isEqualTo("own");
    project.graph("thunks: {a: {run: [sort], tools: [/usr/bin/sort], stdout: o}}");
    assertThat(project.result()).isEmpty();
  }

  @Test
  void aVirtualEnvironmentBringsItsPackages() throws Exception {
    Path python = Tools.require(Path.of("/usr/bin/python3"));
    Path venv = project.folder.resolve(".venv");
    Exit.of(new ProcessBuilder("" + python, "-m", "venv", "--without-pip", "" + venv)).output();
    String packages =
        Exit.of(
                new ProcessBuilder(
                    venv + "/bin/python", "-c", "import site; print(site.getsitepackages()[0])"))
            .output();
    Files.writeString(Path.of(packages, "mine.py"), "print(1)");
    project.graph(
        """
        thunks:
          a:
            run: python3 -m mine; .venv/bin/python -c 'import mine'
            tools: [.venv/]
            stdout: o
        """);
    assertThat(project.result()).isEqualTo("1\n1");
    assertThat(project.run()).isEmpty();
    Files.writeString(Path.of(packages, "mine.py"), "print(22)");
    assertThat(project.result()).isEqualTo("22\n22");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cp -p kit/a/b/7 was; echo B > kit/a/b/7; cp -p was kit/a/b/7",
        "echo B > kit/a/new",
        "mv kit old; cp -R old kit; echo B > kit/a/b/7"
      })
  void aLargeToolIsWatchedAndAChangeToItStillStoresNothing(String change) throws Exception {
    for (int i = 0; i < Recheck.LARGE; i++) {
      project.write("../kit/a/b/" + i, "A");
    }
    Path kit = temp.resolve("kit");
    while (!Survey.take(List.of(kit.toString()), null).settled()) {
      Thread.sleep(50);
    }
    Tool tool = Tool.at(kit, project.engine);
    for (int i = 0; i < 3; i++) {
      project.engine.force(Command.of("true", "" + i).tool(tool).on(project.host));
    }
    Processes processes = new Processes();
    Computation<CommandResult> running =
        project.engine.submit(
            Command.shell("sleep " + processes.time + "; true").tool(tool).on(project.host));
    processes.await(1);
    Exit.of(new ProcessBuilder("sh", "-ec", change).directory(temp.toFile())).output();
    processes.sleepers().forEach(ProcessHandle::destroy);
    assertThatThrownBy(running.future()::join).hasMessageContaining("changed during this run");
  }
}
