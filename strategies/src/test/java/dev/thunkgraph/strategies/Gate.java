package dev.thunkgraph.strategies;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.NotInput;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** A thunk whose body waits until the test lets it through, which forces an interleaving. */
final class Gate {
  private final Semaphore entered = new Semaphore(0);
  private final Semaphore interrupted = new Semaphore(0);
  private final CountDownLatch open = new CountDownLatch(1);
  @NotInput private final AtomicInteger entries = new AtomicInteger();
  private final String name;

  Gate(String name) {
    this.name = name;
  }

  /** Gives the gate's name once it is open. */
  Thunk<String> thunk() {
    return Operator.of("gate", (String name) -> pass(name)).version("1").call(name);
  }

  <T> T pass(T result) throws InterruptedException {
    entries.incrementAndGet();
    entered.release();
    try {
      open.await();
      return result;
    } catch (InterruptedException e) {
      interrupted.release();
      throw e;
    }
  }

  void open() {
    open.countDown();
  }

  int entries() {
    return entries.get();
  }

  boolean wasInterrupted() {
    return interrupted.availablePermits() > 0;
  }

  void awaitEntry() throws InterruptedException {
    assertThat(entered.tryAcquire(60, SECONDS)).as("%s starts", name).isTrue();
  }

  void awaitInterrupt() throws InterruptedException {
    assertThat(interrupted.tryAcquire(60, SECONDS)).as("%s is interrupted", name).isTrue();
  }
}
