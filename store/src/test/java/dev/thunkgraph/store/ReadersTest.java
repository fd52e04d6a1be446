package dev.thunkgraph.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Blob;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A reader's files change while it opens. {@code thunkgraph.scale} multiplies the writes. */
class ReadersTest {
  private static final int WRITERS = 6 * Integer.getInteger("thunkgraph.scale", 1);
  private static final int PINS_OF_A_WRITER = 8;
  private static final int SIZE = 100;

  @TempDir Path folder;
  private final AtomicInteger confirmed = new AtomicInteger();

  @Test
  @Timeout(3600)
  void besideAWriterEachSeesAllThatWasPinnedBeforeItAndNoLoss() {
    write();
    CompletableFuture<Void> writing =
        CompletableFuture.runAsync(
            () -> {
              for (int writer = 1; writer < WRITERS; writer++) {
                write();
              }
            },
            work -> new Thread(work).start());
    try {
      do {
        read();
      } while (!writing.isDone());
    } finally {
      writing.join();
    }
  }

  private void read() {
    int least = confirmed.get();
    try (Store reader = Store.openReadOnly(folder)) {
      byte[] bytes = reader.contents().read((Blob) reader.pins().get("latest").orElseThrow());
      int number = bytes.length - SIZE;
      assertThat(number).isGreaterThanOrEqualTo(least);
      assertThat(Arrays.mismatch(bytes, Samples.bytes(bytes.length))).isEqualTo(-1);
      assertThat(reader.upkeep().verify().problems()).isEmpty();
    }
  }

  /** Replays a log, writes one, ingests a table, merges, and deletes files. */
  private void write() {
    try (Store store = Store.open(folder)) {
      for (int pin = 0; pin < PINS_OF_A_WRITER; pin++) {
        int number = confirmed.get() + 1;
        store.pins().put("latest", store.contents().put(Samples.bytes(SIZE + number)));
        confirmed.set(number);
        store.pins().put("passing", store.contents().put(Samples.text("passing " + number)));
        store.pins().remove("passing");
        if (pin == 2) {
          store.table("t").put(new byte[1], new byte[4 << 20]);
        } else if (pin == 5) {
          store.upkeep().collect(0);
        }
      }
    }
  }
}
