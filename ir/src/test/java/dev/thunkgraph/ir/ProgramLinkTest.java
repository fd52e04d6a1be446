package dev.thunkgraph.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.ir.ProgramLink.Linked;
import dev.thunkgraph.ir.ProgramSizes.Generic;
import dev.thunkgraph.ir.link.GenericNames;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.strategies.Listener;
import dev.thunkgraph.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A deduplicated link gives the program that the linker's own rules call for. */
class ProgramLinkTest extends IrTest {
  private static final String BITCODE = "-flto=thin -Xclang -disable-llvm-passes";
  private static final String HEADER =
      """
      extern "C" int printf(const char*, ...);
      #define WEAK __attribute__((weak))
      #define SAY(text) __attribute__((constructor)) static void say() { printf(text " "); }
      template <class T> __attribute__((noinline)) int count(T** items) {
        int n = 0;
        while (items[n]) n++;
        return n;
      }
      template <class T> int same() { return 7; }
      """;

  @BeforeEach
  void requireLinkers() {
    Tools.require("ld.lld-19", "ld.gold", "llvm-lto2-19");
  }

  private void compile(String name, String flags, String source) throws Exception {
    write(name + ".cc", HEADER + source);
    run("clang++-19", "-O2", "-fPIE", words(flags), "-c", name + ".cc", "-o", name + ".o");
  }

  private static List<String> words(String line) {
    return List.of(line.split(" ", -1));
  }

  private Linked link(String arguments) throws Exception {
    List<String> command = new ArrayList<>(words("clang-19 -O2 -flto=thin -o program"));
    command.addAll(words(arguments));
    return ProgramLink.of(command, folder).orElseThrow().run(engine, Llvm.installed(), line -> {});
  }

  private String printed(String arguments) throws Exception {
    Linked linked = link(arguments);
    assertThat(linked.obstacle()).isEmpty();
    return run(folder.resolve("program"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lld", "gold"})
  void theLinkerChoosesMembersAndDefinitions(String linker) throws Exception {
    compile("early", "-g0", "WEAK int first() { return 1; }");
    compile(
        "main",
        BITCODE,
        """
        int anchor(), used(), shared(), elsewhere(void*);
        extern "C" int wrapped();
        int dead() { return anchor(); }
        WEAK int first() { return 0; }
        WEAK int second() { return 2; }
        WEAK int strong() { return 0; }
        WEAK int absent();
        int main() {
          int* none[] = {nullptr};
          int (*volatile a)() = same<int>, (*volatile b)() = same<long>;
          printf("%d %d %d %d %d %d", first(), second(), strong(), used(), wrapped(), shared());
          printf(" %d %d %d %d", count(none), a != b, elsewhere((void*) a), absent != nullptr);
        }
        """);
    compile(
        "late",
        "-g0",
        """
        WEAK int second() { return 0; }
        int strong() { return 3; }
        int elsewhere(void* f) { return f == (void*) same<int>; }
        extern "C" int __wrap_wrapped() { return 5; }
        """);
    compile(
        "a/part",
        "-flto=thin",
        "extern \"C\" int wrapped() { return 4; } int used() { return wrapped(); }");
    compile("b/part", BITCODE, "SAY(\"unused\") int absent() { return 0; }");
    compile("anchor", "-g0", "SAY(\"anchor\") int anchor() { return 0; }");
    compile("whole", BITCODE, "SAY(\"whole\")");
    compile("shared", "-fPIC", "int shared() { return 6; }");
    run("llvm-ar-19", "qc", "libmixed.a", "b/part.o", "anchor.o", "a/part.o");
    run("llvm-ar-19", "qcT", "a/thin.a", "whole.o");
    run("clang-19", "-shared", "shared.o", "-o", "libshared.so");
    String arguments =
        ("-fuse-ld=" + linker + " early.o main.o late.o -L. -lmixed -lshared -Wl,-rpath,$ORIGIN")
            + " -Wl,--whole-archive a/thin.a -Wl,--no-whole-archive,--wrap=wrapped";

    assertThat(printed(arguments)).isEqualTo("anchor whole 1 2 3 4 5 6 0 1 1 0");
  }

  @Test
  void copiesBecomeOneAndAnEditCompilesOneModule() throws Exception {
    String main =
        "int f(); int main() { int* v[] = {(int*) v, 0}; printf(\"%d\", count(v) + f()); }";
    compile("main", BITCODE, main);
    compile("f", BITCODE, "char* w[3]; long* x[3]; int f() { return count(w) + count(x); }");
    String arguments = "-fuse-ld=lld main.o f.o -Wl,--dependency-file=deps";

    assertThat(printed(arguments)).isEqualTo("1");
    assertThat(count(run("llvm-nm-19", "program"), "count")).isEqualTo(1);
    assertThat(Files.readString(folder.resolve("deps")))
        .contains(" main.o", " f.o")
        .doesNotContain(engine.content().scratch().toString());

    long before = engine.stats().executed();
    assertThat(printed(arguments)).isEqualTo("1");
    assertThat(engine.stats().executed()).isEqualTo(before);

    compile("main", BITCODE, main.replace("+ f()", "+ f() + 1"));
    assertThat(printed(arguments)).isEqualTo("2");
    // Disassembly, splitting, origin, expansion, one function, summary, sharing, rewriting, the
    // early passes, the thin link and one back end.
    assertThat(engine.stats().executed() - before).isLessThanOrEqualTo(11);
  }

  @Test
  void whatCannotBeDeduplicatedIsLinkedAsGivenWithTheReason() throws Exception {
    compile("main", "-flto", "int main() { printf(\"hello\"); }");

    assertThat(link("-fuse-ld=lld main.o -Wl,--exclude-libs,ALL").obstacle().orElseThrow())
        .contains("--exclude-libs");
    assertThat(link("-fuse-ld=lld main.o").obstacle().orElseThrow()).contains("main.o asks for");
    assertThat(run(folder.resolve("program"))).isEqualTo("hello");
    assertThat(ProgramLink.of(words("clang-19 main.cc -o program"), folder)).isEmpty();
  }

  @Test
  void aProgramsBytesAreGroupedByTemplate() throws Exception {
    compile("main", "-g0", "int* v[3]; char* w[3]; int main() { return count(v) + count(w); }");
    run("clang-19", "main.o", "-o", "program");

    List<Generic> generics =
        ProgramSizes.of(folder.resolve("program"), Llvm.installed()).generics();

    assertThat(generics).hasSize(1);
    long each = generics.get(0).repeatedBytes();
    assertThat(generics).containsExactly(new Generic("count<>", 2, 2 * each, each));
    assertThat(run("llvm-nm-19", "-S", "main.o")).contains(" %016x W _Z5count".formatted(each));
    assertThatThrownBy(() -> ProgramSizes.of(folder.resolve("main.o"), Llvm.installed()))
        .hasMessageContaining("expected a linked program");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          void std::vector<int, A<int>>::grow<int&>(int&) (.shared.12) | std::vector<>::grow<>
          std::ostream& operator<<<char>(std::ostream&, A<char>) | operator<<<>
          (anonymous namespace)::A<int>::operator()(int) const | (anonymous namespace)::A<>::operator()
          auto f<int>(int)::$_0::operator()() const | f<>::$_0::operator()
          core::ptr::drop_in_place$LT$a..B$GT$::h0123456789abcdef | core::ptr::drop_in_place<>
          _$LT$a..B$LT$T$GT$$u20$as$u20$c..D$GT$::fmt::h0123456789abcdef | <a::B<> as c::D>::fmt
          plain(std::vector<int>) |
          """)
  void aNameLosesItsArguments(String demangled, String generic) {
    assertThat(GenericNames.of(demangled).orElse(null)).isEqualTo(generic);
  }

  @Test
  void aBodyThatMovesLeavesItsOtherUsersAsTheyWere() throws Exception {
    String user = "TYPE* NAME_[2]; int NAME() { return count(NAME_); }";
    compile(
        "a",
        BITCODE,
        "int b(), c(), d(); char* v[2]; int main() { return count(v) + b() + c() + d(); }");
    compile("b", BITCODE, user.replace("TYPE", "int").replace("NAME", "b"));
    compile("c", BITCODE, user.replace("TYPE", "long").replace("NAME", "c"));
    compile("d", BITCODE, "int d() { return 0; }");
    List<String> command = words("clang-19 -O2 -flto=thin -fuse-ld=lld a.o b.o c.o d.o -o program");
    List<String> optimised = new ArrayList<>();
    Listener listener =
        new Listener() {
          @Override
          public void started(ComputationId id, Application<?> thunk) {
            if (thunk.name().startsWith("optimise ")) {
              optimised.add(thunk.name());
            }
          }
        };
    try (Engine own = Engine.builder().listener(listener).build()) {
      ProgramLink link = ProgramLink.of(command, folder).orElseThrow();
      link.run(own, Llvm.installed(), line -> {});
      assertThat(optimised).hasSize(4);
      optimised.clear();

      compile("d", BITCODE, "struct D; " + user.replace("TYPE", "D").replace("NAME", "d"));
      assertThat(link.run(own, Llvm.installed(), line -> {}).obstacle()).isEmpty();
    }

    assertThat(optimised).containsExactlyInAnyOrder("optimise c.o.bc", "optimise d.o.bc");
    assertThat(count(run("llvm-nm-19", "program"), "count")).isEqualTo(1);
  }

  @Test
  void aSharedLibraryExportsWhatThinLtosDoes() throws Exception {
    String type =
        "struct A { int n; __attribute__((noinline)) A() : n(printf(\"\")) {} };"
            + "static int (*volatile own)() = same<int>;";
    compile("f", BITCODE + " -fPIC", type + "int f(void* p) { return A().n + (p == own); }");
    compile("g", BITCODE + " -fPIC", type + "int g() { return A().n + same<long>(); }");
    write("the files", "'f.o' \"g.o\"\n-soname lib\\ a.so");
    List<String> command = new ArrayList<>(words("clang-19 -flto=thin -fuse-ld=lld -shared"));
    command.addAll(List.of("-Wl,@the files", "-o", "lib a.so"));
    ProgramLink link = ProgramLink.of(command, folder).orElseThrow();

    assertThat(link.run(engine, Llvm.installed(), line -> {}).modules()).isEqualTo(2);

    assertThat(run("llvm-nm-19", "-DjC", "--defined-only", "lib a.so").lines())
        .containsExactlyInAnyOrder("f(void*)", "g()", "int same<int>()");
    assertThat(run("llvm-readelf-19", "-d", "lib a.so")).contains("[lib a.so]");
  }

  @Test
  void aSanitizerThatHasNotRunIsAnError() throws Exception {
    compile("main", BITCODE + " -fsanitize=address", "int main() {}");
    compile("plain", BITCODE, "int main() { printf(\"sanitize_address\\n!llvm.gcov =\"); }");
    run("llvm-ar-19", "qc", "libclang_rt.asan.a");
    run("llvm-ar-19", "qc", "libclang_rt.profile.a");

    // A shared library is linked with no runtime.
    assertThat(link("-fuse-ld=lld -shared main.o").exitCode()).isEqualTo(1);
    assertThat(link("-fuse-ld=lld plain.o libclang_rt.profile.a").exitCode()).isEqualTo(1);
    assertThat(folder.resolve("program")).doesNotExist();
    assertThat(printed("-fuse-ld=lld plain.o libclang_rt.asan.a"))
        .isEqualTo("sanitize_address\n!llvm.gcov =");
  }

  @ParameterizedTest
  @CsvSource({
    "--coverage, -g0",
    "-fprofile-instr-generate, -g0",
    "-fsanitize=fuzzer-no-link, -g0",
    "-fsanitize-coverage=trace-pc, -fsanitize-coverage=trace-pc"
  })
  void countersThatWereNotAddedAreAnErrorWithoutTheirRuntime(String compiling, String linking)
      throws Exception {
    compile("f", BITCODE + " -fPIC " + compiling, "int f() { return 1; }");

    Linked linked = link("-fuse-ld=lld -shared f.o " + linking);

    assertThat(linked).isEqualTo(new Linked(1, Optional.empty(), 0, List.of()));
    assertThat(folder.resolve("program")).doesNotExist();
  }

  @Test
  void aFileThatCannotBeWrittenLeavesThePlainLink() throws Exception {
    compile("main", BITCODE, "int main() { printf(\"hello\"); }");
    Path scratch = engine.content().scratch();
    Files.delete(scratch);
    Files.createFile(scratch);

    assertThat(link("-fuse-ld=lld main.o").obstacle().orElseThrow()).contains(scratch.toString());
    assertThat(run(folder.resolve("program"))).isEqualTo("hello");
  }

  @Test
  void noOptionOfTheLinkerIsLost() throws Exception {
    compile("main", BITCODE, "int main() {}");

    assertThat(link("-fuse-ld=lld main.o -Wl,--load-pass-plugin=a.so").obstacle().orElseThrow())
        .contains("--load-pass-plugin");
    link("-fuse-ld=lld -shared main.o -Xlinker -rpath -Xlinker  -Wl,-soname=kept");
    assertThat(run("llvm-readelf-19", "-d", "program")).contains("soname: [kept]");
  }

  @Test
  void aStepThatFailsIsNamed() throws Exception {
    compile("main", BITCODE, "int main() { asm(\"nonsense\"); }");

    assertThat(link("-fuse-ld=lld main.o").obstacle().orElseThrow())
        .startsWith("compile main.o.bc failed: ")
        .contains("nonsense")
        .doesNotContain("Exception");
  }
}
