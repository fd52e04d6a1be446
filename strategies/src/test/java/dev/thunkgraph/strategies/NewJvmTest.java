package dev.thunkgraph.strategies;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import java.io.BufferedReader;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A program is edited, compiled and started again on one store. */
class NewJvmTest {
  private static final String PROGRAM =
      """
      import dev.thunkgraph.graph.*;
      import dev.thunkgraph.strategies.*;
      import java.util.*;

      public class Main {
        interface Shape { int area(); }
        record Circle(int r) implements Shape { public int area() { return 3 * r * r; } }
        record Pair(int a) {}
        static class Helper { static int scale(int n) { return n * 2; } }
        static final int[] TABLE = {10};

        static final Operator1<Integer, Integer> CHILD = Operator.of("child", (Integer n) -> Helper.scale(n));
        static final Operator1<Integer, Integer> PARENT = Operator.of("parent", (Integer n) -> n + TABLE[0]);
        static final Operator1<Integer, Integer> PLAN = Operator.expanding("plan", (Integer n) -> PARENT.apply(CHILD.call(n)));
        static final Operator1<Integer, Shape> MAKE =
            Operator.<Integer, Shape>of("make", r -> { /* log */ return new Circle(r); }).version("1");
        static final Operator1<Shape, Integer> AREA = Operator.of("area", (Shape shape) -> shape.area());
        static final Operator1<Integer, Pair> PAIR = Operator.of("pair", (Integer n) -> new Pair(n)).version("1");
        static final Operator1<Set<String>, String> JOIN = Operator.of("join", (Set<String> all) -> String.join("", all));

        public static void main(String[] args) {
          try (Engine engine = Engine.open(java.nio.file.Path.of(args[0]))) {
            List<Thunk<?>> all = List.of(
                PLAN.call(2), AREA.apply(MAKE.call(1)), PAIR.call(5), JOIN.call(Set.of("d", "a", "c", "b", "e")));
            System.out.println(engine.force(Thunk.<Object>all(all)) + " ran " + engine.stats().executed());
          }
        }
      }
      """;

  @TempDir Path folder;
  private int versions;

  /** Runs the program after each pair of {@code edits} is applied to it, from a new folder. */
  private String run(String... edits) throws Exception {
    String source = PROGRAM;
    for (int i = 0; i < edits.length; i += 2) {
      assertThat(source).contains(edits[i]);
      source = source.replace(edits[i], edits[i + 1]);
    }
    Path classes = folder.resolve("classes" + versions++);
    Jvm.compile(classes, Map.of("Main.java", source));
    return Exit.of(Jvm.java(List.of(classes), "-XX:TieredStopAtLevel=1", "Main", store())).output();
  }

  private String store() {
    return folder.resolve("store").toString();
  }

  @Test
  @Tag("slow")
  void onlyWhatAnEditCanChangeRunsAgain() throws Exception {
    assertThat(run()).isEqualTo("[14, 3, Pair[a=5], abcde] ran 7");
    assertThat(
            run(
                "public static void main",
                "// Hello\n static void other() {}\n public static void main",
                "/* log */",
                "System.err.println(r);"))
        .as("a comment, another method, and logging under a pinned version")
        .isEqualTo("[14, 3, Pair[a=5], abcde] ran 0");
    assertThat(run("n * 2", "n * 3")).as("a helper").isEqualTo("[16, 3, Pair[a=5], abcde] ran 3");
    assertThat(run("n * 2", "n + 2"))
        .as("a child that gives an equal value")
        .isEqualTo("[14, 3, Pair[a=5], abcde] ran 2");
    assertThat(run("{10}", "{20}")).as("a static").isEqualTo("[24, 3, Pair[a=5], abcde] ran 2");
    assertThat(run("3 * r * r", "4 * r * r"))
        .as("code that arrives inside a pinned operator's value")
        .isEqualTo("[14, 4, Pair[a=5], abcde] ran 1");
    assertThat(run("Pair(int a)", "Pair(int a, int b)", "new Pair(n)", "new Pair(n, 0)"))
        .as("a stored record that no longer decodes")
        .isEqualTo("[14, 3, Pair[a=5, b=0], abcde] ran 1");
    assertThat(run()).as("all edits reverted").startsWith("[14, 3, Pair[a=5], abcde] ran");
  }

  @Test
  void aChainThatIsKilledHalfWayResumesThere() throws Exception {
    Process process = Jvm.java(Chain.class.getName(), store(), "50").start();
    try (BufferedReader out = process.inputReader(UTF_8)) {
      assertThat(out.readLine()).isEqualTo("stuck for a while");
    } finally {
      process.destroyForcibly().waitFor();
    }
    assertThat(Exit.of(Jvm.java(Chain.class.getName(), store(), "-1")).output())
        .isEqualTo("100 ran 50");
  }

  static final class Chain {
    public static void main(String[] args) {
      Operator1<Integer, Integer> step = Operator.of("step", Chain::step).version("1");
      stuckAt = Integer.parseInt(args[1]);
      Thunk<Integer> chain = Thunk.value(0);
      for (int i = 0; i < 100; i++) {
        chain = step.apply(chain);
      }
      try (Engine engine = Engine.open(Path.of(args[0]))) {
        System.out.println(engine.force(chain) + " ran " + engine.stats().executed());
      }
    }

    private static int stuckAt;

    /** Work that finished over a second ago must survive a kill. */
    private static int step(int n) throws InterruptedException {
      if (n == stuckAt) {
        Thread.sleep(1_500);
        System.out.println("stuck for a while");
        Thread.sleep(Long.MAX_VALUE);
      }
      return n + 1;
    }
  }

  @Test
  void aMethodThatOnlyReflectionCallsGivesNoStaleResult() throws Exception {
    String source =
        """
        import dev.thunkgraph.graph.*;
        import dev.thunkgraph.strategies.*;
        import java.nio.file.*;

        public class Main {
          public static class Notes { public String show() throws Exception { return Files.readString(Path.of("notes")); } }
          public static class Motto { public String show() { return String.format("%.1f", 0.5); } }
          public static class Guest { public String show() { return System.getProperty("guest"); } }

          public static void main(String[] args) throws Exception {
            var show = Operator.of("show", (Object it) -> it.getClass().getMethod("show").invoke(it));
            var exists = Operator.of("exists", (Object it) -> it != null);
            java.util.Locale.setDefault(java.util.Locale.UK);
            try (Engine engine = Engine.inMemory()) {
              for (String text : new String[] {"old", "new"}) {
                Files.writeString(Path.of("notes"), text);
                System.out.print(engine.force(show.call(new Notes())) + " ");
                engine.force(show.call(new Motto()));
                engine.force(exists.call(new Notes()));
              }
              for (String guest : new String[] {"Ann", "Bob"}) {
                System.setProperty("guest", guest);
                System.out.print(engine.force(show.call(new Guest())) + " ");
              }
              java.util.Locale.setDefault(java.util.Locale.GERMANY);
              System.out.print(engine.force(show.call(new Motto())) + " ");
              System.out.print(engine.stats().executed());
            }
          }
        }
        """;
    Jvm.compile(folder.resolve("classes"), Map.of("Main.java", source));

    // Reflection would find the records of the other tests, some of which read the world.
    String classPath =
        System.getProperty("java.class.path").replaceAll("test-classes|testing", "none");
    ProcessBuilder java =
        Jvm.java(
            List.of(),
            "-cp",
            "classes" + File.pathSeparator + classPath,
            "-XX:TieredStopAtLevel=1",
            "Main");

    assertThat(Exit.of(java.directory(folder.toFile())).output())
        .isEqualTo("old new Ann Bob 0,5 7");
  }
}
