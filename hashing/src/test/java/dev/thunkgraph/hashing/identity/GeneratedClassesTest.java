package dev.thunkgraph.hashing.identity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.classpath.ClassFile;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values of classes that are generated at random, and of classes that are edited. */
class GeneratedClassesTest {
  private static final int CLASSES = 60;

  /** A type, and an expression for an instance of it. */
  private record Sample(String type, String expression) {}

  /** Hash tables get another capacity, and so another order, in each JVM. */
  private static final String PROGRAM =
      """
      static int capacity = 1;
      static <T> Set<T> set(T a, T b) { Set<T> s = new HashSet<>(capacity); s.add(a); s.add(b); return s; }
      static <T> Map<Object, T> map(T a, T b) {
        Map<Object, T> m = new HashMap<>(capacity);
        m.put("k", a); m.put(DayOfWeek.MONDAY, b); m.put(DayOfWeek.FRIDAY, a); m.put(77, null);
        return m;
      }
      public static void main(String[] args) {
        capacity = 1024;
        for (Object each : all()) System.out.println(HexFormat.of().formatHex(dev.thunkgraph.hashing.Value.of(each).toBytes()));
      }
      """;

  @TempDir Path folder;
  private final Random random = new Random(21);

  private Sample sample(int classes, int depth) {
    int kind = random.nextInt(depth == 0 ? 7 : 13);
    Sample inner = kind < 7 ? new Sample("", "") : sample(classes, depth - 1);
    String one = "(" + inner.type + ") " + inner.expression;
    int other = random.nextInt(Math.max(1, classes));
    return switch (kind) {
      case 0 -> new Sample("Long", "Long.valueOf(" + random.nextLong() + "L)");
      case 1 ->
          new Sample("String", random.nextBoolean() ? "null" : "\"s" + random.nextInt(9) + "\"");
      case 2 -> new Sample("DayOfWeek", "DayOfWeek.of(" + (1 + random.nextInt(7)) + ")");
      case 3 -> new Sample("double[]", "new double[] {" + random.nextGaussian() + "}");
      case 4 ->
          new Sample(
              "Set<Object>", "Main.<Object>set(DayOfWeek.SUNDAY, " + random.nextInt(99) + ")");
      case 5, 6 ->
          classes == 0
              ? new Sample("Object", "null")
              : new Sample("C" + other, "make" + other + "()");
      case 7 ->
          new Sample(
              "List<" + inner.type + ">", "new ArrayList<>(Collections.nCopies(2, " + one + "))");
      case 8 -> new Sample("Map<Object, " + inner.type + ">", "map(" + one + ", " + one + ")");
      case 9 -> new Sample("Optional<" + inner.type + ">", "Optional.ofNullable(" + one + ")");
      case 10 -> new Sample("Object[]", "new Object[] {" + one + ", null}");
      case 11 ->
          new Sample("Deque<Object>", "new LinkedList<Object>(Collections.singleton(" + one + "))");
      default -> new Sample("Object", one);
    };
  }

  private String program() {
    StringBuilder source = new StringBuilder(PROGRAM);
    List<String> all = new ArrayList<>();
    List<String> open = new ArrayList<>(List.of("Object"));
    for (int i = 0; i < CLASSES; i++) {
      String parent = open.get(random.nextInt(open.size()));
      source.append("static class C%d extends %s {\n".formatted(i, parent));
      source.append("%s n = 7;\n".formatted(List.of("int", "byte", "char", "float").get(i % 4)));
      for (int field = random.nextInt(4); field > 0; field--) {
        Sample sample = sample(Math.min(i, 12), 2);
        String modifier =
            List.of("", "private", "final", "transient", "volatile").get(random.nextInt(5));
        source.append(
            "%s %s f%d = %s;\n".formatted(modifier, sample.type, field, sample.expression));
      }
      source.append("}\nstatic C%d make%<d() { return new C%<d(); }\n".formatted(i));
      open.add("C" + i);
      all.add("make" + i + "()");
    }
    return source
        + "public static List<Object> all() { return List.of("
        + String.join(", ", all)
        + "); }";
  }

  private static Optional<Value> bound(Value value, Class<?> main) {
    return Value.fromBytes(value.toBytes())
        .bind(name -> Optional.ofNullable(ClassFile.load(main, name)));
  }

  @Test
  void theyComeBackEqualAndHaveTheSameBytesInAnotherJvm() throws Exception {
    Path classes = Programs.compile(folder, program());
    Process other =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classes + File.pathSeparator + System.getProperty("java.class.path"),
                "Main")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    Class<?> main = Programs.load(classes);
    List<String> encodings = new ArrayList<>();
    for (Object object : (List<?>) main.getMethod("all").invoke(null)) {
      Value value = Value.of(object);
      Object back = bound(value, main).orElseThrow().get();
      assertThat(back)
          .isNotSameAs(object)
          .usingRecursiveComparison()
          .withStrictTypeChecking()
          .isEqualTo(object);
      assertThat(Value.of(back)).isEqualTo(value);
      encodings.add(HexFormat.of().formatHex(value.toBytes()));
    }

    assertThat(new String(other.getInputStream().readAllBytes(), StandardCharsets.UTF_8).lines())
        .hasSize(CLASSES)
        .containsExactlyElementsOf(encodings);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "static class A { «int¦long» x; }",
        "static class A { int x; «¦int y;» }",
        "static class A { List<«String¦Long»> x; }",
        "«static class A { int x; }¦record A(int x) { A() { this(0); } }»",
        "«record A(int x) { A() { this(0); } }¦static class A { int x; }»"
      })
  void aClassThatHasChangedShapeTakesNoOldBytes(String type) throws Exception {
    String source = type + " static final Object OP = new A();";
    Class<?> before = Programs.load(Programs.compile(folder, Programs.before(source)));
    Class<?> after = Programs.load(Programs.compile(folder, Programs.after(source)));
    Value value = Value.of(Programs.subject(before));

    assertThat(bound(value, before)).isPresent();
    assertThat(bound(value, after)).isEmpty();
  }

  @Test
  void aPlainValueThatReadsAClockWhenItIsCalledIsUncached() throws Exception {
    String source =
        """
        abstract static class Rate { abstract long of(); void touch() { System.getProperties().put(1, System.nanoTime()); } }
        static class A extends Rate { long of() { return «1¦System.nanoTime()»; } }
        static final Class<?> OP = A.class;
        """;

    assertThat(
            Programs.fingerprint(Programs.compile(folder, Programs.before(source))).whyUncached())
        .isEmpty();
    assertThat(Programs.fingerprint(Programs.compile(folder, Programs.after(source))).whyUncached())
        .isPresent();
  }
}
