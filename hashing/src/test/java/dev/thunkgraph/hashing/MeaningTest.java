package dev.thunkgraph.hashing;

import static java.lang.String.CASE_INSENSITIVE_ORDER;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.text.Collator;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What an object means is the same in a value, and in a value that is read from bytes. */
class MeaningTest {
  private static final List<String> WORDS = List.of("pear", "Fig", "apple", "Quince");
  private static final AtomicLong SERIAL = new AtomicLong();

  enum ByLength implements Comparator<String> {
    INSTANCE;

    @Override
    public int compare(String left, String right) {
      return left.length() - right.length();
    }
  }

  record ByLetter(int at) implements Comparator<String> {
    @Override
    public int compare(String left, String right) {
      return left.charAt(at) - right.charAt(at);
    }
  }

  record Version(int number) implements Comparable<Version> {
    @Override
    public int compareTo(Version other) {
      return Integer.compare(other.number, number);
    }
  }

  record Index(SortedMap<String, Integer> pages, NavigableSet<String> words) {}

  record Html(String text, List<String> tags) {
    Html {
      text = text.replace("&", "&amp;");
    }
  }

  record Ticket(long serial, double price, boolean flipped) {
    Ticket {
      serial = SERIAL.incrementAndGet();
      price *= 100;
      flipped = !flipped;
    }
  }

  record Route(List<String> stops) {
    Route {
      stops = new ArrayList<>(stops);
      stops.add(0, "home");
    }
  }

  record Weight(String text) {
    Weight {
      text = text.substring(0, text.indexOf("kg"));
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  record Doubled(int[] numbers) {
    Doubled {
      numbers[0] *= 2;
    }

    @Override
    public String toString() {
      return Arrays.toString(numbers);
    }
  }

  record Tags(Set<String> tags) {
    Tags {
      tags = Set.copyOf(tags);
    }
  }

  /** Has an order, and does not say so. */
  static final class ListSet extends AbstractSet<String> {
    @Override
    public Iterator<String> iterator() {
      return WORDS.iterator();
    }

    @Override
    public int size() {
      return WORDS.size();
    }
  }

  private static <M extends Map<String, Integer>> M filled(M map) {
    WORDS.forEach(word -> map.put(word, word.length()));
    return map;
  }

  private static NavigableMap<String, Integer> sortedBy(Comparator<String> comparator) {
    return filled(new TreeMap<>(comparator));
  }

  private static Optional<Value> reread(Object object) {
    Value value = Value.of(object);
    return Value.fromBytes(value.toBytes())
        .bind(name -> value.classes().stream().filter(t -> t.getName().equals(name)).findAny());
  }

  private static List<Object> copiesOf(Object object) {
    return List.of(Value.of(object).get(), reread(object).orElseThrow().get());
  }

  static Stream<Object> ordered() {
    Map<DayOfWeek, Integer> days = new EnumMap<>(DayOfWeek.class);
    EnumSet.allOf(DayOfWeek.class).forEach(day -> days.put(day, 1));
    return Stream.of(
        filled(new LinkedHashMap<>()),
        filled(new LinkedHashMap<>()).keySet(),
        new LinkedHashSet<>(WORDS),
        new CopyOnWriteArraySet<>(WORDS),
        new ListSet(),
        Collections.unmodifiableSet(new ListSet()),
        Collections.unmodifiableMap(filled(new LinkedHashMap<>())),
        Collections.synchronizedSet(Collections.unmodifiableSet(new LinkedHashSet<>(WORDS))),
        EnumSet.allOf(ChronoField.class),
        Collections.unmodifiableSet(EnumSet.allOf(DayOfWeek.class)),
        days,
        days.keySet(),
        Collections.unmodifiableMap(days),
        new TreeSet<>(List.of(new BigDecimal("9.5"), BigDecimal.TEN, new BigDecimal("2.25"))),
        new TreeSet<>(List.of(LocalDate.of(12345, 1, 1), LocalDate.of(2000, 1, 1))),
        new TreeSet<>(List.of(new Version(1), new Version(3), new Version(2))),
        new TreeSet<>(WORDS).descendingSet(),
        WORDS.stream().collect(toMap(word -> word, String::length, Math::max, LinkedHashMap::new)),
        WORDS.stream().collect(groupingBy(word -> -word.length(), TreeMap::new, counting())),
        List.of(Optional.of(Map.of(new LinkedHashSet<>(WORDS), filled(new LinkedHashMap<>())))),
        new Index(sortedBy(Comparator.reverseOrder()), new TreeSet<>(WORDS)));
  }

  @ParameterizedTest
  @MethodSource("ordered")
  void anOrderIsKept(Object object) {
    for (Object copy : copiesOf(object)) {
      assertThat(copy).hasToString(object.toString());
      assertThat(Value.of(copy)).isEqualTo(Value.of(object));
    }
  }

  static Stream<Map<String, Integer>> sorted() {
    return Stream.of(
        filled(new TreeMap<>()),
        sortedBy(Comparator.naturalOrder()),
        sortedBy(Comparator.reverseOrder()),
        sortedBy(CASE_INSENSITIVE_ORDER),
        sortedBy(CASE_INSENSITIVE_ORDER.reversed()),
        sortedBy(CASE_INSENSITIVE_ORDER).headMap("q"),
        sortedBy(ByLength.INSTANCE),
        sortedBy(new ByLetter(1).reversed()),
        filled(new ConcurrentSkipListMap<>(CASE_INSENSITIVE_ORDER)),
        Collections.unmodifiableMap(sortedBy(CASE_INSENSITIVE_ORDER)),
        Collections.unmodifiableMap(sortedBy(CASE_INSENSITIVE_ORDER).descendingMap()));
  }

  @ParameterizedTest
  @MethodSource("sorted")
  void aComparatorIsKept(Map<String, Integer> map) {
    for (Object each : copiesOf(map)) {
      NavigableMap<?, ?> copy = (NavigableMap<?, ?>) each;
      assertThat(copy).hasToString(map.toString());
      for (String key : List.of("pear", "PEAR", "fig", "lemon")) {
        assertThat(copy.get(key)).as(key).isEqualTo(map.get(key));
      }
      if (map instanceof NavigableMap<String, Integer> original) {
        assertThat(copy.comparator()).isEqualTo(original.comparator());
      }
      assertThatThrownBy(copy::clear).isInstanceOf(UnsupportedOperationException.class);
    }
    assertThat(Value.fromBytes(Value.of(map).toBytes()).toString()).contains("\"pear\": 4");
  }

  @Test
  void whatAnOperatorCanTellApartHasAnEncodingOfItsOwn() {
    Stream<Object> objects =
        Stream.of(
            new LinkedHashSet<>(List.of("a", "b")),
            new LinkedHashSet<>(List.of("b", "a")),
            new TreeSet<>(List.of("a", "b")),
            new TreeSet<>(),
            new TreeSet<>(CASE_INSENSITIVE_ORDER),
            new TreeSet<>(new ByLetter(0)),
            new TreeSet<>(new ByLetter(1)));
    assertThat(objects.map(Value::of)).doesNotHaveDuplicates();
    assertThat(Value.of(sortedBy(ByLength.INSTANCE)).classes()).containsExactly(ByLength.class);
  }

  @Test
  void whatPromisesNoOrderHasOneEncoding() {
    Map<String, Integer> hashed = filled(new HashMap<>());
    Stream<Object> maps =
        Stream.of(
            filled(new HashMap<>(1024)),
            filled(new ConcurrentHashMap<>()),
            Map.copyOf(hashed),
            Collections.unmodifiableMap(hashed),
            Collections.unmodifiableMap(Map.copyOf(hashed)),
            WORDS.stream().collect(toMap(word -> word, String::length)),
            new LinkedHashMap<>(new TreeMap<>(hashed)));
    assertThat(maps.map(Value::of)).containsOnly(Value.of(hashed));
    Stream<Object> sets =
        Stream.of(
            Set.copyOf(WORDS),
            hashed.keySet(),
            Map.copyOf(hashed).keySet(),
            Collections.unmodifiableSet(Set.copyOf(WORDS)));
    assertThat(sets.map(Value::of)).containsOnly(Value.of(new HashSet<>(WORDS)));
    assertThat(Value.of(Set.of(ChronoField.values())))
        .isEqualTo(Value.of(EnumSet.allOf(ChronoField.class)));
  }

  @Test
  void whatCannotBeKeptIsRefusedWithItsPlace() {
    Index byLambda = new Index(sortedBy(Comparator.comparing(String::length)), new TreeSet<>());
    assertThatThrownBy(() -> Value.of(byLambda))
        .isInstanceOf(UnencodableException.class)
        .hasMessageStartingWith("Index.pages: the comparator of a sorted set or map is a lambda")
        .hasMessageContaining("a record or an enum that implements Comparator");
    Set<String> collated = new TreeSet<>(Collator.getInstance(Locale.ROOT));
    assertThatThrownBy(() -> Value.of(Collections.unmodifiableSet(collated)))
        .hasMessageContaining("RuleBasedCollator, which is not a value");
    assertThatThrownBy(() -> Value.of(filled(new IdentityHashMap<>())))
        .hasMessageContaining("by identity");
    Map<String, Integer> headers =
        new AbstractMap<>() {
          @Override
          public Set<Entry<String, Integer>> entrySet() {
            return Map.of("Age", 1).entrySet();
          }

          @Override
          public boolean containsKey(Object key) {
            return "age".equalsIgnoreCase((String) key);
          }
        };
    assertThatThrownBy(() -> Value.of(headers)).hasMessageContaining("ignores the case");
    assertThatThrownBy(() -> Value.of(Collections.unmodifiableMap(headers)))
        .hasMessageContaining("ignores the case");
  }

  @Test
  void aSingletonDoesNotTakeTheOrderOfItsMember() {
    Map<String, Integer> member = sortedBy(CASE_INSENSITIVE_ORDER);

    assertThat(Value.of(Collections.singletonMap(1, member)))
        .isEqualTo(Value.of(Map.of(1, member)));
    assertThat(Value.of(Collections.singleton(member))).isEqualTo(Value.of(Set.of(member)));
  }

  @Test
  void aMapThatHasALookUpOfItsOwnIsRefused() {
    Map<String, Integer> counts =
        new HashMap<>() {
          @Override
          public Integer get(Object key) {
            return super.getOrDefault(key, 0);
          }
        };
    counts.put("a", 1);

    for (Map<String, Integer> map : List.of(counts, Collections.unmodifiableMap(counts))) {
      assertThatThrownBy(() -> Value.of(map)).hasMessageContaining("overrides get");
    }
  }

  @Test
  void sortedKeysThatAreOutOfOrderAreMalformed() {
    for (String hex : List.of("1c00020a01620a0161", "1c00020a01610a0161", "1c00020a01610602")) {
      assertThatThrownBy(Value.fromBytes(HexFormat.of().parseHex(hex))::get)
          .isInstanceOf(MalformedDataException.class);
    }
    assertThat(HexFormat.of().formatHex(Value.of(new TreeSet<>(Set.of("a", "b"))).toBytes()))
        .isEqualTo("1c00020a01610a0162");
  }

  static Stream<Object> normalised() {
    return Stream.of(
        new Html("a&b", List.of()),
        new Html("a&b", new ArrayList<>(WORDS)),
        new ArrayList<>(List.of(Map.of(new Html("&", List.of()), new Ticket(0, 1.5, true)))),
        new Route(List.of("work")),
        new Doubled(new int[] {3}));
  }

  @ParameterizedTest
  @MethodSource("normalised")
  void aConstructorTakesEffectOnce(Object object) {
    String text = object.toString();
    for (Object copy : copiesOf(object)) {
      assertThat(copy).hasToString(text);
      assertThat(Value.of(copy)).isEqualTo(Value.of(object));
    }
  }

  @Test
  void aRecordThatItsConstructorWouldRefuseIsKeptInMemoryAndIsNotReadFromBytes() {
    List<Weight> weights = new ArrayList<>(List.of(new Weight("5kg")));
    assertThat(Value.of(weights).get()).isEqualTo(weights);
    assertThat(reread(weights)).isEmpty();
  }

  @Test
  void aCopyThatAConstructorMakesIsNeitherMutableNorInAnOrderOfThisJvm() {
    for (Object copy : copiesOf(new Route(List.of()))) {
      assertThatThrownBy(((Route) copy).stops()::clear)
          .isInstanceOf(UnsupportedOperationException.class);
    }
    for (Object copy : copiesOf(new Tags(Set.of("h", "g", "f", "e", "d", "c", "b", "aa")))) {
      assertThat(copy).hasToString("Tags[tags=[aa, b, c, d, e, f, g, h]]");
    }
  }
}
