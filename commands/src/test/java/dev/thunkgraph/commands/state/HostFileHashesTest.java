package dev.thunkgraph.commands.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.files.FileStat;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostFileHashesTest {
  @Test
  void aResetForgetsAFileOfAReadOnlyImageWhichMayBeSwappedUnseen() {
    Path file = Path.of("/an image/bin/cc");
    FileStat stat = new FileStat(0100755, 10, 1_000_000_000, 1_000_000_000, 7, 2);
    new HostFileHashes().put(file, stat, new Hash(1, 2, 3, 4));
    assertThat(HostFileHashes.knows(file, stat)).isTrue();
    HostFileHashes.reset();
    assertThat(HostFileHashes.knows(file, stat)).isFalse();
  }

  @Test
  void aResetKeepsAFileOfAWritableFileSystemThatWasFilledFromAnImage(@TempDir Path folder) {
    FileStat stat = new FileStat(0100755, 10, 1_000_000_000, 1_000_000_000, 7, 2);
    // Mounts may have changed since the last reset, and the first one here takes note of that.
    for (int i = 0; i < 2; i++) {
      new HostFileHashes().put(folder, stat, new Hash(1, 2, 3, 4));
      HostFileHashes.reset();
    }
    assertThat(HostFileHashes.knows(folder, stat)).isTrue();
  }
}
