package dev.thunkgraph.ir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reading, storing and restoring LLVM's text and bitcode. */
class ReaderTest extends IrTest {
  private static final String MODULE =
      """
      ; ModuleID = 'm.c'
      source_filename = "m.c"
      target triple = "x86_64-pc-linux-gnu"

      %"pair<a; b>" = type { i32, ptr addrspace(1) }
      $f = comdat any

      @text = private unnamed_addr constant [7 x i8] c"%1 ;}é"
      @table = global [2 x ptr] [
        ptr @f, ; the first
        ptr @g
      ]

      ; Function Attrs: nounwind
      define linkonce_odr i32 @f(ptr addrspace(1) %p, i32 %n) #0 comdat {
      "a $tart":
        %q = getelementptr %"pair<a; b>", ptr addrspace(1) %p, i32 1
        switch i32 %n, label %b$1 [
          i32 0, label %b$1
        ]
      b$1:\t\t; preds = %"a $tart"
        %r = call i32 @puts(ptr @text)
        %v = load i32, ptr addrspace(1) %q, !range !0
        ret i32 %v
      }

      define i32 @g() { ret i32 0 }
      define i32 @h()
      {
        ret i32 0
      }
      declare i32 @puts(ptr)

      attributes #0 = { nounwind }
      !0 = !{i32 0, i32 2}
      """;

  private void assertComesBack(Path file) throws IOException {
    dedup(List.of(file));
    Inputs inputs = Inputs.in(engine);
    assertThat(inputs.restore(inputs.find(file.toString()))).isEqualTo(Files.readAllBytes(file));
  }

  @Test
  void aModuleHasOneResultAndComesBackHoweverItWasSaved() throws Exception {
    Set<Set<Hash>> results = new HashSet<>();
    for (String text :
        List.of(
            MODULE,
            MODULE.replace("\n", "\r\n"),
            "\uFEFF" + MODULE,
            MODULE.strip(),
            MODULE.replace("\n", " \t\n\n"),
            MODULE.replace("\n", "\n    "))) {
      List<Path> files = modules(text);
      assertComesBack(files.get(0));
      results.add(Set.copyOf(hashes(files).values()));
      run("llvm-as-19", dedup(files).write(folder.resolve("out")).files());
    }

    assertThat(results).singleElement().matches(hashes -> hashes.size() == 2);
  }

  @Test
  void eachVersionIsKeptThroughACollectionAndEachBodyOnce() throws IOException {
    Path file = write("m.ll", MODULE);
    String renamed =
        MODULE
            .replace("@f", "@other")
            .replace("$f", "$other")
            .replace("%q", "%field")
            .replace("#0", "#5");
    try (Engine first = Engine.open(folder.resolve("store"))) {
      Deduplication.of(first, List.of(file), Llvm.installed());
      Deduplication.of(first, List.of(write("m.ll", renamed)), Llvm.installed());
    }
    try (Engine second = Engine.open(folder.resolve("store"))) {
      second.collect(0);
      Inputs inputs = Inputs.in(second);
      Set<Blob> parts = new HashSet<>();
      inputs.all().forEach(input -> parts.addAll(second.content().files(input.parts()).values()));

      // Three bodies, and two skeletons.
      assertThat(parts).hasSize(5);
      assertThat(inputs.restore(inputs.find("m.ll"))).asString(UTF_8).isEqualTo(renamed);
      assertThat(inputs.restore(inputs.find(inputs.all().get(0).hash().abbreviated())))
          .asString(UTF_8)
          .isEqualTo(MODULE);
      assertThatThrownBy(() -> inputs.find("n.ll")).hasMessageContaining("no stored input");
    }
  }

  @Test
  void bitcodeIsReadByTheVersionThatWroteIt() throws Exception {
    write("m.c", "int f(int* p) { return *p; } int g(int* q) { return *q; }");
    for (int version : new int[] {14, 19}) {
      Path bitcode = folder.resolve(version + "/m.bc");
      Files.createDirectory(bitcode.getParent());
      run("clang-" + version, "-c", "-emit-llvm", "m.c", "-o", bitcode);

      assertComesBack(bitcode);
      Deduplication.Written written = dedup(List.of(bitcode)).write(folder.resolve("out"));

      assertThat(written.bodies()).isEqualTo(1);
      run("llvm-as-" + version, written.files());
    }
    Path cut =
        Files.write(
            folder.resolve("cut.bc"),
            Arrays.copyOf(Files.readAllBytes(folder.resolve("19/m.bc")), 400));
    assertThatThrownBy(() -> dedup(List.of(cut)))
        .isInstanceOf(IrException.class)
        .hasMessageContaining("cut.bc: LLVM refuses it");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          attributes #0 = { nounwind } | ; | 15: #0 is used but never defined
          !0 = !{i32 0, i32 2} | ; | 23: !0 is used but never defined
          !0 = !{i32 0, i32 2} | !0 = !{i32 0, | 35: the item that starts in line 35 is not complete
          declare i32 @puts(ptr) | ; | 22: @puts is used but never defined
          declare i32 @puts(ptr) | int main() {} | 32: expected a definition
          declare i32 @puts(ptr) | declare @puts(ptr) | 32: expected a function's type
          @h() | @g() | 28: @g is already defined in line 27
          ret i32 %v | ret i32 %w | 24: %w is used but never defined
          %r = | %q = | 22: this name is defined twice
          ret i32 %v | %x = | 24: expected an instruction
          ret i32 %v | ret i32 %v) | 24: this ')' closes no matching bracket
          ret i32 %v | ret i32 % | 24: expected a name after '%'
          ptr @f, ; | ptr @f(), ; | 10: a call must be an instruction
          global [2 x ptr] | [2 x ptr] | 9: expected a variable
          """)
  void aFaultIsNamedWithItsFileAndLine(String from, String to, String message) throws IOException {
    List<Path> files = modules("declare void @fine()", MODULE.replace(from, to));

    assertThatThrownBy(() -> dedup(files).write(folder.resolve("out")))
        .isInstanceOf(IrException.class)
        .hasMessageStartingWith(files.get(1) + ":" + message);
    assertThat(folder.resolve("out")).doesNotExist();
    assertThat(Inputs.in(engine).all()).isEmpty();
  }

  @Test
  void aFileThatIsCutAnywhereAfterItsFirstUseOfANameIsRefused() {
    for (int length = MODULE.indexOf("@table") + 1; length < MODULE.length() - 1; length++) {
      byte[] cut = MODULE.substring(0, length).getBytes(UTF_8);
      assertThat(LlvmTextFuzz.accepts(cut)).as("cut at %d", length).isFalse();
    }
  }

  @Test
  void foreignFilesAreRefused() throws IOException {
    for (byte[] bytes :
        List.of(
            new byte[0],
            "\u007fELF\2\1\0\0".getBytes(ISO_8859_1),
            MODULE.getBytes(UTF_16),
            "#include <a>\n".getBytes(ISO_8859_1))) {
      Path file = Files.write(folder.resolve("m.ll"), bytes);

      assertThatThrownBy(() -> dedup(List.of(file)))
          .isInstanceOf(IrException.class)
          .hasMessageStartingWith(file + ":1: ");
    }
  }

  @Test
  void aCarriageReturnAloneHidesNoInstructionInAComment() {
    assertThatThrownBy(() -> dedup(modules(MODULE.replace("$tart\"\n", "$tart\"\r"))))
        .hasMessageContaining("a.ll:21: a carriage return ends this line alone");
  }

  @Test
  void sizeAndNestingHaveLimits() throws IOException {
    Path huge = folder.resolve("huge.ll");
    try (RandomAccessFile sparse = new RandomAccessFile(huge.toFile(), "rw")) {
      sparse.setLength((1L << 30) + 1);
    }
    String nested = "declare void @f(%s)";

    assertThatThrownBy(() -> dedup(List.of(huge))).hasMessageContaining("more than 1 GiB");
    assertThatThrownBy(() -> dedup(modules(nested.formatted("{".repeat(1000) + "}".repeat(1000)))))
        .hasMessageContaining("a.ll:1: brackets are nested more than 1000 deep");
    assertComesBack(modules(nested.formatted("{".repeat(999) + "}".repeat(999))).get(0));
  }

  @Test
  void manyBlankLinesAndCommentsMayComeBeforeABody() throws IOException {
    String gap = " ; {}\n" + "\n".repeat(1_000_000);

    assertComesBack(modules("define void @f()" + gap + "{\n  ret void\n}\n").get(0));
  }

  @Test
  void threadsThatShareAnEngineKeepEachOthersInputs() throws IOException {
    InputCatalogue one = new InputCatalogue(engine.store());
    InputCatalogue other = new InputCatalogue(engine.store());
    InputReader intake = new InputReader(engine, Llvm.installed(), List.of());

    one.keep(List.of(intake.add(write("a.ll", MODULE))));
    other.keep(List.of(intake.add(write("b.ll", MODULE))));

    assertThat(Inputs.in(engine).all()).hasSize(2);
  }

  @Test
  void longChainsOfTypesConstantsAndMetadataNeedNoStack() throws IOException {
    StringBuilder text = new StringBuilder("%t0 = type { i8 }\n@c0 = global i8 0\n!0 = !{}\n");
    int last = 10_000;
    for (int i = 1; i <= last; i++) {
      text.append(
          "%%t%1$d = type { %%t%2$d, %%t%2$d }\n!%1$d = !{!%2$d, !%2$d}\n".formatted(i, i - 1));
      text.append("@c%d = private unnamed_addr constant ptr @c%d\n".formatted(i, i - 1));
    }
    text.append(
        "define void @f() !type !%d {\n  load %%t%<d, ptr @c%<d, !tbaa !%<d\n  ret void\n}\n"
            .formatted(last));
    Path file = modules(text.toString()).get(0);

    assertComesBack(file);
    GcLowering.GC_ROOT.lower(engine, file, folder.resolve("lowered.ll"), Llvm.installed());
  }

  /** The long mode sets {@code thunkgraph.scale}. */
  @Test
  void aDamagedModuleIsRefusedClearlyOrElseComesBack() {
    Random random = new Random(Long.getLong("thunkgraph.seed", 1));
    List<String> seeds = List.of(MODULE, GcPrograms.INVOKE, GcPrograms.LOOP, GcPrograms.DERIVED);
    int accepted = 0;
    for (int round = 0; round < 600 * Integer.getInteger("thunkgraph.scale", 1); round++) {
      StringBuilder text = new StringBuilder(seeds.get(round % seeds.size()));
      for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
        int at = random.nextInt(text.length());
        int from = random.nextInt(text.length());
        text.replace(
            at,
            at + random.nextInt(8),
            text.substring(from, Math.min(text.length(), from + random.nextInt(8))));
      }
      // With a copy under other names, the damage is also rewritten.
      String program = text + "\f" + text.toString().replace("@", "@x").replace("$f", "$xf");
      try {
        accepted += LlvmTextFuzz.accepts(program.getBytes(UTF_8)) ? 1 : 0;
      } catch (RuntimeException e) {
        throw new AssertionError(text.toString(), e);
      }
    }
    assertThat(accepted).isGreaterThan(30);
  }
}
