package dev.thunkgraph.commands.graphfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.commands.ProjectTest;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.strategies.ComputationException;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.strategies.Listener;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GraphTest extends ProjectTest {
  @Test
  void aDependantRunsOnlyWhenTheFilesThatItNeedsChange() throws Exception {
    String graph = "thunks: {a: {run: cat f, needs: [b], stdout: o}, b: {run: '%s', outputs: [f]}}";
    assertThat(project.graph(graph.formatted("echo 1 > f")).run()).containsExactly("b", "a");
    assertThat(project.graph(graph.formatted("echo log; echo 1 > f")).run()).containsExactly("b");
    assertThat(project.graph(graph.formatted("echo 2 > f")).run()).containsExactly("b", "a");
  }

  @Test
  void aNameIsNoPartOfAKey() throws Exception {
    project.graph("thunks: {a: {run: echo}}").run();
    assertThat(project.graph("thunks: {b: {run: echo, timeout: 1m}}").run()).isEmpty();
  }

  @Test
  void needsAreNotTransitiveButAGroupPassesThemOn() throws Exception {
    project.graph(
        """
        thunks:
          x: {run: touch x, outputs: [x]}
          y: {run: touch y, outputs: [y], needs: x}
          z: {run: touch z, outputs: [z]}
          both: {needs: [y, z]}
          a: {run: ls, needs: [both, y], stdout: o}
        """);
    assertThat(project.result()).isEqualTo("y\nz");
  }

  @Test
  void onlyTheTargetsAreLookedAt() throws Exception {
    project.graph(
        "{default: a, thunks: {a: {run: echo a}, b: {run: echo b}, c: {run: cat, inputs: absent}}}");
    assertThat(project.run()).containsExactly("a");
    assertThat(project.run("b")).containsExactly("b");
    assertThatThrownBy(() -> project.run("bb")).hasMessageContaining("did you mean 'b'");
  }

  @Test
  void varsDefaultsAndCwdApply() throws Exception {
    project.write("sub/in", "");
    project.graph(
        """
        vars: {one: [a, b c], two: ["${one}", d], where: sub}
        defaults: {env: {X: x, Y: y}, cwd: "${where}"}
        thunks:
          a:
            run: [sh, -c, 'printf "<%s>" "$@" "$X$Y" * $${X}', -, "${two}", "at-${where}"]
            env: {Y: "${one}"}
            inputs: ["${where}/in"]
            stdout: o
        """);
    assertThat(project.result()).isEqualTo("<a><b c><d><at-sub><xa b c><in><x>");
  }

  @Test
  void foreachRunsOverAGlobAListOrAnothersOutputs() throws Exception {
    project.write("in/p.txt", "p");
    project.write("in/q.txt", "q");
    project.write("meta/p.m", "1");
    project.write("meta/q.m", "2");
    project.graph(
        """
        thunks:
          files:
            foreach: in/*.txt
            run: cat in/*; echo " ${dir} ${name}"
            stdout: f/${stem}.f
          later:
            foreach: files
            run: cat meta/* f/*
            inputs: ["meta/${stem}.m"]
            stdout: g/${stem}
          listed: {foreach: [x, 010], run: [echo, "${item}"], stdout: "g/z${item}"}
          a: {run: cat g/*, needs: [later, listed], stdout: o}
        """);
    assertThat(project.result()).isEqualTo("1p in p.txt\n2q in q.txt\n010\nx");
    project.write("meta/q.m", "3");
    assertThat(project.run()).containsExactly("later[f/q.f]", "a");
  }

  @Test
  void aRaceTakesTheFirstToSucceed() throws Exception {
    project.graph(
        """
        thunks:
          slow: {run: sleep 600; echo slow > o, outputs: [o]}
          slower: {run: sleep 601; echo slower > o, outputs: [o]}
          broken: {run: exit 1, outputs: [o]}
          quick: {run: echo quick > o, outputs: [o]}
          a: {any: [slow, slower, broken, quick]}
        """);
    assertThat(project.result()).isEqualTo("quick");
    assertThat(project.run()).isEmpty();
  }

  @Test
  void aRaceThatAllLoseReportsEveryCause() throws Exception {
    project.graph("thunks: {x: {run: exit 3}, y: {run: exit 4}, a: {any: [x, y]}}");
    assertThatThrownBy(project::run).hasMessageContainingAll("exit code 3", "exit code 4");
  }

  @Test
  void anExpansionGoesOnWithWhatItsCommandHadAndMade() throws Exception {
    project.write("in", "one");
    project.write("next", "thunks: {x: {run: cat in made, inputs: [in, made], stdout: o}}");
    project.graph(
        """
        thunks:
          a: {run: cp next n.yaml; echo ! > made, inputs: [next, in], outputs: made, expands: n.yaml}
        """);
    assertThat(project.result()).isEqualTo("one!");
    project.write("in", "two");
    assertThat(project.result()).isEqualTo("two!");
  }

  @Test
  void anExpansionCannotNameWhatItsCommandNeverHad() throws Exception {
    project.write("unlisted", "");
    project.write("next", "{\"thunks\": {\"x\": {\"run\": \"ls\", \"inputs\": [\"unlisted\"]}}}");
    project.graph(
        """
        thunks:
          a: {run: cat next, inputs: [next], stdout: n.json, expands: n.json}
          b: {run: ls, inputs: [unlisted]}
        """);
    assertThatThrownBy(project::run)
        .isInstanceOf(ComputationException.class)
        .hasMessageContaining("n.json:1: the input 'unlisted' is not among the inputs");
  }

  @Test
  void anExpansionMayRecurse() throws Exception {
    project.script(
        "count",
        """
        if [ $1 = 0 ]; then echo 'thunks: {end: {run: echo done, stdout: o}}'; exit; fi
        echo "thunks: {a: {run: ./count $(($1 - 1)), inputs: count, stdout: n, expands: n}}"
        """);
    project.graph("thunks: {a: {run: ./count 20, inputs: count, stdout: n, expands: n}}");
    assertThat(project.run()).hasSize(22);
    assertThat(project.output("a/o")).isEqualTo("done");
  }

  @Test
  void theLogsOfAllCommandsComeWithAHit() throws Exception {
    project.graph("thunks: {a: {run: echo late >&2, needs: b}, b: {run: echo early}}").run();
    Outcome hit = project.outcome();
    assertThat(hit.commands()).hasSize(2);
    assertThat(hit.logs()).extracting(Outcome.Log::name).containsExactly("b", "a");
    assertThat(project.engine.content().readText(hit.logs().get(1).err())).isEqualTo("late\n");
  }

  @Test
  void aLongChainNeedsNoDeepStack() throws Exception {
    StringBuilder graph = new StringBuilder("thunks:\n  g0: {run: echo end, stdout: o}\n");
    for (int i = 1; i <= 20_000; i++) {
      graph.append("  g%d: {needs: [g%d, g0]}\n".formatted(i, i - 1));
    }
    assertThat(project.graph(graph + "  a: {needs: g20000}").result()).isEqualTo("end");
  }

  @Test
  void aCommandThatOnceLeftItsOutputOutSucceedsLater() throws Exception {
    Path marker = temp.resolve("marker");
    project.graph(
        "thunks: {a: {run: 'test ! -e %s || echo made > o', outputs: o}}".formatted(marker));
    assertThatThrownBy(project::run).hasMessageContaining("did not make its output 'o'");

    Files.createFile(marker);
    assertThat(project.result()).isEqualTo("made");
  }

  @Test
  void aVariableMayHaveTheNameOfAnItemsWhereThatIsClear() throws Exception {
    String graph = "{vars: {name: app}, thunks: {a: {%s run: 'echo ${name}', stdout: o}}}";

    assertThat(project.graph(graph.formatted("")).result()).isEqualTo("app");
    assertThatThrownBy(project.graph(graph.formatted("foreach: [x],"))::run)
        .hasMessageContaining("set by both");
  }

  @Test
  void filesThatMeetOnlyAtRunTimeAreAMistakeWithItsLine() throws Exception {
    project.graph(
        """
        thunks:
          x: {run: mkdir d; echo 1 > d/f, outputs: d}
          y: {run: echo 2, stdout: d/f}
          command: {run: ls, needs: [x, y]}
          group: {needs: [x, y]}
        """);

    assertThatThrownBy(() -> project.run("command"))
        .isInstanceOf(GraphFileException.class)
        .hasMessageContainingAll("yaml:4: ", "'command'", "'d/f'");
    assertThatThrownBy(() -> project.run("group")).hasMessageContainingAll("yaml:5: ", "'group'");
  }

  @Test
  void aScanIsNotRunAndItsGlobsMayMatchNothing() throws Exception {
    project.write("d/used", "used");
    project.write("d/unused", "");
    project.graph("thunks: {a: {scan: 'false', run: cat d/used, inputs: [d, '*.h'], stdout: o}}");

    assertThat(project.result()).isEqualTo("used");
    project.write("d/unused", "edited");
    assertThat(project.run()).isEmpty();
  }

  @Test
  void withNoDurationsKnownTheLargestSourceStartsFirst() throws Exception {
    StringBuilder graph = new StringBuilder("thunks:\n  first: {run: echo, stdout: o}\n");
    for (String name : List.of("a", "b", "large", "c")) {
      project.write(name, name.equals("large") ? "x".repeat(100_000) : name);
      graph.append("  %s: {run: wc %<s, inputs: %<s}\n".formatted(name));
    }
    project.graph(graph.toString());
    List<String> started = new ArrayList<>();
    Listener listener =
        new Listener() {
          @Override
          public void started(ComputationId id, Application<?> thunk) {
            started.add(thunk.name());
          }
        };
    try (Engine engine = Engine.builder().threads(1).listener(listener).build()) {
      new GraphRun(project.folder.resolve(project.file), List.of(), Map.of(), project.out, false)
          .run(engine, () -> project.host);
    }
    assertThat(started).containsSubsequence("large", "b", "c");
  }
}
