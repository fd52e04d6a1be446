package dev.thunkgraph.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thunkgraph.commands.system.SystemFolders;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.keptfolders.KeptFolder;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SandboxTest extends ProjectTest {

  @BeforeEach
  void isolate() throws Exception {
    project.host = Mode.SANDBOX.host();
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
    // The later one runs in the sandbox of the first.
    for (int i = 0; i < 2; i++) {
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
    project.write("b", "b");
    project.graph("thunks: {a: {run: cat b}}");
    assertThat(hints()).singleElement().asString().endsWith("add b to its inputs");
    Path secret = project.write("../b", "b").normalize();
    project.graph("thunks: {a: {run: cat " + secret + "}}");
    assertThat(hints()).singleElement().asString().endsWith("tools: [" + secret + "]");
    project.graph("thunks: {a: {run: cat %s, tools: [%s], stdout: o}}".formatted(secret, secret));
    assertThat(project.result()).isEqualTo("b");
  }

  @Test
  void aLargeFolderIsMounted() throws Exception {
    for (int i = 0; i < 50; i++) {
      project.write("many/" + i, "" + i);
    }
    String graph =
        "thunks: {a: {run: [grep, -c, ' /thunk/view/many ', /proc/mounts], env: {N: %s}, inputs: [many/], stdout: o}}";
    for (Mode mode : List.of(Mode.SANDBOX, Mode.OLD_SANDBOX)) {
      project.host = mode.host();
      assertThat(project.graph(graph.formatted(mode)).result()).isEqualTo("1");
    }
  }

  @Test
  void aSandboxServesTheNextCommandOnlyIfNothingIsLeftInIt() {
    String namespace = "readlink /proc/self/ns/mnt # ";
    // A sandbox that is still being emptied, or has idled for long, is passed over.
    assertThat(
            IntStream.range(0, 50)
                .anyMatch(
                    n ->
                        out("touch a /tmp/a; " + namespace + n)
                            .equals(out(namespace + "again " + n))))
        .isTrue();
    String look =
        "ls -A . /tmp /dev/shm /usr/local /; stat -c %a . /tmp; ls -d /proc/[0-9]* | wc -l; cat /proc/sysvipc/shm # ";
    String clean = out(look).replaceAll("(?m)^\\d$", "");
    for (String script :
        List.of(
            "mkdir /left",
            "touch /dev/shm/left",
            "touch /usr/local/left",
            "chmod 700 .",
            "chmod 700 /tmp",
            "ipcmk -M 1024",
            "mkdir -p a/b /tmp/c; mv a d; ln -s /usr e",
            "for i in 1 2 3 4 5 6 7 8 9; do setsid sleep 100 & done")) {
      out(script);
      assertThat(out(look + script).replaceAll("(?m)^\\d$", "")).as(script).isEqualTo(clean);
    }
  }

  @Test
  void aCommandThatDoesNotLookForTheProjectFindsNoSignOfIt() throws Exception {
    project.graph("thunks: {a: {run: ls -A /tmp /usr/local, stdout: o}}");
    assertThat(project.result()).isEqualToIgnoringWhitespace("/tmp: /usr/local:");
  }

  @Test
  void anAbsolutePathIntoTheProjectLeadsToTheInputs() throws Exception {
    Path declared = project.write("d/a", "a");
    Path other = project.write("b", "b");
    for (Mode mode : List.of(Mode.SANDBOX, Mode.UNOBSERVED_SANDBOX)) {
      project.host = mode.host();
      String graph = "thunks: {a: {run: cat %s, env: {N: %s}, inputs: [d/], stdout: o}}";
      project.write("d/a", mode.name());
      assertThat(project.graph(graph.formatted(declared, mode)).result()).isEqualTo(mode.name());
      project.write("d/a", "edited");
      assertThat(project.result()).isEqualTo("edited");
      project.graph(graph.formatted(other, mode));
      assertThat(hints()).singleElement().asString().endsWith("add b to its inputs");
    }
  }

  @Test
  void aPathThatWasAbsentForOneCheckoutIsThereForTheOneThatItNames() throws Exception {
    Path second = Files.createDirectories(temp.resolve("second")).toRealPath();
    Command command =
        Command.shell("cat " + second + "/f || echo absent")
            .input("f", project.engine.content().putText("there"));
    for (Path folder : List.of(project.folder, second)) {
      Blob out = project.engine.force(command.project(folder).on(project.host)).out();
      assertThat(project.engine.content().readText(out).strip())
          .isEqualTo(folder.equals(second) ? "there" : "absent");
    }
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
    Duration allowance = CommandOperator.allowanceFor(timeout);
    assertThat(allowance).isGreaterThan(timeout.multipliedBy(2));
    assertThat(CommandOperator.timeoutWithin(allowance)).isEqualTo(timeout);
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
  void withoutTheSandboxALinkToAnUndeclaredFileIsFollowed() throws Exception {
    project.host = Project.host(false);
    Path outside = Files.writeString(temp.resolve("outside"), "unkeyed");
    Files.createSymbolicLink(project.write("d/f", "").resolveSibling("link"), outside);
    project.graph("thunks: {a: {run: cat d/link, inputs: [d], stdout: o}}");
    assertThat(project.result()).isEqualTo("unkeyed");
    Files.writeString(outside, "keyed");
    assertThat(project.result()).isEqualTo("keyed");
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
  void theSystemsSettingsAreShownButForItsUsers() throws Exception {
    Path shells = Tools.require(Path.of("/etc/shells"));
    assertThat(out("cat " + shells)).isEqualTo(Files.readString(shells).strip());
    assertThat(out("cut -d: -f1 /etc/passwd")).isEqualTo("thunk");
  }

  @Test
  @Tag("slow")
  void theSystemsMavenRuns() {
    assertThat(out(Tools.require(Path.of("/usr/bin/mvn")) + " -v")).contains("Apache Maven");
  }
}
