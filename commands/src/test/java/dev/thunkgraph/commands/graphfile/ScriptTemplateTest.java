package dev.thunkgraph.commands.graphfile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.commands.ProjectTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTemplateTest extends ProjectTest {
  private static final String HOSTILE = "a  b'\"; touch x $(touch x) `touch x` * \\ ${item}";

  private String run(String script) throws Exception {
    project.graph(
        "thunks:\n  a:\n    foreach: ['%s']\n    stdout: o\n    run: |\n%s"
            .formatted(HOSTILE.replace("'", "''").replace("${", "$${"), script.indent(6)));
    return project.result();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "printf %s ${item}",
        "printf %s \"${item}\"",
        "printf %s '${item}'",
        "printf %s \"$(printf %s ${item})\"",
        "printf %s \"$(printf %s '${item}')\"",
        "x=`printf %s ${item}`; printf %s \"${x}\"",
        "# it's a comment\nprintf %s ${item}",
        ": \\' \"'\"; printf %s ${item}",
        "cat <<END\n${item}\nEND",
        "cat <<'END' >/dev/null\nit's\nEND\nprintf %s ${item}",
      })
  void anItemStaysText(String script) throws Exception {
    assertThat(run(script + "\ntest ! -e x")).isEqualTo(HOSTILE);
  }

  @Test
  void theShellsOwnVariablesAreLeftToIt() throws Exception {
    assertThat(run("for f in a.c; do echo ${f} ${f%.c} ${LC_ALL} $${unset}; done"))
        .isEqualTo("a.c a C.UTF-8");
  }

  @Test
  void aFileIsNotTakenForAnOption() throws Exception {
    project.write("-n.txt", "text");
    project.graph("thunks: {a: {foreach: '*.txt', run: 'cat ${item}', stdout: o}}");
    assertThat(project.result()).isEqualTo("text");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sh, -c", "/bin/sh, -e, -c", "env, A=1, sh, -euo, noglob, -c, --"})
  void anItemStaysTextInTheScriptOfAnArgv(String shell) throws Exception {
    project.write("a;b 'c'", "text");
    project.graph(
        "thunks: {a: {foreach: a*, run: [%s, 'cat ${item}'], stdout: o}}".formatted(shell));

    assertThat(project.result()).isEqualTo("text");
  }

  @Test
  void aPlainItemJoinsNothingAroundIt() throws Exception {
    project.graph(
        """
        thunks:
          a: {foreach: [2], run: 'x=a; echo $x${item} $((${item}<<1)) ${item}>o', outputs: o}
        """);

    assertThat(project.result()).isEqualTo("a2 4 2");
  }

  @Test
  void aVariableMayHoldAWholeScript() throws Exception {
    project.graph("{vars: {s: echo a | tr a b}, thunks: {a: {run: '${s}', stdout: o}}}");

    assertThat(project.result()).isEqualTo("b");
  }
}
