package dev.thunkgraph.commands.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class GlobSegmentTest {
  @Test
  void matchesWhatTheJdksGlobsDo() {
    List<String> pieces =
        List.of("a", "b", "*", "?", "[ab]", "[!a]", "[a-c]", "{a,bb,}", "{*a,?}", "\\*", "é");
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      StringBuilder pattern = new StringBuilder();
      random
          .ints(1 + random.nextInt(4), 0, pieces.size())
          .forEach(at -> pattern.append(pieces.get(at)));
      StringBuilder name = new StringBuilder();
      random.ints(1 + random.nextInt(4), 0, 4).forEach(at -> name.append("abc*".charAt(at)));
      assertThat(new GlobSegment(pattern.toString()).matches(name.toString()))
          .as("%s on %s", pattern, name)
          .isEqualTo(
              FileSystems.getDefault()
                  .getPathMatcher("glob:" + pattern)
                  .matches(Path.of(name.toString())));
    }
  }

  @Test
  void manyStarsAndChoicesDoNotBacktrack() {
    assertThat(
            new GlobSegment("*a".repeat(50) + "{a,a*}".repeat(50) + "b").matches("a".repeat(250)))
        .isFalse();
  }
}
