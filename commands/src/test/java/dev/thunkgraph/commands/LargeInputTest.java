package dev.thunkgraph.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.commands.sandbox.ViewPlan;
import dev.thunkgraph.hashing.files.FileStat;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Inputs that are not copied behave as copies do. */
@ParameterizedClass
@EnumSource(Mode.class)
class LargeInputTest extends ProjectTest {
  @Parameter Mode mode;

  @BeforeEach
  void isolate() throws Exception {
    project.host = mode.host();
  }

  private String result(String script) throws IOException {
    return project
        .graph("thunks: {a: {run: '%s', inputs: [d/], stdout: o}}".formatted(script))
        .result();
  }

  @Test
  void aLargeFolderTakesEveryKindOfWrite() throws Exception {
    for (int i = 0; i < 50; i++) {
      project.write("d/sub/" + i, "" + i);
    }
    assertThat(result("echo x >> d/sub/1; touch d/new; cat d/sub/1")).isEqualTo("1x");
    assertThat(result("cat d/sub/1; ls d")).isEqualTo("1sub");
    assertThat(result("mv d/sub d/other; cat d/other/2")).isEqualTo("2");
    // An overlay's own folder can be moved only if a listener has seen the attempt.
    if (mode != Mode.UNOBSERVED_SANDBOX) {
      assertThat(result("mv d e; cat e/sub/3; rm -r e; ls")).isEqualTo("3");
    }
  }

  @Test
  void aLargeFileIsReadWhereItLiesAndLooksLikeACopy() throws Exception {
    Path file = project.write("d/large", "first");
    try (RandomAccessFile large = new RandomAccessFile(file.toFile(), "rw")) {
      large.setLength(ViewPlan.LARGE_FILE);
    }
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    while (!FileStat.find(file).isSettled(FileStat.now())) {
      Thread.sleep(20);
    }
    String looks = "head -c5 d/large; stat -c \" %F %a %Y\" d/large - < d/large";
    assertThat(result(looks))
        .isEqualTo("first" + " regular file 644 946684800\n".repeat(2).stripTrailing());
    assertThat(result("stat -c %i d/large").equals(Files.getAttribute(file, "unix:ino").toString()))
        .isEqualTo(mode.observed);
    assertThat(result("cp d/large c; find d -type f; readlink d/large || :")).isEqualTo("d/large");
    assertThat(result("printf 2nd 1<> d/large; head -c5 d/large")).isEqualTo("2ndst");
    assertThat(Files.readString(file)).startsWith("first");
  }
}
