package dev.thunkgraph.ir;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Programs of two modules that a careless merge would break, compiled by clang and run before and
 * after. The rule behind each has a quick test of its own, so this runs only in the long mode.
 */
@EnabledIfSystemProperty(named = "thunkgraph.long", matches = "true")
class HazardsTest extends IrTest {
  private static final String FILL =
      "(void* p, int c, unsigned long n) { char* q = p; while (n--) *q++ = c; return p; }\n";
  private static final String CLONES =
      "__attribute__((target_clones(\"avx2\", \"default\"))) inline int v(int x) { return 3 * x; }\n";
  private static final String ALWAYS = "extern inline __attribute__((always_inline, gnu_inline)) ";

  /** The first module, the second with what {@code main} does, and further words for the link. */
  record Hazard(String name, String ending, String a, String b, String main, List<String> link) {
    Hazard(String name, String ending, String a, String b, String main) {
      this(name, ending, a, b, main, List.of());
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Hazard> hazards() {
    return Stream.of(
        new Hazard(
            "a loop that becomes a call of memset",
            "c",
            "void* fill" + FILL + "void* memset" + FILL,
            "void* fill(void*, int, unsigned long);",
            "char b[99]; fill(b, 7, 99); return b[3];"),
        new Hazard(
            "a copy of free",
            "c",
            "int n; void free(void* p) { n++; }",
            "extern int n; static void release(void* p) { n++; }",
            "release(0); return n;"),
        new Hazard(
            "both ends of a constant",
            "c",
            "static const char* other() { return \"a\\0bc\"; } const char* a() { return other() + 1; }",
            "static const char* const s = \"a\\0bc\"; static const char* begin() { return s; }",
            "return s + 4 - begin();"),
        new Hazard(
            "a string as a sentinel",
            "c",
            "static const char* other() { return \"no\"; } const char* a() { return other() + 1; }",
            "static const char* const s = \"no\"; static const char* get() { return s; }",
            "return get() == s;"),
        new Hazard(
            "a declaration that promises too much",
            "c",
            "int n; int f(int x) { n++; return x; }",
            "extern int n; int f(int) __attribute__((const)); int h() { return f(1); }\n"
                + "static int g(int x) { n++; return x; }",
            "g(1); g(1); return n;"),
        new Hazard(
            "inline functions that are always inlined, and differ",
            "c",
            ALWAYS + "int level() { return 1; } int a() { return level(); }",
            ALWAYS + "int level() { return 2; } int b() { return level(); }",
            "return b();"),
        new Hazard(
            "an inline function with no external definition",
            "c",
            "inline int square(int x) { return x * x; } int a(int x) { return square(x); }",
            "inline int square(int x) { return x * x; }",
            "return square(3);"),
        new Hazard(
            "a function that the linker wraps",
            "c",
            "int f(int x) { return 3 * x; }",
            "int __wrap_f(int x) { return 0; } static int g(int x) { return 3 * x; }",
            "return g(1);",
            List.of("-Wl,--wrap=f")),
        new Hazard(
            "explicit instantiations",
            "cc",
            "template <class T> T f(T x) { return x + 1; }\n"
                + "template long f(long); template long long f(long long);",
            "template <class T> T f(T);",
            "return f(1L) + f(2LL);"),
        new Hazard(
            "two classes of one name",
            "cc",
            "struct H { int get() { return 1; } }; int a() { return H().get(); }",
            "struct H { int get() { return 2; } }; int b() { return H().get(); }",
            "return b();"),
        new Hazard(
            "a resolver in each module",
            "cc",
            CLONES + "int a() { return v(1); }",
            CLONES,
            "return v(2);"));
  }

  @ParameterizedTest
  @MethodSource("hazards")
  void theProgramGivesWhatItGave(Hazard hazard) throws Exception {
    List<Path> sources =
        List.of(
            write("a." + hazard.ending, hazard.a),
            write("b." + hazard.ending, hazard.b + "\nint main() { " + hazard.main + " }"));
    run("clang-19", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", sources);
    List<Path> modules = List.of(folder.resolve("a.ll"), folder.resolve("b.ll"));

    List<Path> shared = dedup(modules).write(folder.resolve("out")).files();

    assertThat(exitCodeOf(shared, hazard)).isEqualTo(exitCodeOf(modules, hazard)).isBetween(1, 9);
  }

  private int exitCodeOf(List<Path> modules, Hazard hazard) throws Exception {
    run("clang-19", "-O2", "-fverify-intermediate-code", modules, hazard.link, "-o", "program");
    return exit("timeout", 20, folder.resolve("program")).code();
  }
}
