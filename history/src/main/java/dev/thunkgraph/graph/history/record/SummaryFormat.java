package dev.thunkgraph.graph.history.record;

import dev.thunkgraph.graph.history.RunSummary;
import dev.thunkgraph.graph.history.RunSummary.Counts;
import dev.thunkgraph.graph.history.RunSummary.State;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Encodes and decodes the {@link RunSummary} that the store keeps beside a run's record. */
public final class SummaryFormat {
  /** The system gives the start of a process only roughly. */
  private static final long START_SLACK_SECONDS = 2;

  private SummaryFormat() {}

  /** The summary of a run of this process. */
  static byte[] write(RunSummary run) {
    ByteWriter out = new ByteWriter(128);
    out.writeString(run.title());
    out.writeSigned(run.started().toEpochMilli());
    out.writeVarint(run.elapsed().toNanos());
    out.writeVarint(run.state() == State.RUNNING ? ProcessHandle.current().pid() : 0);
    out.writeVarint(run.counts().executed());
    out.writeVarint(run.counts().cached());
    out.writeVarint(run.counts().linked());
    out.writeVarint(run.counts().cancelled());
    out.writeVarint(run.counts().failed());
    return out.toBytes();
  }

  public static RunSummary read(long number, byte[] bytes) {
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
