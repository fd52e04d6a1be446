package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LostWinnerTest {
  private static final int LARGE = 4 << 20;

  /** The arm that fails, which decides the race with no timing. */
  private static volatile String loser = "";

  private static final Operator1<String, Blob> ARM =
      Operator.of(
              "arm",
              (String name) -> {
                if (name.equals(loser)) {
                  throw new IllegalStateException("lost");
                }
                return Content.current().putText(name.repeat(LARGE));
              })
          .version("1");

  private static final Operator1<Blob, String> FIRST_LETTER =
      Operator.of("first letter", (Blob blob) -> Content.current().readText(blob).substring(0, 1));

  @TempDir Path folder;

  @Test
  void whatWasMadeFromAWinnerWhoseContentIsLostGoesWithIt() throws IOException {
    Thunk<Blob> race = Thunk.any(List.of(ARM.call("a"), ARM.call("b")));
    Thunk<String> letter = FIRST_LETTER.apply(race);
    loser = "b";
    try (Engine engine = Engine.open(folder)) {
      assertThat(engine.force(letter)).isEqualTo("a");
    }
    try (Stream<Path> files = Files.walk(folder)) {
      List<Path> large =
          files
              .filter(file -> file.toFile().length() >= LARGE && !file.endsWith("reserve"))
              .toList();
      assertThat(large).hasSize(1);
      Files.delete(large.get(0));
    }
    loser = "a";

    try (Engine engine = Engine.open(folder)) {
      List<Object> both = engine.force(Thunk.all(List.<Thunk<?>>of(letter, race)));

      assertThat(engine.content().readText((Blob) both.get(1))).startsWith("b");
      assertThat(both.get(0)).isEqualTo("b");
    }
    try (Engine engine = Engine.open(folder)) {
      assertThat(engine.force(letter)).isEqualTo("b");
    }
  }
}
