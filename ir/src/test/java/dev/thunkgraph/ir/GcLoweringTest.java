package dev.thunkgraph.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Lowered programs, optimised, under a collector that moves every object at every call. */
@Tag("slow")
class GcLoweringTest extends IrTest {
  @TempDir static Path runtime;

  @BeforeAll
  static void compileCollector() throws Exception {
    Tools.require("clang++-19");
    Files.writeString(runtime.resolve("gc.cc"), GcPrograms.COLLECTOR);
    Exit.of(new ProcessBuilder("clang++-19", "-c", "gc.cc").directory(runtime.toFile())).output();
  }

  private String lower(GcLowering model, String module) throws IOException {
    Path lowered = folder.resolve("lowered.ll");
    model.lower(engine, write("m.ll", module), lowered, Llvm.version(19));
    return Files.readString(lowered);
  }

  private String outputOf(String module) throws Exception {
    write("physical.ll", module);
    run("opt-19", "-O2", "physical.ll", "-o", "optimised.bc");
    run("llc-19", "-relocation-model=pic", "-filetype=obj", "optimised.bc");
    run("clang++-19", "-no-pie", "optimised.o", runtime.resolve("gc.o"), "-o", "program");
    return run(folder.resolve("program"));
  }

  static Stream<Arguments> programs() {
    return Stream.of(
        Arguments.of("list", GcPrograms.LIST, "55"),
        Arguments.of("tree", GcPrograms.TREE, "57"),
        Arguments.of("loop", GcPrograms.LOOP, "55"),
        Arguments.of("derived", GcPrograms.DERIVED, "12"),
        Arguments.of("invoke", GcPrograms.INVOKE, "43"),
        Arguments.of("garbage", GcPrograms.GARBAGE, "1"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("programs")
  void programsAreRightAfterOptimisation(String name, String program, String expected)
      throws Exception {
    String lowered = lower(GcLowering.GC_ROOT, program);

    assertThat(lowered).contains("@llvm.gcroot");
    assertThat(outputOf(lowered)).as(name).isEqualTo(expected);
    assertThat(lower(GcLowering.GC_ROOT, lowered)).isEqualTo(lowered);
  }

  @Test
  void withoutItsBundleTheReloadIsOptimisedAway() throws Exception {
    String lowered = lower(GcLowering.GC_ROOT, GcPrograms.POLL);
    String bare = lowered.replaceAll(" \\[ \"gc-root\"\\(.*\\) ]", "");

    assertThat(outputOf(lowered)).isEqualTo("42");
    assertThat(outputOf(bare)).isEqualTo("-1");
    // Roots that a front end has made itself get their bundles too.
    assertThat(outputOf(lower(GcLowering.GC_ROOT, bare))).isEqualTo("42");
  }

  /** With no roots nothing moves, so the program as it is gives the right answer. */
  @Test
  void randomFlowsOfBaseAndDerivedPointersAreRight() throws Exception {
    Random random = new Random(Long.getLong("thunkgraph.seed", 1));
    for (int round = 0; round < Integer.getInteger("thunkgraph.scale", 1); round++) {
      write("random.ll", GcPrograms.random(random, 25));
      String program = run("opt-19", "-passes=mem2reg", "-S", "random.ll");
      String lowered = lower(GcLowering.GC_ROOT, program);

      assertThat(lowered).contains("%gc.base", "%gc.rebuilt");
      assertThat(outputOf(lowered)).isEqualTo(outputOf(program));
    }
  }

  @Test
  void onlyPointersThatLiveAcrossASafepointGetSlots() throws IOException {
    String leaf = GcPrograms.POLL.replace("memory(read)", "\"gc-leaf-function\"");
    String plain = "define i32 @f() {\n  %r = call i32 @f()\n  ret i32 %r\n}\n";

    assertThat(count(lower(GcLowering.GC_ROOT, GcPrograms.POLL), " = alloca ")).isEqualTo(1);
    assertThat(lower(GcLowering.GC_ROOT, leaf))
        .doesNotContain(" = alloca ")
        .contains("call void @poll()\n");
    assertThat(lower(GcLowering.GC_ROOT, plain)).isEqualTo(plain);
  }

  @Test
  void anEditLowersOnlyItsOwnFunctionAgain() throws IOException {
    lower(GcLowering.GC_ROOT, GcPrograms.TREE);
    long before = engine.stats().executed();

    lower(GcLowering.GC_ROOT, "; a new line\n" + GcPrograms.TREE.replace("i64 5", "i64 6"));

    // The module's expansion, one function, and the joining.
    assertThat(engine.stats().executed() - before).isEqualTo(3);
  }

  static Stream<Arguments> statepointPrograms() {
    Set<String> quick = Set.of("tree", "derived", "invoke");
    return programs()
        .filter(
            program ->
                Boolean.getBoolean("thunkgraph.long") || quick.contains((String) program.get()[0]));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("statepointPrograms")
  @EnabledOnOs(architectures = "amd64")
  void programsAreRightWithStatepoints(String name, String program, String expected)
      throws Exception {
    String withTokens = program.replace("landingpad { ptr, i32 }", "landingpad token");

    assertThat(outputWithStatepoints(withTokens)).as(name).isEqualTo(expected);
  }

  @Test
  void aStatepointCannotUnwindToAnOrdinaryLandingPad() {
    assertThatThrownBy(() -> lower(GcLowering.STATEPOINT, GcPrograms.INVOKE))
        .hasMessageContaining("m.ll:8: cannot lower @attempt: managed pointers live across");
  }

  @Test
  @EnabledOnOs(architectures = "amd64")
  @EnabledIfSystemProperty(named = "thunkgraph.long", matches = "true")
  void randomFlowsAreRightWithStatepoints() throws Exception {
    Random random = new Random(Long.getLong("thunkgraph.seed", 1));
    for (int round = 0; round < Integer.getInteger("thunkgraph.scale", 1); round++) {
      write("random.ll", GcPrograms.random(random, 25));
      String program = run("opt-19", "-passes=mem2reg", "-S", "random.ll");
      assertThat(outputWithStatepoints(program)).isEqualTo(outputOf(program));
    }
  }

  private String outputWithStatepoints(String program) throws Exception {
    String lowered = lower(GcLowering.STATEPOINT, program);
    assertThat(lowered).contains("gc.relocate");
    return outputOf(lowered + "module asm \".globl __LLVM_StackMaps\"\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          %i = ptrtoint REF %p to i64 | 8 | ptrtoint hides a managed pointer
          %q = inttoptr i64 8 to REF | 8 | inttoptr hides a managed pointer
          %q = addrspacecast REF %p to ptr | 8 | addrspacecast hides a managed pointer
          %s = alloca %Node | 8 | managed pointers on the stack
          %s = alloca REF | 8 | managed pointers on the stack
          %d = getelementptr i8, REF %p, i64 8; store REF %d, REF %p | 9 | %d points into an object
          %d = getelementptr i8, REF %p, i64 8; call i64 @run(REF %d) | 9 | %d points into an object
          %n = load %Node, REF %p; call void @poll(); store %Node %n, REF %p | 9 | %n is a vector or an aggregate
          %w = load <2 x REF>, REF %p; call void @poll(); store <2 x REF> %w, REF %p | 9 | %w is a vector
          %q = teleport REF %p | 8 | 'teleport' is not known
          %q = load i8, i8 addrspace(1)* %p | 8 | it has typed pointers
          """)
  void whatCannotBeLoweredIsRefusedByFunctionAndLine(String code, int line, String why) {
    String module =
        GcPrograms.POLL.replace(
            "  ret ", code.replace("REF", "ptr addrspace(1)").replace(';', '\n') + "\n  ret ");

    for (GcLowering model : GcLowering.values()) {
      assertThatThrownBy(() -> lower(model, module))
          .isInstanceOf(IrException.class)
          .hasMessageContaining("m.ll:" + line + ": cannot lower @run: " + why);
      assertThat(folder.resolve("lowered.ll")).doesNotExist();
    }
  }
}
