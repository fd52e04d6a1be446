package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.strategies.Engine;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.statistics.Statistics;

/** Asking programs under histories of edits. */
@AddLifecycleHook(Seeded.class)
class AskingHistoriesTest {
  /** Gives a module a new text; an empty one deletes its file. */
  record Edit(int module, String text) {}

  /** Each round makes some edits, and then forces module 0. Every trace of 16 rounds is kept. */
  @Provide
  Arbitrary<List<List<Edit>>> histories() {
    Arbitrary<String> word =
        Combinators.combine(Arbitraries.of(Script.VERBS), Arbitraries.integers().between(0, 3))
            .as((verb, number) -> verb + "" + number);
    Arbitrary<String> text = word.list().ofMaxSize(4).map(words -> String.join(" ", words));
    Arbitrary<Edit> edit =
        Combinators.combine(Arbitraries.integers().between(0, Script.COUNT - 1), text)
            .as(Edit::new);
    return edit.list().ofMinSize(1).ofMaxSize(4).list().ofMinSize(4).ofMaxSize(16);
  }

  @Property(tries = 300)
  void exactlyTheBodiesWithNewAnswersRun(
      @ForAll("histories") List<List<Edit>> history,
      @ForAll @IntRange(min = 1, max = 3) int threads) {
    try (Engine engine = Engine.builder().threads(threads).build()) {
      Rounds rounds = new Rounds();
      history.forEach(edits -> rounds.check(edits, engine));
      Statistics.label("a body with new answers ran beside one that was spared")
          .collect(rounds.wasMixed)
          .coverage(coverage -> coverage.check(true).percentage(share -> share > 30));
    }
  }

  @Property(tries = 10)
  @Tag("slow")
  void tracesOutliveTheEngine(@ForAll("histories") List<List<Edit>> history) throws Exception {
    try (Scratch scratch = Scratch.create()) {
      Rounds rounds = new Rounds();
      for (List<Edit> edits : history) {
        try (Engine engine = Engine.open(scratch.folder())) {
          rounds.check(edits, engine);
        }
      }
    }
  }

  @Property(tries = 150)
  void withCaughtCyclesAResultIsThatOfAnEmptyStore(@ForAll("histories") List<List<Edit>> history) {
    Script script = new Script(true);
    Map<String, String> files = new HashMap<>();
    try (Engine used = Engine.builder().threads(2).build()) {
      for (List<Edit> edits : history) {
        apply(edits, files);
        try (Engine empty = Engine.builder().threads(1).build()) {
          assertThat(force(script, files, used)).isEqualTo(force(script, files, empty));
        }
      }
    }
  }

  /** The files so far, and every series of answers that each module has had. */
  private static final class Rounds {
    final Script script = new Script(false);
    final Map<String, String> files = new HashMap<>();
    final Set<NaiveContext.Answers> seen = new HashSet<>();
    boolean wasMixed;

    void check(List<Edit> edits, Engine engine) {
      apply(edits, files);
      Set<NaiveContext.Answers> reached = new HashSet<>();
      int expected = NaiveContext.evaluate(script, 0, files, reached);
      List<Integer> due =
          reached.stream().filter(seen::add).map(NaiveContext.Answers::module).toList();

      script.finished.clear();
      assertThat(force(script, files, engine)).isEqualTo(expected);
      assertThat(script.finished).containsExactlyInAnyOrderElementsOf(due);
      wasMixed |= !due.isEmpty() && due.size() < reached.size();
    }
  }

  private static void apply(List<Edit> edits, Map<String, String> files) {
    for (Edit edit : edits) {
      files.compute(
          Script.path(edit.module()), (path, old) -> edit.text().isEmpty() ? null : edit.text());
    }
  }

  private static int force(Script script, Map<String, String> files, Engine engine) {
    Content content = engine.content();
    Map<String, Map<String, TreeEntry>> folders = new HashMap<>();
    files.forEach(
        (path, text) ->
            folders
                .computeIfAbsent(path.substring(0, 1), name -> new HashMap<>())
                .put(path.substring(2), new TreeEntry.File(content.putText(text), false)));
    Map<String, Tree> root = new HashMap<>();
    folders.forEach((name, entries) -> root.put(name, content.putTree(entries)));
    return engine.force(script.operator(0).call(content.putTree(root), 0));
  }
}
