package dev.thunkgraph.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.commands.Command;
import dev.thunkgraph.commands.CommandException;
import dev.thunkgraph.commands.CommandResult;
import dev.thunkgraph.commands.Host;
import dev.thunkgraph.commands.Tool;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Computation;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commands, and the travels of blobs. */
class ContentTest {
  @TempDir Path folder;
  private Lab lab;
  private final long seed = new SplittableRandom().nextLong();

  @BeforeEach
  void findWorkers() throws Exception {
    lab = Lab.shared();
  }

  /** JUnit would warn of each link in the /etc of a failed command's folder. */
  @AfterEach
  void removeFolder() throws IOException {
    Removal.delete(folder);
  }

  @Test
  void aFileOfTheClassPathThatHasChangedDoesNotHideItsStoredCopy() throws Exception {
    try (Engine engine = lab.engine("a")) {
      Blob blob = engine.content().put(Work.noise(seed, 1000));
      Runnable endLoan =
          lab.cluster()
              .group
              .session()
              .contentServer()
              .offer(blob, () -> new ByteArrayInputStream(new byte[1000]));
      assertThat(engine.force(Work.READ.call(blob))).containsExactly(lab.pid("a"), 1000L);
      endLoan.run();
    }
  }

  @Test
  void aLargeResultGoesFromWorkerToWorker() throws Exception {
    int size = 9_000_001;
    Thunk<Blob> noise = Work.NOISE.call(seed, size);
    Operator1<Blob, Long> length =
        Operator.of("length", (Blob blob) -> (long) Content.current().read(blob).length);
    long received = lab.cluster().traffic().receivedBytes();
    long sent = lab.load("a").traffic().sentBytes();
    try (Engine first = lab.engine("a");
        Engine second = lab.engine("b")) {
      assertThat(first.force(length.apply(noise))).isEqualTo(size);
      assertThat(second.force(Work.READ.apply(noise))).containsExactly(lab.pid("b"), (long) size);
      assertThat(lab.load("a").traffic().sentBytes() - sent).isGreaterThanOrEqualTo(size);
      assertThat(lab.cluster().traffic().receivedBytes()).isEqualTo(received);

      assertThat(second.store().contents().read(second.force(noise)))
          .isEqualTo(Work.noise(seed, size));
    }
  }

  @Test
  void workGoesToItsInputsThoughAnotherWorkerIsLessBusy() throws Exception {
    Set<String> names = new CopyOnWriteArraySet<>(Set.of("b"));
    Operator2<Blob, Long, Blob> after =
        Operator.of("after", (Blob blob, Long pid) -> blob).auxiliary();
    Path pause = folder.resolve("pause");
    try (Engine engine =
        Engine.builder()
            .cluster(lab.cluster().where(node -> names.contains(node.name())))
            .build()) {
      engine.submit(Work.GATE.call(folder.toString()));
      Lab.until(() -> Work.entered(folder).size() == 1);
      Thunk<Blob> noise = Work.NOISE.call(seed, 100_000);
      CompletableFuture<List<Long>> read =
          engine
              .submit(
                  Work.READ.apply(after.apply(noise, Work.GATE.blocking().call(pause.toString()))))
              .future();
      Lab.until(() -> engine.stats().executed() == 1);
      names.add("a");
      Work.open(pause);
      assertThat(read.get()).containsExactly(lab.pid("b"), 100_000L);
      Work.open(folder);
    }
  }

  @Test
  void aSecondRunSendsNoBlob() throws Exception {
    Files.write(folder.resolve("input"), Work.noise(seed, 300_000));
    String large = "x".repeat(50_000) + seed;
    Operator3<Tree, String, Integer, Integer> sum =
        Operator.of(
            "sum",
            (Tree tree, String text, Integer run) ->
                Content.current().read(Content.current().files(tree).get("input")).length
                    + text.length()
                    + run);
    List<Long> sent = new ArrayList<>(List.of(lab.cluster().traffic().sentBytes()));
    for (int run = 0; run < 2; run++) {
      try (Engine engine = lab.engine("a")) {
        assertThat(engine.force(sum.call(engine.snapshot(folder), large, run)))
            .isEqualTo(300_000 + large.length() + run);
      }
      sent.add(lab.cluster().traffic().sentBytes());
    }
    assertThat(sent.get(1) - sent.get(0)).isGreaterThan(350_000);
    assertThat(sent.get(2)).isEqualTo(sent.get(1));
  }

  @Test
  void contentThatNobodyHasIsNamed() throws Exception {
    Blob absent = new Blob(Digest.SHA256.hash(Work.noise(seed, 10)), 10);
    try (Engine engine = lab.engine("a", "b")) {
      assertThatThrownBy(() -> engine.force(Work.READ.call(absent)))
          .hasCauseInstanceOf(MissingContentException.class)
          .hasMessageContaining(absent.toString());
    }
  }

  @Test
  void commandsGiveTheHashesThatTheyGiveAtHome() throws Exception {
    Host host = Host.inspect();
    for (int i = 0; i < 150; i++) {
      Files.write(
          Files.createDirectories(folder.resolve("d" + i % 3)).resolve("f" + i),
          Work.noise(seed + i, 1000));
    }
    Function<Engine, CommandResult> build =
        engine -> {
          Tree sources = engine.snapshot(folder);
          Command link =
              Command.shell("cat part* > all; ln -s all link; echo linked; echo warning >&2")
                  .output("all")
                  .output("link");
          for (int i = 0; i < 3; i++) {
            link.inputs(
                Command.shell("cat src/d" + i + "/* > part" + i)
                    .input("src", sources)
                    .output("part" + i)
                    .on(host)
                    .field(CommandResult::files));
          }
          CommandResult result = engine.force(link.on(host));
          assertThat(engine.store().contents().isComplete(result.files())).isTrue();
          assertThat(engine.content().readText(result.err())).isEqualTo("warning\n");
          return result;
        };
    long before = lab.load("a").executed() + lab.load("b").executed();
    try (Engine home = Engine.inMemory();
        Engine away = lab.engine("a", "b")) {
      assertThat(build.apply(away)).isEqualTo(build.apply(home));
    }
    assertThat(lab.load("a").executed() + lab.load("b").executed() - before)
        .isGreaterThanOrEqualTo(4);
    assertThat(lab.warnings).isEmpty();
  }

  @Test
  void aFailedCommandComesHomeWithItsOutputAndHints() throws Exception {
    Files.writeString(folder.resolve("undeclared"), "");
    try (Engine engine = lab.engine("b")) {
      Thunk<CommandResult> command =
          Command.shell("cat given undeclared")
              .input("given", engine.content().putText("here\n"))
              .on(Host.inspect());
      assertThatThrownBy(() -> engine.force(command))
          .cause()
          .isInstanceOfSatisfying(
              CommandException.class,
              failure -> {
                assertThat(failure.status()).isEqualTo(1);
                assertThat(failure).hasMessageContaining("here\ncat: undeclared: No such file");
                assertThat(failure.hints(folder))
                    .singleElement()
                    .asString()
                    .contains("add undeclared to its inputs");
                assertThat(rerun(failure).out()).isEqualTo("here\n");
              });
    }
  }

  private Exit rerun(CommandException failure) {
    try {
      return Exit.of(new ProcessBuilder(failure.keep(folder.resolve("kept")).toString()));
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void cancellationEndsARemoteProcess() throws Exception {
    ProcessHandle worker = ProcessHandle.of(lab.pid("a")).orElseThrow();
    Supplier<Optional<ProcessHandle>> sleeper =
        () ->
            worker
                .descendants()
                .filter(child -> child.info().command().orElse("").endsWith("/sleep"))
                .findAny();
    try (Engine engine = lab.engine("a")) {
      Computation<CommandResult> command =
          engine.submit(Command.of("sleep", "3600").on(Host.inspect()));
      Lab.until(() -> sleeper.get().isPresent());
      ProcessHandle running = sleeper.get().orElseThrow();
      command.cancel();
      Lab.until(() -> running.info().command().isEmpty());
    }
  }

  @Test
  @Tag("slow")
  void aWorkerWhoseToolDiffersIsNotGivenTheCommand() throws Exception {
    Tools.require(Host.sandboxProblem().isEmpty(), "no sandbox: " + Host.sandboxProblem());
    for (String edition : List.of("ours", "theirs")) {
      Path program = Files.createDirectories(folder.resolve(edition)).resolve("say");
      Files.setPosixFilePermissions(
          Files.writeString(program, "#!/bin/sh\necho " + edition),
          PosixFilePermissions.fromString("rwxr-xr-x"));
    }
    lab.launch(
        "odd",
        4,
        "127.0.0.1",
        List.of("bwrap", "--dev-bind", "/", "/", "--bind", folder + "/theirs", folder + "/ours"),
        List.of());
    try {
      lab.awaitJoin("odd");
      lab.on("odd").awaitWorkers(1, Duration.ofMinutes(2));
      try (Engine engine = lab.engine("a", "odd")) {
        Host host = Host.inspect(false, "");
        Tool tool = Tool.at(folder.resolve("ours"));
        List<Thunk<CommandResult>> commands =
            IntStream.range(0, 6)
                .mapToObj(i -> Command.of("say", "" + i).tool(tool).on(host))
                .toList();
        assertThat(engine.force(Thunk.all(commands)))
            .extracting(result -> engine.content().readText(result.out()))
            .containsOnly("ours\n");
        assertThat(lab.warnings)
            .containsExactly(
                "the worker odd is not given 'command': " + folder + "/ours/say differs there");
      }
      // It has the same tool as far as this command reads it, and a new submitter gets it there.
      long before = lab.load("odd").executed();
      try (Engine engine = lab.engine("odd")) {
        Command other = Command.of("ls", folder + "/ours").tool(Tool.at(folder.resolve("ours")));
        assertThat(engine.content().readText(engine.force(other.on(Host.inspect(false, ""))).out()))
            .isEqualTo("say\n");
      }
      assertThat(lab.load("odd").executed()).isEqualTo(before + 1);
      assertThat(lab.warnings).hasSize(1);
    } finally {
      lab.kill("odd");
    }
  }

  @Test
  void whatAWorkerKeepsServesOnlyWhileItsReadsHold(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("file");
    Thunk<CommandResult> cat = Command.of("cat", file.toString()).on(Host.inspect(false, ""));
    long before = lab.load("a").executed();
    for (String text : List.of("one", "one", "two")) {
      Files.writeString(file, text);
      try (Engine engine = lab.engine("a")) {
        assertThat(engine.content().readText(engine.force(cat).out())).isEqualTo(text);
      }
    }
    assertThat(lab.load("a").executed()).isEqualTo(before + 2);
  }

  @Test
  void aCommandThatDecidesByTimesRunsWhereItsProjectIs(@TempDir Path folder) throws Exception {
    long before = lab.load("a").executed();
    try (Engine engine = lab.engine("a")) {
      engine.force(Command.of("true").times().project(folder).on(Host.inspect(false, "")));
      assertThat(engine.stats().executed()).isOne();
    }
    assertThat(lab.load("a").executed()).isEqualTo(before);
  }
}
