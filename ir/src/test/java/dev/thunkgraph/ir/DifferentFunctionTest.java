package dev.thunkgraph.ir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Hash;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What keeps functions apart. Each test also shows them the same without that one difference. */
class DifferentFunctionTest extends IrTest {
  private static final String EVERYTHING =
      """
      target datalayout = "e-p:64:64"
      target triple = "x86_64-unknown-linux-gnu"
      %T = type { i32, i32 }
      @text = private unnamed_addr constant [9 x i8] c"%1 @f ; }"
      declare void @"h %1 @f ; }"(ptr)
      declare void @"h %2 @f ; }"(ptr)
      declare void @promised() nounwind
      declare i32 @p1(...)
      declare i32 @p2(...)
      declare extern_weak void @maybe()
      define ccc i32 @NAME(ptr addrspace(1) %p, i32 %a, i32 %b, float %x) #0 section "hot" gc "one" personality ptr @p1 !kcfi_type !0 !type !1 {
        %q = getelementptr inbounds %T, ptr addrspace(1) %p, i32 1
        %1 = add nsw i32 %a, %b
        %2 = mul nuw i32 %1, %a
        %3 = udiv exact i32 %2, 4
        %4 = fadd fast float %x, 1.0
        call void @"h %1 @f ; }"(ptr @text) [ "deopt"(i32 %a) ]
        call void @promised()
        %5 = icmp eq ptr @maybe, null
        %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @promised, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %q) ]
        store i32 %3, ptr addrspace(1) %q, !unheard.of !2
        ret i32 %3
      }
      attributes #0 = { memory(read) "target-cpu"="x86-64" }
      !llvm.module.flags = !{!3}
      !0 = !{i32 111}
      !1 = !{i64 0, !"_ZTSFvvE"}
      !2 = !{i32 222}
      !3 = !{i32 8, !"cf-protection-branch", i32 1}
      """;

  private boolean same(String... modules) throws IOException {
    Map<String, Hash> hashes = hashes(modules(modules));
    return hashes.get("f").equals(hashes.get("g"));
  }

  private boolean sameUnderTwoNames(String module) throws IOException {
    return same(module.replace("NAME", "f"), module.replace("NAME", "g"));
  }

  @Test
  void noDifferenceGivesOneHash() throws IOException {
    assertThat(sameUnderTwoNames(EVERYTHING)).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          getelementptr inbounds | getelementptr
          add nsw | add
          mul nuw | mul nsw
          udiv exact | udiv
          fadd fast | fadd nnan
          i32 %a, %b | i32 %b, %a
          { i32, i32 } | <{ i32, i32 }>
          i32 111 | i32 112
          _ZTSFvvE | _ZTSFivE
          i32 222 | i32 223
          gc "one" | gc "two"
          addrspace(1) | addrspace(2)
          deopt | other
          (i32 %a) ] | (i32 %b) ]
          (ptr addrspace(1) %q) ] | (ptr addrspace(1) %q, ptr addrspace(1) %p) ]
          ccc | fastcc
          hot | cold
          ptr @p1 | ptr @p2
          x86_64-unknown | aarch64-unknown
          e-p:64:64 | E-p:64:64
          memory(read) | memory(none)
          x86-64 | znver4
          branch", i32 1 | branch", i32 0
          @promised() nounwind | @promised() memory(none)
          extern_weak void | void
          c"%1 @f | c"%2 @f
          c"%1 @f | c"%1 @g
          ; }"NL | ; ]"NL
          call void @"h %1 | call void @"h %2
          """)
  void oneChange(String from, String to) throws IOException {
    String changed = EVERYTHING.replace(from.replace("NL", "\n"), to.replace("NL", "\n"));

    assertThat(changed).isNotEqualTo(EVERYTHING);
    assertThat(same(EVERYTHING.replace("NAME", "f"), changed.replace("NAME", "g"))).isFalse();
  }

  @Test
  void aFunctionsOwnAddressIsEqualOnlyAsACallee() throws IOException {
    String module =
        "define internal i1 @NAME(ptr %%p) unnamed_addr {\n  %%r = %s\n  ret i1 %%r\n}\n";

    assertThat(sameUnderTwoNames(module.formatted("icmp eq ptr %p, @NAME"))).isFalse();
    assertThat(sameUnderTwoNames(module.formatted("call i1 @NAME(ptr @NAME)"))).isFalse();
    assertThat(sameUnderTwoNames(module.formatted("call i1 @NAME(ptr %p)"))).isTrue();
  }

  private static String calls(String name, String linkage, String callee, int result) {
    return """
        define %s i32 @%s() {
          ret i32 %d
        }
        define i32 @%s() {
          %%r = call i32 @%2$s()
          ret i32 %%r
        }
        """
        .formatted(linkage, callee, result, name);
  }

  @Test
  void internalCalleesWithOneNameAndDifferentBodies() throws IOException {
    assertThat(same(calls("f", "internal", "h", 1), calls("g", "internal", "h", 2))).isFalse();
    assertThat(same(calls("f", "internal", "h", 1), calls("g", "internal", "h", 1))).isTrue();
  }

  @Test
  void calleesThatTheLinkerOrLoaderMayReplace() throws IOException {
    String library = "!llvm.module.flags = !{!0}\n!0 = !{i32 8, !\"PIC Level\", i32 2}\n";

    for (String linkage : new String[] {"weak", "linkonce"}) {
      assertThat(same(calls("f", linkage, "h", 1), calls("g", linkage, "k", 1))).isFalse();
    }
    for (String exported : List.of("", "dso_local")) {
      assertThat(
              same(calls("f", exported, "h", 1) + library, calls("g", exported, "k", 1) + library))
          .isFalse();
    }
    assertThat(same(calls("f", "hidden", "h", 1) + library, calls("g", "hidden", "k", 1) + library))
        .isTrue();
    assertThat(same(calls("f", "linkonce_odr", "h", 1), calls("g", "weak_odr", "k", 1))).isTrue();
  }

  @Test
  void calleesThatAreKnownByName() throws IOException {
    String plain = calls("g", "", "k", 1);
    String declared =
        "declare i32 @h() %s\ndefine i32 @f() {\n  %%r = call i32 @h()\n  ret i32 %%r\n}\n";
    String defined = calls("g", "", "h", 1);

    assertThat(same(calls("f", "", "h", 1), plain)).isTrue();
    for (String name :
        List.of("free", "memset", "sqrtf", "_ZdlPv", "__udivti3", "fputs_unlocked")) {
      assertThat(same(calls("f", "", name, 1), plain)).as(name).isFalse();
    }
    assertThat(same(declared.formatted("nounwind"), defined)).isTrue();
    assertThat(same(declared.formatted("memory(none)"), defined)).isFalse();
    assertThat(same(declared.formatted("") + "declare i32 @__wrap_h()", defined)).isFalse();
  }

  @Test
  void calleesOfOneNameWhoseCopiesDiffer() throws IOException {
    for (String linkage : List.of("linkonce_odr", "available_externally")) {
      assertThat(same(calls("f", linkage, "h", 1), calls("g", linkage, "h", 2))).isFalse();
      assertThat(same(calls("f", linkage, "h", 1), calls("g", linkage, "h", 1))).isTrue();
    }
  }

  @Test
  void aWeakReferenceToACallee() throws IOException {
    String module = "declare %s void @h()\ndefine void @%s() {\n  call void @h()\n  ret void\n}\n";

    assertThat(same(module.formatted("", "f"), module.formatted("extern_weak", "g"))).isFalse();
    assertThat(same(module.formatted("", "f"), module.formatted("", "g"))).isTrue();
  }

  @Test
  void constantsWithAnotherUserThatTheLinkerDoesNotMerge() throws IOException {
    String module =
        "@k = private unnamed_addr constant [3 x i8] %s\ndefine ptr @NAME() {\n  ret ptr @k\n}\n%s";

    for (String other :
        List.of("define internal ptr @end() {\n  ret ptr @k\n}\n", "@p = internal global ptr @k")) {
      assertThat(sameUnderTwoNames(module.formatted("c\"a\\00\\00\"", other))).isFalse();
      assertThat(sameUnderTwoNames(module.formatted("c\"ab\\00\", section \"s\"", other)))
          .isFalse();
      assertThat(sameUnderTwoNames(module.formatted("c\"ab\\00\"", other))).isTrue();
    }
    assertThat(sameUnderTwoNames(module.formatted("c\"a\\00\\00\"", ""))).isTrue();
  }

  @Test
  void internalGlobalsWithOneNameAndOneValue() throws IOException {
    String module =
        "@v = %s i32 0\ndefine i32 @NAME() {\n  %%r = load i32, ptr @v\n  ret i32 %%r\n}\n";

    assertThat(sameUnderTwoNames(module.formatted("internal global"))).isFalse();
    assertThat(sameUnderTwoNames(module.formatted("internal unnamed_addr global"))).isFalse();
    assertThat(sameUnderTwoNames(module.formatted("internal constant"))).isFalse();
    assertThat(sameUnderTwoNames(module.formatted("internal unnamed_addr constant"))).isTrue();
  }

  @Test
  void whatTheReaderDoesNotUnderstand() throws IOException {
    String module = "define void @NAME(i32 %%a) {\n  %s\n  ret void\n}\n";

    assertThat(sameUnderTwoNames(module.formatted("%b = frobnicate i32 %a"))).isFalse();
    assertThat(sameUnderTwoNames(module.formatted("%b = add i32 %a ? 1"))).isFalse();
    assertThat(sameUnderTwoNames(module.formatted("%b = add newflag i32 %a, 1"))).isTrue();
  }

  @Test
  void assemblyAndWhatItDefinesBelongToTheirModule() throws IOException {
    String calls = "declare void @h()\ndefine void @NAME() {\n  call void @h()\n  ret void\n}\n";
    String inline =
        "define void @NAME() {\n  call void asm \"incl n(%rip)\", \"\"()\n  ret void\n}\n";

    assertThat(sameUnderTwoNames("module asm \"h: ret\"\n" + calls)).isFalse();
    assertThat(sameUnderTwoNames("module asm \"k: ret\"\n" + calls)).isTrue();
    assertThat(sameUnderTwoNames(inline)).isFalse();
  }

  @Test
  void distinctMetadataThatIsNoHint() throws IOException {
    String module =
        "define void @NAME() !type !0 {\n  ret void\n}\n!0 = !{i64 0, !1}\n!1 = %s !{}\n";

    assertThat(sameUnderTwoNames(module.formatted("distinct"))).isFalse();
    assertThat(sameUnderTwoNames(module.formatted(""))).isTrue();
  }

  @Test
  void valuesThatAreNumberedWithoutSayingSo() throws IOException {
    String function = "define i32 @%s(i32 %s, i32, i32) {\n  ret i32 %s\n}\n";

    assertThat(same(function.formatted("f", "", "%0"), function.formatted("g", "", "%1")))
        .isFalse();
    assertThat(same(function.formatted("f", "%a", "%1"), function.formatted("g", "%0", "%1")))
        .isFalse();
    assertThat(same(function.formatted("f", "", "%1"), function.formatted("g", "", "%1"))).isTrue();
  }
}
