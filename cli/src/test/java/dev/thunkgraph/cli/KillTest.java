package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.testing.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Sends SIGKILL at random moments of run, gc and import: 3 times, or {@code thunkgraph.kills}. */
@Tag("slow")
class KillTest {
  @TempDir Path folder;

  @Test
  @Timeout(3600)
  void afterEachKillTheStoreOpensIsSoundAndGivesTheRightAnswer() throws Exception {
    int kills = Integer.getInteger("thunkgraph.kills", 3);
    SplittableRandom random = new SplittableRandom(Long.getLong("thunkgraph.seed", 1));
    Path store = folder.resolve("store");
    Workshop workshop = new Workshop(folder, store, 8);
    Map<String, Long> millis = new HashMap<>();
    for (int landed = 0; landed < kills; ) {
      String job = Workshop.JOBS.get(landed % Workshop.JOBS.size());
      ProcessBuilder builder = Jvm.java("-XX:TieredStopAtLevel=1", Main.class.getName());
      builder.command().addAll(List.of(workshop.prepare(job, random.nextInt(10))));
      Path log = folder.resolve("log");
      Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
      try {
        while (process.isAlive()
            && !Files.readString(store.resolve("holder")).startsWith(process.pid() + "\n")) {
          Thread.sleep(1);
        }
        // The moment is drawn from a little more than the time that this job was last seen to take.
        long start = System.nanoTime();
        long span = millis.getOrDefault(job, 600L);
        boolean ended = process.waitFor(random.nextLong(span), TimeUnit.MILLISECONDS);
        millis.put(job, (ended ? (System.nanoTime() - start) / 1_000_000 + 1 : span) * 11 / 10);
      } finally {
        process.destroyForcibly();
      }
      assertThat(process.waitFor()).as(Files.readString(log)).isIn(0, 137);
      landed += process.exitValue() == 137 ? 1 : 0;
      workshop.check();
    }
  }
}
