package dev.thunkgraph.commands.graphfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.commands.ProjectTest;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class IncludeTest extends ProjectTest {
  @Test
  void includedFilesShareThunksVariablesAndDefaultsAndTheIncluderWins() throws Exception {
    project.write("in", "source");
    project.write(
        "rules/base.json",
        "{\"vars\": {\"train\": {\"rate\": 1, \"depth\": 2}, \"both\": \"${train.rate}${train.depth}\"}}");
    project.write(
        "rules/more.yaml",
        """
        include: [base.json, ../thunks.yaml]
        default: b
        defaults: {env: {X: inner, Y: inner}}
        thunks:
          b: {run: 'echo ${both} $X $Y $(cat in)', inputs: in, stdout: f}
        """);
    project.graph(
        """
        include: [rules/more.yaml, rules/base.json]
        vars: {train: {rate: 9}}
        defaults: {env: {Y: outer}}
        thunks: {a: {run: cat f, needs: b, stdout: o}}
        """);
    assertThat(project.result()).isEqualTo("92 inner outer source");
  }

  @Test
  void anEditToAnIncludedFileCountsAndAVariableMayChooseIt() throws Exception {
    project.write("dev.yaml", "vars: {word: one}");
    project.write("prod.yaml", "vars: {word: other}");
    project.graph(
        "{include: '${site}.yaml', vars: {site: dev}, thunks: {a: {run: 'echo ${word}', stdout: o}}}");
    assertThat(project.result()).isEqualTo("one");
    project.write("dev.yaml", "{include: deep.yaml}");
    assertThatThrownBy(project::run).hasMessageContaining("dev.yaml:1: cannot include 'deep.yaml'");
    project.write("deep.yaml", "vars: {word: two}");
    assertThat(project.result()).isEqualTo("two");
    project.vars = Map.of("site", List.of("prod"));
    assertThat(project.result()).isEqualTo("other");
    Files.delete(project.folder.resolve("prod.yaml"));
    assertThatThrownBy(project::run).hasMessageContaining("thunks.yaml:1: cannot include");
  }

  @Test
  void aMistakeNamesTheFileThatHasIt() throws Exception {
    project.write("first.yaml", "thunks: {x: {run: ls}}");
    project.graph("include: [first.yaml, sub/b.yaml]\nthunks:\n  a: {needs: b}");
    project.write("sub/b.yaml", "\n\nthunks:\n  b: {run: ls, inputs: absent}");
    assertThatThrownBy(project::run).hasMessageContaining("/sub/b.yaml:4: the input 'absent'");
    project.write("sub/b.yaml", "thunks:\n  x: {run: ls}");
    assertThatThrownBy(project::run)
        .hasMessageContainingAll("b.yaml:2: duplicate name 'x'", "first.yaml:1 too");
    project.write("sub/b.yaml", "thunks:\n  b: [");
    assertThatThrownBy(project::run).hasMessageContaining("b.yaml:2: bad YAML");
    project.write("sub/b.yaml", "thunks: {}");
    assertThatThrownBy(project::run)
        .hasMessageContaining("thunks.yaml:3: there is no thunk named 'b'");
  }

  @Test
  void aGraphThatACommandWritesIncludesOnlyWhatThatCommandHad() throws Exception {
    project.write("rules.yaml", "thunks: {x: {run: echo made, stdout: o}}");
    String graph = "thunks: {a: {run: 'echo include: rules.yaml', %s stdout: n, expands: n}}";
    assertThat(project.graph(graph.formatted("inputs: rules.yaml,")).result()).isEqualTo("made");
    assertThatThrownBy(project.graph(graph.formatted(""))::run)
        .hasMessageContaining("not among the inputs");
  }

  @Test
  void aWatchSeesAnIncludedFileAppear() throws Exception {
    project.graph("include: later.yaml");
    GraphRun run =
        new GraphRun(project.folder.resolve(project.file), List.of(), Map.of(), project.out, false);
    assertThatThrownBy(() -> run.run(project.engine, () -> project.host))
        .hasMessageContaining("cannot include");
    project.write("later.yaml", "thunks: {a: {run: echo, stdout: o}}");
    run.awaitChange();
    assertThat(run.run(project.engine, () -> project.host).targets()).containsOnlyKeys("a");
  }
}
