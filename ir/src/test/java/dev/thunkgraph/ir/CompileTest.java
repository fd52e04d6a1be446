package dev.thunkgraph.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.ir.Deduplication.Written;
import dev.thunkgraph.ir.tools.LlvmBinaries;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What {@link Deduplication#compile} takes and gives, and how LLVM is found. */
class CompileTest extends IrTest {
  private static final String SOURCE =
      """
      template <class T> T twice(T x) { return x + x; }
      void NAME(int* __restrict a, int* b) {
        a[0] = twice(b[0]); a[1] = twice(b[1]); a[2] = twice(b[2]); a[3] = twice(b[3]);
      }
      """;

  @Test
  void theCodeIsClangsThoughBothModulesHaveTheSameFunctions() throws Exception {
    write("a.cc", SOURCE.replace("NAME", "f"));
    write("b.cc", SOURCE.replace("NAME", "g"));
    run("clang++-19", "-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-S", "a.cc", "b.cc");
    run("clang++-19", "-O2", "-fPIC", "-ffunction-sections", "-c", "b.cc");

    Deduplication program = dedup(List.of(folder.resolve("a.ll"), folder.resolve("b.ll")));
    Written written = program.compile(folder.resolve("out"), 2);

    assertThat(program.unoptimisable()).isEmpty();
    assertThat(written.forwarders()).isZero();
    assertThat(run("llvm-objdump-19", "-d", "out/b.o").replace("out/", ""))
        .isEqualTo(run("llvm-objdump-19", "-d", "b.o"));
  }

  @Test
  void aModuleFromLevelZeroIsNamed() throws Exception {
    write("a.cc", SOURCE.replace("NAME", "f"));
    run("clang++-19", "-emit-llvm", "-S", "a.cc");
    Path module = folder.resolve("a.ll");

    assertThat(dedup(List.of(module)).unoptimisable()).containsExactly(module);
  }

  @Test
  void thinLtoBitcodeIsReadUnlessLlvmIsTooOld() throws Exception {
    Tools.require("opt-14");
    write("a.cc", SOURCE.replace("NAME", "f"));
    run("clang++-19", "-O2", "-flto=thin", "-c", "a.cc");
    List<Path> module = List.of(folder.resolve("a.o"));

    assertThatThrownBy(() -> Deduplication.of(engine, module, Llvm.version(14)))
        .hasMessageContainingAll("a.o: LLVM 19 wrote it", "LLVM 14 in", "too old");
    assertThat(dedup(module).report().definitions()).isEqualTo(1);
  }

  @Test
  void llvmIsFoundOnThePathAndInACondaEnvironment() throws Exception {
    Path onPath = write("own/bin/opt", "#!/bin/sh\necho '  LLVM version 98.1.0'\n");
    Path conda = write("env/bin/opt-97", "");
    Files.createSymbolicLink(conda.resolveSibling("opt"), conda);
    Path other = write("other/opt", "#!/bin/sh\necho something else\n");
    List.of(onPath, conda, other).forEach(tool -> tool.toFile().setExecutable(true));

    Map<Integer, LlvmBinaries> found =
        LlvmBinaries.findAll(
            Map.of(
                "PATH",
                other.getParent() + ":" + onPath.getParent(),
                "CONDA_PREFIX",
                folder.resolve("env").toString()));

    assertThat(found.values().stream().map(each -> each.tool("opt")))
        .contains(conda.toRealPath(), onPath.toRealPath())
        .doesNotContain(other.toRealPath());
    assertThat(found).containsKeys(97, 98);
  }
}
