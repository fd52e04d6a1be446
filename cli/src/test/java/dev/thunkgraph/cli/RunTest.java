package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class RunTest extends GraphFolderTest {
  @Test
  void logsAreShownOnceWhenRunAndAgainOnAHit() throws Exception {
    graph("thunks: {a: {run: echo result; echo remark >&2, needs: b}, b: {run: 'true'}}");
    for (String counts : List.of("2 executed, 0 cached", "0 executed, 2 cached")) {
      Exit exit = run();
      assertThat(exit.out()).isEqualTo("result\n");
      assertThat(exit.err()).containsOnlyOnce("remark").contains(counts);
    }
  }

  @Test
  void jsonIsOneObjectAndNothingElse() throws Exception {
    graph("thunks: {a: {run: echo same}, b: {run: echo same}}");
    assertThat(run("--json").output())
        .isEqualTo("{\"executed\":1,\"cached\":0,\"linked\":1,\"cancelled\":0,\"failed\":0}");
  }

  @Test
  void badInputExitsWithTwoAndNoStackTrace() throws Exception {
    assertThat(run()).extracting(Exit::code).isEqualTo(2);
    graph("thunks:\n  a: {run: ls, inputs: absent}");
    Exit exit = run();
    assertThat(exit.code()).isEqualTo(2);
    assertThat(exit.err()).contains("thunks.yaml:2: ").doesNotContain("\tat ", "Exception");
    assertThat(run("-k").code()).isEqualTo(2);
    graph("thunks: {a: {run: ls}}");
    for (String mistake : List.of("-j0", "--strategy=none", "--none", "none")) {
      assertThat(run(mistake).code()).as(mistake).isEqualTo(2);
    }
  }

  @Test
  void aFailureSaysWhatFailedAndHowToRerunIt() throws Exception {
    write("forgotten", "");
    graph("thunks: {reader: {run: [cat, forgotten]}}");
    Exit exit = run();
    assertThat(exit.code()).isEqualTo(1);
    assertThat(exit.err())
        .contains("reader failed: exit code 1", "$ cat forgotten", "No such file")
        .contains("add forgotten to its inputs", "out/.thunk-failed/1/rerun")
        .doesNotContain("\tat ");
    assertThat(run("--keep-failed").err()).contains("out/failed-1/rerun");
    assertThat(Exit.of(new ProcessBuilder(folder + "/out/failed-1/rerun")).err())
        .contains("forgotten");
  }

  @Test
  void keepGoingWritesWhatSucceedsAndReportsEachFailure() throws Exception {
    graph(
        """
        thunks:
          x: {run: exit 3}
          y: {run: exit 4}
          after: {run: echo, needs: x}
          fine: {run: echo fine, stdout: o}
        """);
    Exit exit = run("--keep-going", "-j1");
    assertThat(exit.code()).isEqualTo(1);
    assertThat(exit.err()).contains("x failed", "y failed", "1 executed, 0 cached, 2 failed");
    assertThat(folder.resolve("out/fine/o")).hasContent("fine");
    assertThat(run("--keep-going").code()).isEqualTo(1);
  }

  @Test
  void aDryRunListsWhatWouldRunAndRunsNothing() throws Exception {
    graph("thunks: {a: {run: cat o, needs: b, stdout: p}, b: {run: echo, stdout: o}}");
    Exit exit = run("--dry-run");
    assertThat(exit.output()).isEqualTo("b");
    assertThat(exit.err()).contains("1 would run, and 1 wait");
    assertThat(folder.resolve("out")).doesNotExist();
    assertThat(ran(run())).containsExactly("b", "a");
    assertThat(run("--dry-run").output()).isEmpty();
  }

  @Test
  void aCheckNamesWhatIsNotDeterministic() throws Exception {
    graph(
        """
        thunks:
          steady: {run: echo, stdout: o}
          dice: {run: echo > same; od -N16 /dev/urandom > roll, outputs: [same, roll]}
        """);
    run().output();
    String roll = Files.readString(folder.resolve("out/dice/roll"));
    Exit exit = run("--check");
    assertThat(exit.code()).isEqualTo(1);
    assertThat(exit.err())
        .contains("dice is not deterministic: roll\n")
        .doesNotContain("steady is");
    assertThat(folder.resolve("out/dice/roll")).hasContent(roll);
    assertThat(ran(run("--check", "steady"))).containsExactly("steady");
    assertThat(ran(run())).containsExactly("dice");
    assertThat(Files.readString(folder.resolve("out/dice/roll"))).isNotEqualTo(roll);
  }

  @Test
  void forgetHasANamedCommandOrEachOfAGroupRunAgain() throws Exception {
    graph(
        """
        thunks:
          first: {run: echo 1, stdout: o}
          each: {foreach: [x, y], run: 'echo ${item} > ${item}', outputs: '${item}'}
          last: {run: cat o x y, needs: [first, each], stdout: all}
        """);
    run().output();
    assertThat(forget("first").output()).matches("dropped \\d+ reductions");
    assertThat(ran(run())).containsExactly("first");
    forget("each").output();
    assertThat(ran(run())).containsExactlyInAnyOrder("each[x]", "each[y]");
    assertThat(ran(run())).isEmpty();
    forget("command").output();
    assertThat(ran(run())).hasSize(4);
    assertThat(forget("frist").err()).contains("nothing is named 'frist'", "first");
    assertThat(forget("1").err()).contains("only a thunk or an operator");
    assertThat(forget("1").code()).isEqualTo(2);
  }

  private Exit forget(String reference) {
    return Cli.thunk("forget", reference, "--store", folder.resolve("store"));
  }

  @Test
  void aCommandThatFindsTheDiskFullLeavesNothingBehind() throws Exception {
    Path target = folder.resolve("target");
    Files.createSymbolicLink(target, Tools.require(Path.of("/dev/full")));
    graph("thunks: {a: {run: echo half > o; cp o " + target + " && echo all > o, outputs: o}}");
    Exit exit = run("--no-sandbox");
    assertThat(exit.code()).isEqualTo(1);
    assertThat(exit.err()).contains("No space left");
    assertThat(folder.resolve("out/a")).doesNotExist();
    Files.delete(target);
    assertThat(ran(run("--no-sandbox"))).containsExactly("a");
    assertThat(folder.resolve("out/a/o")).hasContent("all");
  }
}
