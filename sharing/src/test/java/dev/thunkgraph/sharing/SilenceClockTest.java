package dev.thunkgraph.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import org.junit.jupiter.api.Test;

class SilenceClockTest {
  private static void compute() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    for (long began = threads.getCurrentThreadCpuTime();
        threads.getCurrentThreadCpuTime() == began; ) {
      Thread.onSpinWait();
    }
  }

  @Test
  void aRequestsOwnWorkIsNoSilenceUntilTheFirstAnswer() {
    SilenceClock clock = new SilenceClock();
    clock.enter();
    for (int i = 0; i < 3; i++) {
      compute();
      assertThat(clock.tick()).isZero();
    }
    clock.onAnswer();
    compute();
    assertThat(clock.tick()).isEqualTo(1);
  }
}
