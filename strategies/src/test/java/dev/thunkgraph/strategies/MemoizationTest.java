package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MemoizationTest {
  static final Operator2<Long, Long, Long> ADD = Operator.of("add", (Long a, Long b) -> a + b);
  static final Operator1<Long, Long> FIB = Operator.expanding("fib", MemoizationTest::fib);

  static Thunk<Long> fib(Long n) {
    return n < 2 ? Thunk.value(n) : ADD.apply(FIB.call(n - 1), FIB.call(n - 2));
  }

  record Parts(String head, String tail) {}

  @TempDir Path store;
  final Runs runs = new Runs();

  final Operator1<String, Integer> length =
      Operator.of("length", (String text) -> runs.note("length " + text, text.length()))
          .version("1");
  final Operator1<Integer, Integer> square =
      Operator.of("square", (Integer n) -> runs.note("square " + n, n * n)).version("1");

  private <T> T forceAnew(Thunk<T> thunk) {
    try (Engine engine = Engine.open(store)) {
      return engine.force(thunk);
    }
  }

  @ParameterizedTest
  @EnumSource(Digest.class)
  void recursionRunsEachCaseOnceAndThenCostsOneLookUp(Digest digest) {
    try (Engine engine = Engine.builder().store(store).digest(digest).build()) {
      assertThat(engine.force(FIB.call(90L))).isEqualTo(2880067194370816120L);
      assertThat(engine.stats().executed()).isEqualTo(91 + 89);
    }
    try (Engine engine = Engine.open(store)) {
      assertThat(engine.force(FIB.call(90L))).isEqualTo(2880067194370816120L);
      assertThat(engine.stats()).isEqualTo(new Stats(0, 1, 0, 0, 0, 1));
      assertThat(engine.force(FIB.call(91L))).isEqualTo(4660046610375530309L);
      assertThat(engine.stats().executed()).isEqualTo(2);
    }
  }

  @Test
  void anEngineInMemoryKeepsItsResults() {
    try (Engine engine = Engine.inMemory()) {
      Thunk<Integer> thunk = square.apply(length.call("abc"));
      assertThat(engine.force(thunk)).isEqualTo(9);
      assertThat(engine.force(thunk)).isEqualTo(9);
      assertThat(engine.force(square.call(3))).isEqualTo(9);
      assertThat(runs.take()).containsExactly("length abc", "square 3");
      assertThat(engine.stats()).isEqualTo(new Stats(2, 2, 0, 0, 0, 0));
    }
  }

  @Test
  void workOfSeparateEnginesAddsUp() {
    forceAnew(length.call("a"));
    forceAnew(length.call("bb"));
    runs.take();
    assertThat(forceAnew(Thunk.all(List.of(length.call("a"), length.call("bb")))))
        .containsExactly(1, 2);
    assertThat(runs.take()).isEmpty();
  }

  @Test
  void aParentDoesNotRerunWhenItsChildGivesAnEqualValue() {
    forceAnew(square.apply(length.call("abc")));
    runs.take();
    assertThat(forceAnew(square.apply(length.call("xyz")))).isEqualTo(9);
    assertThat(runs.take()).containsExactly("length xyz");
  }

  @Test
  void twoParentsConvergeUnderOneRoot() {
    try (Engine engine = Engine.inMemory()) {
      Thunk<Integer> left = square.apply(square.apply(length.call("ab")));
      Thunk<Integer> right = square.apply(square.apply(length.call("cd")));
      assertThat(engine.force(Thunk.all(List.of(left, right)))).containsExactly(16, 16);
      assertThat(runs.take())
          .containsExactlyInAnyOrder("length ab", "length cd", "square 2", "square 4");
      assertThat(engine.stats().linked()).isEqualTo(2);
    }
  }

  @Test
  void aThunkThatTwoParentsHoldIsNotCountedAsLinked() {
    try (Engine engine = Engine.inMemory()) {
      Thunk<Long> shared = ADD.call(1L, 2L);
      assertThat(engine.force(ADD.apply(shared, shared))).isEqualTo(6);
      assertThat(engine.stats()).isEqualTo(new Stats(2, 0, 0, 0, 0, 0));
    }
  }

  @Test
  void aLabelIsNoPartOfTheKey() {
    forceAnew(length.call("abc").named("one"));
    forceAnew(length.call("abc").named("two"));
    assertThat(runs.take()).containsExactly("length abc");
  }

  @Test
  void whatTakesOneFieldRerunsOnlyWhenThatChanges() {
    Operator1<String, Parts> split =
        Operator.of("split", (String text) -> new Parts(text.substring(0, 2), text.substring(2)));
    forceAnew(length.apply(split.call("abcd").field(Parts::head)));
    forceAnew(length.apply(split.call("abXYZ").field(Parts::head)));
    assertThat(forceAnew(length.apply(split.call("abXYZ").field(Parts::tail)))).isEqualTo(3);
    assertThat(runs.take()).containsExactly("length ab", "length XYZ");
    assertThatThrownBy(() -> split.call("abcd").field(parts -> parts.head()))
        .hasMessageContaining("a reference to a record's accessor");
  }

  @Test
  void whatTakesOneFileRerunsOnlyWhenThatChanges() {
    Operator2<String, String, Tree> write =
        Operator.of(
            "write",
            (String a, String b) -> {
              Content content = Content.current();
              Tree inner =
                  content.putTree(Map.of("a", new TreeEntry.File(content.putText(a), false)));
              return content.putTree(
                  Map.of("dir", inner, "b", new TreeEntry.File(content.putText(b), false)));
            });
    Operator1<Blob, String> read =
        Operator.of("read", (Blob blob) -> runs.note("read", Content.current().readText(blob)))
            .version("1");
    assertThat(forceAnew(read.apply(Thunk.file(write.call("1", "2"), "dir/a")))).isEqualTo("1");
    assertThat(forceAnew(read.apply(Thunk.file(Thunk.folder(write.call("1", "3"), "dir"), "a"))))
        .isEqualTo("1");
    assertThat(runs.take()).hasSize(1);
    assertThat(forceAnew(read.apply(Thunk.file(write.call("4", "3"), "dir/a")))).isEqualTo("4");
    assertThatThrownBy(() -> forceAnew(Thunk.file(write.call("1", "2"), "dir/z")))
        .hasMessageContaining("dir/z")
        .hasMessageContaining("has no file there");
    assertThatThrownBy(() -> Thunk.file(write.call("1", "2"), "../a"))
        .hasMessageContaining("outside the tree");
  }

  @Test
  void changingAnArgumentLaterOrInsideAnOperatorAffectsNobodyElse() {
    Operator1<Integer, byte[]> bytes = Operator.of("bytes", (Integer n) -> new byte[] {1, 2});
    Operator2<byte[], Integer, Integer> bump =
        Operator.of("bump", (byte[] array, Integer by) -> (int) (array[0] += by.byteValue()));
    Operator1<List<Integer>, Integer> size = Operator.of("size", (List<Integer> l) -> l.size());
    Operator1<List<Integer>, Boolean> add = Operator.of("add", (List<Integer> l) -> l.add(1));
    List<Integer> list = new ArrayList<>(List.of(1));
    Thunk<Integer> sized = size.call(list);
    list.add(2);
    Thunk<byte[]> shared = bytes.call(0);
    Thunk<List<Integer>> all =
        Thunk.all(
            List.of(
                bump.apply(shared, Thunk.value(10)), bump.apply(shared, Thunk.value(20)), sized));
    assertThat(forceAnew(all)).containsExactly(11, 21, 1);
    assertThat(forceAnew(shared)).containsExactly(1, 2);
    assertThatThrownBy(() -> forceAnew(add.call(list)))
        .hasCauseInstanceOf(UnsupportedOperationException.class);
  }

  @Test
  void aSlowExpansionIsNotRepeatedAfterItsChildFails() {
    Semaphore repairs = new Semaphore(0);
    Operator1<Parts, String> child =
        Operator.of(
                "child",
                (Parts parts) -> {
                  if (repairs.availablePermits() == 0) {
                    throw new IllegalStateException("broken");
                  }
                  return parts.tail();
                })
            .version("1");
    Operator1<String, Integer> plan =
        Operator.expanding(
                "plan",
                (String text) -> {
                  Thread.sleep(5);
                  return runs.note(
                      "plan", length.apply(child.call(new Parts("", text)).named("c")));
                })
            .version("1");
    assertThatThrownBy(() -> forceAnew(plan.call("abc"))).hasMessageContaining("-> c failed");
    assertThatThrownBy(() -> forceAnew(plan.call("abc"))).hasMessageContaining("-> c failed");
    repairs.release();
    assertThat(forceAnew(plan.call("abc"))).isEqualTo(3);
    assertThat(runs.take()).containsExactly("plan", "length abc");
  }

  @Test
  void aResultThatLooksLikeASavedExpansionStaysData() throws Exception {
    Operator1<String, Integer> plan =
        Operator.expanding(
            "plan",
            (String text) -> {
              Thread.sleep(5);
              return Operator.of("never", (String s) -> 1 / (s.length() - 3)).call(text);
            });
    Object encoding;
    try (Engine engine = Engine.open(store)) {
      Thunk<Integer> thunk = plan.call("abc");
      assertThatThrownBy(() -> engine.force(thunk)).hasCauseInstanceOf(ArithmeticException.class);
      var key = new KeyHasher(Digest.SHA256).hash(thunk);
      encoding = engine.store().reductions().get(plan.fingerprint().hash(), key).value().get();
    }
    assertThat(encoding.toString()).contains("never");
    Operator1<Object, Object> echo = Operator.of("echo", (Object data) -> data);
    assertThat(forceAnew(echo.call(encoding))).isEqualTo(encoding);
    assertThat(forceAnew(echo.call(encoding))).isEqualTo(encoding);
  }

  static final class Scaling {
    static final Map<String, Integer> SETTINGS = new HashMap<>();
    static final Operator1<Integer, Integer> SCALE =
        Operator.of("scale", (Integer n) -> n * SETTINGS.get("factor"));

    private Scaling() {}
  }

  @Test
  void aResultIsNotStoredUnderTheKeyOfAStateThatChangedWhileItsRootWaited() throws Exception {
    Gate gate = new Gate("input");
    Operator1<Integer, Integer> slow =
        Operator.of("slow", (Integer n) -> gate.pass(n)).version("1");
    Thunk<Integer> root = Scaling.SCALE.apply(slow.call(300));
    Scaling.SETTINGS.put("factor", 1);
    try (Engine engine = Engine.builder().store(store).threads(2).build()) {
      Computation<Integer> first = engine.submit(root);
      gate.awaitEntry();
      Scaling.SETTINGS.put("factor", 2);
      assertThat(engine.force(Scaling.SCALE.call(5))).isEqualTo(10);
      gate.open();
      first.future().get();
    }
    Scaling.SETTINGS.put("factor", 1);
    assertThat(forceAnew(root)).isEqualTo(300);
  }
}
