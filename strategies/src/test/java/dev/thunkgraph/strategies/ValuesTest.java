package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An operator sees one value, whether from its caller, another operator or the store. */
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
}
