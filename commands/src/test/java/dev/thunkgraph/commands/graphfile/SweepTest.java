package dev.thunkgraph.commands.graphfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.commands.Project;
import dev.thunkgraph.commands.ProjectTest;
import dev.thunkgraph.strategies.Engine;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SweepTest extends ProjectTest {
  private static final String GRID =
      """
      vars: {rates: [1, 2], depths: [x, y]}
      thunks:
        fit:
          matrix: {rate: '${rates}', depth: '${depths}'}
          run: echo ${item.rate}${item.depth}
          stdout: m/${item}
      """;

  @Test
  void aMatrixRunsEachCombinationAndANewValueOnlyItsOwn() throws Exception {
    project.graph(GRID + "  a: {run: cat m/* | xargs, needs: fit, stdout: o}");
    assertThat(project.result()).isEqualTo("1x 1y 2x 2y");
    project.vars = Map.of("rates", List.of("[1, 2]", "3"));
    assertThat(project.run())
        .containsExactlyInAnyOrder("fit[rate=3,depth=x]", "fit[rate=3,depth=y]", "a");
  }

  @Test
  void itemsMayBeMapsWhoseValuesStayText() throws Exception {
    project.write("in/f.csv", "");
    project.graph(
        """
        vars:
          models: [{name: 'a b; exit 1', flags: [-x, '$y *']}]
          sites: {eu: {port: 1}, us: {port: 2}}
        thunks:
          listed: {foreach: '${models}', run: 'printf "<%s>" ${item.name} ${item.flags}', stdout: 1}
          named: {foreach: '${sites}', run: [echo, '${item}:${item.port}'], stdout: '2${item}'}
          valued: {foreach: {k: v}, run: 'echo ${item}${item.value} ${sites.eu.port} ''${other.x}'' ', stdout: 3}
          both: {foreach: in/*, matrix: {m: [{n: 7}]}, run: 'echo ${stem}${item.m.n} in/*', stdout: 4}
          a: {run: cat *, needs: [listed, named, valued, 'both[in/f.csv,m.n=7]'], stdout: o}
        """);
    assertThat(project.result())
        .isEqualTo("<a b; exit 1><-x><$y *>eu:1\nus:2\nkv 1 ${other.x}\nf7 in/f.csv");
  }

  @Test
  void aVariableFromTheCommandLineStaysTextAndReachesThoseThatUseIt() throws Exception {
    project.graph(
        "{vars: {all: '<${m.k}>', m: {k: 1}}, thunks: {a: {run: 'echo ${all}', stdout: o}}}");
    project.vars = Map.of("m.k", List.of("ignored", "${all}; $(exit 1) [a]"));
    assertThat(project.result()).isEqualTo("<${all}; $(exit 1) [a]>");
    project.vars = Map.of("m.j", List.of("2"));
    assertThatThrownBy(project::run)
        .hasMessageContaining("--var m.j: 'vars' has no such variable (did you mean 'm.k'?)");
  }

  @Test
  void anItemNeedsOnlyWhatItNames() throws Exception {
    project.write("in/p.txt", "");
    project.graph(
        GRID
            + """
              p.o: {run: echo p, stdout: p.o}
              q.o: {run: echo q, stdout: q.o}
              listed: {foreach: [p, q], run: ls, needs: '${item}.o', stdout: '${item}'}
              matched: {foreach: in/*, run: ls *.o, needs: '${stem}.o', stdout: o}
              mean: {foreach: '${rates}', run: cat m/* | xargs, needs: 'fit[rate=${item}]', stdout: '${item}'}
              all: {needs: [matched, mean]}
            """);
    assertThat(project.run("listed[q]")).containsExactly("q.o", "listed[q]");
    assertThat(project.output("listed/q")).isEqualTo("q.o");
    assertThat(project.outcome().targets())
        .containsKeys("listed", "all")
        .doesNotContainKeys("p.o", "fit");
    assertThat(project.output("all/o")).isEqualTo("p.o");
    assertThat(project.output("all/2")).isEqualTo("2x 2y");
  }

  @Test
  void itemsThatAreKnownOnlyLaterCanBeNamedToo() throws Exception {
    project.graph(
        """
        thunks:
          split: {run: mkdir d; echo 1 > d/p; echo 2 > d/q, outputs: d}
          one: {foreach: split, run: 'cat ${item} ${item}', stdout: 'one/${name}'}
          two: {foreach: split, run: cat one/* | xargs, needs: 'one[${item}]', stdout: '${name}'}
        """);
    assertThat(project.run("one[d/q]")).containsExactly("split", "one[d/q]");
    project.run("two");
    assertThat(project.output("two/p")).isEqualTo("1 1");
    assertThatThrownBy(() -> project.run("one[d/r]"))
        .isInstanceOf(GraphFileException.class)
        .hasMessageContaining("it has [d/p], [d/q]");
  }

  @Test
  void oneItemAsATargetReplacesOnlyItsOwnOutputs() throws Exception {
    String graph =
        """
        thunks:
          s: {foreach: [a, b], run: 'mkdir d/${item}; touch d/${item}/%s', outputs: 'd/${item}'}
          t: {foreach: [a, b], run: ls d/*, needs: 's[${item}]', stdout: '${item}'}
        """;
    project.graph(graph.formatted("old")).run("s");
    assertThat(project.graph(graph.formatted("new")).run("t[a]")).containsExactly("s[a]", "t[a]");
    assertThat(project.written("s")).containsExactly("d/a/new", "d/b/old");
    assertThat(project.written("t")).containsExactly("a");
    project.run("s");
    assertThat(project.written("s")).containsExactly("d/a/new", "d/b/new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"[a, b, c]", "files"})
  void keepingGoingWritesTheFinishedItemsAndLeavesTheLastSuccessOfTheRest(
      String items, @TempDir Path other) throws Exception {
    String graph =
        """
        thunks:
          files: {run: touch a b c, outputs: [a, b, c]}
          s: {foreach: %s, run: 'test ${item} != %s; echo %<s', stdout: '${item}.txt'}
          after: {run: ls, needs: s, stdout: o}
          group: {needs: s}
        """;
    try (Project going = new Project(other, Engine.builder().keepGoing(true))) {
      going.keepGoing = true;
      assertThat(going.graph(graph.formatted(items, "b")).outcome("s", "after", "group").complete())
          .isFalse();
      assertThat(going.written("s"))
          .containsExactly("a.txt", "c.txt")
          .isEqualTo(going.written("group"));
      assertThat(going.ran()).doesNotContain("after");
      going.graph(graph.formatted(items, "a")).run("s");
      assertThat(List.of(going.output("s/a.txt"), going.output("s/b.txt"), going.output("s/c.txt")))
          .containsExactly("b", "a", "a");
    }
  }

  @Test
  void aListAmongTheValuesOfAMatrixIsOneValue() throws Exception {
    project.graph(
        """
        vars: {more: [[8]], sizes: [[64, 32], [64], '${more}']}
        thunks:
          fit: {matrix: {layers: '${sizes}'}, run: 'echo ${item.layers}', stdout: '${item}'}
          a: {run: 'cat * | sort | tr "\\n" /; echo ${sizes}', needs: fit, stdout: o}
        """);
    assertThat(project.result()).isEqualTo("64/64 32/8/64 32 64 8");

    project.vars = Map.of("sizes", List.of("[[1, 2], 3]"));
    assertThat(project.result()).isEqualTo("1 2/3/1 2 3");
  }

  @Test
  void aKeyOfAnItemIsLeftToTheCommandUnlessItsSweepHasKeys() throws Exception {
    String graph = "thunks: {a: {foreach: %s, run: [echo, '${item.id}'], stdout: o}}";
    assertThat(project.graph(graph.formatted("[x]")).result()).isEqualTo("${item.id}");
    assertThatThrownBy(project.graph(graph.formatted("[x, {id: 1}]"))::run)
        .hasMessageContaining("has no key 'id'");
  }
}
