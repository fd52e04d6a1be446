package dev.thunkgraph.graph.history;

import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * One run, which is the life of one engine, in brief.
 *
 * @param title what the engine's builder called it
 * @param elapsed up to its end, or to now; if it was abandoned, to the last that was recorded of it
 */
public record RunSummary(
    long number, String title, Instant started, Duration elapsed, State state, Counts counts) {

  /** The system gives the start of a process only roughly. */
  private static final long START_SLACK_SECONDS = 2;

  public enum State {
    RUNNING,
    CLOSED,
    /** Its process ended and did not close the engine. */
    ABANDONED
  }

  /** How many computations ended in each way. */
  public record Counts(long executed, long cached, long linked, long cancelled, long failed) {}

  /** The summary of a run of this process. */
  byte[] toBytes() {
    ByteWriter out = new ByteWriter(128);
    out.writeString(title);
    out.writeSigned(started.toEpochMilli());
    out.writeVarint(elapsed.toNanos());
    out.writeVarint(state == State.RUNNING ? ProcessHandle.current().pid() : 0);
    out.writeVarint(counts.executed);
    out.writeVarint(counts.cached);
    out.writeVarint(counts.linked);
    out.writeVarint(counts.cancelled);
    out.writeVarint(counts.failed);
    return out.toBytes();
  }

  static RunSummary read(long number, byte[] bytes) {
    ByteReader in = new ByteReader(bytes);
    String title = in.readString();
    Instant started = Instant.ofEpochMilli(in.readSigned());
    Duration recorded = Duration.ofNanos(in.readVarint());
    State state = stateOf(in.readVarint(), started);
    return new RunSummary(
        number,
        title,
        started,
        state == State.RUNNING ? Duration.between(started, Instant.now()) : recorded,
        state,
        new Counts(
            in.readVarint(), in.readVarint(), in.readVarint(), in.readVarint(), in.readVarint()));
  }

  private static State stateOf(long process, Instant started) {
    if (process == 0) {
      return State.CLOSED;
    }
    // A process that began after the run did has only inherited the number.
    Optional<Instant> born =
        ProcessHandle.of(process).flatMap(found -> found.info().startInstant());
    return born.isPresent() && born.get().isBefore(started.plusSeconds(START_SLACK_SECONDS))
        ? State.RUNNING
        : State.ABANDONED;
  }
}
