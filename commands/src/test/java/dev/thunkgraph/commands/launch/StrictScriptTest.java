package dev.thunkgraph.commands.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.testing.Exit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StrictScriptTest {
  private static Exit run(String script) throws Exception {
    return Exit.of(new ProcessBuilder(StrictScript.argv(script)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo a\n(exit 3)\necho b",
        "(exit 3) | cat",
        "echo | (exit 3) | cat; echo b",
        "yes | (exit 3)",
        "x=$( (exit 3) | cat)\necho b",
        "x=\"`(exit 3) | cat`\"\necho b",
        "(exit 3) && echo a\necho b",
        "[ -d . ] && (exit 3) && echo a\necho b",
        "! false && test a &&\n (exit 3) | cat && echo a\necho b",
        "{ (exit 3); echo a; } | cat",
        "f() {\n (exit 3) |\n cat # a | b\n}\nf\necho b",
        "for i in 1; do case $i in (0|1) (exit 3) | cat;; esac; done; echo b",
        "if true; then sh -c 'exit 3' <<E | cat\na | b\nE\nfi\necho b",
        "exec 9>&1 8>&1; (exit 3) | cat >&9"
      })
  void aLineOrAStageThatFailsFailsTheScript(String script) throws Exception {
    Exit exit = run(script);
    assertThat(exit.code()).as(exit.err()).isEqualTo(3);
    assertThat(exit.out()).doesNotContain("b");
  }

  @Test
  void aStageThatCrashesFailsTheScript() throws Exception {
    assertThat(run("sh -c 'echo half; kill -9 $$' | sort").code()).isEqualTo(137);
    assertThat(run("true | sh -c 'kill -PIPE $$'").code()).isEqualTo(141);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "seq 300000 | sort -n | head -1",
        "while :; do echo y; done | head -1",
        "if seq 300000 | grep -q 5; then echo found; fi; x=$(yes | head -1); echo $x",
        "false | false || echo handled; ! echo a | grep -q b; echo $?",
        "[ -e /none ] && echo a; for i in 1 2; do false && break; done; echo b",
        "(exit 3) || echo $? | cat; set +e; (exit 4); echo $? | { echo $?; cat; }",
        "[ a ] && true && [ -e /none ] && echo a; [ a ] && ! true && echo b; echo c",
        "if [ a ] && false && echo a; then echo b; fi; [ a ] || false && echo c",
        "echo 'a | b' \"c | $(echo d | tr d e)\" a\\|b $((1 | 2)) ${x:-a|b} | cat",
        "cat <<-'E' | tr a b; cat <<F\n\ta | $(x\n\tE\n&& c\nF\necho d >| /dev/stdout | cat",
        "case a in a|b) echo one | cat\n;; *) echo two\nesac | cat",
        "echo a b | { read x y; echo $y; } 2>&1 | \\\n cat -n",
        "set -- p q; for x do echo $x; done | while read l; do echo $l$1; done",
        "echo a | cat & wait; echo 'a\\tb' | cat; echo a#b | cat; echo done | cat",
        "exec 9>&1; echo a | cat >&9; echo $( (echo b) | cat)"
      })
  void allElseMeansWhatItDoesToTheShell(String script) throws Exception {
    Exit plain = Exit.of(new ProcessBuilder("/bin/sh", "-c", script));
    assertThat(plain.output()).isNotEmpty();
    assertThat(run(script)).isEqualTo(plain);
  }

  @Test
  void aMistakeIsLeftToTheShellWithItsLine() throws Exception {
    Exit exit = run("echo a | cat\necho | 'b");
    assertThat(exit.code()).isEqualTo(2);
    assertThat(exit.err()).contains("2: ");
    assertThat(run("(".repeat(5000) + " | ").code()).isNotZero();
  }
}
