package dev.thunkgraph.hashing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Range;
import com.google.protobuf.ByteString;
import com.google.protobuf.Struct;
import com.google.protobuf.Timestamp;
import dev.thunkgraph.hashing.PlainValuesTest.Holder;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.identity.Fingerprints;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LibraryValuesTest {
  record Tags(ImmutableList<ImmutableSet<String>> all) {}

  static Stream<Object> samples() throws Exception {
    ImmutableListMultimap<String, Integer> pairs = ImmutableListMultimap.of("b", 2, "a", 1, "b", 1);
    ObjectNode json =
        (ObjectNode) new ObjectMapper().readTree("{\"z\": [1, 2.5, null, true, {}], \"a\": \"x\"}");
    json.put("long", 1L)
        .put("exact", new BigDecimal("1.50"))
        .put("bytes", new byte[] {1})
        .put("float", 1f);
    return Stream.of(
        ImmutableList.of(1, 2),
        ImmutableSet.of(2, 1),
        ImmutableMap.of(2, 1, 1, 2),
        ImmutableBiMap.of(1, 2, 3, 4),
        ImmutableSortedSet.of(1, 2).descendingSet(),
        ImmutableSortedMap.of(1, 2),
        ImmutableMultiset.of(2, 1, 2),
        pairs,
        ImmutableSetMultimap.copyOf(pairs),
        HashMultimap.create(pairs),
        ArrayListMultimap.create(pairs),
        LinkedHashMultimap.create(pairs),
        HashMultiset.create(List.of(1, 1)),
        HashBiMap.create(Map.of(1, 2)),
        ImmutableTable.of(1, 2, 3),
        HashBasedTable.create(ImmutableTable.of(1, 2, 3)),
        Range.atLeast(3),
        new Tags(ImmutableList.of(ImmutableSet.of("a"))),
        json,
        NullNode.getInstance(),
        BooleanNode.TRUE,
        Timestamp.newBuilder().setSeconds(5).build(),
        struct("a", "b"));
  }

  private static Struct struct(String... keys) {
    Struct.Builder struct = Struct.newBuilder();
    for (String key : keys) {
      struct.putFields(key, com.google.protobuf.Value.newBuilder().setStringValue(key).build());
    }
    return struct.build();
  }

  @ParameterizedTest
  @MethodSource("samples")
  void itComesBackAsItWasAndCostsNoCaching(Object object) {
    Holder back = PlainValuesTest.copy(new Holder(object));

    assertThat(back.held).isEqualTo(object).hasToString(object.toString());
    assertThat(back.held.getClass().getSuperclass()).isEqualTo(object.getClass().getSuperclass());
    assertThat(Value.of(back)).isEqualTo(Value.of(new Holder(object)));
    assertThat(
            Value.of(back).classes().stream()
                .map(Fingerprints::ofClass)
                .map(Fingerprint::whyUncached))
        .allMatch(Optional::isEmpty);
  }

  @Test
  void aGuavaListKeepsItsClassWhereverItIs() {
    assertThat((Object) PlainValuesTest.copy(List.of(ImmutableList.of(1))).get(0))
        .isInstanceOf(ImmutableList.class);
  }

  @Test
  void aTableKeepsTheOrderOfItsColumns() {
    ImmutableTable<Integer, String, Integer> table =
        ImmutableTable.<Integer, String, Integer>builder()
            .put(1, "a", 0)
            .put(2, "b", 0)
            .put(1, "c", 0)
            .put(2, "a", 0)
            .put(2, "c", 0)
            .build();

    assertThat(PlainValuesTest.copy(table).columnKeySet()).containsExactly("a", "b", "c");
    assertThat(PlainValuesTest.copy(table).cellSet()).containsExactlyElementsOf(table.cellSet());
  }

  @Test
  void equalMessagesHaveEqualBytes() {
    assertThat(Value.of(struct("a", "b"))).isEqualTo(Value.of(struct("b", "a")));
    assertThat(PlainValuesTest.copy(ByteString.copyFromUtf8("a")).toStringUtf8()).isEqualTo("a");
  }

  @Test
  void equalMessagesArriveWithTheirMapsInOneOrder() {
    Value value = Value.of(struct("b", "a"));

    assertThat(((Struct) value.get()).getFieldsMap().keySet()).containsExactly("a", "b");
    assertThat(value.get()).isSameAs(value.get());
  }

  static final class Format {
    static final Format JPEG = new Format(ImmutableList.of("jpg"));
    static final Format TIFF = new Format(new String[] {"tif"});
    final Object endings;

    Format(Object endings) {
      this.endings = endings;
    }
  }

  @Test
  void aConstantWithNoEqualsComesBackAsItselfOrIsRefused() {
    assertThat(Value.of(Format.JPEG).get()).isSameAs(Format.JPEG);
    assertThat(PlainValuesTest.copy(Format.JPEG)).isSameAs(Format.JPEG);
    assertThatThrownBy(() -> Value.of(Format.TIFF))
        .hasMessageContaining("Format.TIFF is not a value");
  }

  @Test
  void jsonIsASnapshotAndPrintsAsItsData() throws Exception {
    Value value = Value.of(new ObjectMapper().readTree("{\"a\": [1, null]}"));
    ((ObjectNode) value.get()).removeAll();

    assertThat(value.get()).hasToString("{\"a\":[1,null]}");
    assertThat(Value.fromBytes(value.toBytes())).hasToString("{\"a\": [1, null]}");
    assertThatThrownBy(() -> Value.of(new ObjectMapper().createObjectNode().putPOJO("a", 1)))
        .hasMessageContaining("POJONode");
  }
}
