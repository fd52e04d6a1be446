package dev.thunkgraph.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.strategies.Computation;
import dev.thunkgraph.testing.Tools;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What only a listener can tell. */
class ObservationTest extends ProjectTest {
  private String note(String script) {
    CommandResult result = project.engine.force(Command.shell(script).on(project.host));
    return project.engine.content().readText(result.err()).strip();
  }

  private long runsOf(String script) {
    long before = project.engine.stats().executed();
    note(script);
    note(script);
    return project.engine.stats().executed() - before;
  }

  @Test
  void aFileThatIsReadByItsAbsolutePathIsInTheKey() throws Exception {
    project.graph("thunks: {a: {run: cat %s/outside, stdout: o}}".formatted(temp));
    for (String text : List.of("one", "two")) {
      project.write("../outside", text);
      assertThat(project.result()).isEqualTo(text);
      assertThat(project.run()).isEmpty();
    }
  }

  @Test
  void whatItWritesOutsideIsNoInput() {
    assertThat(runsOf("echo 1 >> %s/count; echo 2 >> %<s/count".formatted(temp))).isOne();
    assertThat(runsOf("echo 1 > %s/own; cat %<s/own; mkdir %<s/d; rmdir %<s/d".formatted(temp)))
        .isOne();
    assertThat(runsOf("echo 3 >> %s/count; cat %<s/count".formatted(temp))).isEqualTo(2);
  }

  @Test
  void aCounterThatItReadsAndWritesRunsItEachTime() throws Exception {
    project.write("../n", "0");
    assertThat(runsOf("n=$(cat %s/n); echo $((n + 1)) > %<s/n".formatted(temp))).isEqualTo(2);
  }

  @Test
  void aSocketOrAMeasurementMakesItUncachedAndSaysSo() throws Exception {
    Tools.require("bash");
    try (ServerSocket server =
        new ServerSocket(0, 5, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}))) {
      String script = "bash -c ': </dev/tcp/127.0.0.1/" + server.getLocalPort() + "'";
      assertThat(runsOf(script)).isEqualTo(2);
      assertThat(note(script))
          .isEqualTo("thunk: its result is not stored, since it uses the network");
    }
    assertThat(note("cat /proc/uptime")).endsWith("since it reads /proc/uptime");
    assertThat(runsOf("cat /proc/self/status /dev/null; head -c1 /dev/urandom; nproc")).isOne();
  }

  @Test
  void aFileThatChangesWhileItRunsVoidsTheResult() throws Exception {
    Path file = project.write("../file", "A");
    Processes processes = new Processes();
    Command command = Command.shell("cat %s; sleep %s || cat %1$s".formatted(file, processes.time));
    Computation<CommandResult> running = project.engine.submit(command.on(project.host));
    processes.await(1);
    Files.writeString(file, "B");
    processes.sleepers().forEach(ProcessHandle::destroy);
    assertThat(project.engine.content().readText(running.future().join().err()))
        .contains("changed while it ran");
    Files.writeString(file, "A");
    running = project.engine.submit(command.on(project.host));
    processes.await(1);
    running.cancel();
  }

  @Test
  void aDaemonEndsWithItsCommand() throws Exception {
    Processes processes = new Processes();
    note(
        "setsid sh -c '(touch up; exec sleep %s) &'; until [ -e up ]; do :; done"
            .formatted(processes.time));
    processes.await(0);
  }

  @Test
  void aChildThatEndsFailsNoCallOfTheShell() {
    String script =
        "for i in $(seq 300); do /bin/true & for j in 1 2 3 4 5 6 7 8; do test -d /usr; done; done";
    assertThat(note(script)).isEmpty();
  }

  @Test
  void theLoadersIndexCountsOnlyByTheLibrariesThatWereLookedFor() throws Exception {
    Tools.require(Path.of("/etc/ld.so.cache"));
    Map<String, String> outside = Traces.of(Command.of("true"), project).outside();
    assertThat(outside).doesNotContainKey("read /etc/ld.so.cache");
    assertThat(outside.get("library libc.so.6")).startsWith("/");
    assertThat(outside.keySet()).anyMatch(question -> question.matches("read .*/ld-.*"));
    assertThat(Traces.of(Command.of("cat", "/etc/ld.so.cache"), project).outside())
        .containsKey("read /etc/ld.so.cache");
  }

  @Test
  void theCountersOfOtherJvmsAreNoInput() {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    assertThat(runsOf(java + " -Xshare:auto -version")).isOne();
  }

  @Test
  void aFolderThatWasReadWholeIsOneQuestion() throws Exception {
    for (String path : List.of("d/all/a", "d/all/sub/b", "d/some/c", "d/some/unread")) {
      project.write(path, path);
    }
    Command command =
        Command.shell("grep -r . d/all; ls d d/some; cat d/some/c")
            .input("d", project.engine.snapshot(project.folder.resolve("d")));
    assertThat(Traces.of(command, project).arguments().keySet())
        .filteredOn(question -> question.contains(" d"))
        .containsExactlyInAnyOrder("read d", "tree d/all", "read d/some", "read d/some/c");
  }

  @Test
  void manyCommandsThatDifferOnlyInTheirInputsAllServeAnotherCheckout() {
    for (Path folder : List.of(project.folder, temp.resolve("another"))) {
      for (int i = 0; i < 12; i++) {
        Command cat = Command.of("cat", "f").input("f", project.engine.content().putText("" + i));
        project.engine.force(cat.project(folder).on(project.host));
      }
    }
    assertThat(project.engine.stats().executed()).isEqualTo(12);
  }
}
