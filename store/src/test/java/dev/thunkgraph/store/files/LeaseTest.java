package dev.thunkgraph.store.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeaseTest {
  @TempDir Path folder;

  @Test
  void pruningTakesNoStrayFileForTheStampOfAFolderAbove() throws IOException {
    Path store = Files.createDirectory(folder.resolve("store"));
    Path header = Files.createFile(store.resolve("header"));
    Path clients = store.resolve("clients");
    try (Lease lease = Lease.take(clients)) {
      for (String stray : List.of(".holder", "..holder", "...holder", "other")) {
        Files.createFile(clients.resolve(stray));
      }

      assertThat(Lease.prune(clients)).containsExactly(lease.name);
      assertThat(header).exists();
      assertThat(clients.toFile().list()).containsExactly(lease.name + ".holder");
    }
  }

  @Test
  void pruningThroughALinkDeletesOnlyEndedLeases() throws IOException {
    Path store = Files.createDirectory(folder.resolve("store"));
    Path elsewhere = Files.createDirectory(folder.resolve("elsewhere"));
    Files.createFile(elsewhere.resolve("thesis"));
    Files.createDirectory(elsewhere.resolve("0123456789abcdef"));

    assertThat(Lease.prune(Files.createSymbolicLink(store.resolve("scratch"), elsewhere)))
        .isEmpty();
    assertThat(elsewhere.toFile().list()).containsExactly("thesis");
  }
}
