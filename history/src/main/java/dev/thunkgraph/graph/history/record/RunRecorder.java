package dev.thunkgraph.graph.history.record;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.history.RunSummary;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.sources.SourceRead;
import dev.thunkgraph.graph.steps.StructureEdit;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.identity.Fingerprints;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.runs.Runs;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes the record of one run from the rewrites of its graph, in the format that {@link EventType}
 * describes. It is for one thread at a time.
 */
public final class RunRecorder {
  private static final int CHUNK_SIZE = 250_000;
  private static final int INLINE_SIZE = 1024;

  private static final int MESSAGE_LENGTH = 16 << 10;
  private static final int REMEMBERED_LITERALS = 4096;

  /** The result of a live computation that has changed since its last checkpoint. */
  private static final Value UNSAVED = Value.of("ended, not saved");

  private final Store store;
  private final Runs.Writer writer;
  private final Hasher hasher;
  private final String title;
  private final Instant started = Instant.now();
  private final long startNanos = System.nanoTime();

  private final Map<Hash, Integer> operators = new HashMap<>();
  private final @Nullable Fingerprint[] recentOperators = new Fingerprint[64];
  private final int[] recentNumbers = new int[64];
  private final Map<String, Hash> liveKinds = new HashMap<>();
  private final Set<Class<?>> classes = new HashSet<>();
  private final Set<Hash> storedLiterals = new HashSet<>();
  private final ChunkDirectory directory = new ChunkDirectory();
  private final ByteWriter out = new ByteWriter(4096);
  private final long chunkSize;
  private final StepChunkWriter steps;

  /** The position of the event that has each list of wires. */
  private final IdentityHashMap<List<StructureEdit>, Long> wirings = new IdentityHashMap<>();

  /** For each label that is to come, the labels that it follows. */
  private final Map<String, List<String>> orders = new HashMap<>();

  /** The latest computation of each label that has had an order. */
  private final Map<String, ComputationId> ordered = new HashMap<>();

  // The work that the engine does not count: steps of reactors, and what has been reported.
  private long executed;
  private long cached;
  private long failed;

  private boolean hasSteps;
  private int chunks;
  private long written;
  private long lastId;
  private long lastTime;
  private boolean changed = true;
  private boolean truncated;

  /** Begins a run. Each method throws {@link StoreException} if the store fails. */
  public RunRecorder(Store store, String title) {
    this.store = store;
    this.writer = store.runs().begin();
    this.hasher = store.digest().newHasher();
    this.chunkSize = Math.min(CHUNK_SIZE, writer.limit() / 4);
    this.title = title;
    this.steps = new StepChunkWriter(writer, startNanos, (int) chunkSize);
    summarize(new RunSummary.Counts(0, 0, 0, 0, 0), false);
  }

  public long number() {
    return writer.number();
  }

  /** How many bytes the record may take. */
  public long limit() {
    return writer.limit();
  }

  /** Records one rewrite. {@code keys} works out the hashes that the record has. */
  public void record(Rewrite rewrite, KeyHasher keys) {
    if (rewrite instanceof Rewrite.Packed packed) {
      hasSteps = true;
      steps.append(packed);
      return;
    }
    int size = out.size();
    try {
      recordCommon(rewrite, keys);
    } catch (StoreException e) {
      // Later events would refer to this one.
      out.truncate(Math.min(size, out.size()));
      out.writeByte(EventType.TRUNCATED);
      truncated = true;
      throw e;
    }
  }

  private void recordCommon(Rewrite rewrite, KeyHasher keys) {
    ComputationId id = rewrite.id();
    if (truncated) {
      changed = true;
      count(rewrite);
    } else if (rewrite instanceof Rewrite.Needs needs) {
      needs(id, needs.position(), needs.argument());
    } else if (rewrite instanceof Rewrite.Became became) {
      became(id, became.thunk(), keys.lastHash(became.thunk()));
    } else if (rewrite instanceof Rewrite.Resolved resolved) {
      resolved(id, keys.lastHash(resolved.call()));
    } else if (rewrite instanceof Rewrite.Ran ran) {
      ran(ran);
    } else if (rewrite instanceof Rewrite.Done done) {
      done(id, done.value());
    } else {
      count(rewrite);
      recordRare(id, rewrite, keys);
    }
  }

  private void count(Rewrite rewrite) {
    if (rewrite instanceof Rewrite.Tallied tallied) {
      executed += tallied.tally().executed();
      cached += tallied.tally().reused();
    } else if (rewrite instanceof Rewrite.Reported reported && reported.result() != null) {
      executed++;
    } else if (rewrite instanceof Rewrite.Reported || rewrite instanceof Rewrite.Threw) {
      failed++;
    }
  }

  private void recordRare(ComputationId id, Rewrite rewrite, KeyHasher keys) {
    if (rewrite instanceof Rewrite.Submitted submitted) {
      submitted(id, submitted.nanoTime());
    } else if (rewrite instanceof Rewrite.Converged converged) {
      converged(converged);
    } else if (rewrite instanceof Rewrite.Linked linked) {
      linked(id, linked.target());
    } else if (rewrite instanceof Rewrite.Recalled recalled) {
      recalled(id, recalled);
    } else if (rewrite instanceof Rewrite.Running running) {
      running(id, running.startNanos(), running.thread());
    } else if (rewrite instanceof Rewrite.Read read) {
      read(id, read.readings());
    } else if (rewrite instanceof Rewrite.Failed failed) {
      threw(id, failed.failure().thrown().or(failed.failure()::cycle).orElse(null));
    } else if (rewrite instanceof Rewrite.Cancelled) {
      begin(EventType.CANCELLED, id);
    } else if (rewrite instanceof Rewrite.Ordered order) {
      orders.put(order.label(), order.earlier());
    } else if (rewrite instanceof Rewrite.Reported reported) {
      reported(reported, keys.lastHash(reported.thunk()));
    } else {
      recordLive(id, rewrite);
    }
  }

  private void recordLive(ComputationId id, Rewrite rewrite) {
    if (rewrite instanceof Rewrite.Wired wired) {
      wired(id, wired.wires());
    } else if (rewrite instanceof Rewrite.Mutated mutated) {
      if (begin(EventType.MUTATED, id)) {
        out.writeString(mutated.at());
        StructureEdit.writeAll(mutated.edits(), out);
      }
    } else if (rewrite instanceof Rewrite.Tallied tallied) {
      if (begin(EventType.TALLIED, id)) {
        tallied.tally().writeTo(out);
      }
    } else if (rewrite instanceof Rewrite.Identified identified) {
      out.writeByte(EventType.CLASS);
      out.writeString(EventType.LIVE_CLASS + identified.kind());
      writeIdentity(hashOf(identified.parts().toString()), identified.parts());
    } else if (rewrite instanceof Rewrite.Spawned born) {
      spawned(id, born.parent(), born.position(), born.path(), born.kind());
    } else if (rewrite instanceof Rewrite.Replaced replaced) {
      replaced(id, replaced.description(), replaced.snapshot());
    } else if (rewrite instanceof Rewrite.Ended ended) {
      done(id, ended.snapshot() == null ? UNSAVED : Value.of(ended.snapshot()));
    } else if (rewrite instanceof Rewrite.Threw threw) {
      threw(id, threw.thrown());
    }
  }

  /** Work that began before the run is recorded as from its start. */
  private void reported(Rewrite.Reported work, Hash key) {
    long start = startNanos + Math.max(0, work.startNanos() - startNanos);
    became(work.id(), work.thunk(), key);
    submitted(work.id(), start);
    ran(new Rewrite.Ran(work.id(), start, work.nanos(), 0, null));
    if (work.result() != null) {
      storeIfLarge(work.result());
      done(work.id(), work.result());
    } else {
      threw(work.id(), work.thrown());
    }
  }

  private void followed(ComputationId id, String label) {
    List<String> labels = orders.remove(label);
    if (labels == null) {
      return;
    }
    for (String each : labels) {
      ComputationId earlier = ordered.get(each);
      if (earlier != null && begin(EventType.FOLLOWED, id)) {
        writeId(earlier);
      }
    }
    long number = id.number();
    // The id itself would keep its outcome in memory.
    ordered.put(label, () -> number);
  }

  private void submitted(ComputationId root, long nanoTime) {
    if (begin(EventType.ROOT, root)) {
      directory.noteLabel(ChunkDirectory.ROOT);
      writeTime(nanoTime);
    }
  }

  private void ran(Rewrite.Ran ran) {
    if (begin(ran.machine() == null ? EventType.EXECUTED : EventType.EXECUTED_REMOTELY, ran.id())) {
      writeTime(ran.startNanos());
      out.writeVarint(ran.nanos());
      out.writeVarint(ran.thread());
      if (ran.machine() != null) {
        out.writeString(ran.machine());
      }
    }
  }

  /** A body that started at {@code startNanos} has not ended yet. */
  private void running(ComputationId id, long startNanos, int thread) {
    if (begin(EventType.RUNNING, id)) {
      writeTime(startNanos);
      out.writeVarint(thread);
    }
  }

  /** All that an asking computation has read of its source tree. */
  private void read(ComputationId id, List<SourceRead> readings) {
    if (begin(EventType.READ, id)) {
      out.writeVarint(readings.size());
      for (SourceRead reading : readings) {
        out.writeString(reading.query());
        out.writeString(reading.path());
        storeIfLarge(reading.answer());
        writeValue(reading.answer());
      }
    }
  }

  private void became(ComputationId id, Application<?> thunk, Hash key) {
    int operator = numberOf(thunk.operator());
    int arity = thunk.arity();
    for (int i = 0; i < arity; i++) {
      if (thunk.argument(i) instanceof Constant<?> constant) {
        declareClasses(constant.value());
        storeIfLarge(constant.value());
      }
    }
    if (begin(EventType.BECAME, id)) {
      out.writeVarint(operator);
      out.writeHash(key);
      writeLabel(thunk.label());
      out.writeVarint(arity);
      for (int i = 0; i < arity; i++) {
        if (thunk.argument(i) instanceof Constant<?> constant) {
          writeValue(constant.value());
        } else {
          out.writeByte(0);
        }
      }
    }
    if (!orders.isEmpty()) {
      thunk.label().ifPresent(label -> followed(id, label));
    }
  }

  private void needs(ComputationId id, int position, ComputationId argument) {
    if (begin(EventType.NEEDS, id)) {
      out.writeVarint(position);
      writeId(argument);
    }
  }

  private void resolved(ComputationId id, Hash key) {
    if (begin(EventType.RESOLVED, id)) {
      out.writeHash(key);
    }
  }

  private void converged(Rewrite.Converged converged) {
    int operator = numberOf(converged.operator());
    if (begin(EventType.CONVERGED, converged.id())) {
      out.writeVarint(operator);
      out.writeByte(converged.isEarlier() ? 1 : 0);
      writeLabel(Optional.ofNullable(converged.label()));
    }
  }

  private void linked(ComputationId id, ComputationId target) {
    if (begin(EventType.LINKED, id)) {
      writeId(target);
    }
  }

  private void recalled(ComputationId id, Rewrite.Recalled entry) {
    if (begin(EventType.RECALLED, id)) {
      out.writeByte(entry.source() == Rewrite.Source.SHORTCUT ? 1 : 0);
      out.writeVarint(entry.run() == Rewrite.Recalled.THIS_RUN ? number() : entry.run());
      out.writeVarint(entry.computation());
    }
  }

  private void done(ComputationId id, Value value) {
    declareClasses(value);
    if (begin(EventType.DONE, id)) {
      writeValue(value);
    }
  }

  private void threw(ComputationId id, @Nullable Throwable thrown) {
    if (begin(EventType.FAILED, id)) {
      out.writeString(thrown == null ? "" : thrown.getClass().getName());
      String message = thrown == null ? "" : Objects.requireNonNullElse(thrown.getMessage(), "");
      out.writeString(
          message.length() > MESSAGE_LENGTH
              ? message.substring(0, MESSAGE_LENGTH) + "..."
              : message);
    }
  }

  private void spawned(
      ComputationId id, @Nullable ComputationId parent, int position, String path, String kind) {
    int operator = numberOfLive(kind);
    if (begin(EventType.BECAME, id)) {
      out.writeVarint(operator);
      out.writeHash(hashOf(kind + " " + path));
      writeLabel(Optional.of(path));
      out.writeVarint(0);
    }
    if (parent == null) {
      submitted(id, System.nanoTime());
    } else {
      needs(parent, position, id);
    }
  }

  private void replaced(ComputationId id, String description, Tree snapshot) {
    if (begin(EventType.REPLACED, id)) {
      out.writeString(description);
      writeValue(Value.of(snapshot));
    }
  }

  private void wired(ComputationId id, List<StructureEdit> wires) {
    if (out.size() >= chunkSize) {
      endChunk();
    }
    long position = (long) chunks << 32 | out.size();
    if (begin(EventType.WIRED, id)) {
      if (wirings.size() == REMEMBERED_LITERALS) {
        wirings.clear();
      }
      Long earlier = wirings.putIfAbsent(wires, position);
      out.writeVarint(earlier == null ? 0 : earlier + 1);
      if (earlier == null) {
        StructureEdit.writeAll(wires, out);
      }
    }
  }

  private int numberOfLive(String kind) {
    Hash identity = liveKinds.computeIfAbsent(kind, this::hashOf);
    Integer number = operators.get(identity);
    if (number == null) {
      number = operators.size();
      operators.put(identity, number);
      directory.noteCode();
      out.writeByte(EventType.OPERATOR);
      out.writeString(kind);
      out.writeString(EventType.LIVE);
      out.writeByte(0);
      out.writeHash(identity);
      out.writeVarint(0);
    }
    return number;
  }

  private Hash hashOf(String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    return hasher.hash(bytes, 0, bytes.length);
  }

  /** Hands the store all that has been recorded, if anything has. The counts are the engine's. */
  public void publish(RunSummary.Counts counts, boolean closed) {
    if (changed || closed) {
      changed = false;
      endChunk();
      if (closed && !truncated && directory.isWorthWriting()) {
        directory.writeTo(out);
        endChunk();
      }
      summarize(
          new RunSummary.Counts(
              counts.executed() + executed,
              counts.cached() + cached,
              counts.linked(),
              counts.cancelled(),
              counts.failed() + failed),
          closed);
    }
  }

  private void summarize(RunSummary.Counts counts, boolean closed) {
    Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
    RunSummary.State state = closed ? RunSummary.State.CLOSED : RunSummary.State.RUNNING;
    writer.summarize(
        SummaryFormat.write(new RunSummary(number(), title, started, elapsed, state, counts)));
  }

  /** A large result is stored with its reduction, but nothing else stores a large argument. */
  private void storeIfLarge(Value value) {
    if (value.size() <= INLINE_SIZE) {
      return;
    }

    if (storedLiterals.size() == REMEMBERED_LITERALS) {
      storedLiterals.clear();
    }
    if (storedLiterals.add(value.hash(hasher))) {
      store.catalog().putValue(value);
    }
  }

  private boolean begin(int event, ComputationId id) {
    changed = true;
    if (out.size() >= chunkSize) {
      endChunk();
    }
    if (truncated) {
      return false;
    }
    directory.noteEvent(id.number());
    out.writeByte(event);
    writeId(id);
    return true;
  }

  private void endChunk() {
    if (out.size() == 0) {
      return;
    }
    written += out.size();
    // The latest steps of a reactor program get at least half.
    if (written >= (hasSteps ? writer.limit() / 2 : writer.limit())) {
      truncated = true;
      out.writeByte(EventType.TRUNCATED);
    }
    try {
      writer.append(out.array(), out.size());
    } catch (StoreException e) {
      // Later events would refer to the lost ones.
      truncated = true;
      out.truncate(0);
      throw e;
    }
    directory.endChunk();
    chunks++;
    out.truncate(0);
    lastId = 0;
    lastTime = 0;
  }

  @SuppressWarnings("ReferenceEquality") // A quick test for the usual case.
  private int numberOf(Operator operator) {
    Fingerprint fingerprint = operator.fingerprint();
    int recent = fingerprint.hashCode() & (recentOperators.length - 1);
    if (recentOperators[recent] != fingerprint) {
      recentNumbers[recent] = declare(operator, fingerprint);
      recentOperators[recent] = fingerprint;
    }
    return recentNumbers[recent];
  }

  private int declare(Operator operator, Fingerprint fingerprint) {
    Integer number = operators.get(fingerprint.hash());
    if (number == null) {
      number = operators.size();
      operators.put(fingerprint.hash(), number);
      out.writeByte(EventType.OPERATOR);
      out.writeString(operator.name());
      out.writeString(operator.kind().name());
      out.writeByte(
          (operator.settings().auxiliary() ? EventType.AUXILIARY : 0)
              | (operator.lifetime().isPresent() ? EventType.UNCACHED : 0));
      writeFingerprint(fingerprint);
    }
    return number;
  }

  private void declareClasses(Value value) {
    if (value.classes().isEmpty() || truncated) {
      return;
    }
    for (Class<?> type : value.classes()) {
      if (classes.add(type)) {
        out.writeByte(EventType.CLASS);
        out.writeString(type.getName());
        writeFingerprint(Fingerprints.ofClass(type));
      }
    }
  }

  private void writeFingerprint(Fingerprint fingerprint) {
    writeIdentity(fingerprint.hash(), fingerprint.parts());
  }

  private void writeIdentity(Hash identity, Map<String, Hash> parts) {
    directory.noteCode();
    out.writeHash(identity);
    out.writeVarint(parts.size());
    for (Map.Entry<String, Hash> part : parts.entrySet()) {
      out.writeString(part.getKey());
      out.writeHash(part.getValue());
    }
  }

  private void writeId(ComputationId id) {
    out.writeSigned(id.number() - lastId);
    lastId = id.number();
  }

  private void writeTime(long nanoTime) {
    long time = (nanoTime - startNanos) / 1000;
    out.writeSigned(time - lastTime);
    lastTime = time;
  }

  private void writeLabel(Optional<String> label) {
    if (label.isPresent()) {
      directory.noteLabel(label.get());
      out.writeString(label.get());
    } else {
      out.writeByte(0);
    }
  }

  private void writeValue(Value value) {
    int size = value.size();
    if (size <= INLINE_SIZE) {
      out.writeVarint(2L + size);
      value.writeTo(out);
    } else {
      out.writeByte(1);
      out.writeHash(value.hash(hasher));
      out.writeVarint(size);
    }
  }
}
