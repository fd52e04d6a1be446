package dev.thunkgraph.store.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProcessStampTest {
  @Test
  void aProcessIsDescribedWithoutThePasswordsOnItsCommandLine(@TempDir Path store)
      throws Exception {
    Process process =
        new ProcessBuilder(
                "sh",
                "-c",
                "echo; read line",
                "-Dtoken=secret",
                "--cache=https://ann:secret@host/a")
            .start();
    try {
      assertThat(process.getInputStream().read()).isEqualTo('\n');
      Path holder = Files.writeString(store.resolve("holder"), Long.toString(process.pid()));

      assertThat(new ProcessStamp(store, holder).describe())
          .endsWith("-Dtoken=... --cache=https://...@host/a)");
    } finally {
      process.destroyForcibly().waitFor();
    }
  }
}
