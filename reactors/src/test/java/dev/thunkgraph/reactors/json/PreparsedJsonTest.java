package dev.thunkgraph.reactors.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.List;
import org.junit.jupiter.api.Test;

class PreparsedJsonTest {
  @Test
  void itKeepsOrderPlacesAndEveryKindOfValue() {
    String json =
        """
        {"z": {},
          "a": ["\\ud800", "\\udc00é", "", "1", 1, 5000000000, 99999999999999999999, -0.0, 1e400, true, []]}
        """;
    LocatedJson root =
        PreparsedJson.read("f", PreparsedJson.write(LocatedJson.parse("f", json.getBytes(UTF_8))));

    assertThat(root.members().keySet()).containsExactly("z", "a");
    assertThat(root.members("z")).isEmpty();
    assertThat(root.get("a").place()).isEqualTo("f:2:8");
    assertThat(root.get("a").literal())
        .isEqualTo(
            List.of(
                "\ud800",
                "\udc00é",
                "",
                "1",
                1,
                5_000_000_000L,
                new BigInteger("99999999999999999999"),
                -0.0,
                Double.POSITIVE_INFINITY,
                true,
                List.of()));
  }
}
