package dev.thunkgraph.strategies;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Outside;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Operators that read the world or state that changes give what direct calls would. */
class ChangingStateTest {
  private static int next;
  private static int offset;

  @TempDir Path folder;

  private static final class Rates {
    private final Map<Integer, Integer> table = new HashMap<>();
    private final Semaphore entered = new Semaphore(0);
    private final Semaphore mayRead = new Semaphore(0);
    private final Operator1<Integer, Integer> price = Operator.of("price", this::price);

    Rates(int size) {
      IntStream.range(0, size).forEach(key -> table.put(key, 7));
    }

    private int price(int amount) throws InterruptedException {
      entered.release();
      mayRead.acquire();
      return amount * table.get(0);
    }
  }

  private static final class Greeter {
    private final String path;
    private final Map<String, String> texts = new HashMap<>();
    private @Nullable String text;

    Greeter(String path) {
      this.path = path;
    }

    String byField(int n) throws IOException {
      if (text == null) {
        text = new String(Outside.read(Path.of(path)).orElseThrow(), UTF_8);
      }
      return text + n;
    }

    String byTable(int n) throws IOException {
      String found = texts.get(path);
      if (found == null) {
        found = new String(Outside.read(Path.of(path)).orElseThrow(), UTF_8);
        texts.put(path, found);
      }
      return found + n;
    }
  }

  private interface Source {
    String text() throws IOException;
  }

  private record FileSource(String path) implements Source {
    @Override
    public String text() throws IOException {
      return Files.readString(Path.of(path));
    }
  }

  private Engine open(boolean onDisk) {
    return onDisk ? Engine.open(folder.resolve("store")) : Engine.inMemory();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFileIsReadForEachRootAndWhatTakesItIsCutOff(boolean onDisk) throws Exception {
    Path file = Files.writeString(folder.resolve("a"), "one");
    Operator1<String, String> read =
        Operator.of("read", (String path) -> Files.readString(Path.of(path)));
    Thunk<Integer> length = Operator.of("length", String::length).apply(read.call(file.toString()));
    try (Engine engine = open(onDisk)) {
      assertThat(engine.force(length)).isEqualTo(3);
      assertThat(engine.force(length)).isEqualTo(3);
      assertThat(engine.stats().executed()).isEqualTo(3);

      Files.writeString(file, "three");

      assertThat(engine.force(length)).isEqualTo(5);
    }
  }

  @Test
  void pureVouchesForWhatItReadsAndSharesNothingWithItsTwin() throws Exception {
    Path file = Files.writeString(folder.resolve("a"), "one");
    Operator1<String, String> read =
        Operator.of("read", (String path) -> Files.readString(Path.of(path)));
    try (Engine engine = open(true)) {
      assertThat(engine.force(read.pure().call(file.toString()))).isEqualTo("one");
    }
    Files.writeString(file, "two");

    try (Engine engine = open(true)) {
      assertThat(engine.force(read.pure().call(file.toString()))).isEqualTo("one");
      assertThat(engine.force(read.call(file.toString()))).isEqualTo("two");
    }
  }

  @Test
  void anArgumentWhoseMethodReadsAFileMakesTheCallUncached() throws Exception {
    Path file = Files.writeString(folder.resolve("a"), "one");
    Thunk<String> text = Operator.of("text", Source::text).call(new FileSource(file.toString()));
    try (Engine engine = open(true)) {
      assertThat(engine.force(text)).isEqualTo("one");
      Files.writeString(file, "two");

      assertThat(engine.force(text)).isEqualTo("two");
    }
  }

  /** The larger table is looked at once for many runs. */
  @ParameterizedTest
  @CsvSource({"true,1", "false,1", "true,300000", "false,300000"})
  void aChangeDuringARunIsNotKeptUnderTheOldKey(boolean onDisk, int size) throws Exception {
    Rates rates = new Rates(size);
    Thunk<Integer> doubled =
        Operator.of("double", (Integer n) -> 2 * n).apply(rates.price.call(100));
    try (Engine engine = open(onDisk)) {
      Computation<Integer> running = engine.submit(doubled);
      rates.entered.acquire();
      rates.table.put(0, 19);
      rates.mayRead.release(3);
      assertThat(running.future().get()).isEqualTo(3800);
      rates.table.put(0, 7);

      assertThat(engine.force(doubled)).isEqualTo(1400);
    }
    try (Engine engine = open(onDisk)) {
      assertThat(engine.force(doubled)).isEqualTo(1400);
    }
  }

  @Test
  void anOperatorThatCountsIsNeverAnsweredFromTheStore() {
    Thunk<Integer> ticket = Operator.of("ticket", (String who) -> next++).call("a");
    for (int round = 0; round < 2; round++) {
      next = 0;
      try (Engine engine = open(true)) {
        assertThat(List.of(engine.force(ticket), engine.force(ticket))).containsExactly(0, 1);
      }
    }
  }

  @Test
  void anExpansionIsStoredUnderEachStateThatItsCalleeHasHad() {
    Operator1<Integer, Integer> plus = Operator.of("plus", (Integer n) -> n + offset);
    Thunk<Integer> sum = Operator.expanding("plan", (Integer n) -> plus.call(n)).call(10);
    for (long executed : List.of(4L, 0L)) {
      try (Engine engine = open(true)) {
        for (offset = 0; offset < 2; offset++) {
          assertThat(engine.force(sum)).isEqualTo(10 + offset);
        }
        assertThat(engine.stats().executed()).isEqualTo(executed);
      }
    }
  }

  /** The second call makes no read of its own, so nothing would show that its result is stale. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whatIsKeptFromATrackedReadIsNoMereCache(boolean inTable) throws Exception {
    Path file = folder.resolve("a");
    for (String text : List.of("one", "two")) {
      Files.writeString(file, text);
      Greeter greeter = new Greeter(file.toString());
      Operator1<Integer, String> greet =
          inTable ? Operator.of("greet", greeter::byTable) : Operator.of("greet", greeter::byField);
      try (Engine engine = open(true)) {
        Thunk<String> both =
            Operator.expanding("then", (String first) -> greet.call(2)).apply(greet.call(1));

        assertThat(engine.force(both)).isEqualTo(text + 2);
      }
    }
  }

  @Test
  void aLocaleThatIsSetAfterTheFirstUseCounts() {
    Thunk<String> half = Operator.of("format", (Double x) -> String.format("%.1f", x)).call(0.5);
    Locale before = Locale.getDefault(Locale.Category.FORMAT);
    try (Engine engine = open(true)) {
      Locale.setDefault(Locale.Category.FORMAT, Locale.US);
      assertThat(engine.force(half)).isEqualTo("0.5");
      Locale.setDefault(Locale.Category.FORMAT, Locale.GERMANY);
      assertThat(engine.force(half)).isEqualTo("0,5");
      Locale.setDefault(Locale.Category.FORMAT, Locale.US);

      assertThat(engine.force(half)).isEqualTo("0.5");
      assertThat(engine.stats().executed()).isEqualTo(2);
    } finally {
      Locale.setDefault(Locale.Category.FORMAT, before);
    }
  }

  @Test
  void theReasonIsSaidOnceInOneLine() throws Exception {
    Jvm.compile(
        folder.resolve("classes"),
        Map.of(
            "Main.java",
            """
            import dev.thunkgraph.graph.*;
            public class Main {
              static long now(Integer n) { return System.nanoTime(); }
              public static void main(String[] args) {
                var now = Operator.of("now", Main::now);
                try (var engine = dev.thunkgraph.strategies.Engine.inMemory()) {
                  engine.force(now.call(1));
                  engine.force(now.call(2));
                  engine.force(now.uncached().call(3));
                }
              }
            }
            """));

    assertThat(Exit.of(Jvm.java(List.of(folder.resolve("classes")), "Main")).err().lines())
        .singleElement()
        .asString()
        .contains("'now' is not cached", "System.nanoTime in Main.now", "Outside", "pure()");
  }
}
