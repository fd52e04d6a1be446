package dev.thunkgraph.graph.basis;

import com.google.common.collect.MapMaker;
import dev.thunkgraph.graph.collections.PostOrder;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.UnencodableException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks whether a {@link Basis} still holds: that it has not expired, and that each outside read
 * still gives the same answer. Each question is asked once for each generation of roots. Any thread
 * may call it.
 */
public final class BasisCheck {
  /** {@code number} is greater for answers that were begun later, in any graph. */
  private record Answers(int generation, long number, Map<List<String>, Answer> byQuestion) {
    Answers(int generation) {
      this(generation, BEGUN.incrementAndGet(), new ConcurrentHashMap<>());
    }

    Answer to(String sensor, String question) {
      return byQuestion
          .computeIfAbsent(List.of(sensor, question), first -> new Answer())
          .ask(sensor, question);
    }
  }

  /** Threads that want it at once wait for the first. */
  private static final class Answer {
    private boolean isAsked;

    /** Null if the sensor is unknown, or threw. */
    @Nullable Hash hash;

    @Nullable String text;

    synchronized Answer ask(String sensor, String question) {
      if (!isAsked) {
        Object value = Sensors.answerNow(sensor, question);
        try {
          hash = value == null ? null : Sensors.hashOf(value);
        } catch (UnencodableException soItHoldsForNobody) {
          hash = null;
        }
        text = value instanceof String string ? string : null;
        isAsked = true;
      }
      return this;
    }
  }

  /** So many reads make a part, on average. */
  private static final int PART = 32;

  private static final AtomicLong BEGUN = new AtomicLong();

  private final LongSupplier clock;
  private @Nullable Answers latest;
  private @Nullable Map<Object, OutsideReads> shared;

  public BasisCheck(LongSupplier clock) {
    this.clock = clock;
  }

  /** The basis of a run that begins now, and whose result may be served for so long. */
  public Basis basisFor(Duration lifetime) {
    if (lifetime.isZero()) {
      return Basis.UNCACHED;
    }
    long millis = Math.min(TimeUnit.MILLISECONDS.convert(lifetime), Basis.NEVER / 2);
    return Basis.of(Set.of(), clock.getAsLong() + millis, null);
  }

  /** Every root of {@code generation} must have been added before this call. */
  public boolean holds(Basis basis, int generation) {
    return clock.getAsLong() < basis.expiry
        && (basis.reads == null || holds(basis.reads, answersOf(generation)));
  }

  /** As {@link #holds(Basis, int)}, with every question asked anew. */
  public boolean holdsNow(Basis basis) {
    return basis.expiry == Basis.NEVER
        && (basis.reads == null || holds(basis.reads, new Answers(0)));
  }

  public Optional<String> text(String sensor, String question, int generation) {
    return Optional.ofNullable(answersOf(generation).to(sensor, question).text);
  }

  /** Adds the reads, at any depth, that do not hold. */
  public void addChanges(OutsideReads reads, int generation, List<ChangedRead> changes) {
    Answers answers = answersOf(generation);
    Set<OutsideReads> seen = new HashSet<>();
    Deque<OutsideReads> pending = new ArrayDeque<>(List.of(reads));
    while (!pending.isEmpty() && changes.size() < ChangedRead.MOST) {
      OutsideReads next = pending.poll();
      next.parts.stream().filter(seen::add).forEach(pending::add);
      for (OutsideReads.Read read : next.reads) {
        if (!holds(read, answers)) {
          changes.add(ChangedRead.of(read, answers.to(read.sensor(), read.question()).hash));
        }
      }
    }
  }

  /**
   * The reads of one run, cut into parts where a question's hash says so. Runs that read much the
   * same then have most parts in common, and each of those is one object.
   */
  public OutsideReads inParts(String sensor, Map<String, String> answers) {
    List<OutsideReads> parts = new ArrayList<>();
    List<String> part = new ArrayList<>(List.of(sensor));
    for (Map.Entry<String, String> read : new TreeMap<>(answers).entrySet()) {
      part.add(read.getKey());
      part.add(read.getValue());
      if (((read.getKey().hashCode() * 0x9E3779B9) >>> 16) % PART == 0) {
        parts.add(share(part));
        part = new ArrayList<>(List.of(sensor));
      }
    }
    parts.add(share(part));
    return shared().computeIfAbsent(parts, first -> new OutsideReads(Set.of(), parts));
  }

  /** {@code part} is a sensor, and then questions and answers in turn. */
  private OutsideReads share(List<String> part) {
    return shared()
        .computeIfAbsent(
            part,
            first -> {
              List<OutsideReads.Read> reads = new ArrayList<>();
              for (int i = 1; i < part.size(); i += 2) {
                Hash answer = Sensors.hashOf(part.get(i + 1));
                reads.add(new OutsideReads.Read(part.get(0), part.get(i), answer));
              }
              return new OutsideReads(reads, Set.of());
            });
  }

  private synchronized Map<Object, OutsideReads> shared() {
    if (shared == null) {
      shared = new MapMaker().weakValues().makeMap();
    }
    return shared;
  }

  private synchronized Answers answersOf(int generation) {
    Answers answers = latest;
    if (answers == null || answers.generation != generation) {
      answers = new Answers(generation);
      latest = answers;
    }
    return answers;
  }

  private static boolean holds(OutsideReads union, Answers answers) {
    long number = answers.number;
    new PostOrder<OutsideReads>() {
      @Override
      public boolean isDone(OutsideReads reads) {
        return Math.abs(reads.checkedIn) >= number;
      }

      @Override
      public void pushChildren(OutsideReads reads) {
        reads.parts.forEach(this::push);
      }

      @Override
      public void visit(OutsideReads reads) {
        boolean holds =
            reads.parts.stream().allMatch(part -> part.checkedIn >= number)
                && reads.reads.stream().allMatch(read -> holds(read, answers));
        reads.checkedIn = holds ? number : -number;
      }
    }.walk(union);
    return union.checkedIn >= number;
  }

  private static boolean holds(OutsideReads.Read read, Answers answers) {
    return read.answer().equals(answers.to(read.sensor(), read.question()).hash);
  }
}
