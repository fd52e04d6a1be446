package dev.thunkgraph.hashing.identity;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.gson.Gson;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.state.Composite;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.MessageDigestSpi;
import java.security.Provider;
import java.security.Security;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Formatter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import org.junit.jupiter.api.Test;

class CapturesTest {
  private static int assigned;
  private static final Map<String, Integer> CONFIG = new HashMap<>();
  private static final int[] TABLE = {1, 2, 3};

  private record Point(int x, Set<String> tags) {}

  private static final class Settings {
    final int scale;

    Settings(int scale) {
      this.scale = scale;
    }
  }

  private static Op capturing(Object object) {
    return Op.of(x -> object);
  }

  @Test
  void differentCapturesGiveDifferentIdentities() {
    List<Object> captures =
        List.of(
            1,
            1L,
            "1",
            0.0,
            -0.0,
            List.of("ab", "c"),
            List.of("a", "bc"),
            Set.of("ab", "c"),
            new int[] {1},
            new int[] {2},
            new String[] {"1"},
            Optional.of(1),
            Map.of(1, 2),
            Map.of(2, 1),
            new LinkedHashSet<>(List.of(1, 2)),
            new LinkedHashSet<>(List.of(2, 1)),
            new TreeSet<>(),
            new TreeSet<>(String.CASE_INSENSITIVE_ORDER),
            new Point(1, Set.of()),
            new Point(2, Set.of()),
            Pattern.compile("a"),
            Pattern.compile("b"),
            Comparator.naturalOrder(),
            Comparator.reverseOrder(),
            Path.of("a"),
            Path.of("b"),
            String.class,
            Point.class,
            capturing(1),
            capturing(2),
            (Composite) () -> List.of(1),
            (Composite) () -> List.of(2));

    assertThat(captures.stream().map(object -> Fingerprints.of(capturing(object))))
        .doesNotHaveDuplicates();
  }

  @Test
  void equalCapturesGiveOneIdentity() {
    assertThat(Fingerprints.of(capturing(new Point(1, Set.of("a", "b", "c")))))
        .isEqualTo(Fingerprints.of(capturing(new Point(1, new HashSet<>(List.of("c", "b", "a"))))));
  }

  @Test
  void anObjectOfOwnCodeCountsFieldByField() {
    assertThat(scaling(new Settings(2)))
        .isEqualTo(scaling(new Settings(2)))
        .isNotEqualTo(scaling(new Settings(3)));
  }

  private static Fingerprint scaling(Settings settings) {
    return Fingerprints.of(Op.of(x -> x * settings.scale));
  }

  @Test
  void aCaptureThatCannotBeHashedIsUncachedEvenIfPinned() {
    Op op = capturing(List.of(ByteBuffer.allocateDirect(1)));

    for (Op variant : List.of(op, op.version("1"))) {
      assertThat(Fingerprints.of(variant).whyUncached().orElseThrow())
          .contains("captured 0", "DirectByteBuffer", "@NotInput");
    }
    assertThat(Fingerprints.of(op))
        .isEqualTo(Fingerprints.of(op))
        .isNotEqualTo(Fingerprints.of(capturing(List.of(ByteBuffer.allocateDirect(1)))));
  }

  @Test
  void lambdasThatAreNotSerializableAreToldApart() {
    List<IntUnaryOperator> lambdas =
        List.of(
            x -> x,
            x -> -x,
            Math::abs,
            Integer::signum,
            ((IntUnaryOperator) Math::abs).andThen(Integer::signum));

    assertThat(lambdas.stream().map(lambda -> Fingerprints.of(capturing(lambda))))
        .doesNotHaveDuplicates()
        .allMatch(fingerprint -> fingerprint.whyUncached().isEmpty());
    assertThat(lambdas.stream().map(lambda -> Fingerprints.of(capturing(lambda).version("1"))))
        .doesNotHaveDuplicates();
  }

  @Test
  void aPinnedOperatorKeepsAllThatItCaptures() {
    assertThat(Fingerprints.of(capturing(new Settings(7)).version("1")))
        .isEqualTo(Fingerprints.of(capturing(new Settings(7)).version("1")))
        .isNotEqualTo(Fingerprints.of(capturing(new Settings(19)).version("1")));
    assertThat(Fingerprints.of(capturing(new AtomicInteger(1)).version("1")))
        .isNotEqualTo(Fingerprints.of(capturing(new AtomicInteger(2)).version("1")));
  }

  @Test
  void aFieldThatIsNoInputIsLeftOut() {
    record Service(int rate, @NotInput Object metrics) {}
    Op op = capturing(new Service(7, ByteBuffer.allocateDirect(1)));

    assertThat(Fingerprints.of(op)).isEqualTo(Fingerprints.of(capturing(new Service(7, "a"))));
    assertThat(Fingerprints.of(op.version("1")).whyUncached()).isEmpty();
  }

  @Test
  void aStaticThatIsAssignedElsewhereCountsByItsValue() {
    Op op = Op.of(x -> assigned);
    assigned = 1;
    Fingerprint first = Fingerprints.of(op);
    assertThat(first.isCurrent()).isTrue();
    assigned = 2;

    assertThat(first.changedState()).contains("CapturesTest.assigned");
    assertThat(Fingerprints.of(op)).isNotEqualTo(first);
  }

  @Test
  void stateThatCanStillChangeIsTakenAnewEachTime() {
    Op op = Op.of(x -> CONFIG.get("scale"));
    CONFIG.put("scale", 1);
    Fingerprint first = Fingerprints.of(op);
    CONFIG.put("scale", 2);

    assertThat(first.isSettled()).isFalse();
    assertThat(Fingerprints.of(op)).isNotEqualTo(first);
    assertThat(Fingerprints.of(Op.of(x -> TABLE[x])).isSettled()).isTrue();
  }

  @Test
  void aLongChainOfCapturedOperatorsNeedsNoDeepStack() {
    Op one = capturing(1);
    Op other = capturing(2);
    for (int i = 0; i < 10_000; i++) {
      one = capturing(one);
      other = capturing(other);
    }

    assertThat(Fingerprints.of(one)).isNotEqualTo(Fingerprints.of(other));
  }

  @Test
  void sharedObjectsAreTakenOnce() {
    assertThat(Fingerprints.of(capturing(nested(1))))
        .isNotEqualTo(Fingerprints.of(capturing(nested(2))));
  }

  private static Object nested(Object innermost) {
    Object object = innermost;
    for (int i = 0; i < 100; i++) {
      object = List.of(object, object);
    }
    return object;
  }

  @Test
  void anObjectMayHoldItself() {
    List<Object> ring = new ArrayList<>();
    ring.add(ring);

    assertThat(Fingerprints.of(capturing(ring)))
        .isNotEqualTo(Fingerprints.of(capturing(List.of())));
  }

  @Test
  void theLocaleCountsWhereItIsUsedAndNotPinned() {
    Op op = Op.of(x -> String.format("%d", x));
    Fingerprint arithmetic = Fingerprints.of(capturing(1));
    Locale locale = Locale.getDefault(Locale.Category.FORMAT);
    Fingerprint plain = Fingerprints.of(op);
    Fingerprint pinned = Fingerprints.of(op.version("1"));
    Locale.setDefault(Locale.Category.FORMAT, Locale.forLanguageTag("tr-CY"));
    try {
      assertThat(Fingerprints.of(op).parts().get("locale"))
          .isNotEqualTo(plain.parts().get("locale"));
      assertThat(Fingerprints.of(op)).isNotEqualTo(plain);
      assertThat(plain.isCurrent()).isFalse();
      assertThat(Fingerprints.of(capturing(1))).isEqualTo(arithmetic);
      assertThat(arithmetic.parts()).doesNotContainKeys("locale", "time zone", "charset");
      assertThat(Fingerprints.of(op.version("1"))).isEqualTo(pinned);
    } finally {
      Locale.setDefault(Locale.Category.FORMAT, locale);
    }
  }

  @Test
  void whatAnUpdateOfTheJdkChangesCountsOnlyWhereItIsUsed() {
    assertThat(Fingerprints.of(Op.of(x -> Instant.EPOCH.atZone(ZoneId.of("Asia/Tokyo")))).parts())
        .containsKey("time zone rules");
    assertThat(Fingerprints.of(Op.of(x -> "made by " + Runtime.version())).parts())
        .containsKey("property java.runtime.version");
    assertThat(
            Fingerprints.of(Op.of(x -> Runtime.version().feature() + Instant.EPOCH.toEpochMilli()))
                .parts())
        .doesNotContainKeys("time zone rules", "property java.runtime.version");
  }

  @Test
  void theBuildOfTheJdkCountsWhereLocaleDataIsUsed() {
    DateTimeFormatter month = DateTimeFormatter.ofPattern("MMMM", Locale.FRANCE);
    assertThat(
            List.of(
                Op.of(x -> String.format(Locale.FRANCE, "%,d", x)),
                Op.of(x -> String.format(Locale.FRANCE, "%.1f", x / 2.0)),
                Op.of(x -> String.format(Locale.US, "%tB", (long) x)),
                Op.of(x -> new Formatter(Locale.FRANCE).format("%,d", x).toString()),
                Op.of(x -> LocalDate.ofEpochDay(x).format(month)),
                Op.of(x -> KeyFactory.getInstance("RSA").getAlgorithm())))
        .allSatisfy(op -> assertThat(Fingerprints.of(op).parts()).containsKey("jdk build"));
  }

  @Test
  void plainFormatsAndDigestsAreSharedBetweenBuildsOfTheJdk() {
    assertThat(
            List.of(
                Op.of(x -> ("a" + x).toUpperCase(Locale.ROOT)),
                Op.of(x -> String.format(Locale.FRANCE, "%s %02x%n", x, x)),
                Op.of(x -> String.format(Locale.ROOT, "%,d %.2f", x, x / 2.0)),
                Op.of(x -> "%d of %.1f".formatted(x, x / 2.0)),
                Op.of(x -> new PrintWriter(new StringWriter()).append("a").checkError()),
                Op.of(x -> LocalDate.ofEpochDay(x).format(DateTimeFormatter.ISO_DATE)),
                Op.of(x -> DateTimeFormatter.ISO_DATE.format(LocalDate.ofEpochDay(x))),
                Op.of(x -> MessageDigest.getInstance("SHA-256").digest(new byte[x])),
                Op.of(x -> Mac.getInstance("HmacSHA256").getMacLength())))
        .allSatisfy(op -> assertThat(Fingerprints.of(op).parts()).doesNotContainKey("jdk build"));
  }

  @Test
  void jacksonAndGsonCanFormatDates() {
    assertThat(
            List.of(
                Op.of(x -> new ObjectMapper().writeValueAsString(x)),
                Op.of(x -> new Gson().toJson(x))))
        .allSatisfy(op -> assertThat(Fingerprints.of(op).parts()).containsKey("jdk build"));
  }

  @Test
  void theSeparatorsOfTheDefaultLocaleCountWhereNumbersAreFormatted() {
    Locale locale = Locale.getDefault(Locale.Category.FORMAT);
    Locale.setDefault(Locale.Category.FORMAT, Locale.GERMANY);
    try {
      assertThat(Fingerprints.of(Op.of(x -> String.format("%,d", x))).parts())
          .containsKey("number symbols");
      assertThat(Fingerprints.of(Op.of(x -> String.format("%x", x))).parts())
          .doesNotContainKey("number symbols");
    } finally {
      Locale.setDefault(Locale.Category.FORMAT, locale);
    }
  }

  public static final class OwnDigest extends MessageDigestSpi {
    @Override
    protected void engineUpdate(byte input) {}

    @Override
    protected void engineUpdate(byte[] input, int offset, int length) {}

    @Override
    protected byte[] engineDigest() {
      return new byte[0];
    }

    @Override
    protected void engineReset() {}
  }

  private static final class OwnProvider extends Provider {
    private static final long serialVersionUID = 1;

    OwnProvider() {
      super("own", "1", "has one digest");
      put("MessageDigest.SHA-384", OwnDigest.class.getName());
    }
  }

  @Test
  void theSecurityProvidersCountWhereTheyAreAsked() {
    Op op = Op.of(x -> KeyFactory.getInstance("RSA").getAlgorithm());
    Fingerprint before = Fingerprints.of(op);

    Security.addProvider(new OwnProvider());
    try {
      assertThat(before.isCurrent()).isFalse();
      assertThat(Fingerprints.of(op)).isNotEqualTo(before);
    } finally {
      Security.removeProvider("own");
    }
    assertThat(Fingerprints.of(op)).isEqualTo(before);
  }

  @Test
  void onlyTheProviderOfANamedDigestCounts() {
    Op replaced = Op.of(x -> MessageDigest.getInstance("SHA-384").digest());
    Op kept = Op.of(x -> MessageDigest.getInstance("SHA-256").digest());
    Op unnamed = Op.of(x -> MessageDigest.getInstance("SHA-" + x).digest());
    List<Fingerprint> before =
        List.of(Fingerprints.of(replaced), Fingerprints.of(kept), Fingerprints.of(unnamed));

    Security.insertProviderAt(new OwnProvider(), 1);
    try {
      assertThat(before).extracting(Fingerprint::isCurrent).containsExactly(false, true, false);
      assertThat(Fingerprints.of(replaced)).isNotEqualTo(before.get(0));
    } finally {
      Security.removeProvider("own");
    }
  }

  @Test
  void thunkgraphIsABoundaryButItsTestsAreNot() {
    assertThat(Fingerprints.ofClass(Hash.class).parts()).containsOnlyKeys("class Hash");
    assertThat(Fingerprints.ofClass(Point.class).parts())
        .containsKey("method CapturesTest.Point.x()");
  }
}
