package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Outside;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import java.io.File;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an engine holds. A scale of 20 gives 2,000 results of 5 MB. */
class MemoryTest {
  private static final int RESULTS = 100 * Integer.getInteger("thunkgraph.scale", 1);
  private static final int SIZE = 5_000_000;
  private static final long CAP = 50 << 20;

  static final Operator2<Integer, Integer, byte[]> BYTES = Operator.of("bytes", MemoryTest::bytes);
  static final Operator1<byte[], Long> LENGTH =
      Operator.of("length", (byte[] b) -> (long) b.length);
  static final Operator2<byte[], byte[], Long> BOTH =
      Operator.of("both", (byte[] a, byte[] b) -> (a.length + b.length) / 2L);
  static final Operator1<Integer, Blob> BLOB =
      Operator.of("blob", (Integer seed) -> Content.current().put(bytes(seed, SIZE)));
  static final Operator1<Blob, Long> READ =
      Operator.of("read", (Blob blob) -> (long) Content.current().read(blob).length);

  @TempDir Path store;

  static byte[] bytes(int seed, int size) {
    byte[] bytes = new byte[size];
    bytes[0] = (byte) (seed >> 8);
    bytes[1] = (byte) seed;
    return bytes;
  }

  private String output(String heap, Class<?> main, String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(List.of("-Xmx" + heap, main.getName(), store.toString()));
    command.addAll(List.of(arguments));
    return Exit.of(Jvm.java(command.toArray(String[]::new))).output().strip();
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(
      strings = {
        "disk short-circuiting single",
        "memory bottom-up single",
        "memory short-circuiting pairs"
      })
  void largeResultsAreConsumedAsTheyAreMade(String how) throws Exception {
    assertThat(output("256m", Fan.class, (how + " " + RESULTS).split(" ", -1)))
        .isEqualTo("" + (long) RESULTS * SIZE);
  }

  static final class Fan {
    public static void main(String[] args) {
      Engine.Builder builder = Engine.builder().threads(2).strategy(Strategy.named(args[2]));
      IntFunction<Thunk<Long>> part =
          args[3].equals("pairs")
              ? i -> BOTH.apply(BYTES.call(2 * i, SIZE), BYTES.priority(-1).call(2 * i + 1, SIZE))
              : i -> LENGTH.apply(BYTES.call(i, SIZE));
      try (Engine engine =
          (args[1].equals("disk") ? builder.store(Path.of(args[0])) : builder).build()) {
        System.out.println(sum(engine, Integer.parseInt(args[4]), part));
      }
    }
  }

  @Test
  @Tag("slow")
  void largeArgumentsDoNotPileUpBehindASlowListener() throws Exception {
    assertThat(output("128m", Loop.class)).isEqualTo("" + SIZE / 5);
  }

  static final class Loop {
    static final Operator2<Integer, byte[], Integer> NEXT = Operator.expanding("next", Loop::next);

    static Thunk<Integer> next(int left, byte[] state) {
      return left == 0 ? Thunk.value(state.length) : NEXT.call(left - 1, bytes(left, SIZE / 5));
    }

    public static void main(String[] args) {
      Listener slow =
          new Listener() {
            private boolean isFirst = true;

            @Override
            public void started(ComputationId id, Application<?> thunk) {
              if (isFirst) {
                isFirst = false;
                Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(2));
              }
            }
          };
      try (Engine engine = Engine.builder().listener(slow).threads(1).build()) {
        System.out.println(engine.force(NEXT.call(300, new byte[0])));
      }
    }
  }

  /** No result fits, so one that is wanted again after it has been consumed must be made again. */
  @Test
  void sharedWorkIsNotRepeatedForEveryPathWhenNoResultFits() {
    Operator2<byte[], byte[], byte[]> next =
        Operator.of("next", (byte[] a, byte[] b) -> bytes(a[1] + 1, b.length));
    int steps = 24;
    Thunk<byte[]> older = BYTES.call(0, 100_000);
    Thunk<byte[]> newer = BYTES.call(1, 100_000);
    for (int i = 0; i < steps; i++) {
      Thunk<byte[]> newest = next.apply(newer, older);
      older = newer;
      newer = newest;
    }

    try (Engine engine = Engine.builder().maxSize(10_000).threads(1).build()) {
      assertThat(engine.force(newer)[1]).isEqualTo((byte) (steps + 1));
      assertThat(engine.stats().executed()).isLessThan((long) steps * steps);
    }
  }

  private static long sum(Engine engine, int count, IntFunction<Thunk<Long>> part) {
    return engine.force(
        ScaleTest.SUM.apply(Thunk.all(IntStream.range(0, count).mapToObj(part).toList())));
  }

  @Test
  @Tag("slow")
  void blobsUnderACapLeaveTheStoreUnderTwiceThat() throws Exception {
    String[] printed = output("256m", Blobs.class, "" + RESULTS).split(" ", -1);
    assertThat(printed[0]).isEqualTo("" + (long) RESULTS * SIZE);
    assertThat(Long.parseLong(printed[1])).isBetween(CAP / 4, 2 * CAP);
  }

  static final class Blobs {
    public static void main(String[] args) {
      AtomicLong peak = new AtomicLong();
      Operator1<Long, Long> measure =
          Operator.of(
                  "measure",
                  (Long n) -> n + 0 * peak.accumulateAndGet(sizeOf(new File(args[0])), Math::max))
              .version("1");
      Operator2<Integer, Long, Long> tag = Operator.of("tag", (Integer i, Long n) -> n + i);
      Operator2<Integer, Long, Long> untag = Operator.of("untag", (Integer i, Long n) -> n - i);
      try (Engine engine =
          Engine.builder().store(Path.of(args[0])).maxSize(CAP).threads(2).build()) {
        IntFunction<Thunk<Long>> part =
            i ->
                untag.apply(
                    Thunk.value(i),
                    measure.apply(tag.apply(Thunk.value(i), READ.apply(BLOB.call(i)))));
        System.out.println(sum(engine, Integer.parseInt(args[1]), part) + " " + peak);
      }
    }

    private static long sizeOf(File file) {
      File[] inner = file.listFiles();
      return inner == null ? file.length() : Stream.of(inner).mapToLong(Blobs::sizeOf).sum();
    }
  }

  static final AtomicLong STEPS = new AtomicLong();
  static final Asking<Integer, Integer> STEP =
      Operator.asking("step", MemoryTest::step).version("1");

  static int step(Context context, int n) {
    int below = n <= 1 ? 0 : context.get(STEP, n - 1);
    STEPS.incrementAndGet();
    return below + 1;
  }

  @Test
  void aBatchThatDoesNotFitRunsEachQuestionOnce() {
    int count = 5000;
    Asking<Integer, Integer> all =
        Operator.asking(
                "all",
                (Context context, Integer n) ->
                    context
                        .getAll(STEP, IntStream.range(0, n).mapToObj(i -> n - i).toList())
                        .size())
            .version("1");
    try (Engine engine = Engine.builder().maxSize(100_000).threads(1).build()) {
      Tree nothing = engine.content().putTree(Map.of());
      // This fills the room, and shows that steps are cheap.
      engine.force(
          Thunk.all(IntStream.range(-count, 0).mapToObj(n -> STEP.call(nothing, n)).toList()));
      STEPS.set(0);
      assertThat(engine.force(all.call(nothing, count))).isEqualTo(count);
    }
    assertThat(STEPS).hasValue(count);
  }

  @Test
  void anEngineInMemoryForgetsWhatNoRecentRootUsed() {
    Runs runs = new Runs();
    Operator1<Integer, byte[]> make =
        Operator.of("make", (Integer seed) -> runs.note("make " + seed, bytes(seed, 100_000)))
            .version("1");
    try (Engine engine = Engine.builder().maxSize(4 << 20).build()) {
      for (int seed = 1; seed <= 100; seed++) {
        engine.force(make.call(0));
        engine.force(make.call(seed));
      }
      assertThat(runs.take()).hasSize(101);
      Stream.of(0, 100, 1).map(make::call).forEach(engine::force);
      assertThat(runs.take()).containsExactly("make 1");
    }
  }

  @Test
  @Tag("slow")
  void anEngineInMemoryWithACapLetsGoOfBlobsToo() throws Exception {
    assertThat(output("128m", BlobsInMemory.class)).isEqualTo("" + 100L * SIZE);
  }

  static final class BlobsInMemory {
    public static void main(String[] args) {
      try (Engine engine = Engine.builder().maxSize(CAP).threads(2).build()) {
        System.out.println(sum(engine, 100, i -> READ.apply(BLOB.call(i))));
      }
    }
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource({"force, memory", "force, disk", "submit, memory", "submit, disk"})
  void whenTheHeapFillsTheCallerIsTold(String call, String place) throws Exception {
    assertThat(output("48m", Endless.class, call, place)).isEqualTo("true");
  }

  /** Each level waits for the next, so the graph itself fills the heap. */
  static final class Endless {
    static final Operator1<Long, Long> DEEPER = Operator.expanding("deeper", Endless::deeper);

    /** The heap may stay full for a moment after the caller is told, and printing needs some. */
    static final AtomicReference<byte[]> SPARE = new AtomicReference<>();

    static Thunk<Long> deeper(Long n) {
      return ScaleTest.ADD.apply(DEEPER.call(n + 1), Thunk.value(1L));
    }

    public static void main(String[] args) {
      SPARE.set(new byte[4 << 20]);
      Engine.Builder builder = Engine.builder();
      Throwable thrown =
          attempt(args[2].equals("disk") ? builder.store(Path.of(args[0])) : builder, args[1]);
      SPARE.set(null);
      // A class whose initialiser has met the full heap, on any thread, stays unusable in this JVM.
      System.out.println(
          thrown instanceof NoClassDefFoundError
              || Throwables.getRootCause(thrown) instanceof OutOfMemoryError);
    }

    private static Throwable attempt(Engine.Builder builder, String call) {
      try (Engine engine = builder.build()) {
        Thunk<Long> root = DEEPER.call(0L);
        Long value =
            call.equals("force") ? engine.force(root) : engine.submit(root).future().join();
        return new AssertionError(value);
      } catch (RuntimeException | OutOfMemoryError | NoClassDefFoundError e) {
        return e;
      }
    }
  }

  @Test
  @Tag("slow")
  void neitherALoopThatReadsTheWorldNorSlowExpansionsPileUp() throws Exception {
    assertThat(output("48m", Loops.class).lines()).containsExactly("0", "0", "2000");
  }

  static final class Loops {
    static final Operator1<Long, Long> POLL = Operator.expanding("poll", Loops::poll).uncached();
    static final Operator1<Long, Long> WATCH = Operator.expanding("watch", Loops::watch);
    static final Operator1<Integer, Long> PLAN = Operator.expanding("plan", Loops::plan);

    static Thunk<Long> poll(Long left) {
      return left == 0 ? Thunk.value(left) : POLL.call(left - 1);
    }

    static Thunk<Long> watch(Long left) {
      return Outside.variable("PATH").isEmpty() || left == 0
          ? Thunk.value(left)
          : WATCH.call(left - 1);
    }

    static Thunk<Long> plan(Integer seed) throws InterruptedException {
      Thread.sleep(5);
      return LENGTH.call(bytes(seed, 20_000));
    }

    public static void main(String[] args) {
      try (Engine engine = Engine.builder().threads(16).build()) {
        System.out.println(engine.force(POLL.call(300_000L)));
        System.out.println(engine.force(WATCH.call(300_000L)));
        long sum = 0;
        for (int round = 0; round < 40; round++) {
          int from = 50 * round;
          sum += sum(engine, 50, i -> PLAN.call(from + i));
        }
        System.out.println(sum / 20_000);
      }
    }
  }

  @NotInput private static volatile WeakReference<String> lastText = new WeakReference<>(null);

  @Test
  void aVeryLargeResultIsLetGoOnceStoredAndIsReadBackWhenNeeded() {
    Thunk<String> text =
        Operator.of(
                "text",
                (Integer n) -> {
                  String made = "a".repeat(n);
                  lastText = new WeakReference<>(made);
                  return made;
                })
            .call(2 << 20);
    Operator2<String, Integer, Integer> plus =
        Operator.of("plus", (String all, Integer n) -> all.length() + n);
    try (Engine engine = Engine.open(store)) {
      engine.force(plus.apply(text, Thunk.value(0)));
      int others = 0;
      for (; lastText.get() != null && others < 100; others++) {
        engine.force(plus.call("", others));
        System.gc();
      }

      assertThat(lastText.refersTo(null)).isTrue();
      assertThat(engine.force(plus.apply(text, Thunk.value(1)))).isEqualTo((2 << 20) + 1);
      assertThat(engine.stats().executed()).isEqualTo(3 + others);
    }
  }
}
