package dev.thunkgraph.commands.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SecretsTest {
  @Test
  void everyFormIsMaskedWhereverTheWritesAreCut() throws IOException {
    Secrets secrets = Secrets.read(List.of("A", "B"), Map.of("A", "aab/c \"d\"\n", "B", "aab"));
    byte[] text =
        "aaab/c \"d\" aab/x aab%2Fc+%22d%22 aab/c \\\"d\\\" YWFiL2MgImQi aa".getBytes(UTF_8);
    for (int cut = 0; cut <= text.length; cut++) {
      ByteArrayOutputStream log = new ByteArrayOutputStream();
      try (OutputStream out = secrets.masking(log, name -> {})) {
        out.write(text, 0, cut);
        out.write(text, cut, text.length - cut);
      }
      assertThat(log.toString(UTF_8)).isEqualTo("a*** ***/x *** *** *** aa");
    }
  }

  @Test
  void itIsMaskedWhenItsLinesAreJoinedIndentedOrWrapped() throws IOException {
    String key = "{\n  \"key\": \"%s\"\n}".formatted("0123456789".repeat(9));
    Secrets secrets = Secrets.read(List.of("A", "B"), Map.of("A", key, "B", "x~y*z/1"));

    assertThat(secrets.mask("<" + key.replaceAll("\\s+", " ") + ">")).isEqualTo("<***>");
    assertThat(secrets.mask(key.indent(4).replace("\n", "\r\n"))).isEqualTo("    ***\r\n");
    assertThat(secrets.mask(Base64.getMimeEncoder().encodeToString(("me:" + key).getBytes(UTF_8))))
        .matches("bWU6\\*\\*\\*.{0,3}");
    assertThat(secrets.mask("?b=x~y%2Az%2F1 x~y *z/1")).isEqualTo("?b=*** x~y *z/1");
  }
}
