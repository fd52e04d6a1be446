package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.ShortCircuit;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.keys.ThunkEncoding;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An operator sees one value, whether from its caller, another operator or the store. */
@SuppressWarnings("NonApiType")
class ValuesTest {
  record Response(String body, NavigableMap<String, String> headers, Set<String> tags) {
    Response {
      body = body.replace("&", "&amp;");
    }
  }

  private static final Operator1<List<String>, Response> MAKE =
      Operator.of("make", ValuesTest::make);
  private static final Operator1<Response, String> SHOW = Operator.of("show", ValuesTest::show);

  private static Response make(List<String> tags) {
    NavigableMap<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(Map.of("age", "1", "Type", "html"));
    return new Response("a&b", headers, new LinkedHashSet<>(tags));
  }

  private static String show(Response it) {
    return it.body() + " " + it.headers().get("TYPE") + " " + it.headers().firstKey() + it.tags();
  }

  @Test
  void everyWayGivesWhatADirectCallDoes(@TempDir Path store) {
    List<List<String>> orders = List.of(List.of("z", "a"), List.of("a", "z"));
    List<String> expected = List.of("a&amp;b html age[z, a]", "a&amp;b html age[a, z]");
    try (Engine engine = Engine.inMemory()) {
      assertThat(engine.force(Thunk.all(orders.stream().map(t -> SHOW.call(make(t))).toList())))
          .isEqualTo(expected);
    }
    try (Engine engine = Engine.open(store)) {
      assertThat(orders.stream().map(tags -> show(engine.force(MAKE.call(tags)))))
          .isEqualTo(expected);
    }
    try (Engine engine = Engine.open(store)) {
      List<String> shown = new ArrayList<>();
      orders.forEach(tags -> shown.add(engine.force(SHOW.apply(MAKE.call(tags)))));
      assertThat(shown).isEqualTo(expected);
      assertThat(engine.stats().executed()).as("only show runs").isEqualTo(2);
    }
  }

  private static Map<String, TreeSet<Integer>> positions(ArrayList<String> words) {
    Map<String, TreeSet<Integer>> positions = new TreeMap<>();
    while (!words.isEmpty()) {
      positions
          .computeIfAbsent(words.remove(words.size() - 1), word -> new TreeSet<>())
          .add(words.size());
    }
    return positions;
  }

  @Test
  void aMethodGetsAndGivesTheClassesOfCollectionsThatItDeclares(@TempDir Path store) {
    Operator1<ArrayList<String>, Map<String, TreeSet<Integer>>> positions =
        Operator.of("positions", ValuesTest::positions);
    ArrayList<String> words = new ArrayList<>(List.of("a", "b", "a"));
    for (int executed : List.of(1, 0)) {
      try (Engine engine = Engine.open(store)) {
        TreeSet<Integer> ofA = engine.force(positions.call(words)).get("a");
        assertThat(ofA).containsExactly(0, 2);
        assertThat(engine.stats().executed()).isEqualTo(executed);
      }
    }
    assertThat(words).hasSize(3);
  }

  record Sentence(ArrayList<String> words, List<String> notes) {
    @Override
    public List<String> notes() {
      return new ArrayList<>(notes);
    }
  }

  private static ArrayList<String> split(String text) {
    return new ArrayList<>(List.of(text.split(" ", -1)));
  }

  @Test
  void theCombinatorsPassOnTheClassOfACollection() {
    Thunk<ArrayList<String>> words = Operator.of("split", ValuesTest::split).call("a b");
    List<Thunk<ArrayList<String>>> arms = List.of(words);
    Thunk<Sentence> sentence = Thunk.value(new Sentence(split("a b"), List.of()));
    try (Engine engine = Engine.inMemory()) {
      List<Object> results =
          List.<Object>of(
              engine.force(Thunk.all(arms)).get(0),
              engine.force(Thunk.any(arms)),
              engine.force(Thunk.quorum(1, arms)).get(0),
              engine.force(Thunk.attempt(words)).orElse(new ArrayList<>()),
              engine.force(sentence.field(Sentence::words)));

      assertThat(results).hasOnlyElementsOfType(ArrayList.class).containsOnly(List.of("a", "b"));
      assertThat(engine.force(sentence.field(Sentence::notes))).isUnmodifiable();
      assertThat(engine.force(Thunk.quorum(1, arms))).isUnmodifiable();
    }
  }

  private static final Operator1<String, ArrayList<String>> EXPAND =
      Operator.expanding(
              "expand",
              (String text) ->
                  Thunk.ifElse(Thunk.value(true), Thunk.value(split(text)), Thunk.value(split(""))))
          .pure();
  private static final Operator1<String, ArrayList<String>> LATER =
      Operator.async("later", text -> CompletableFuture.completedFuture(split(text)));
  private static final ShortCircuit<String, ArrayList<String>> FIRST =
      Operator.shortCircuiting(
          "first", arms -> (arm, text) -> Optional.of(Thunk.value(split(text))));
  private static final Operator1<String, List<String>> PLAIN =
      Operator.expanding("plain", text -> Thunk.value(split(text)));

  private static Operator1<String, List<ArrayList<String>>> nested() {
    return Operator.of("nested", text -> List.of(split(text)));
  }

  @Test
  void aLambdaGivesTheClassThatItsOperatorIsDeclaredWith(@TempDir Path store) {
    for (boolean isWarm : List.of(false, true)) {
      try (Engine engine = Engine.open(store)) {
        List<Object> results =
            List.<Object>of(
                engine.force(EXPAND.call("a b")),
                engine.force(LATER.call("a b")),
                engine.force(FIRST.apply(List.of(Thunk.value("a b")))),
                engine.force(nested().call("a b")).get(0));

        assertThat(results).hasOnlyElementsOfType(ArrayList.class).containsOnly(List.of("a", "b"));
        assertThat(engine.force(PLAIN.call("a b"))).isUnmodifiable();
        assertThat(engine.stats().executed() == 0).isEqualTo(isWarm);
      }
    }
    assertThat(nested().fingerprint().parts()).containsKey("options");
  }

  record Count() implements Operator.Function1<ArrayList<String>, Integer> {
    @Override
    public Integer apply(ArrayList<String> words) {
      return words.size();
    }
  }

  @Test
  void aParameterGetsItsClassFromAConstantAndInAFunctionThatIsAClass() {
    Operator1<ArrayList<String>, Integer> size = Operator.of("size", ArrayList::size);
    try (Engine engine = Engine.inMemory()) {
      assertThat(engine.force(size.apply(Thunk.value(split("a b"))))).isEqualTo(2);
      assertThat(engine.force(Operator.of("count", new Count()).call(split("a b")))).isEqualTo(2);
    }
  }

  record Box<T>(T content, List<String> notes) {}

  private static final Operator1<Map<String, ArrayList<String>>, Integer> SIZE_OF_A =
      Operator.of("sizeOfA", rows -> rows.get("a").size());

  @Test
  void aConstantFitsTheTypeThatItIsDeclaredWith() {
    try (Engine engine = Engine.inMemory()) {
      ArrayList<String> words = engine.force(Thunk.value(split("a b")));
      ArrayList<String> inner = engine.force(Thunk.value(List.of(words))).get(0);
      ArrayList<String> combined = engine.force(Thunk.all(List.of(Thunk.value(words)))).get(0);
      Box<ArrayList<String>> box = engine.force(Thunk.value(new Box<>(words, words)));
      HashMap<String, Integer> lengths = engine.force(Thunk.value(lengths("pear apple banana")));

      assertThat(List.of(words, inner, combined, box.content())).containsOnly(split("a b"));
      assertThat(box.notes()).isUnmodifiable();
      assertThat(lengths.keySet()).containsExactly("apple", "banana", "pear");
    }
  }

  @Test
  void aNestedCollectionGetsTheClassThatItsParameterNames() {
    Operator1<String, Map<String, ArrayList<String>>> erased =
        Operator.of("erased", text -> Map.of("a", split(text)));
    try (Engine engine = Engine.inMemory()) {
      assertThat(engine.force(SIZE_OF_A.apply(Thunk.value(Map.of("a", split("a b"))))))
          .isEqualTo(2);
      assertThat(engine.force(SIZE_OF_A.apply(erased.call("a b c")))).isEqualTo(3);
    }
  }

  @Test
  void aConstantIsAnUnmodifiableCopyToAParameterThatNamesNoClass() {
    Operator1<List<String>, Boolean> isCopy =
        Operator.of("isCopy", words -> !(words instanceof ArrayList));
    try (Engine engine = Engine.inMemory()) {
      assertThat(engine.force(isCopy.apply(Thunk.value(split("a b"))))).isTrue();
      assertThat(engine.force(isCopy.call(List.of("a", "b")))).isTrue();
      assertThat(engine.stats().executed()).isEqualTo(1);
    }
  }

  @Test
  void anEncodedThunkKeepsTheClassesOfItsArguments() {
    Application<?> call = (Application<?>) SIZE_OF_A.call(Map.of("a", split("a b")));
    ThunkEncoding encoding = new ThunkEncoding(Long.MAX_VALUE);
    encoding.add(call);

    Application<?> decoded = (Application<?>) ThunkEncoding.decodeLast(encoding.toValue());

    assertThat(decoded).extracting(it -> it.valueAt(0)).isEqualTo(call.valueAt(0));
  }

  private static HashMap<String, Integer> lengths(String text) {
    HashMap<String, Integer> lengths = new HashMap<>();
    split(text).forEach(word -> lengths.put(word, word.length()));
    return lengths;
  }

  @Test
  void theOperatorsOwnTypeDecidesAndNotThatOfTheMethodBehindIt() {
    Operator1<String, Map<String, Integer>> lengths = Operator.of("lengths", ValuesTest::lengths);
    try (Engine engine = Engine.inMemory()) {
      assertThat(engine.force(lengths.call("pear apple banana")).keySet())
          .containsExactly("apple", "banana", "pear");
    }
  }

  @Test
  void aNullWhereATruthIsNeededIsNamed() {
    Thunk<Boolean> unknown = Operator.of("unknown", (Integer n) -> (Boolean) null).call(1);
    try (Engine engine = Engine.inMemory()) {
      assertThatThrownBy(() -> engine.force(Thunk.ifElse(unknown, Thunk.value(1), Thunk.value(2))))
          .hasMessageContaining("the test of ifElse gave null");
      assertThatThrownBy(() -> engine.force(Thunk.and(List.of(unknown))))
          .hasMessageContaining("arm 0 of and gave null");
    }
  }
}
