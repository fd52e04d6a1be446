package dev.thunkgraph.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.files.Folders;
import dev.thunkgraph.strategies.Computation;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(names = {"SANDBOX", "FOLDER", "UNOBSERVED_SANDBOX"})
class ToolTest extends ProjectTest {
  @Parameter Mode mode;

  @BeforeEach
  void isolate() throws Exception {
    project.host = mode.host();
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
        Command.shell("cat %s; sleep %s || cat %1$s".formatted(data, processes.time))
            .tool(Tool.at(data.getParent()))
            .on(project.host);
    Computation<CommandResult> running = project.engine.submit(command);
    processes.await(1);
    Files.delete(data);
    Files.writeString(data, "B");
    Files.writeString(data, "A");
    processes.sleepers().forEach(ProcessHandle::destroy);
    if (mode.observed) {
      assertThatThrownBy(running.future()::join).hasMessageContaining("changed during this run");
    } else {
      running.future().join();
    }
    running = project.engine.submit(command);
    processes.await(1);
    running.cancel();
  }

  @Test
  void aProgramThatTheUsersPathFindsElsewhereIsNeverSwappedSilently() throws Exception {
    Path own = project.script("../own/bin/sort", "echo own").normalize();
    Host host = project.host;
    Map<String, String> shadowed =
        Host.inspect(false, own.getParent() + ":/usr/bin:/bin").shadowed();
    project.host = new Host(host.isolation(), host.observes(), host.system(), shadowed);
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

  @Test
  void anEditableInstallFindsTheProjectsPackageAndBytecodeRunsNothing() throws Exception {
    Path venv = project.folder.resolve(".venv");
    Path python = Tools.require(Path.of("/usr/bin/python3"));
    Exit.of(new ProcessBuilder("" + python, "-m", "venv", "--without-pip", "" + venv)).output();
    Path packages = Folders.list(venv.resolve("lib")).get(0).resolve("site-packages");
    Files.writeString(packages.resolve("mine.pth"), project.folder + "/src\n");
    Files.writeString(packages.resolve("dep.py"), "X = 1");
    project.write("src/mine.py", "V = 1");
    project.write("src/job.py", "import dep, mine; print(dep.X + mine.V)");

    project.graph(
        "thunks: {a: {run: [python, -m, job], tools: [.venv/], inputs: [src/], stdout: o}}");
    assertThat(project.result()).isEqualTo("2");
    ProcessBuilder byHand = new ProcessBuilder(venv + "/bin/python", "-m", "job");
    byHand.environment().remove("PYTHONDONTWRITEBYTECODE");
    assertThat(Exit.of(byHand).output()).isEqualTo("2");
    assertThat(project.folder.resolve("src/__pycache__")).exists();
    assertThat(project.run()).isEmpty();
    project.write("src/mine.py", "V = 22");
    assertThat(project.result()).isEqualTo("23");
  }

  @Test
  void aLoneScriptBringsTheEnvironmentThatItNames() throws Exception {
    Path interpreter = project.script("../env/bin/run", "cat ${0%/*}/../lib/data").normalize();
    project.write("../env/lib/data", "found");
    Files.writeString(project.script("../bin/app", ""), "#!" + interpreter + "\n");
    project.graph("thunks: {a: {run: app, tools: [../bin/app], stdout: o}}");
    assertThat(project.result()).isEqualTo("found");
  }
}
