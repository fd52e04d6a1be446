package dev.thunkgraph.cli.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ThunkInstallationTest {
  @Test
  void aFileReplacedWhileTheJvmStartsCountsAsAChange(@TempDir Path root) throws IOException {
    Path script = Files.createFile(Files.createDirectory(root.resolve("bin")).resolve("thunk"));
    Instant written = ((FileTime) Files.getAttribute(script, "unix:ctime")).toInstant();
    assertThat(new ThunkInstallation(root, written.minusMillis(1)).hasChanged()).isTrue();
    assertThat(new ThunkInstallation(root, Instant.MAX).hasChanged()).isFalse();
  }
}
