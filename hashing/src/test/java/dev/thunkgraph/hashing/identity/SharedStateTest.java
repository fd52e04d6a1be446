package dev.thunkgraph.hashing.identity;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.state.Composite;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.h2.jdbcx.JdbcDataSource;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** State that several operators hold is hashed once, and again whenever it has changed. */
class SharedStateTest {
  private static final int LARGE = 500;
  private static final Map<Integer, Integer> RECENT = new LinkedHashMap<>(16, 0.75f, true);

  /** Counts how often it is hashed. */
  private record Probe(AtomicInteger visits) implements Composite {
    @Override
    public List<?> members() {
      visits.incrementAndGet();
      return List.of();
    }
  }

  private static final class Item {
    int price;
    int weight;
  }

  private static <T> Map<Integer, T> table(IntFunction<T> values) {
    Map<Integer, T> table = new HashMap<>();
    for (int key = 0; key < LARGE; key++) {
      table.put(key, values.apply(key));
    }
    return table;
  }

  private static Fingerprint holding(Object state) {
    return Fingerprints.of(Op.of(x -> state));
  }

  @Test
  void aLargeContainerIsHashedOnceForAllWhoHoldIt() {
    Probe probe = new Probe(new AtomicInteger());
    Map<Integer, Object> table = table(key -> key == 0 ? probe : key);
    List<Fingerprint> all = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      all.add(holding(List.of(i, table)));
    }

    assertThat(probe.visits).hasValue(1);
    assertThat(all).doesNotHaveDuplicates().allMatch(Fingerprint::isCurrent);
    assertThat(all.get(19)).isEqualTo(holding(List.of(19, new HashMap<>(table))));

    table.put(1, "other");
    assertThat(all).noneMatch(Fingerprint::isCurrent);
  }

  @Test
  void aChangeAtAnyDepthIsSeenAndNamedForEachHolder() {
    Map<Integer, List<Item>> table = table(key -> new ArrayList<>(List.of(new Item())));
    int first = table.size();
    Op op = Op.of(x -> table.get(x).get(0).price);
    Fingerprint before = Fingerprints.of(op);
    Fingerprint other = Fingerprints.of(Op.of(x -> first + table.get(x).get(0).price));

    table.get(7).get(0).price = 1;

    assertThat(before.changedState()).contains("captured 0 > price");
    assertThat(other.changedState()).contains("captured 1 > price");
    assertThat(Fingerprints.of(op)).isNotEqualTo(before);
  }

  @Test
  void anOperatorThatReadsOtherFieldsHasAnImageOfItsOwn() {
    Map<Integer, Item> table = table(key -> new Item());
    Op prices = Op.of(x -> table.get(x).price);
    Op weights = Op.of(x -> table.get(x).weight);
    Fingerprint ofPrices = Fingerprints.of(prices);
    Fingerprint ofWeights = Fingerprints.of(weights);

    table.get(7).weight = 1;

    assertThat(Fingerprints.of(prices)).isEqualTo(ofPrices);
    assertThat(Fingerprints.of(weights)).isNotEqualTo(ofWeights);
  }

  @Test
  void anObjectThatWasMetBeforeItsContainerIsStillWatched() {
    StringBuilder shared = new StringBuilder("a");
    Map<Integer, Object> table = table(key -> key == 0 ? shared : key);
    Fingerprint both = holding(List.of(shared, table));
    Fingerprint alone = holding(table);

    shared.append("b");

    assertThat(List.of(both, alone)).noneMatch(Fingerprint::isCurrent);
    assertThat(holding(table)).isNotEqualTo(alone);
  }

  @Test
  void aCycleHasOneIdentityWhoeverHasMetItBefore() {
    List<Fingerprint> found = new ArrayList<>();
    for (boolean wasMet : List.of(true, false)) {
      Map<Integer, Object> ring = table(key -> key);
      ring.put(0, List.of(ring));
      Fingerprint earlier = holding(wasMet ? ring : 0);
      found.add(holding(List.of(ring)));
      assertThat(earlier.isCurrent()).isTrue();
    }

    assertThat(found.get(0)).isEqualTo(found.get(1));
  }

  @Test
  void nothingKeepsAContainerThatHasBeenHashed() {
    WeakReference<Object> table = hashedTable();
    for (int tries = 0; tries < 20 && !table.refersTo(null); tries++) {
      System.gc();
    }

    assertThat(table.get()).isNull();
  }

  private static WeakReference<Object> hashedTable() {
    Map<Integer, Item> table = table(key -> new Item());
    assertThat(holding(table).isSettled()).isFalse();
    return new WeakReference<>(table);
  }

  private static int recentSquare(int x) {
    return RECENT.computeIfAbsent(x, y -> y * y);
  }

  @Test
  void aCheckLeavesAMemoInTheOrderOfItsUse() {
    recentSquare(1);
    recentSquare(2);
    Fingerprint before = Fingerprints.of(Op.of(SharedStateTest::recentSquare));
    recentSquare(3);
    recentSquare(1);

    assertThat(before.changedState()).isEmpty();
    assertThat(RECENT.keySet()).containsExactly(2, 3, 1);

    RECENT.clear();
    assertThat(before.changedState()).isPresent();
  }

  @Test
  void aDataSourceThatIsGivenAnotherAddressHasChanged() {
    JdbcDataSource source = new JdbcDataSource();
    source.setURL("jdbc:h2:mem:a");
    Fingerprint before = Fingerprints.of(Op.of(x -> source.getConnection()).version("1"));
    assertThat(before.isCurrent()).isTrue();

    source.setURL("jdbc:h2:mem:b");

    assertThat(before.isSettled()).isFalse();
    assertThat(before.isCurrent()).isFalse();
  }

  private static final Map<Integer, Integer> PRICES = new HashMap<>();

  @Test
  void anEntryThatAnotherOperatorAddsToAMemoIsAChange() throws Exception {
    Op.Fn discount = x -> PRICES.put(x, 0);
    Fingerprint before = Fingerprints.of(Op.of(x -> PRICES.computeIfAbsent(x, y -> 10 * y)));

    Object unused = discount.apply(1);

    assertThat(before.changedState()).contains("SharedStateTest.PRICES");
  }

  private static final class Discount {
    static @Nullable Integer percent;

    static int percent() {
      if (percent == null) {
        percent = 5;
      }
      return percent;
    }
  }

  @Test
  void anotherClassThatAssignsALazyFieldDoesNotInitialiseIt() {
    Fingerprint before = Fingerprints.of(Op.of(x -> x * Discount.percent()));

    Discount.percent = 50;

    assertThat(before.changedState()).contains("SharedStateTest.Discount.percent");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "static final Map<Integer, Integer> M = new HashMap<>(); static int of(int x) { return M.computeIfAbsent(x, y -> y * rate); } Object price(int x) { return of(x); }",
        "final Map<Integer, Integer> memo = new HashMap<>(); Object price(int x) { return memo.computeIfAbsent(x, y -> y * rate); }",
        "final com.google.common.cache.Cache<Integer, Integer> memo = com.google.common.cache.CacheBuilder.newBuilder().build(); Object price(int x) throws Exception { return memo.get(x, () -> x * rate); }"
      })
  void aMemoCountsByItsEntriesOnceTheStateBehindThemHasChanged(String memo, @TempDir Path folder)
      throws Exception {
    Path classes =
        Programs.compile(
            folder,
            memo
                + "public static int rate = 1; static void set(int n) { rate = n; } static final Op OP = Op.of(new Main()::price);");
    Class<?> used = Programs.load(classes);
    Op op = (Op) Programs.subject(used);
    Fingerprint first = Fingerprints.of(op);
    ((Op.Fn) op.body()).apply(7);
    assertThat(Fingerprints.of(op)).isEqualTo(first);

    Class<?> fresh = Programs.load(classes);
    used.getField("rate").set(null, 2);
    fresh.getField("rate").set(null, 2);

    assertThat(((Op.Fn) op.body()).apply(7)).isEqualTo(7);
    assertThat(Fingerprints.of(op)).isNotEqualTo(Fingerprints.of((Op) Programs.subject(fresh)));
  }

  private static final Map<String, Integer> STOCK = new HashMap<>(Map.of("a", 1));
  private static final Map<String, Integer> RATES = new HashMap<>(Map.of("a", 1));

  private static Set<String> inStock() {
    return STOCK.keySet();
  }

  @Test
  void aChangeThroughAViewIsSeen() {
    Fingerprint stock = Fingerprints.of(Op.of(x -> STOCK.size()));
    Fingerprint rates = Fingerprints.of(Op.of(x -> RATES.get("a")));

    inStock().remove("a");
    RATES.entrySet().forEach(rate -> rate.setValue(2));

    assertThat(List.of(stock, rates)).noneMatch(Fingerprint::isCurrent);
  }

  @JsonProperty private static int option;

  @Test
  void aStaticThatALibraryAssignsIsNoConstant() throws Exception {
    Fingerprint before = Fingerprints.of(Op.of(x -> x * option));

    SharedStateTest.class.getDeclaredField("option").set(null, 2);

    assertThat(before.isCurrent()).isFalse();
  }

  private static final class HalfInitialised {
    static int scale = 1;
    static final Fingerprint EARLY = Fingerprints.of(Op.of(x -> x * scale));

    static {
      scale = 2;
    }
  }

  @Test
  void whatAnInitialiserGoesOnToAssignIsNotTakenForAConstant() {
    assertThat(HalfInitialised.EARLY.isCurrent()).isFalse();
  }

  @Test
  void aResourceOfAnotherLoaderIsPartOfTheWorld() throws Exception {
    try (URLClassLoader plugins = new URLClassLoader(new URL[0])) {
      assertThat(readingFrom(plugins).whyUncached().orElseThrow()).contains("a class loader");
      assertThat(readingFrom(getClass().getClassLoader()).whyUncached()).isEmpty();
    }
  }

  private static Fingerprint readingFrom(ClassLoader loader) {
    return Fingerprints.of(Op.of(x -> loader.getResourceAsStream("rates.txt").read()));
  }

  @Test
  void aFolderThatIsReadAsAResourceCountsByItsNames(@TempDir Path folder) throws Exception {
    Path classes =
        Programs.compile(
            folder,
            "static final Op OP = Op.of(x -> Main.class.getResource(\"/pages\").openStream().readAllBytes());");
    Path pages = Files.createDirectory(classes.resolve("pages"));
    Fingerprint before = Programs.fingerprint(classes);

    Files.createFile(pages.resolve("new.md"));

    assertThat(before.whyUncached()).isEmpty();
    assertThat(before.isCurrent()).isFalse();
    assertThat(Programs.fingerprint(classes)).isNotEqualTo(before);
  }
}
