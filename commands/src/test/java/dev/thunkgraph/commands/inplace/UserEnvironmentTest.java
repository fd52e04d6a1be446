package dev.thunkgraph.commands.inplace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UserEnvironmentTest {
  @ParameterizedTest
  @ValueSource(strings = {"/bin/sh", "/bin/bash"})
  void aVariableThatTheShellReservesStopsNoStep(String shell) throws Exception {
    assumeTrue(Files.isExecutable(Path.of(shell)));
    String script = new UserEnvironment(Map.of("UID", "77777", "WORD", "it's $x")).script();
    ProcessBuilder builder = new ProcessBuilder(shell, "-c", script + " && echo \"$WORD\"");
    builder.environment().clear();
    Process process = builder.redirectErrorStream(true).start();
    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8)).isEqualTo("it's $x\n");
    assertThat(process.waitFor()).isZero();
  }
}
