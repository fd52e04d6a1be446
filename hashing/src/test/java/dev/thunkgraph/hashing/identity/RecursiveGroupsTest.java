package dev.thunkgraph.hashing.identity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.state.Code;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecursiveGroupsTest {
  @TempDir Path folder;

  @Test
  void aGroupHashesAlikeWhicheverMemberIsAskedFirst() throws Exception {
    int size = 300;
    StringBuilder source = new StringBuilder();
    for (int i = 0; i < size; i++) {
      source.append(
          "public static final Op F%d = Op.of(\"f%d\", x -> x > 0 ? Main.F%d : Main.F%d);\n"
              .formatted(i, i % 7, (i + 1) % size, i * 5 % size));
    }
    Path classes = Programs.compile(folder, source.toString());
    Class<?> forwards = Programs.load(classes);
    Class<?> backwards = Programs.load(classes);
    member(backwards, size - 1);

    Set<Fingerprint> distinct = new HashSet<>();
    for (int i = 0; i < size; i++) {
      assertThat(member(forwards, i)).isEqualTo(member(backwards, i));
      distinct.add(member(forwards, i));
    }
    assertThat(distinct).hasSize(size);
  }

  private static Fingerprint member(Class<?> main, int index) throws Exception {
    return Fingerprints.of((Code) main.getField("F" + index).get(null));
  }

  @Test
  void anOperatorThatIsAskedBeforeItsCalleeExistsStillDependsOnIt() throws Exception {
    String source =
        """
        static final Op PARENT = Op.of(x -> Main.CHILD);
        static final Fingerprint OP = Fingerprints.of(PARENT);
        static final Op CHILD = Op.of("child", x -> 1);
        """;
    Fingerprint old =
        (Fingerprint) Programs.subject(Programs.load(Programs.compile(folder, source)));

    assertThat(old.isSettled()).isFalse();
    assertThat(old.isCurrent()).isFalse();
  }
}
