package dev.thunkgraph.commands.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.util.List;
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
        "exec 9>&1 8>&1; (exit 3) | cat >&9",
        "f() { (exit 3); echo b; }; f && echo a",
        "{ (exit 3); echo b; } && echo a",
        "f() { (exit 3); echo b; }; false || true && f | cat && echo a",
        "f() { (exit 3); echo b; }; [ a ] && f && echo a",
        "(exit 3) & wait; echo b",
        "(exit 3) &true|cat& IFS=:; set -u; wait; echo b",
        "(exit 3) & p=$!; true & wait $p $!; echo b",
        "(exit 3) | cat & wait; echo b",
        "f() { (exit 3); echo b; }; f && echo a & wait",
        "for i in 0 3 0; do (exit $i) & done; wait; echo b",
        "true & ( (exit 3) & wait ); echo b",
        "(exit 3) & while kill -0 $! 2>&-; do sleep 0.01; done",
        "trap 'echo a # c' EXIT; (exit 3) & while kill -0 $! 2>&-; do sleep 0.01; done",
        "(exit 3) & trap - 0 INT; while kill -0 $! 2>&-; do sleep 0.01; done",
        "(exit 3) & while kill -0 $! 2>&-; do sleep 0.01; done; kill $! 2>&- || true",
        "(exit 3) & while kill -0 $! 2>&-; do sleep 0.01; done; exit 0"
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

  @Test
  void anExecThatOnlyRedirectsLeavesTheExitTrapToRunAfterACrash() throws Exception {
    Exit exit = run("trap 'echo cleaned' EXIT; exec 3>$(echo /dev/null); : $(sh -c 'kill -9 $$')");
    assertThat(exit.code()).isEqualTo(1);
    assertThat(exit.out()).contains("cleaned");
  }

  @Test
  void aCrashAmongTheArgumentsOfExecFailsTheScript() throws Exception {
    Exit exit = run("exec echo b $(sh -c 'kill -9 $$')");
    assertThat(exit.code()).isNotZero();
    assertThat(exit.out()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "f() { CRASH; echo a; }; f || exit 9",
        "f() { for i in 1 2; do [ $i = 2 ] || CRASH; done; }; if f; then echo a; fi",
        "if CRASH; true; then echo a; fi",
        "! ( CRASH; false )",
        "f() { CRASH | cat; true; }; while f; do break; done",
        "echo $(CRASH)",
        "trap : USR2; echo $(CRASH)",
        "cat <<E\n\" ' $(CRASH)\nE",
        "cat <<'A' - <<-E\n$(\nA\n\t`CRASH | cat`\n\tE",
        "for i in `CRASH`; do :; done",
        "export x=\"$(echo a; CRASH)\"",
        "x=$(CRASH)$(true)",
        "x=$(echo $(CRASH)) || true"
      })
  void aCrashFailsTheScriptWhereTheShellWouldDropItsStatus(String script) throws Exception {
    Exit exit = run(script.replace("CRASH", "sh -c 'kill -9 $$'") + "\necho b");
    assertThat(exit.code()).isOne();
    assertThat(exit.out()).doesNotContain("b");
    assertThat(exit.err()).contains("ended by SIGKILL");
  }

  @Test
  void pythonIsReadToItsEndSoThatItsStatusIsItsOwn() throws Exception {
    Tools.require("python3");
    String numbers = "python3 -S -c 'print(*range(99999), sep=chr(10)); %s'";
    for (String reader : List.of("head -1", "grep . | head -1", "grep -m1 0")) {
      Exit exit = run("A=b " + numbers.formatted("") + " | " + reader);
      assertThat(exit.output()).isEqualToIgnoringNewLines("0");
      assertThat(exit.err()).isEmpty();
    }
    assertThat(run(numbers.formatted("raise SystemExit(3)") + " | head -1").code()).isEqualTo(3);
    assertThat(run("python3 -S -c 'while 1: print(\"y\" * 99999)' | true").code()).isNotZero();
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
        "cat <<E\n$(echo a | tr a b) `echo c` \\$(x) \" ${x:-y} $(false) $(cat <<F\nd\nF\n)\nE",
        "trap 'echo $? $1; [ -e /none ] && echo a' EXIT; true & set -- x; (trap 'echo in' 0)",
        "exec 2>&-; sleep 99 & sh -c \"kill $!\"; while kill -0 $!; do sleep 0.01; done; echo a",
        "echo a | cat & wait; echo 'a\\tb' | cat; echo a#b | cat; echo done | cat",
        "exec 9>&1; echo a | cat >&9; echo $( (echo b) | cat)",
        "(exit 3) & wait $! || echo $?; wait; false & wait $! || true",
        "exec 2>&-; sleep 99 & kill $!; wait; sleep 99 & echo a",
        "sleep 99 & f() { echo a & wait; }; (f); f | cat; echo $(f); f & wait $!",
        "{ (exit 3) || true; } & wait; set +e; (exit 3) & wait; echo a",
        "f() { false; [ -e /none ] && echo a; echo $?; }; f || true; if f; then echo $(false); fi",
        "exec 2>&-; c() { sh -c 'kill -9 $$'; }; c || echo $?; x=$(c) || echo $?; if c; then :; fi",
        "exec 2>&-; set +e; f() { sh -c 'kill -9 $$'; echo $?; }; f || true; echo $(f) $()",
        "set +e; false && echo a; echo $? $(echo $?); true && false && echo b || echo $?",
        "true || echo a && echo b; f() { false && echo c; echo $?; }; if f; then :; fi"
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
