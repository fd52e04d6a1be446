package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether the expiry and the outside reads of a result hold for a generation of roots.
 * Within one generation it asks each question once. Any thread may call it.
 */
final class BasisCheck {
  /** {@code number} is greater for answers that were begun later, in any graph. */
  private record Answers(
      int generation, long number, Map<List<String>, Optional<Hash>> byQuestion) {}

  private static final AtomicLong BEGUN = new AtomicLong();

  private final LongSupplier clock;
  private volatile @Nullable Answers latest;

  BasisCheck(LongSupplier clock) {
    this.clock = clock;
  }

  /** The basis of a run that begins now, and whose result may be served for so long. */
  Basis basisFor(Duration lifetime) {
    if (lifetime.isZero()) {
      return Basis.UNCACHED;
    }
    long millis = Math.min(TimeUnit.MILLISECONDS.convert(lifetime), Basis.NEVER / 2);
    return Basis.of(Set.of(), clock.getAsLong() + millis, null);
  }

  /** Every root of {@code generation} must have been added before this call. */
  boolean holds(Basis basis, int generation) {
    return clock.getAsLong() < basis.expiry
        && (basis.reads == null || holds(basis.reads, answersOf(generation)));
  }

  private Answers answersOf(int generation) {
    Answers answers = latest;
    if (answers == null || answers.generation != generation) {
      answers = new Answers(generation, BEGUN.incrementAndGet(), new ConcurrentHashMap<>());
      latest = answers;
    }
    return answers;
  }

  private static boolean holds(OutsideReads union, Answers answers) {
    long number = answers.number;
    new PostOrder<OutsideReads>() {
      @Override
      boolean isDone(OutsideReads reads) {
        return Math.abs(reads.checkedIn) >= number;
      }

      @Override
      void pushChildren(OutsideReads reads) {
        reads.parts.forEach(this::push);
      }

      @Override
      void visit(OutsideReads reads) {
        boolean holds =
            reads.parts.stream().allMatch(part -> part.checkedIn >= number)
                && reads.reads.stream().allMatch(read -> holds(read, answers));
        reads.checkedIn = holds ? number : -number;
      }
    }.walk(union);
    return union.checkedIn >= number;
  }

  private static boolean holds(OutsideReads.Read read, Answers answers) {
    List<String> question = List.of(read.sensor(), read.question());
    Optional<Hash> answer = answers.byQuestion.get(question);
    if (answer == null) {
      answer = Outside.answerNow(read.sensor(), read.question());
      answers.byQuestion.put(question, answer);
    }
    return answer.equals(Optional.of(read.answer()));
  }
}
