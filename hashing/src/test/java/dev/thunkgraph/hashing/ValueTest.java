package dev.thunkgraph.hashing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.hashing.encoding.PrintedText;
import dev.thunkgraph.hashing.encoding.Shape;
import dev.thunkgraph.hashing.encoding.TypeTag;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.URI;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.MonthDay;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Currency;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ValueTest {
  record Point(int x, int y) {}

  record Size(int x, int y) {}

  record Wider(int x, int y, int z) {}

  record Box(Object content) {}

  record Job(String name, Runnable action) {}

  record Masked(String secret) {
    @Override
    public String secret() {
      return "***";
    }
  }

  enum Colour {
    RED,
    GREEN {
      @Override
      public String toString() {
        return "green";
      }
    }
  }

  private static final Hash HASH = Digest.SHA256.hash(new byte[0]);

  /** No two of them are the same value. */
  static Stream<Object> samples() {
    ZonedDateTime overlap =
        LocalDateTime.of(2026, 10, 25, 2, 30).atZone(ZoneId.of("Europe/Berlin"));
    return Stream.of(
        true,
        false,
        (byte) 1,
        (short) 1,
        (char) 1,
        1,
        1L,
        1f,
        1.0,
        0.0,
        -0.0,
        Double.NaN,
        Long.MIN_VALUE,
        Integer.MIN_VALUE,
        Character.MAX_VALUE,
        "",
        "1",
        "?",
        "\uD800",
        "\uD801",
        "héllo 😀",
        BigInteger.ONE,
        BigInteger.TEN.pow(50).negate(),
        new BigDecimal("1.0"),
        new BigDecimal("1.00"),
        Instant.MAX,
        Duration.ofNanos(-1),
        Period.ofDays(7),
        LocalDate.MIN,
        Year.of(5),
        YearMonth.of(-12345, 3),
        MonthDay.of(2, 29),
        overlap,
        overlap.withLaterOffsetAtOverlap(),
        ZoneOffset.UTC,
        ZoneId.of("UTC"),
        DayOfWeek.MONDAY,
        new UUID(1, 2),
        OptionalInt.empty(),
        Optional.empty(),
        Optional.of(1),
        Optional.of(Optional.empty()),
        List.of(),
        Set.of(),
        Map.of(),
        List.of("ab", "c"),
        List.of("a", "bc"),
        Set.of("ab", "c"),
        List.of(List.of(), List.of(1)),
        List.of(List.of(1), List.of()),
        Map.of("k", "v"),
        new TreeMap<>(Map.of("k", "v")),
        new TreeSet<>(Set.of("ab", "c")),
        new TreeSet<>(Set.of("ab", "c")).descendingSet(),
        Map.of("m", Map.of("k", "v")),
        Map.of("a", 1, "b", 2),
        Map.of("a", 2, "b", 1),
        Set.of(1, 1L, "1", new Point(1, 2)),
        new Point(1, 2),
        new Size(1, 2),
        new Box(null),
        Arrays.asList(1, null),
        Arrays.asList(null, 1, 2),
        Collections.singletonMap("k", null),
        new HashSet<>(Arrays.asList(null, "a")),
        URI.create("a:b"),
        Locale.CANADA_FRENCH,
        Currency.getInstance("EUR"),
        UTF_8,
        MathContext.DECIMAL32,
        new java.sql.Timestamp(1234),
        new java.sql.Date(1234),
        BitSet.valueOf(new long[] {5}),
        Map.entry("k", 1),
        new Box(new Box(Colour.RED)),
        Colour.RED,
        Colour.GREEN,
        new Masked("a"),
        new Masked("b"),
        new Blob(HASH, 0),
        new Tree(HASH));
  }

  static Value reread(Value value) {
    Map<String, Class<?>> byName = new HashMap<>();
    value.classes().forEach(type -> byName.put(type.getName(), type));
    return Value.fromBytes(value.toBytes())
        .bind(name -> Optional.ofNullable(byName.get(name)))
        .orElseThrow();
  }

  private static String key(Object object) {
    ByteWriter out = new ByteWriter(64);
    Value.of(object).writeKey(out, Digest.SHA256.newHasher());
    return HexFormat.of().formatHex(out.toBytes());
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aValueComesBackEqualAndEncodesTheSameAgain(Object object) {
    Value value = Value.of(object);
    Object back = reread(value).get();
    assertThat(back).isEqualTo(object);
    assertThat(Value.of(back).toBytes()).isEqualTo(value.toBytes()).hasSize(value.size());
  }

  @Test
  void arraysComeBackAsFreshCopies() {
    for (Object array :
        List.of(
            new byte[] {1, -1},
            new short[] {1, -1},
            new char[] {1, 'é'},
            new int[] {1, -1},
            new long[] {1, -1},
            new float[] {1, -0f},
            new double[] {1, -0.0},
            new boolean[] {true, false})) {
      Value value = Value.of(array);
      assertThat(value.get()).isEqualTo(array).isNotSameAs(array).isNotSameAs(value.get());
    }
  }

  @Test
  void differentValuesHaveDifferentKeysAndNoneIsAPrefixOfAnother() {
    long[] big = new long[100_000];
    long[] changed = big.clone();
    changed[50_000] = 1;
    List<String> keys =
        Stream.concat(samples(), Stream.of(big, changed, new byte[8], new int[2]))
            .map(ValueTest::key)
            .sorted()
            .toList();
    for (int i = 1; i < keys.size(); i++) {
      assertThat(keys.get(i)).doesNotStartWith(keys.get(i - 1));
    }
  }

  @Test
  void hashedSetsAndMapsHaveOneEncodingAndOneOrderHoweverTheyWereFilled() {
    List<Object> members =
        new ArrayList<>(List.of("b", "a", "é", 10, 9, -1, new Size(0, 0), new Point(0, 0)));
    Set<String> encodings = new LinkedHashSet<>();
    Set<String> orders = new LinkedHashSet<>();
    for (int seed = 0; seed < 20; seed++) {
      Collections.shuffle(members, new Random(seed));
      Map<Object, Object> map = new HashMap<>(1 << (seed % 8));
      members.forEach(member -> map.put(member, new HashSet<>(members)));
      encodings.add(Arrays.toString(Value.of(map).toBytes()));
      orders.add(Value.of(map).get().toString());
    }
    assertThat(encodings).hasSize(1);
    assertThat(orders).singleElement().asString().startsWith("{-1=[-1, 9, 10, a, b, é, ");
  }

  @Test
  void theEncodingIsPartOfTheStoresFormat() {
    Value value = Value.of(List.of(-1L, "é", Map.of(true, Optional.empty())));
    assertThat(HexFormat.of().formatHex(value.toBytes())).isEqualTo("100307010a02c3a912010213");
  }

  @Test
  void bothDigestsGiveTheirPublishedHashes() {
    byte[] abc = "abc".getBytes(UTF_8);
    assertThat(Digest.SHA256.hash(abc))
        .hasToString("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assertThat(Digest.BLAKE3.hash(abc))
        .hasToString("6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85");
  }

  @Test
  void aValueIsASnapshotThatNobodyCanChange() {
    List<Integer> inner = new ArrayList<>(List.of(1));
    Value value = Value.of(List.of(new Box(inner)));
    inner.add(2);
    assertThat(value.get()).isEqualTo(List.of(new Box(List.of(1))));
    List<?> held = (List<?>) ((Box) ((List<?>) value.get()).get(0)).content();
    assertThatThrownBy(held::clear).isInstanceOf(UnsupportedOperationException.class);
  }

  @Test
  void whatIsNoValueIsNamedWithItsPlace() {
    assertThatThrownBy(() -> Value.checkType(Job.class))
        .hasMessageStartingWith("Job.action: java.lang.Runnable is not a value");
    assertThatThrownBy(() -> Value.of(List.of(1, Map.of("k", new Box(new Random())))))
        .isInstanceOf(UnencodableException.class)
        .hasMessageStartingWith("item 1 > the entry for k > Box.content: java.util.Random");
    assertThatThrownBy(() -> Value.of(Path.of("a"))).hasMessageContaining("Engine.snapshot");

    List<Object> endless = new ArrayList<>();
    endless.add(endless);
    assertThatThrownBy(() -> Value.of(endless)).hasMessageContaining("may not contain itself");
  }

  @Test
  void aValueIsReadWithoutItsClasses() {
    Value stored =
        Value.fromBytes(
            Value.of(List.of(new Box(Colour.GREEN), new Point(1, 2), new Tree(HASH), "a\"\n"))
                .toBytes());
    assertThat(stored.toString())
        .startsWith("[Box(content=Colour.GREEN), Point(x=1, y=2), tree ")
        .endsWith("\"a\\\"\\n\"]");
    assertThat(stored.refs()).containsExactly(new Tree(HASH));
  }

  @Test
  void namesAndMessagesHoldNoControlCharacter() {
    ByteWriter out = new ByteWriter(64);
    Shape shape = new Shape("A\033", TypeTag.RECORD, List.of("b\n"), "");
    out.writeByte(TypeTag.SHAPES);
    out.writeVarint(1);
    shape.write(out);
    out.writeByte(TypeTag.RECORD);
    out.writeFixed(shape.id);
    out.writeByte(TypeTag.NULL);
    assertThat(Value.fromBytes(out.toBytes())).hasToString("A\\u001b(b\\n=null)");
    assertThatThrownBy(Value.fromBytes(new byte[] {TypeTag.TEXTUAL, 0, 1, '\n'})::view)
        .hasMessageStartingWith("'\\n' is not");
  }

  record RenamedPoint(int x, int y) {}

  @Test
  void aValueBindsToARenamedClassWithTheSameFields() {
    Value stored = Value.fromBytes(Value.of(List.of(new Point(1, 2))).toBytes());
    assertThat(stored.bind(name -> Optional.of(RenamedPoint.class)).orElseThrow().get())
        .isEqualTo(List.of(new RenamedPoint(1, 2)));
  }

  @Test
  void aValueDoesNotBindToAClassThatIsGoneOrHasChanged() {
    Value stored = Value.fromBytes(Value.of(new Point(1, 2)).toBytes());
    assertThat(stored.bind(name -> Optional.empty())).isEmpty();
    assertThat(stored.bind(name -> Optional.of(Wider.class))).isEmpty();
    assertThat(stored.bind(name -> Optional.of(Point.class))).isPresent();
  }

  @Test
  void bytesThatAreNearlyAnIntegerKeepTheirOwnEncoding() {
    byte more = (byte) 0x80;
    for (byte[] bytes :
        List.of(
            new byte[] {TypeTag.LONG, more, 0},
            new byte[] {TypeTag.LONG, 2, 2},
            new byte[] {TypeTag.INT, more, more, more, more, 0x20})) {
      assertThat(Value.fromBytes(bytes)).isInstanceOf(EncodedValue.class);
      assertThat(Value.fromBytes(bytes).toBytes()).isEqualTo(bytes);
    }
  }

  @ParameterizedTest
  @MethodSource("samples")
  void anEncodingThatIsCutAnywhereIsMalformed(Object object) {
    byte[] bytes = Value.of(object).toBytes();
    for (int length = 0; length < bytes.length; length++) {
      Value cut = Value.fromBytes(Arrays.copyOf(bytes, length));
      assertThatThrownBy(cut::view).isInstanceOf(MalformedDataException.class);
    }
  }

  @Test
  void recordsCannotNestPastTheLimitUnderTheTagOfAnEnum() {
    byte[] box = Value.of(new Box(true)).toBytes();
    ByteWriter out = new ByteWriter(64);
    out.writeRaw(box, 0, box.length - 10);
    for (int depth = 0; depth < 100_000; depth++) {
      out.writeByte(TypeTag.ENUM);
      out.writeRaw(box, box.length - 9, 8);
    }
    assertThatThrownBy(Value.fromBytes(out.toBytes())::view)
        .isInstanceOf(MalformedDataException.class);
  }

  @Test
  void membersComeInTheirNaturalOrderWhateverTheyShare() {
    Random random = new Random(1);
    List<String> letters =
        List.of("\0", "a", "\177", "é", "€", "\uE000", "\uFFFF", "😀", "a/long/folder/");
    List<Supplier<Object>> makers =
        List.of(
            () -> (short) random.nextInt(),
            random::nextGaussian,
            random::nextLong,
            () -> random.nextInt(5000) - 2500,
            () ->
                random
                    .ints(random.nextInt(14), 0, letters.size())
                    .mapToObj(at -> letters.get(at))
                    .reduce("shared/", String::concat));
    for (Supplier<Object> maker : makers) {
      Map<Object, Object> map = new HashMap<>();
      Stream.generate(maker).limit(3000).forEach(key -> map.put(key, List.of(key)));
      Map<?, ?> decoded = (Map<?, ?>) Value.of(map).get();
      assertThat(List.<Object>copyOf(decoded.keySet()))
          .isEqualTo(List.copyOf(new TreeMap<>(map).keySet()));
      assertThat(
              decoded.equals(map)
                  && map.equals(decoded)
                  && decoded.entrySet().equals(map.entrySet()))
          .isTrue();
      assertThat(Value.of(decoded).get()).isSameAs(decoded);
      assertThatThrownBy(decoded::clear).isInstanceOf(UnsupportedOperationException.class);
    }
  }

  @Test
  void otherMembersComeInTheOrderOfTheirBytes() {
    Random random = new Random(1);
    Set<Object> set = new HashSet<>();
    for (int i = 0; i < 3000; i++) {
      set.add(
          List.of("shared " + random.nextInt(3), "\uE000" + random.nextInt(9), random.nextInt()));
      set.add(Optional.of(random.nextLong()));
    }
    assertThat(((Set<?>) Value.of(set).get()).stream().map(each -> Value.of(each).toBytes()))
        .hasSize(set.size())
        .isSortedAccordingTo(Arrays::compareUnsigned);

    set.addAll(List.of(new int[] {1}, new int[] {1}));
    assertThatThrownBy(() -> Value.of(set)).hasMessageContaining("the same value twice");
  }

  @Test
  void shortStringsThatRecurInALargeValueAreDecodedOnce() {
    List<String> texts = new ArrayList<>();
    for (int i = 0; i < 9000; i++) {
      texts.add("\0".repeat(i % 26) + (i % 7 == 0 ? "" : i % 7 == 1 ? "é" : i % 7));
    }
    texts.addAll(0, List.of("twin", "twin"));
    List<?> decoded = (List<?>) Value.of(texts).get();

    assertThat(decoded).isEqualTo(texts);
    assertThat(decoded.get(0)).isSameAs(decoded.get(1));
  }

  @Test
  void aValueIsRuledOutOnlyByTextThatItDoesNotPrintAs() {
    List<Value> values =
        Stream.concat(
                samples(),
                Stream.of(
                    0,
                    5,
                    12,
                    -12L,
                    "ab\uD800",
                    new Hash(1L << 16, 0, 0, 0),
                    "a",
                    "a, b",
                    "a\"",
                    "a\n",
                    "x".repeat(30),
                    "x".repeat(31)))
            .map(Value::of)
            .toList();
    Set<Integer> outcomes = new HashSet<>();
    for (Value printed : values) {
      String own = printed.toString(32);
      PrintedText text = new PrintedText("f(" + own + ")", 32);
      for (Value value : values) {
        int end = text.match(2, new ByteReader(value.toBytes()));
        outcomes.add(Math.min(end, 0));
        if (value.toString(32).equals(own) && !text.traces(2).isEmpty()) {
          String bytes = new String(value.toBytes(), ISO_8859_1);
          assertThat(text.traces(2))
              .as(own)
              .anyMatch(trace -> bytes.contains(new String(trace, ISO_8859_1)));
        }
        if (end != PrintedText.UNSURE && value.toString(32).equals(own)) {
          assertThat(end).as(own).isEqualTo(2 + own.length());
        }
      }
    }
    assertThat(outcomes).containsOnly(0, PrintedText.DIFFERS, PrintedText.UNSURE);
    assertThat(new PrintedText("12", 32).match(0, new ByteReader(Value.of(1).toBytes())))
        .isEqualTo(PrintedText.DIFFERS);
  }

  @Test
  void nestedCountsCannotClaimMoreMemoryThanTheDataHas() {
    ByteWriter out = new ByteWriter(64);
    for (int depth = 0; depth < 900; depth++) {
      out.writeByte(TypeTag.LIST);
      out.writeVarint(1_000_000);
    }
    Value value = Value.fromBytes(Arrays.copyOf(out.toBytes(), 1_100_000));
    assertThatThrownBy(value::view).hasMessageContaining("the counts exceed the data");
  }
}
