package dev.thunkgraph.benchmarks;

import dev.thunkgraph.store.files.Removal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Times {@code thunk ir dedup} and {@code restore} as whole processes, in turns with {@code
 * llvm-link | opt -passes=mergefunc -S} or with a floor. It runs in the root of the checkout.
 * Arguments name the {@link IrCorpus corpora} to take; without any, it takes all.
 */
public final class IrBenchmark {
  private static final String PEER = "`llvm-link`, `opt -passes=mergefunc`";
  private static final String MERGE =
      "llvm-link-19 \"$0\"/*.ll | opt-19 -passes=mergefunc -S -o \"$1\"";

  private final Path work;
  private final int rounds;

  private IrBenchmark(Path parent, int rounds) throws IOException {
    this.work = Files.createTempDirectory(parent, "");
    this.rounds = rounds;
  }

  public static void main(String[] arguments) throws Exception {
    Path work = Files.createTempDirectory("ir");
    try {
      Rounds.output(Rounds.THUNK, "--version");
      for (IrCorpus corpus : IrCorpus.values()) {
        if (arguments.length == 0 || List.of(arguments).contains(corpus.name())) {
          new IrBenchmark(work, corpus == IrCorpus.LARGE ? 3 : 5).modules(corpus);
        }
      }
      new IrBenchmark(work, 5).jar(jarOf("org.objectweb.asm.ClassReader"));
      new IrBenchmark(work, 3).jar(jarOf("org.apache.ignite.Ignite"));
    } finally {
      Removal.delete(work);
    }
  }

  private static Path jarOf(String className) throws Exception {
    return Path.of(
        Class.forName(className).getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  private void modules(IrCorpus corpus) throws Exception {
    Path inputs = Files.createDirectory(work.resolve("in"));
    List<Path> modules = new ArrayList<>();
    for (Path file : corpus.modules()) {
      modules.add(Files.copy(file, inputs.resolve(file.getFileName())));
    }
    Path largest =
        modules.stream().max(Comparator.comparing(file -> file.toFile().length())).orElseThrow();
    Path merged = work.resolve("merged.ll");
    String what = modules.size() + " modules of " + size(inputs);
    String[] peer = {"sh", "-c", MERGE, inputs.toString(), merged.toString()};
    if (corpus == IrCorpus.USUAL) {
      Rounds.output(peer);
      dedup(-1, modules.size());
      countDefinitions(what, inputs, work.resolve("out-1"), merged);
    }
    double[] nanos =
        Rounds.medians(
            0,
            rounds,
            round -> Rounds.output(peer),
            round -> dedup(round, modules.size()),
            round -> {
              String added = "define i32 @edit%d() {\n  ret i32 %<d\n}\n".formatted(123456 + round);
              Files.writeString(largest, added, StandardOpenOption.APPEND);
              dedup(round, 1);
            });
    Row cold = speed("`dedup -o`, " + what, nanos[1], nanos[0]);
    Row edited = speed("the same after an edit to the largest", nanos[2], nanos[0]);
    if (corpus == IrCorpus.LARGE) {
      cold.printWithTarget(2);
      edited.printWithTarget(5);
      compareMemory(peer);
    } else {
      cold.print();
      edited.print();
    }
    restore("a module", largest);
  }

  private static Row speed(String what, double own, double peer) {
    return Row.speed(what, Figure.nanos(own), PEER, Figure.nanos(peer));
  }

  private static void countDefinitions(String what, Path inputs, Path own, Path peer)
      throws IOException {
    Predicate<String> all = line -> line.startsWith("define ");
    Predicate<String> code = all.and(line -> !line.startsWith("define available_externally "));
    Row.cost(
            "left of " + count(inputs, all).text() + " in " + what,
            count(own, all),
            PEER,
            count(peer, all))
        .printWithTarget(1);
    Row.cost(
            "the same without `available_externally` bodies",
            count(own, code),
            PEER,
            count(peer, code))
        .printWithTarget(1);
  }

  private void compareMemory(String[] peer) throws Exception {
    Figure own =
        peakOf(
            "env",
            "THUNK_JAVA_OPTS=-Xmx256m",
            Rounds.THUNK,
            "ir",
            "dedup",
            work + "/in",
            "-o",
            work + "/small-out",
            "--store",
            work + "/small-store");
    Row.cost(
            "its peak memory on an empty store, with a heap of 256 MiB",
            own,
            "the larger of the two",
            peakOf(peer))
        .print();
  }

  /** Of the largest among a command and its children. */
  private Figure peakOf(String... command) throws Exception {
    Path peak = work.resolve("peak");
    List<String> timed =
        new ArrayList<>(List.of("/usr/bin/time", "-f", "%M", "-o", peak.toString()));
    timed.addAll(List.of(command));
    Rounds.output(timed.toArray(String[]::new));
    return Figure.bytes(1024.0 * Long.parseLong(Files.readString(peak).strip()));
  }

  private void jar(Path jar) throws Exception {
    double[] nanos =
        Rounds.medians(0, rounds, round -> thunk(round, "dedup", "" + jar), round -> floor(jar));
    Row.cost(
            "`dedup`, a jar of " + size(jar),
            Figure.nanos(nanos[0]),
            "a JVM that inflates and hashes it",
            Figure.nanos(nanos[1]))
        .print();
    restore("that jar", jar);
  }

  private void restore(String what, Path file) throws Exception {
    Path copy = work.resolve("restored");
    double[] nanos =
        Rounds.medians(
            0,
            5,
            round -> floor(file, work.resolve("copy")),
            round -> thunk(rounds - 1, "restore", "" + file, "-o", "" + copy));
    Rounds.check(Files.mismatch(file, copy), -1);
    Row.cost(
            "`restore`, " + what + " of " + size(file),
            Figure.nanos(nanos[1]),
            "a JVM that hashes and copies it",
            Figure.nanos(nanos[0]))
        .print();
  }

  private void dedup(int round, int changes) throws IOException, InterruptedException {
    String said = thunk(round, "dedup", work + "/in", "-o", work + "/out" + round);
    if (!said.contains(", " + changes + " changed: ")) {
      throw new IllegalStateException("not the work that was to be timed:\n" + said);
    }
  }

  /** Each round has a store of its own. */
  private String thunk(int round, String... words) throws IOException, InterruptedException {
    List<String> argv = new ArrayList<>(List.of(Rounds.THUNK, "ir"));
    argv.addAll(List.of(words));
    argv.addAll(List.of("--store", work + "/store" + round));
    return Rounds.output(argv.toArray(String[]::new));
  }

  private static void floor(Path... files) throws IOException, InterruptedException {
    List<String> argv = Rounds.java(IrFloor.class, List.of("-XX:+UseSerialGC", "-XX:-UsePerfData"));
    Stream.of(files).forEach(file -> argv.add(file.toString()));
    Rounds.output(argv.toArray(String[]::new));
  }

  private static List<Path> files(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths.filter(Files::isRegularFile).toList();
    }
  }

  private static String size(Path root) throws IOException {
    return Figure.bytes(
            (double) files(root).stream().mapToLong(file -> file.toFile().length()).sum())
        .text();
  }

  private static Figure count(Path root, Predicate<String> definition) throws IOException {
    long count = 0;
    for (Path file : files(root)) {
      try (Stream<String> lines = Files.lines(file)) {
        count += lines.filter(definition).count();
      }
    }
    return Figure.count(count, "definitions");
  }
}
