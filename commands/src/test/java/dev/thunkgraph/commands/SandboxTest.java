package dev.thunkgraph.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.KeptFolder;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SandboxTest extends ProjectTest {

  @BeforeEach
  void isolate() throws Exception {
    project.host = Project.host(true);
  }

  private String out(String script) {
    CommandResult result = project.engine.force(Command.shell(script).on(project.host));
    return project.engine.content().readText(result.out()).strip();
  }

  private List<String> hints() {
    return ((CommandException) catchThrowable(project::run).getCause()).hints(project.folder);
  }

  @Test
  void placeUserAndHostNameAreFixed() {
    assertThat(out("pwd; id -un; id -u; uname -n; grep CapEff /proc/self/status").lines())
        .containsExactly("/thunk/view", "thunk", "1000", "thunk", "CapEff:\t0000000000000000");
  }

  @Test
  void thereIsNoNetworkInterfaceButLoopback() {
    // The later ones run in the network of their launcher.
    for (int i = 0; i <= Launcher.BEFORE_A_NETWORK; i++) {
      assertThat(out("grep : /proc/net/dev | cut -d: -f1 # " + i)).isEqualTo("lo");
    }
  }

  @Test
  void aPortThatOneCommandHasUsedIsFreeForTheNext() throws Exception {
    Tools.require(Path.of("/usr/bin/python3"));
    thereIsNoNetworkInterfaceButLoopback();
    // The end that closes first stays in TIME_WAIT, where it makes a later bind fail.
    String serve =
        """
        python3 -S -c 'from _socket import *
        server = socket(); server.bind(("127.0.0.1", 8000)); server.listen()
        client = socket(); client.connect(("127.0.0.1", 8000))
        close(server._accept()[0]); client.recv(1); print("served")' #\s""";
    for (int i = 0; i < 4; i++) {
      assertThat(out(serve + i)).isEqualTo("served");
    }
  }

  @Test
  void onlyACommandWithoutTheSandboxIsInTheMachinesNetwork() throws Exception {
    thereIsNoNetworkInterfaceButLoopback();
    String machines = Files.readSymbolicLink(Path.of("/proc/self/ns/net")).toString();
    assertThat(out("readlink /proc/self/ns/net")).startsWith("net:").isNotEqualTo(machines);
    project.host = Project.host(false);
    assertThat(out("readlink /proc/self/ns/net")).isEqualTo(machines);
  }

  @Test
  void theSystemIsReadOnlyAndWhatIsLocalToItHidden() {
    assertThat(out("ls /usr/local; test -w /usr/bin || echo read-only")).isEqualTo("read-only");
  }

  @Test
  void notEvenRootMayWriteTheSettingsOfTheKernelOrTheNetwork() {
    thereIsNoNetworkInterfaceButLoopback();
    assertThat(out("cd /proc/sys; cat kernel/hostname; find vm net/ipv4 -type f -writable"))
        .isEqualTo("thunk");
  }

  @Test
  void anUndeclaredFileIsHiddenUnderEitherPathAndTheHintDeclaresIt() throws Exception {
    Path secret = project.write("b", "b");
    project.graph("thunks: {a: {run: cat b}}");
    assertThat(hints()).singleElement().asString().endsWith("add b to its inputs");
    project.graph("thunks: {a: {run: cat " + secret + "}}");
    assertThat(hints()).singleElement().asString().endsWith("tools: [" + secret + "]");
    project.graph("thunks: {a: {run: cat %s, tools: [%s], stdout: o}}".formatted(secret, secret));
    assertThat(project.result()).isEqualTo("b");
  }

  @Test
  void aLargeFolderIsMountedAndWithoutOverlaysIsReadOnly() throws Exception {
    for (int i = 0; i < 50; i++) {
      project.write("many/" + i, "" + i);
    }
    project.graph(
        """
        thunks:
          a:
            run: grep -c ' /thunk/view/many ' /proc/mounts; touch many/x || echo refused
            inputs: [many/]
            stdout: o
        """);
    if (project.host.isolation() == Isolation.SANDBOX) {
      assertThat(project.result()).isEqualTo("1");
    }
    project.host = new Host(Isolation.SANDBOX_WITHOUT_OVERLAYS, project.host.system(), Map.of());
    assertThat(project.result()).isEqualTo("1\nrefused");
  }

  @Test
  void aMountedFolderThatAnotherProgramChangesNeverGivesAResult() throws Exception {
    for (int i = 0; i < 50; i++) {
      project.write("many/" + i, "right");
      project.write("more/" + i, "right too");
    }
    Tree many = project.engine.snapshot(project.folder.resolve("many"));
    Tree more = project.engine.snapshot(project.folder.resolve("more"));
    // The first two commands look at every file, and the later ones rely on the kernel's reports.
    for (int earlier = 0; earlier < 4; earlier++) {
      for (int i = 0; i < earlier; i++) {
        assertThat(read(many, more, "cat many/7 # " + earlier + i)).isEqualTo("right");
      }
      for (Tree tree : List.of(many, more)) {
        KeptFolder kept = project.engine.content().borrow(tree);
        kept.release();
        String spoil = "echo wrong > '" + kept.path().resolve("7") + "'";
        project.engine.force(Command.shell(spoil).on(Project.host(false)));
      }
      String reader = earlier % 2 == 0 ? "cat" : "grep -h right";
      assertThat(read(many, more, reader + " many/7 more/7 # " + earlier))
          .isEqualToIgnoringNewLines("rightright too");
    }
  }

  @Test
  void theEngineWaitsForBothAttemptsAndEachHasTheWholeTimeout() {
    Duration timeout = Duration.ofHours(1);
    Duration allowance = Execution.allowanceFor(timeout);
    assertThat(allowance).isGreaterThan(timeout.multipliedBy(2));
    assertThat(Execution.timeoutWithin(allowance)).isEqualTo(timeout);
  }

  private String read(Tree many, Tree more, String script) {
    Command command = Command.shell(script).input("many", many).input("more", more);
    return project.engine.content().readText(project.engine.force(command.on(project.host)).out());
  }

  @Test
  void theSystemsCompilersAndInterpretersRun() throws Exception {
    for (String program : List.of("cc", "python3", "java")) {
      Tools.require(Path.of("/usr/bin", program));
    }
    Tools.require(SystemFolders.contain(Path.of("/usr/bin/java").toRealPath()), "no system JDK");
    assertThat(
            out(
                "echo 'int main(){return 0;}' > m.c && cc m.c && ./a.out && java -version"
                    + " && python3 -c 'print(6*7)' | awk '{print $1}' | sort"))
        .isEqualTo("42");
  }

  @Test
  void withoutTheSandboxALinkToAnUndeclaredFileIsRefused() throws Exception {
    project.host = Project.host(false);
    Path outside = Files.writeString(temp.resolve("outside"), "unkeyed");
    Files.createSymbolicLink(project.write("d/f", "").resolveSibling("link"), outside);
    project.graph("thunks: {a: {run: cat d/link, inputs: [d]}}");
    assertThatThrownBy(project::run).hasMessageContaining("'d/link' is a link to");
  }

  @Test
  void aScriptThatCannotStartAndALinkThatDanglesHaveHints() throws Exception {
    Files.writeString(project.script("windows", ""), "#!/bin/sh\r\necho\r\n");
    project.write("plain", "echo");
    Files.createSymbolicLink(project.write("d/f", "").resolveSibling("link"), Path.of("../plain"));

    project.graph("thunks: {a: {run: [./windows], inputs: windows}}");
    assertThat(hints()).singleElement().asString().contains("CRLF");
    project.graph("thunks: {a: {run: ./plain, inputs: plain}}");
    assertThat(hints()).singleElement().asString().contains("chmod +x");
    project.graph("thunks: {a: {run: cat d/link, inputs: d}}");
    assertThat(hints()).singleElement().asString().endsWith("add d/link to its inputs");
  }

  @Test
  void etcHoldsNothingOfTheMachinesButWhatIsDeclared() throws Exception {
    Path shells = Tools.require(Path.of("/etc/shells"));
    String graph = "thunks: {a: {run: 'id -un; ls /etc/shells || true', tools: [%s], stdout: o}}";

    assertThat(project.graph(graph.formatted("")).result()).isEqualTo("thunk");
    assertThat(project.graph(graph.formatted(shells)).result()).isEqualTo("thunk\n" + shells);
  }
}
