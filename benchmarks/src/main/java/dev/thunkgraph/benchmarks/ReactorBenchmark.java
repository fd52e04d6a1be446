package dev.thunkgraph.benchmarks;

import dev.thunkgraph.reactors.Execution;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * Reactor programs beside reactor-ts, which NODE_PATH must lead to, and ping-pong beside
 * reactor-cpp if REACTOR_CPP names that. All run in one JVM, on a store on disk. The arguments name
 * the programs to run; the default is all. "unrecorded" is ping-pong with no record of its steps.
 */
public final class ReactorBenchmark {
  private static final int ROUNDS = 5;
  private static final long WARM_UP_NANOS = 4_000_000_000L;

  /**
   * {@code result} gives what a size must come to, and a target of 0 is none. Times are for each
   * unit of the size.
   */
  private record Case(
      String name,
      String title,
      int target,
      int size,
      int peerSize,
      BiFunction<ReactorPrograms, Integer, ReactorClass> program,
      LongUnaryOperator result) {}

  private static final List<Case> CASES =
      List.of(
          new Case(
              "ping-pong",
              "a round of ping-pong",
              10,
              2_000_000,
              100_000,
              ReactorPrograms::pingPong,
              n -> n),
          new Case(
              "thread ring",
              "a hop of the thread ring",
              0,
              2_000_000,
              100_000,
              ReactorPrograms::threadRing,
              n -> n),
          new Case(
              "counting",
              "a number of counting",
              0,
              2_000_000,
              100_000,
              ReactorPrograms::counting,
              n -> n),
          new Case(
              "sieve",
              "a number of the sieve up to 100,000",
              0,
              100_000,
              100_000,
              ReactorPrograms::sieve,
              ReactorBenchmark::primesUpTo),
          new Case(
              "one mutation in each reactor",
              "create and connect, once in each of 2,000 reactors",
              20,
              2_000,
              2_000,
              (programs, n) -> programs.spawners(n, 1),
              n -> n),
          new Case(
              "all mutations in one reactor",
              "create and connect, 500 times in one reactor",
              20,
              500,
              500,
              (programs, n) -> programs.spawners(1, n),
              n -> n));

  private ReactorBenchmark() {}

  public static void main(String[] names) throws Exception {
    Path folder = Files.createTempDirectory("reactors");
    try (Engine engine = Engine.open(folder)) {
      if (Arrays.asList(names).contains("unrecorded")) {
        Case each = CASES.get(0);
        Figure own = Figure.nanos(median(each, engine, false) / each.size);
        Row.speed(
                each.title + ", with no record",
                own,
                "reactor-ts",
                Figure.nanos(peerMedian(each) / each.peerSize))
            .printWithTarget(16);
      }
      for (Case each : CASES) {
        if (names.length == 0 || Arrays.asList(names).contains(each.name)) {
          compare(each, engine);
        }
      }
    } finally {
      Removal.delete(folder);
    }
  }

  private static void compare(Case each, Engine engine) throws Exception {
    Figure own = Figure.nanos(median(each, engine, true) / each.size);
    Figure peer = Figure.nanos(peerMedian(each) / each.peerSize);
    Row row = Row.speed(each.title, own, "reactor-ts", peer);
    if (each.target == 0) {
      row.print();
    } else {
      row.printWithTarget(each.target);
    }
    String cpp = System.getenv("REACTOR_CPP");
    if (each.name.equals("ping-pong") && cpp != null) {
      Row.speed(
              each.title,
              own,
              "reactor-cpp",
              Figure.nanos(cppMedian(Path.of(cpp), each.size) / each.size))
          .print();
    }
    if (each.name.equals("sieve")) {
      long primes = primesUpTo(each.size);
      double floor =
          Rounds.medians(2, ROUNDS, round -> Rounds.check(divideByEachPrime(each.size), primes))[0];
      Row.cost(each.title, own, "its divisions in a plain loop", Figure.nanos(floor / each.size))
          .print();
    }
  }

  /** The arithmetic of the sieve, with no reactors. Returns how many primes it has found. */
  private static int divideByEachPrime(int limit) {
    int[] primes = new int[limit];
    int count = 0;
    for (int number = 2; number <= limit; number++) {
      int tried = 0;
      while (tried < count && number % primes[tried] != 0) {
        tried++;
      }
      if (tried == count) {
        primes[count++] = number;
      }
    }
    return count;
  }

  private static double median(Case each, Engine engine, boolean records) {
    long expected = each.result.applyAsLong(each.size);
    for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_NANOS; ) {
      time(each, engine, records, expected);
    }
    double[] nanos = new double[ROUNDS];
    Arrays.setAll(nanos, round -> time(each, engine, records, expected));
    return Rounds.median(nanos);
  }

  /** From before its classes are declared, or from its first timed mutation, to its last event. */
  private static double time(Case each, Engine engine, boolean records, long expected) {
    ReactorPrograms programs = new ReactorPrograms();
    long start = System.nanoTime();
    try (Execution execution =
        Program.of(each.program.apply(programs, each.size))
            .on(engine)
            .fast()
            .recordSteps(records)
            .timeoutAt(1_000_000)
            .start()) {
      execution.advanceTo(new Tag(999_999, 0));
      long end = System.nanoTime();
      Rounds.check(programs.result, expected);
      return (double) (end - (programs.firstMutation == 0 ? start : programs.firstMutation));
    }
  }

  private static double peerMedian(Case each) throws Exception {
    String[] command = {
      "node",
      "benchmarks/peers/reactors.js",
      each.name,
      "" + each.peerSize,
      "" + WARM_UP_NANOS,
      "" + ROUNDS
    };
    return medianOf(command, each.result.applyAsLong(each.peerSize));
  }

  /** {@code prefix} is where reactor-cpp is installed. */
  private static double cppMedian(Path prefix, int rounds) throws Exception {
    Path program = Files.createTempFile("ping-pong", "");
    try {
      Rounds.output(
          "g++",
          "-std=c++17",
          "-O3",
          "-DNDEBUG",
          "-I" + prefix.resolve("include"),
          "benchmarks/peers/ping-pong.cpp",
          "-L" + prefix.resolve("lib"),
          "-Wl,-rpath," + prefix.resolve("lib"),
          "-lreactor-cpp",
          "-pthread",
          "-o",
          program.toString());
      return medianOf(new String[] {program.toString(), "" + rounds, "" + ROUNDS}, rounds);
    } finally {
      Files.deleteIfExists(program);
    }
  }

  /** The peer prints the nanoseconds and the result of each round. */
  private static double medianOf(String[] command, long expected) throws Exception {
    List<String> lines = Rounds.output(command).lines().toList();
    Rounds.check(lines.size(), ROUNDS);
    double[] nanos = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      String[] words = lines.get(round).split(" ", -1);
      Rounds.check(Long.parseLong(words[1]), expected);
      nanos[round] = Double.parseDouble(words[0]);
    }
    return Rounds.median(nanos);
  }

  private static long primesUpTo(long limit) {
    return LongStream.rangeClosed(2, limit)
        .filter(
            n -> LongStream.rangeClosed(2, (long) Math.sqrt((double) n)).noneMatch(d -> n % d == 0))
        .count();
  }
}
