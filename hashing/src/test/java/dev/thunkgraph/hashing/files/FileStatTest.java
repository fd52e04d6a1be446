package dev.thunkgraph.hashing.files;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FileStatTest {
  private static final long SECOND = 1_000_000_000;

  @Test
  void aFileThatWasWrittenJustNowIsNotSettled() {
    assertThat(stat(0, SECOND + 1).isSettled(SECOND + 10_000_000)).isFalse();
    assertThat(stat(0, SECOND + 1).isSettled(2 * SECOND)).isTrue();
    assertThat(stat(0, SECOND).isSettled(3 * SECOND)).isFalse();
  }

  @Test
  void aRecentMtimeCountsAndOneInTheFutureDoesNot() {
    assertThat(stat(9 * SECOND, 1).isSettled(9 * SECOND + 1)).isFalse();
    assertThat(stat(99 * SECOND, 1).isSettled(9 * SECOND + 1)).isTrue();
  }

  private static FileStat stat(long mtime, long ctime) {
    return new FileStat(0, 4, mtime, ctime, 0, 0);
  }
}
