package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.CycleException;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Outside;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.NotInput;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** A root's first look-up runs on its caller's thread, where no worker sees it end. */
class CallersLookUpTest {
  @NotInput private final CompletableFuture<Boolean> isLookingUp = new CompletableFuture<>();
  @NotInput private final CompletableFuture<Thread> ringCloser = new CompletableFuture<>();
  @NotInput private final CompletableFuture<Boolean> hasBegun = new CompletableFuture<>();
  private final Thread caller = Thread.currentThread();
  private final Outside.Sensor<Integer> sensor = Outside.sensor("callers-look-up", this::answer);
  private final Operator1<Integer, Integer> read =
      Operator.of("read", (Integer n) -> sensor.ask("")).version("1");
  private final Operator1<Integer, List<Object>> back =
      Operator.<Integer, List<Object>>expanding("back", this::closeRing).version("1");
  private final Thunk<List<Object>> ring = Thunk.all(List.of(back.call(0)));

  @Test
  void aCycleThatClosesDuringItIsStillFound() {
    try (Engine engine = Engine.builder().threads(1).build()) {
      engine.force(read.call(0));
      Computation<List<Object>> cyclic = engine.submit(ring);
      hasBegun.join();

      engine.force(read.call(0));

      assertThatThrownBy(() -> cyclic.future().get(30, TimeUnit.SECONDS))
          .hasRootCauseInstanceOf(CycleException.class);
    }
  }

  private Thunk<List<Object>> closeRing(Integer unused) {
    hasBegun.complete(true);
    isLookingUp.join();
    ringCloser.complete(Thread.currentThread());
    return ring;
  }

  /** The caller's check lasts until the worker has closed the ring and gone to rest. */
  private Integer answer(String question) {
    if (Thread.currentThread().equals(caller)) {
      isLookingUp.complete(true);
      while (ringCloser.join().getState() == Thread.State.RUNNABLE) {
        Thread.onSpinWait();
      }
    }
    return 0;
  }
}
