package dev.thunkgraph.hashing.identity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.state.Composite;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.Provider;
import java.security.Security;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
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
    assertThat(Fingerprints.of(Op.of(x -> String.format(Locale.FRANCE, "%,d", x))).parts())
        .containsKey("jdk build");
    assertThat(Fingerprints.of(Op.of(x -> ("a" + x).toUpperCase(Locale.ROOT))).parts())
        .doesNotContainKeys("jdk build", "security providers");
  }

  private static final class OwnProvider extends Provider {
    private static final long serialVersionUID = 1;

    OwnProvider() {
      super("own", "1", "has no algorithms");
    }
  }

  @Test
  void theSecurityProvidersCountWhereTheyAreAsked() {
    Op op = Op.of(x -> MessageDigest.getInstance("SHA-256").getProvider().getName());
    Fingerprint before = Fingerprints.of(op);
    assertThat(before.parts()).containsKey("jdk build");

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
  void thunkgraphIsABoundaryButItsTestsAreNot() {
    assertThat(Fingerprints.ofClass(Hash.class).parts()).containsOnlyKeys("class Hash");
    assertThat(Fingerprints.ofClass(Point.class).parts())
        .containsKey("method CapturesTest.Point.x()");
  }
}
