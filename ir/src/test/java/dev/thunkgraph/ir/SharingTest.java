package dev.thunkgraph.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.thunkgraph.ir.Deduplication.Written;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rewritten modules link, and do what the originals did. */
class SharingTest extends IrTest {
  private static final String PRINT =
      """
      @format = private constant [4 x i8] c"%d \\00"
      declare i32 @printf(ptr, ...)
      define void @print(i32 %n) {
        call i32 (ptr, ...) @printf(ptr @format, i32 %n)
        ret void
      }
      """;

  private static final String HEADER =
      """
      extern "C" int printf(const char*, ...);
      template <int N> struct Tag { long a, b, c; };
      template <class T> struct Box {
        T* items[4]; int size = 0;
        void add(T* t) { if (size == 4) throw size; items[size++] = t; }
        virtual int count() const { return size; }
        virtual ~Box() {}
      };
      template <class T> int fill(Box<T>& box, int n) {
        try { box.add(nullptr); return n ? fill(box, n - 1) : box.count(); } catch (int e) { return -e; }
      }
      template <int N> long sum(Tag<N> t) { return t.a + t.b + t.c; }
      template <int N> int& counter() { static int n; return n; }
      static int own;
      static inline int bump() { return ++own; }
      """;

  private Written share(List<Path> files) throws IOException {
    return dedup(files).write(folder.resolve("out"));
  }

  private static String triple(String start, String name, String end) {
    return "define %s i32 @%s(i32 %%x) %s {\n  %%r = mul i32 %%x, 3\n  ret i32 %%r\n}\n"
        .formatted(start, name, end);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "14, -O0",
    "19, -g",
    "19, -O2 -g -Xclang -disable-llvm-passes",
    "22, -O1 -g -fno-inline"
  })
  void templatesFromEachClangShareAcrossModules(int version, String flags) throws Exception {
    write("box.h", HEADER);
    write(
        "a.cc",
        """
        #include "box.h"
        int a() { Box<int> b; counter<1>() += bump() + bump(); return fill(b, 9) + sum(Tag<1>{1, 2, 3}); }
        void* address() { return (void*) &sum<1>; }
        """);
    write(
        "b.cc",
        """
        #include "box.h"
        int a(); void* address();
        int main() {
          Box<char> b; Box<int> c; long (*volatile mine)(Tag<2>) = &sum<2>; int first = a();
          printf("%d %d %d %ld ", first, fill(b, 1), fill(c, 2), mine(Tag<2>{4, 5, 6}));
          printf("%d %d %d %d %d", address() == (void*) mine, address() == (void*) &sum<1>, counter<1>(), counter<2>(), bump());
        }
        """);
    String clang = "clang++-" + version;
    run(clang, List.of(flags.split(" ", -1)), "-S", "-emit-llvm", "a.cc", "b.cc");
    List<Path> inputs = List.of(folder.resolve("a.ll"), folder.resolve("b.ll"));

    Written written = share(inputs);

    String text = textOf(written.files());
    assertThat(count(text, "define ")).isEqualTo(written.bodies() + written.forwarders());
    Report report = dedup(inputs).report();
    assertThat((long) written.bodies())
        .isEqualTo(report.distinct())
        .isLessThan(report.definitions());
    assertThat(report.groups(1).get(0).functions().stream().map(Report.Function::file))
        .containsAll(inputs);
    for (Path file : written.files()) {
      assertThat(exit("opt-" + version, "-passes=verify", "-disable-output", file).err()).isEmpty();
    }
    run(clang, "-O2", written.files(), "-o", "program");
    assertThat(run(folder.resolve("program"))).isEqualTo("2 2 3 15 0 1 3 0 1");
  }

  @Test
  void functionsOfEveryLinkageShareOneBodyAndKeepTheirAddresses() throws Exception {
    List<String> linkages =
        List.of(
            "", "internal", "private", "weak", "linkonce", "weak_odr", "linkonce_odr", "hidden");
    StringBuilder[] modules = {new StringBuilder(), new StringBuilder()};
    for (int m = 0; m < 2; m++) {
      List<String> names = new ArrayList<>();
      for (String linkage : linkages) {
        names.add("\"f" + m + " " + linkage + "\"");
        modules[m].append(triple(linkage, names.get(names.size() - 1), ""));
      }
      modules[m].append(
          "@table%d = constant [8 x ptr] [ptr @%s]\n".formatted(m, String.join(", ptr @", names)));
    }
    write(
        "main.c",
        """
        #include <stdio.h>
        extern int (*const table0[8])(int), (*const table1[8])(int);
        int main() {
          int sum = 0, equal = 0;
          for (int i = 0; i < 16; i++) {
            int (*f)(int) = (i < 8 ? table0 : table1)[i % 8];
            sum += f(1);
            for (int j = 0; j < i; j++) equal += f == (j < 8 ? table0 : table1)[j % 8];
          }
          printf("%d %d", sum, equal);
        }
        """);

    Written written = share(modules(modules[0].toString(), modules[1].toString()));

    assertThat(count(textOf(written.files()), "mul i32")).isEqualTo(1);
    assertThat(written.forwarders()).isEqualTo(15);
    assertThat(output("clang-19", "-O2", List.of("out/a.ll", "out/b.ll", "main.c")))
        .isEqualTo("48 0");
  }

  /** The long mode sets {@code thunkgraph.scale}. */
  @Test
  void randomProgramsOfEveryLinkagePrintWhatTheyPrinted() throws Exception {
    Random random = new Random(Long.getLong("thunkgraph.seed", 1));
    write("main.c", LinkedPrograms.MAIN);
    for (int round = 0; round < Integer.getInteger("thunkgraph.scale", 1); round++) {
      List<Path> files = modules(LinkedPrograms.modules(random, round % 3 == 2 ? 12 : 300));
      String level = round % 2 == 0 ? "-O0" : "-O2";

      share(files);

      assertThat(output("clang-19", level, List.of("out/a.ll", "out/b.ll", "out/c.ll", "main.c")))
          .isEqualTo(output("clang-19", level, List.of("a.ll", "b.ll", "c.ll", "main.c")));
    }
  }

  @Test
  void otherObjectsStillFindAndReplaceWhatTheyCould() throws Exception {
    write(
        "main.c",
        """
        int hook(int x) { return 100; }
        int viaHook(int), viaPlain(int), unused(int), anonymous(int); void print(int);
        int main() { print(viaHook(1)); print(viaPlain(2)); print(unused(3)); print(anonymous(4)); }
        """);
    String caller = "define i32 @%s(i32 %%x) {\n  %%r = call i32 @%s(i32 %%x)\n  ret i32 %%r\n}\n";

    Written written =
        share(
            modules(
                triple("weak", "hook", "")
                    + triple("", "plain", "")
                    + triple("", "anonymous", "unnamed_addr")
                    + caller.formatted("viaHook", "hook"),
                triple("linkonce_odr", "unused", "")
                    + triple("internal", "plain2", "")
                    + caller.formatted("viaPlain", "plain2")
                    + PRINT));

    assertThat(textOf(written.files()))
        .contains("@anonymous = unnamed_addr alias")
        .doesNotContain("@plain2");
    assertThat(output("clang-19", "-O0", List.of("out/a.ll", "out/b.ll", "main.c")))
        .isEqualTo("100 6 9 12");
  }

  @Test
  void aNameThatIsLocalElsewhereIsNotLentToTheSharedBody() throws Exception {
    share(
        modules(
            triple("", "f", "") + PRINT,
            triple("internal", "g", "")
                + """
                declare void @print(i32)
                define internal i32 @f(i32 %x) {
                  ret i32 7
                }
                define i32 @main() {
                  %a = call i32 @f(i32 1)
                  call void @print(i32 %a)
                  %b = call i32 @g(i32 1)
                  call void @print(i32 %b)
                  ret i32 0
                }
                """));

    assertThat(output("clang-19", "-O0", List.of("out/a.ll", "out/b.ll"))).isEqualTo("7 3");
  }

  private static String overwrites(String name, int secondTag) {
    return """
        define i32 @%s(ptr %%p, ptr %%q) noinline {
          store i32 1, ptr %%p, !tbaa !3
          store i32 2, ptr %%q, !tbaa !%d
          %%r = load i32, ptr %%p, !tbaa !3
          ret i32 %%r
        }
        !0 = !{!"root"}
        !1 = !{!"one", !0, i64 0}
        !2 = !{!"other", !0, i64 0}
        !3 = !{!1, !1, i64 0}
        !4 = !{!2, !2, i64 0}
        """
        .formatted(name, secondTag);
  }

  @Test
  void theSharedBodyDropsHintsOnlyIfTheyDiffer() throws Exception {
    write(
        "main.c",
        "int g(int*, int*), printf(const char*, ...); int main() { int n; printf(\"%d\", g(&n, &n)); }");

    assertThat(
            count(textOf(share(modules(overwrites("f", 4), overwrites("g", 4))).files()), "!tbaa"))
        .isEqualTo(3);
    Written written = share(modules(overwrites("f", 4), overwrites("g", 3)));

    assertThat(written.bodies()).isEqualTo(1);
    assertThat(textOf(written.files())).doesNotContain("!tbaa");
    assertThat(output("clang-19", "-O2", List.of("out/a.ll", "out/b.ll", "main.c"))).isEqualTo("2");
  }

  @Test
  void whatCannotShareStaysByteForByte() throws IOException {
    String pair = triple("internal", "f", "ATTRIBUTES") + triple("internal", "g", "ATTRIBUTES");
    String used = "@t = global [2 x ptr] [ptr @f, ptr @g]\n";
    for (String module :
        List.of(
            pair.replace("ATTRIBUTES", "alwaysinline") + used,
            pair.replace("ATTRIBUTES", "gc \"shadow-stack\"") + used,
            pair.replace("ATTRIBUTES", "").replace("%x)", "%x, ...)") + used,
            "$c = comdat any\n" + pair.replace("ATTRIBUTES", "comdat($c)"),
            pair.replace("ATTRIBUTES", "") + used.replace("@t = ", "@llvm.used = appending "),
            pair.replace("ATTRIBUTES", "") + "!kernels = !{!0}\n!0 = !{ptr @f}\n",
            pair.replace("ATTRIBUTES", "") + "module asm \"jmp f\"\n",
            pair.replace("ATTRIBUTES", "") + "@t = global ptr @\"\\66\"\n",
            pair.replace("ATTRIBUTES", "") + used + "uselistorder ptr @f, { 1, 0 }\n",
            pair.replace("ATTRIBUTES", "").replace("@f", "@0").replace("@g", "@1"),
            pair.replace("ATTRIBUTES", "")
                .replace("mul i32 %x, 3", "call ptr @llvm.returnaddress(i32 0)"))) {
      assertThat(textOf(share(modules(module)).files())).isEqualTo(module);
    }
    assertThat(share(modules(pair.replace("ATTRIBUTES", ""))).bodies()).isEqualTo(1);
  }

  @Test
  void inlineFunctionsOfOneNameThatDifferAreLeftToTheLinker() throws IOException {
    String copy = triple("linkonce_odr", "f", "");

    Written written = share(modules(copy, copy.replace("3\n", "4\n"), copy));

    assertThat(written.files().stream().map(file -> file.toFile().length() > 40))
        .containsExactly(true, true, false);
    assertThat(textOf(written.files())).contains("define weak_odr i32 @f", "declare i32 @f(i32)");
  }

  @Test
  void onlyCopiesOfTheFirstDefinitionGoAndNoneThatAnAliasNeeds() throws IOException {
    String copy = triple("weak_odr", "f", "");
    String other = copy.replace("3\n", "4\n");

    assertThat(share(modules(copy, other, other)).bodies()).isEqualTo(3);
    assertThat(share(modules(copy, copy + "@a = alias i32 (i32), ptr @f")).bodies()).isEqualTo(2);
    assertThat(share(modules(copy, copy)).bodies()).isEqualTo(1);
  }

  @Test
  void aCopyThatStandsForOthersKeepsOnlyTheirCommonHints() throws IOException {
    String one = overwrites("f", 4).replace("define", "define linkonce_odr");

    assertThat(textOf(share(modules(one, one)).files())).contains("!tbaa");
    assertThat(textOf(share(modules(one, one.replace("!tbaa !4", "!tbaa !3"))).files()))
        .doesNotContain("!tbaa");
  }

  @Test
  void aBodyToInlineGoesOnlyIfItsCodeIsElsewhereAndTakesItsCalleesAlong() throws IOException {
    String module =
        triple("linkonce_odr", "leaf", "")
            + "define available_externally void @NAME() {\n  call i32 @leaf(i32 1)\n  ret void\n}\n";
    String ofC = module.replace("NAME", "f");
    String ofCpp = module.replace("NAME", "_Z1fv");

    assertThat(count(textOf(share(modules(ofC, ofC)).files()), "available_externally"))
        .isEqualTo(2);
    assertThat(share(modules(ofCpp, ofCpp)).bodies()).isZero();
  }

  @Test
  void aDeclarationKeepsItsNameAndLendsItsPromisesToNoOther() throws IOException {
    String user = "declare i32 @f(i32 range(i32 0, 2))\n@p = global ptr @f\n";

    assertThat(
            textOf(share(modules(triple("weak_odr", "f", "") + triple("", "g", ""), user)).files()))
        .containsOnlyOnce("declare i32 @f(")
        .containsOnlyOnce("declare i32 @g(");
    assertThat(
            textOf(share(modules(triple("", "f", ""), user + triple("weak_odr", "g", ""))).files()))
        .contains("tail call i32 @f.shared.")
        .doesNotContain("call i32 @f(");
  }

  @Test
  void aFileMayHaveAnyName() throws IOException {
    assumeTrue("UTF-8".equals(System.getProperty("sun.jnu.encoding")), "file names are not UTF-8");
    List<Path> files =
        List.of(
            write("\uD83D\uDE00.ll", triple("weak_odr", "f", "")),
            write("b.ll", triple("weak_odr", "g", "")));

    assertThat(share(files).bodies()).isEqualTo(1);
  }

  @Test
  void modulesThatCannotBeOneProgramShareOnlyWithinThemselves() throws IOException {
    String module = triple("", "main", "") + triple("internal", "f", "");

    Written written = share(modules(module, module));

    assertThat(written.conflict()).contains("a.ll and b.ll both define @main");
    assertThat(textOf(written.files())).isEqualTo(triple("", "main", "").repeat(2));
  }

  @Test
  void anEditRecompilesOnlyItsOwnModule() throws Exception {
    Tools.require("llc-19");
    String caller =
        """
        declare i32 @leaf(i32)
        declare void @print(i32)
        define internal void @NAME.work() {
          %r = call i32 @leaf(i32 2)
          call void @print(i32 %r)
          ret void
        }
        define void @NAME() {
          call void @NAME.work()
          call void @print(i32 NUMBER)
          ret void
        }
        """;
    write("main.c", "void f(void), g(void); int main() { f(); g(); }");
    List<Path> files =
        modules(
            caller.replace("NAME", "f").replace("NUMBER", "1"),
            caller.replace("NAME", "g").replace("NUMBER", "2"),
            triple("", "leaf", "") + PRINT);
    Path objects = folder.resolve("objects");
    Written first = Deduplication.of(engine, files, Llvm.version(19)).compile(objects, 2);
    assertThat(first.changed()).isEqualTo(3);
    assertThat(share(files).changed()).isEqualTo(3);

    write("c.ll", triple("", "leaf", "").replace("3\n", "5\n") + PRINT);
    long before = engine.stats().executed();
    Written second = Deduplication.of(engine, files, Llvm.version(19)).compile(objects, 2);

    // Before and after it is optimised: its expansion, one function, its summary, the sharing, its
    // rewriting, and one command. Between them, its splitting.
    assertThat(engine.stats().executed() - before).isEqualTo(13);
    assertThat(second.changed()).isEqualTo(1);
    assertThat(share(files).changed()).isEqualTo(1);
    assertThat(
            output(
                "clang-19", "-O0", List.of("objects/a.o", "objects/b.o", "objects/c.o", "main.c")))
        .isEqualTo("10 1 10 2");
  }

  @Test
  void anOutputThatWasEditedOrDeletedIsWrittenAgain() throws IOException {
    List<Path> files = modules(triple("", "f", ""), triple("", "g", ""));
    String text = textOf(share(files).files());
    write("out/a.ll", Files.readString(folder.resolve("out/a.ll")).replace('3', '4'));
    Files.delete(folder.resolve("out/b.ll"));

    assertThat(textOf(share(files).files())).isEqualTo(text);
    assertThat(share(files).changed()).isZero();
  }

  @Test
  void outputsHaveNamesOfTheirOwnAndNeverReplaceAnInput() throws IOException {
    List<Path> files =
        List.of(write("x/m.ll", triple("", "f", "")), write("y/m.ll", triple("", "g", "")));

    assertThat(share(files).files())
        .containsExactly(folder.resolve("out/x/m.ll"), folder.resolve("out/y/m.ll"));
    assertThatThrownBy(() -> dedup(files).write(folder)).hasMessageContaining("m.ll is an input");
  }

  @Test
  void aModuleThatLlvmRefusesIsNamedAndNoObjectIsLeft() throws IOException {
    Tools.require("llc-19");
    List<Path> files =
        modules(triple("", "f", ""), triple("", "g", "").replace("mul i32", "mul i64"));

    assertThatThrownBy(() -> dedup(files).compile(folder.resolve("objects"), 0))
        .isInstanceOf(IrException.class)
        .hasMessageContainingAll("b.ll: LLVM refuses it", "i64");
    assertThat(folder.resolve("objects")).doesNotExist();
  }

  @Test
  void rustSharesItsInstantiations() throws Exception {
    Tools.require("opt-22");
    assumeTrue(exit("sh", "-c", "command -v rustc").code() == 0, "rustc is not on PATH");
    write(
        "m.rs",
        """
        #![no_std]
        #[inline(never)] fn last<T: Copy>(items: &[T]) -> T { items[items.len() - 1] }
        #[no_mangle] pub extern "C" fn both(a: &[u32; 2], b: &[i32; 3]) -> i32 { last(a) as i32 ^ last(b) }
        """);
    run("rustc", "--crate-type=lib", "-g", "--emit=llvm-ir", "m.rs");

    Deduplication rust = dedup(List.of(folder.resolve("m.ll")));
    Written written = rust.write(folder.resolve("out"));

    List<String> names =
        rust.report().groups(1).get(0).functions().stream().map(Report.Function::name).toList();
    assertThat(rust.demangle(names).values())
        .hasSize(2)
        .allMatch(name -> name.startsWith("m::last"));
    assertThat(written.bodies()).isEqualTo(rust.report().definitions() - 1);
  }
}
