package dev.thunkgraph.cli.shared;

import dev.thunkgraph.store.threads.Threads;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Turns SIGINT, SIGTERM and SIGHUP into an interrupt of the main thread, and holds the process open
 * while that thread ends its commands and closes the store. The JVM then exits with 128 plus the
 * signal's number.
 */
public final class SignalHandler implements Runnable, AutoCloseable {
  private static final int GRACE_SECONDS = 10;

  private static volatile boolean received;

  private final Thread main = Thread.currentThread();
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread hook = Threads.create("signals", this);

  private SignalHandler() {}

  public static SignalHandler interruptThisThread() {
    SignalHandler signals = new SignalHandler();
    Runtime.getRuntime().addShutdownHook(signals.hook);
    return signals;
  }

  public static boolean received() {
    return received;
  }

  @Override
  public void run() {
    if (closed.getCount() == 0) {
      return;
    }
    received = true;
    main.interrupt();
    try {
      closed.await(GRACE_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    closed.countDown();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException exiting) {
      // The hook runs, and now returns.
    }
  }
}
