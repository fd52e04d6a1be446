package dev.thunkgraph.graph.history;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Failure;
import dev.thunkgraph.graph.LiveObserver;
import dev.thunkgraph.graph.Memo;
import dev.thunkgraph.graph.Observer;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Reading;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.code.Fingerprints;
import dev.thunkgraph.store.Runs;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.StoreException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes the record of one run, as {@link Event} describes it, for the owner of a graph. */
public final class RunRecorder implements Observer, LiveObserver {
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
  private final Consumer<StoreException> onFailure;
  private final Instant started = Instant.now();
  private final long startNanos = System.nanoTime();

  private final Map<Hash, Integer> operators = new HashMap<>();
  private final Map<String, Hash> liveKinds = new HashMap<>();
  private final Set<Class<?>> classes = new HashSet<>();
  private final Set<Hash> storedLiterals = new HashSet<>();
  private final ChunkDirectory directory = new ChunkDirectory();
  private final ByteWriter out = new ByteWriter(4096);
  private final long chunkSize;
  private long written;
  private long lastId;
  private long lastTime;
  private int convergedLabelAt;
  private int convergedEnd = -1;
  private boolean changed = true;
  private boolean truncated;

  /**
   * Begins a run.
   *
   * @param onFailure is told when the store fails, since a rewrite cannot be left half done
   */
  public RunRecorder(Store store, String title, Consumer<StoreException> onFailure) {
    this.store = store;
    this.writer = store.runs().begin();
    this.hasher = store.digest().newHasher();
    this.chunkSize = Math.min(CHUNK_SIZE, writer.limit() / 4);
    this.title = title;
    this.onFailure = onFailure;
    summarize(new RunSummary.Counts(0, 0, 0, 0, 0), false);
  }

  public long number() {
    return writer.number();
  }

  public void submitted(ComputationId root) {
    if (begin(Event.ROOT, root)) {
      directory.noteLabel(ChunkDirectory.ROOT);
      writeTime(System.nanoTime());
    }
  }

  /** A body ran from {@code startNanos}, by {@link System#nanoTime}, on a numbered thread. */
  public void executed(ComputationId id, long startNanos, long nanos, int thread) {
    if (begin(Event.EXECUTED, id)) {
      writeTime(startNanos);
      out.writeVarint(nanos);
      out.writeVarint(thread);
    }
  }

  /** As {@link #executed}, in a numbered slot of a cluster's worker. */
  public void visited(ComputationId id, long startNanos, long nanos, int slot, String worker) {
    if (begin(Event.VISITED, id)) {
      writeTime(startNanos);
      out.writeVarint(nanos);
      out.writeVarint(slot);
      out.writeString(worker);
    }
  }

  /** A body that started at {@code startNanos} has not ended yet. */
  public void running(ComputationId id, long startNanos, int thread) {
    if (begin(Event.RUNNING, id)) {
      writeTime(startNanos);
      out.writeVarint(thread);
    }
  }

  /** All that an asking computation has read of its source tree. */
  public void read(ComputationId id, List<Reading> readings) {
    if (begin(Event.READ, id)) {
      out.writeVarint(readings.size());
      for (Reading reading : readings) {
        out.writeString(reading.query());
        out.writeString(reading.path());
        storeIfLarge(reading.answer());
        writeValue(reading.answer());
      }
    }
  }

  @Override
  public void became(ComputationId id, Application<?> thunk, Hash key) {
    if (truncated) {
      return;
    }
    int operator = numberOf(thunk.operator());
    int arity = thunk.arity();
    for (int i = 0; i < arity; i++) {
      if (thunk.argument(i) instanceof Constant<?> constant) {
        declareClasses(constant.value());
        storeIfLarge(constant.value());
      }
    }
    if (begin(Event.BECAME, id)) {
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
  }

  @Override
  public void needs(ComputationId id, int position, ComputationId argument) {
    if (begin(Event.NEEDS, id)) {
      out.writeVarint(position);
      writeId(argument);
    }
  }

  @Override
  public void resolved(ComputationId id, Hash key) {
    if (begin(Event.RESOLVED, id)) {
      out.writeHash(key);
    }
  }

  @Override
  public void converged(Application<?> thunk, ComputationId onto, @Nullable Value earlier) {
    if (truncated) {
      return;
    }
    int operator = numberOf(thunk.operator());
    if (begin(Event.CONVERGED, onto)) {
      out.writeVarint(operator);
      out.writeByte(earlier != null ? 1 : 0);
      convergedLabelAt = out.size();
      writeLabel(thunk.label());
      convergedEnd = out.size();
    }
  }

  @Override
  public void linked(
      ComputationId id, Application<?> thunk, ComputationId target, @Nullable Value earlier) {
    if (out.size() == convergedEnd && lastId == target.number()) {
      // The thunk has a computation of its own, so its label is no other name for the target.
      out.truncate(convergedLabelAt);
      writeLabel(Optional.empty());
    }
    convergedEnd = -1;
    if (begin(Event.LINKED, id)) {
      writeId(target);
    }
  }

  @Override
  public void recalled(
      ComputationId id, Application<?> thunk, Memo.Recalled recalled, boolean byShortcut) {
    if (begin(Event.RECALLED, id)) {
      out.writeByte(byShortcut ? 1 : 0);
      out.writeVarint(recalled.run());
      out.writeVarint(recalled.computation());
    }
  }

  @Override
  public void done(ComputationId id, Value value) {
    declareClasses(value);
    if (begin(Event.DONE, id)) {
      writeValue(value);
    }
  }

  @Override
  public void failed(ComputationId id, @Nullable Application<?> thunk, Failure failure) {
    threw(id, failure.thrown().or(failure::cycle).orElse(null));
  }

  @Override
  public void threw(ComputationId id, @Nullable Throwable thrown) {
    if (begin(Event.FAILED, id)) {
      out.writeString(thrown == null ? "" : thrown.getClass().getName());
      String message = thrown == null ? "" : Objects.requireNonNullElse(thrown.getMessage(), "");
      out.writeString(
          message.length() > MESSAGE_LENGTH
              ? message.substring(0, MESSAGE_LENGTH) + "..."
              : message);
    }
  }

  @Override
  public void cancelled(ComputationId id, @Nullable Application<?> thunk, @Nullable Task running) {
    begin(Event.CANCELLED, id);
  }

  @Override
  public void spawned(
      ComputationId id, @Nullable ComputationId parent, int position, String path, String kind) {
    if (truncated) {
      return;
    }
    int operator = numberOfLive(kind);
    if (begin(Event.BECAME, id)) {
      out.writeVarint(operator);
      out.writeHash(hashOf(kind + " " + path));
      writeLabel(Optional.of(path));
      out.writeVarint(0);
    }
    if (parent == null) {
      submitted(id);
    } else {
      needs(parent, position, id);
    }
  }

  @Override
  public void replaced(ComputationId id, String description, @Nullable Tree snapshot) {
    if (begin(Event.REPLACED, id)) {
      out.writeString(description);
      if (snapshot == null) {
        out.writeByte(0);
      } else {
        writeValue(Value.of(snapshot));
      }
    }
  }

  @Override
  public void ended(ComputationId id, @Nullable Tree snapshot) {
    done(id, snapshot == null ? UNSAVED : Value.of(snapshot));
  }

  private int numberOfLive(String kind) {
    Hash identity = liveKinds.computeIfAbsent(kind, this::hashOf);
    Integer number = operators.get(identity);
    if (number == null) {
      number = operators.size();
      operators.put(identity, number);
      directory.noteCode();
      out.writeByte(Event.OPERATOR);
      out.writeString(kind);
      out.writeString(Event.LIVE);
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

  /** Hands the store all that has been recorded, if anything has. */
  public void publish(RunSummary.Counts counts, boolean closed) {
    if (changed || closed) {
      changed = false;
      endChunk();
      if (closed && !truncated && directory.isWorthWriting()) {
        directory.writeTo(out);
        endChunk();
      }
      summarize(counts, closed);
    }
  }

  private void summarize(RunSummary.Counts counts, boolean closed) {
    Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
    RunSummary.State state = closed ? RunSummary.State.CLOSED : RunSummary.State.RUNNING;
    try {
      writer.summarize(new RunSummary(number(), title, started, elapsed, state, counts).toBytes());
    } catch (StoreException e) {
      onFailure.accept(e);
    }
  }

  /** A large result is stored with its reduction, but nothing else stores a large argument. */
  private void storeIfLarge(Value value) {
    if (value.size() <= INLINE_SIZE) {
      return;
    }

    if (storedLiterals.size() == REMEMBERED_LITERALS) {
      storedLiterals.clear();
    }
    try {
      if (storedLiterals.add(value.hash(hasher))) {
        store.catalog().putValue(value);
      }
    } catch (StoreException e) {
      onFailure.accept(e);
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
    if (written >= writer.limit()) {
      truncated = true;
      out.writeByte(Event.TRUNCATED);
    }
    try {
      writer.append(out.array(), out.size());
    } catch (StoreException e) {
      // Later events would refer to the lost ones.
      truncated = true;
      onFailure.accept(e);
    }
    directory.endChunk();
    out.truncate(0);
    lastId = 0;
    lastTime = 0;
    convergedEnd = -1;
  }

  private int numberOf(Operator operator) {
    Fingerprint fingerprint = operator.fingerprint();
    Integer number = operators.get(fingerprint.hash());
    if (number == null) {
      number = operators.size();
      operators.put(fingerprint.hash(), number);
      out.writeByte(Event.OPERATOR);
      out.writeString(operator.name());
      out.writeString(operator.kind().name());
      out.writeByte(operator.settings().auxiliary() ? 1 : 0);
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
        out.writeByte(Event.CLASS);
        out.writeString(type.getName());
        writeFingerprint(Fingerprints.ofClass(type));
      }
    }
  }

  private void writeFingerprint(Fingerprint fingerprint) {
    Map<String, Hash> parts = fingerprint.parts();
    directory.noteCode();
    out.writeHash(fingerprint.hash());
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
