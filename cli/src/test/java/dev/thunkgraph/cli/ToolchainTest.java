package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.commands.shell.ShellWords;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real tools, as their users meet them. */
@Tag("slow")
class ToolchainTest extends GraphFolderTest {
  private String shell(String script) throws Exception {
    return Exit.of(new ProcessBuilder("sh", "-ec", script).directory(folder.toFile())).output();
  }

  private void importCompilation(String flags) throws Exception {
    write("src/m.c", "int main(void) { return 0; /* marker */ }\n");
    String entry =
        "[{'directory': 'P/build', 'file': 'P/src/m.c', 'command': 'cc "
            + flags
            + " -c P/src/m.c -o m.o'}]";
    write(
        "build/compile_commands.json",
        entry.replace('\'', '"').replace("P", folder.toRealPath().toString()));
    Cli.thunk("import-compdb", folder.resolve("build"), "--force").output();
  }

  @ParameterizedTest
  @CsvSource({"-g, -j2", "-g, --no-sandbox", "-g -fdebug-prefix-map=P=., -j2"})
  void gdbFindsTheSources(String flags, String option) throws Exception {
    Tools.require("cc", "gdb");
    importCompilation(flags);
    run(option).output();
    assertThat(shell("cc out/objects/build/m.o; gdb -nx -batch -ex 'list main' a.out"))
        .contains("marker");
  }

  @Test
  void coverageDataLandsWhereAPlainBuildPutsIt() throws Exception {
    Tools.require("cc", "gcov");
    requireSandbox();
    importCompilation("--coverage");
    run().output();
    String report =
        shell(
            "cc --coverage out/objects/build/m.o; ./a.out; cd build; cp ../out/objects/build/m.gcno .; gcov m.gcda");
    assertThat(report).contains("Lines executed:100.00%");
  }

  @Test
  void aCompilerReadsWhateverFilesItLikes() throws Exception {
    Tools.require("cc");
    write(
        "m.c",
        "#include \"odd $#: \\name.h\"\nint puts(), n = N + V; extern char key[];\nint main() { puts(key); return n; }");
    write("key.S", ".data\n.globl key\nkey: .incbin \"key.bin\"\n.byte 0\n");
    write("a.rsp", "@b.rsp");
    graph(
        """
        thunks:
          t: {scan: cc -M m.c, run: 'cc @a.rsp m.c key.S; ./a.out || echo $?', inputs: [.], stdout: o}
        """);
    write("odd $#: \\name.h", "#define N 1");
    write("b.rsp", "-DV=10");
    write("key.bin", "one");
    for (String[] edit :
        new String[][] {
          {"key.bin", "two", "two\n11"},
          {"key.bin", "three", "three\n11"},
          {"b.rsp", "-DV=20", "three\n21"},
          {"odd $#: \\name.h", "#define N 2", "three\n22"}
        }) {
      write(edit[0], edit[1]);
      run().output();
      assertThat(folder.resolve("out/t/o")).hasContent(edit[2]);
    }
  }

  /** The stand-in finds its toolchain as rustup does. */
  @Test
  void theHintForAProgramOfRustupsMakesItRun() throws Exception {
    requireSandbox();
    write("home/.rustup/toolchains/stable/version", "cargo 1.0");
    write(
        "home/.cargo/bin/rustup",
        "#!/bin/sh\ncat ${RUSTUP_HOME:-$HOME/.rustup}/toolchains/stable/version");
    shell("cd home/.cargo/bin; chmod +x rustup; ln -s rustup cargo-x");
    graph("thunks:\n  t:\n    run: cargo-x -V\n    stdout: o\n");
    ProcessBuilder thunk = process(List.of());
    thunk.environment().remove("RUSTUP_HOME");
    thunk.environment().put("HOME", folder + "/home");
    thunk.environment().put("PATH", folder + "/home/.cargo/bin:/usr/bin:/bin");
    String hint = RunningDocsTest.find("(tools: \\[.*])", Exit.of(thunk).err()).get(0);
    Files.writeString(folder.resolve("thunks.yaml"), "    " + hint, StandardOpenOption.APPEND);
    Exit.of(thunk).output();
    assertThat(folder.resolve("out/t/o")).hasContent("cargo 1.0");
  }

  /** A command of one thunk has the only listener that the kernel gives, so the inner has none. */
  @Test
  void withNoListenerAndNoSandboxOnlyHermeticCommandsAreStored() throws Exception {
    graph("thunks: {t: {run: echo}}");
    String inner = ShellWords.join(process(List.of(), "--no-sandbox").command());
    Path outer = write("outer.yaml", "thunks:\n  t:\n    run: |\n      " + inner + "; " + inner);
    Exit exit =
        Cli.thunk(
            "run",
            outer,
            "--no-sandbox",
            "--store",
            folder + "/outer",
            "--out",
            folder + "/outer-out");
    assertThat(exit.err())
        .contains("another program has this process's one seccomp listener", "hermetic: true");
    assertThat(exit.err().lines()).filteredOn("thunk: 1 executed, 0 cached"::equals).hasSize(3);
  }

  @Test
  void anotherUserInAnotherCheckoutTakesTheResultsOfABundle() throws Exception {
    Tools.require("cc", "setpriv");
    requireSandbox();
    write("m.c", "#include <stdio.h>\nint main() { puts(\"hi\"); }");
    graph("thunks: {t: {run: cc m.c; ./a.out, inputs: [.], stdout: o}, u: {run: echo}}");
    run("u").output();
    run("t").output();
    Cli.thunk("export", "t", folder + "/bundle", "--store", folder + "/store").output();
    shell("mkdir other; cp m.c thunks.yaml other; echo unread > other/notes; chmod -R a+rwX .");
    List<String> thunk = new ArrayList<>();
    boolean isReachable =
        shell(
                "setpriv --reuid 65534 test -r "
                    + Tools.projectRoot()
                    + " -a -r "
                    + Jvm.java().command().get(0)
                    + " -a -r ~/.m2 2>&- && echo yes || :")
            .equals("yes");
    // Only root can be another user, and only one who can read the classes can run them.
    if (isReachable) {
      thunk.addAll(List.of("setpriv", "--reuid", "65534", "--regid", "65534", "--clear-groups"));
    }
    thunk.addAll(Jvm.java(Main.class.getName()).command());
    String said =
        shell(
            "cd other; unset THUNK_STORE; %s import ../bundle --trust; %<s run . t 2>&1"
                .formatted(ShellWords.join(thunk)));
    assertThat(said).endsWith("thunk: 0 executed, 1 cached");
  }
}
