package dev.thunkgraph.cli;

import static dev.thunkgraph.cli.SampleStore.thunk;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.testing.Exit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Harms each file of a {@link SampleStore} in each way, and then runs, collects or repairs, twice.
 * It takes 24 cases, times {@code thunkgraph.scale}, evenly from all of them.
 */
@Tag("slow")
@Timeout(value = 1, unit = TimeUnit.HOURS)
class DamageMatrixTest {
  private static final int CASES = 24;
  private static final int PAGE = 4096;
  private static final String ADVICE = "thunk verify --repair";
  private static final List<String> JOBS = List.of("run", "gc", "verify --repair");

  /** A way to harm a file, at a share of its length. */
  private record Harm(String kind, double place) {
    void apply(Path file) throws IOException {
      byte[] bytes = Files.readAllBytes(file);
      int at = (int) (place * (bytes.length - 1));
      // It may be a link to the sample's own.
      Files.delete(file);
      switch (kind) {
        case "deleted" -> {
          return;
        }
        case "cut" -> bytes = Arrays.copyOf(bytes, at);
        case "byte" -> bytes[at] ^= 0x21;
        default ->
            Arrays.fill(
                bytes, at / PAGE * PAGE, Math.min(bytes.length, at / PAGE * PAGE + PAGE), (byte) 0);
      }
      Files.write(file, bytes);
    }
  }

  private record Case(Path file, Harm harm, String job) {}

  @TempDir Path folder;

  @Test
  void everyPinIsWholeOrNamedAndEveryAnswerIsRight() throws IOException {
    SampleStore sample = new SampleStore(folder);
    assertThat(sample.pins).hasSize(12);
    assertThat(thunk(sample.store, "verify").output()).endsWith("all sound");
    List<Case> all = new ArrayList<>();
    for (Path file : files(sample.store)) {
      for (Harm harm : harms(Files.size(file))) {
        JOBS.forEach(job -> all.add(new Case(sample.store.relativize(file), harm, job)));
      }
    }
    int count = Math.min(all.size(), CASES * Integer.getInteger("thunkgraph.scale", 1));
    List<String> failures = new ArrayList<>();
    for (int number = 0; number < count; number++) {
      int first = (int) ((long) number * all.size() / count);
      int next = (int) ((number + 1L) * all.size() / count);
      Case chosen = all.get(first + new SplittableRandom(number).nextInt(next - first));
      Path store = SampleStore.copy(sample.store, folder.resolve("harmed"));
      try {
        check(sample, store, chosen);
      } catch (AssertionError | RuntimeException e) {
        failures.add(chosen + ": " + e);
        System.out.println("damage matrix: case " + number + " fails: " + chosen + ": " + e);
      }
      Removal.delete(store);
    }
    System.out.println("damage matrix: " + count + " of " + all.size() + " cases");
    assertThat(failures).isEmpty();
  }

  /** The reader meets the damage only in looking for the run, and its salvage drops the race. */
  @Test
  void aPinnedWinnerIsReadByNameThoughTheRecordOfItsRunIsDamaged() throws IOException {
    Path store = folder.resolve("store");
    String filler = "x".repeat(2 * PAGE);
    Operator1<String, String> echo = Operator.of("echo", (String text) -> text).version("1");
    try (Engine engine = Engine.open(store)) {
      // It fills the table's first block, so that the record stands in another.
      engine.content().putText(filler);
      engine.force(Thunk.any(List.of(echo.call("won"))).named("the race"));
    }
    thunk(store, "pin", "the race", "--name", "kept").output();
    for (Path file : files(store.resolve("db"))) {
      int at = Files.readString(file, ISO_8859_1).indexOf(filler);
      if (at >= 0) {
        new Harm("byte", (at + filler.length() + 80.0) / Files.size(file)).apply(file);
      }
    }

    try (Store reader = Store.openReadOnly(store)) {
      assertThat(SampleStore.read(reader, "kept").orElseThrow().value().get()).isEqualTo("won");
    }
    assertThat(thunk(store, "verify").out()).contains("run:1 is damaged");
  }

  private static List<Harm> harms(long size) {
    List<Harm> harms = new ArrayList<>(List.of(new Harm("deleted", 0)));
    if (size > 0) {
      Stream.of(0.0, 0.3, 0.8, 1.0).forEach(place -> harms.add(new Harm("cut", place)));
      Stream.of(0.0, 0.45, 1.0).forEach(place -> harms.add(new Harm("byte", place)));
      harms.add(new Harm("page", 0));
    }
    if (size > PAGE) {
      Stream.of(0.1, 0.9, 0.99).forEach(place -> harms.add(new Harm("byte", place)));
      Stream.of(0.6, 1.0).forEach(place -> harms.add(new Harm("page", place)));
    }
    return harms;
  }

  private void check(SampleStore sample, Path store, Case harmed) throws IOException {
    harmed.harm.apply(store.resolve(harmed.file));
    Map<String, Set<Long>> intact = new TreeMap<>();
    for (String name : brokenPins(sample, store)) {
      SampleStore.Kept kept = sample.pins.get(name);
      Set<Long> marks = new HashSet<>(kept.samples());
      marks.addAll(kept.hashes());
      assertThat(sample.search.find(marks, List.of(sample.store.resolve(harmed.file))))
          .as("the harmed file holds bytes of the broken pin %s", name)
          .isNotEmpty();
      intact.put(name, sample.search.find(kept.samples(), files(store)));
    }
    for (int round = 0; round < 2; round++) {
      Exit exit =
          switch (harmed.job) {
            case "run" -> run(sample, store);
            case "gc" -> thunk(store, "gc", "--max-size", "0");
            default -> thunk(store, "verify", "--repair");
          };
      if (harmed.job.startsWith("verify")) {
        assertThat(exit.code()).as("%s", exit).isEqualTo(intact.isEmpty() ? 0 : 1);
      } else if (exit.code() != 0) {
        assertThat(exit.err()).contains(ADVICE).doesNotContain("\tat ");
      }
    }
    assertPins(sample, store, intact);
    thunk(store, "verify", "--repair");
    run(sample, store).output();
    Exit gc = thunk(store, "gc", "--max-size", "0");
    // The run may have made a pinned result again.
    boolean areWhole = assertPins(sample, store, intact);
    assertThat(gc.code() == 0).as("%s", gc).isEqualTo(areWhole);
    assertThat(thunk(store, "verify").code()).isEqualTo(areWhole ? 0 : 1);
  }

  private static Exit run(SampleStore sample, Path store) throws IOException {
    try {
      sample.force(store);
    } catch (RuntimeException e) {
      assertThat(e).hasStackTraceContaining(ADVICE);
    }
    return sample.run(store);
  }

  /**
   * No more pins are broken than were, and those are named, and have kept all that they had.
   *
   * @return whether all are whole
   */
  private static boolean assertPins(SampleStore sample, Path store, Map<String, Set<Long>> intact)
      throws IOException {
    Set<String> broken = brokenPins(sample, store);
    assertThat(intact.keySet()).containsAll(broken);
    String report = broken.isEmpty() ? "" : thunk(store, "verify").out();
    for (String name : broken) {
      assertThat(report).contains("pin " + name + " needs");
      assertThat(sample.search.find(intact.get(name), files(store)).size())
          .as("intact samples of pin %s", name)
          .isEqualTo(intact.get(name).size());
    }
    return broken.isEmpty();
  }

  private static Set<String> brokenPins(SampleStore sample, Path folder) {
    Set<String> broken = new TreeSet<>();
    try (Store store = Store.openReadOnly(folder)) {
      assertThat(store.pins().all().keySet()).isEqualTo(sample.pins.keySet());
      sample.pins.forEach(
          (name, kept) ->
              SampleStore.read(store, name)
                  .ifPresentOrElse(
                      read -> assertThat(read.value()).isEqualTo(kept.value()),
                      () -> broken.add(name)));
    }
    return broken;
  }

  private static List<Path> files(Path store) throws IOException {
    try (Stream<Path> paths = Files.walk(store)) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
