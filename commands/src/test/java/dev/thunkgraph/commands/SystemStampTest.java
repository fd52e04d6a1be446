package dev.thunkgraph.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.testing.Exit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stamps a small system in a temporary folder. */
class SystemStampTest {
  private static final String INSTALL =
      """
      mkdir -p usr/bin usr/include/deep/er usr/local usr/share etc/alternatives var/lib/dpkg
      mkdir "usr/share/$(printf 'caf\\303\\251 \\377')"
      for f in usr/bin/cc usr/include/deep/er/a.h var/lib/dpkg/status; do
        echo 1 > $f; touch -d @1000000000 $f
      done
      ln -s deep usr/include/link; ln -s usr/bin bin; ln -s ../../bin/cc etc/alternatives/cc
      echo 1 > usr/include/mine.h; touch -d @1000000000.$$1 usr/include/mine.h
      """;

  @TempDir Path temp;
  private Path root;
  private Path cache;

  @BeforeEach
  void install() throws Exception {
    root = Files.createDirectory(temp.resolve("root"));
    cache = temp.resolve("cache/system");
    shell(INSTALL);
  }

  private void shell(String script) throws Exception {
    Exit.of(new ProcessBuilder("sh", "-ec", script).directory(root.toFile())).output();
  }

  /** As a new process takes it. */
  private Hash stamp() throws IOException {
    return new SystemStamp(root, cache, Duration.ZERO).take();
  }

  /** The stamp, once the files are old enough for the index to spare the next run a scan. */
  private Hash settledStamp() throws Exception {
    Hash stamp = stamp();
    while (!indexHolds(Duration.ZERO)) {
      Thread.sleep(110);
      stamp = stamp();
    }
    return stamp;
  }

  private boolean indexHolds(Duration later) throws IOException {
    long now = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()) + later.toNanos();
    return SystemIndex.read(cache).holdsFor(SystemFolders.under(root), now);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cd usr/include/deep/er; touch -r . ../t; echo > new.h; touch -r ../t .; rm ../t",
        "rm usr/include/deep/er/a.h",
        "sed -i s/1/2/ usr/include/deep/er/a.h",
        "ln -sfn deep/er usr/include/link",
        "cd usr/share/caf*; echo > new",
        "echo 2 > usr/bin/cc",
        "chmod +x usr/bin/cc",
        "echo 2 > usr/include/mine.h",
        "echo 2 > var/lib/dpkg/status; touch -d @1000000000 var/lib/dpkg/status",
        "ln -sf ../../bin/c++ etc/alternatives/cc",
        "mkdir etc/java-99",
        "mkdir lib64"
      })
  void aChangeByHandIsInTheNextStamp(String change) throws Exception {
    Hash before = settledStamp();
    SystemStamp running = new SystemStamp(root, cache, Duration.ZERO);
    assertThat(running.isCurrent(before)).isTrue();
    shell(change);
    assertThat(stamp()).isNotEqualTo(before);
    assertThat(running.isCurrent(before)).isFalse();
  }

  @Test
  void aPackagedFileThatIsWrittenInPlaceShowsAtTheNextScanAndIsThenWatched() throws Exception {
    Hash before = settledStamp();
    shell("echo 2 > usr/include/deep/er/a.h");
    assertThat(indexHolds(SystemIndex.LIFETIME.plusSeconds(1))).isFalse();
    Files.delete(cache);
    Hash edited = settledStamp();
    assertThat(edited).isNotEqualTo(before);
    shell("echo 3 > usr/include/deep/er/a.h");
    assertThat(stamp()).isNotIn(before, edited);
  }

  @Test
  void whatNoCommandSeesChangesNothing() throws Exception {
    Hash before = stamp();
    shell("echo > usr/local/x; echo > etc/x; mkdir usr/share/__pycache__; touch usr/include");
    assertThat(stamp()).isEqualTo(before);
  }

  @Test
  void theSameInstallationMadeAgainHasTheSameStamp() throws Exception {
    Hash before = stamp();
    shell("rm -r *\n" + INSTALL);
    assertThat(stamp()).isEqualTo(before);
  }

  @Test
  void aDamagedOrUnwritableIndexOnlyCostsAScan() throws Exception {
    Hash right = settledStamp();
    byte[] bytes = Files.readAllBytes(cache);
    for (int at = 0; at < bytes.length; at += 7) {
      byte[] damaged = bytes.clone();
      damaged[at] ^= 1;
      Files.write(cache, damaged);
      assertThat(SystemIndex.read(cache)).isNull();
    }
    assertThat(stamp()).isEqualTo(right);
    cache = cache.resolve("beneath a file");
    assertThat(stamp()).isEqualTo(right);
  }
}
