package dev.thunkgraph.store.rocks;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Logger;

/**
 * Keeps RocksDB's latest message of an error, which is the only account of a failure on one of its
 * own threads. Without a logger, each opening would replace a file of such messages.
 */
final class LastErrorLogger extends Logger {
  private final CountDownLatch logged = new CountDownLatch(1);
  private volatile String message = "RocksDB gives no reason";

  LastErrorLogger() {
    super(InfoLogLevel.ERROR_LEVEL);
  }

  /** RocksDB counts an error before it logs it, so this waits a little for the first message. */
  String message() {
    try {
      var unused = logged.await(5, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return message;
  }

  @Override
  protected void log(InfoLogLevel level, String text) {
    // The clean-up after a failure logs errors of its own, which would hide the cause.
    boolean isOfCleanUp =
        text.startsWith("Error when reading") || text.contains("Failed to delete");
    if (level != InfoLogLevel.HEADER_LEVEL && !isOfCleanUp) {
      message = text;
      logged.countDown();
    }
  }
}
