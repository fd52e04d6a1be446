package dev.thunkgraph.commands.seccomp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.files.FileStat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NativeStatTest {
  /** A cache compares the two, and would keep nothing if any field differed. */
  @Test
  void itAgreesWithTheJdkInEveryField(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "text");
    Path link = Files.createSymbolicLink(folder.resolve("link"), file);

    for (Path path : List.of(folder, file, link, folder.resolve("absent"))) {
      assertThat(NativeStat.of(path)).isEqualTo(FileStat.find(path));
    }
  }
}
