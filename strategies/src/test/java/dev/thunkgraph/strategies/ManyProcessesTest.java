package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Processes force overlapping graphs with blobs and races on one capped store, while one of them
 * collects too. In each round one is suspended or killed, and every second time that is the owner.
 * {@code thunkgraph.kills} sets the number of rounds, and makes the processes eight.
 */
@Tag("slow")
class ManyProcessesTest {
  private static final Integer ASKED = Integer.getInteger("thunkgraph.kills");
  private static final int ROUNDS = ASKED != null ? ASKED : 3;
  private static final int PROCESSES = ASKED != null ? 8 : 3;
  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  @TempDir Path folder;
  private final Random random = new Random(1);
  private final Process[] processes = new Process[PROCESSES];
  private final Map<Integer, Integer> winners = new HashMap<>();
  private final List<Integer> ran = new ArrayList<>();
  private final Set<Integer> pinned = new HashSet<>();
  private int answers;
  private int collected;
  private int ownersHit;

  @AfterEach
  void endAll() {
    Stream.of(processes).filter(Objects::nonNull).forEach(ManyProcessesTest::kill);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Timeout(3600)
  void everyAnswerIsRightAndEveryPinWhole(boolean kills) throws Exception {
    for (int slot = 0; slot < PROCESSES; slot++) {
      start(slot);
    }
    for (int round = 0; round <= ROUNDS; round++) {
      for (Process process : processes) {
        process.outputWriter().append(round + "\n").flush();
      }
      // The first round lets all of them open the store.
      int killed = round == 0 ? -1 : disturb(kills && round % 3 != 0, round % 2 == 1);
      for (int slot = 0; slot < PROCESSES; slot++) {
        assertThat(readRound(processes[slot]) || slot == killed)
            .as(Files.readString(folder.resolve("errors")))
            .isTrue();
      }
      if (killed >= 0) {
        start(killed);
      }
    }
    for (Process process : processes) {
      process.getOutputStream().close();
    }
    for (Process process : processes) {
      assertThat(process.waitFor()).as(Files.readString(folder.resolve("errors"))).isZero();
    }

    checkStore();
    if (!kills) {
      assertThat(ran).isNotEmpty().doesNotHaveDuplicates();
    }
    if (ASKED != null) {
      System.out.printf(
          "kills %s: %d answers, %d pins, %d runs of %d thunks, %d owners hit, %d objects collected%n",
          kills, answers, pinned.size(), ran.size(), Set.copyOf(ran).size(), ownersHit, collected);
    }
  }

  @Test
  void theTimeForWhichTheOwnerIsSuspendedCountsAgainstNoTimeout() throws Exception {
    start(0);
    processes[0].outputWriter().append("0\n").flush();
    readRound(processes[0]);
    Gate gate = new Gate("stored");
    Thunk<Blob> thunk =
        Operator.of("store", (String text) -> Content.current().putText(gate.pass(text)))
            .version("1")
            .timeout(TIMEOUT)
            .call("text");

    try (Engine engine = Engine.builder().store(store()).onWait(notice -> {}).build()) {
      CompletableFuture<Blob> result = engine.submit(thunk).future();
      gate.awaitEntry();
      signal("STOP", processes[0]);
      gate.open();
      Thread.sleep(TIMEOUT.toMillis() + 100);
      signal("CONT", processes[0]);

      assertThat(engine.content().readText(result.get())).isEqualTo("text");
    }
  }

  private void start(int slot) throws IOException {
    String role = slot == 0 ? "gc" : "force";
    processes[slot] =
        Jvm.java("-Xmx192m", SharingProcess.class.getName(), store().toString(), role)
            .redirectError(ProcessBuilder.Redirect.appendTo(folder.resolve("errors").toFile()))
            .start();
  }

  /** Returns the slot of the process that it has killed, or -1. */
  private int disturb(boolean kills, boolean seeksOwner) throws Exception {
    Thread.sleep(random.nextInt(15 * PROCESSES));
    String owner = Files.readString(store().resolve("holder")).lines().findFirst().orElse("");
    int slot = random.nextInt(PROCESSES);
    for (int other = 0; seeksOwner && other < PROCESSES; other++) {
      slot = owner.equals(Long.toString(processes[other].pid())) ? other : slot;
    }
    ownersHit += owner.equals(Long.toString(processes[slot].pid())) ? 1 : 0;
    if (kills) {
      kill(processes[slot]);
      return slot;
    }
    signal("STOP", processes[slot]);
    Thread.sleep(random.nextInt(300));
    signal("CONT", processes[slot]);
    return -1;
  }

  /** Checks what a process says of a round; false if it has ended before it was done. */
  private boolean readRound(Process process) throws IOException {
    for (String line; (line = process.inputReader().readLine()) != null; ) {
      String[] words = line.split(" ", -1);
      if (line.equals("done")) {
        return true;
      }
      int number = Integer.parseInt(words[1]);
      switch (words[0]) {
        case "ran" -> ran.add(number);
        case "pinned" -> pinned.add(number);
        case "collected" -> collected += number;
        default -> {
          int winner = Integer.parseInt(words[2]);
          assertThat(winner).as(line).isEqualTo(winners.computeIfAbsent(number, race -> winner));
          assertThat(Integer.parseInt(words[3]))
              .isEqualTo(Arrays.hashCode(SharingProcess.bytesOf(number)));
          answers++;
        }
      }
    }
    return false;
  }

  private void checkStore() {
    try (Store store = Store.open(store())) {
      assertThat(store.upkeep().verify().problems()).isEmpty();
      assertThat(store.upkeep().size()).isLessThanOrEqualTo(SharingProcess.CAP);
      for (int number : pinned) {
        Blob blob = (Blob) store.pins().get("pin " + number).orElseThrow();
        assertThat(Arrays.equals(store.contents().read(blob), SharingProcess.bytesOf(number)))
            .isTrue();
      }
    }
  }

  private Path store() {
    return folder.resolve("store");
  }

  private static void signal(String name, Process process) throws Exception {
    Exit.of(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid())).output();
  }

  /** Through the handle, which leaves what the process has said to be read. */
  private static void kill(Process process) {
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }
}
