package dev.thunkgraph.properties.identity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Generates programs, edits their code, data or settings, and compares a warm run with direct calls
 * in a new JVM. A program holds many cases, since starting JVMs takes most of the time.
 */
class DirectCallsTest {
  private static final int SCALE = Integer.getInteger("thunkgraph.scale", 1);
  private static final int CASES_PER_PROGRAM = SCALE == 1 ? 5 : 40;

  private static final String MAIN =
      """
      package com.acme.app;
      import dev.thunkgraph.graph.*;
      import dev.thunkgraph.strategies.*;
      public class Main {
        @dev.thunkgraph.hashing.NotInput static Engine engine;
        static long executed;
        static boolean isDirect() { return engine == null; }
        static String force(Thunk<String> thunk) { return engine.force(thunk); }
        static void report(String name, String value) {
          long now = isDirect() ? 0 : engine.stats().executed();
          System.out.println(name + "\\t" + value + "\\t" + (now - executed));
          executed = now;
        }
        public static void main(String[] args) throws Exception {
          try (Engine opened = Engine.open(java.nio.file.Path.of("store"))) {
            engine = System.getenv("DIRECT") == null ? opened : null;
            %s
          }
        }
      }
      """;

  private static final String INPUTS =
      """
      package com.acme.app;
      import com.fasterxml.jackson.databind.*;
      import java.io.*;
      import java.nio.file.*;
      import java.util.*;
      class Inputs {
        @dev.thunkgraph.hashing.NotInput static final Map<String, String> DIRECT = new HashMap<>();
        static int file(String name, int round) {
          try { return Integer.parseInt(Files.readString(Path.of(name + ".txt"))) + 3 * round; }
          catch (IOException e) { throw new UncheckedIOException(e); }
        }
        static JsonNode json(String name) { return new ObjectMapper().createObjectNode().put("n", file(name, 0)); }
        static String resource(String name) {
          try { return new String(Inputs.class.getResourceAsStream(name).readAllBytes()); }
          catch (IOException e) { throw new UncheckedIOException(e); }
        }
      }
      """;

  private static final AtomicInteger CASES = new AtomicInteger();
  private static final AtomicInteger CHANGED = new AtomicInteger();
  private static final AtomicInteger WITHOUT_IO = new AtomicInteger();
  private static final List<String> RUN_AGAIN = new CopyOnWriteArrayList<>();

  @TempDir Path folder;

  private record Answers(List<String> values, long executed) {}

  static IntStream programs() {
    return IntStream.range(0, Packaging.values().length * SCALE);
  }

  @ParameterizedTest
  @MethodSource("programs")
  void aWarmRunGivesWhatDirectCallsGive(int number) throws Exception {
    Packaging packaging = List.of(Packaging.values()).get(number % Packaging.values().length);
    Random random = new Random(Long.getLong("thunkgraph.seed", 1) * 1_000_003 + number * 7919L);
    List<Case> cases =
        IntStream.range(0, CASES_PER_PROGRAM).mapToObj(i -> new Case(i, random)).toList();

    ProcessBuilder original = build(cases, packaging, false);
    Map<String, Answers> cold = run(original);
    Map<String, Answers> unedited = run(original);
    cases.forEach(each -> each.uses.get(random.nextInt(each.uses.size())).number++);
    ProcessBuilder edited = build(cases, packaging, random.nextBoolean());
    Map<String, Answers> warm = run(edited);
    edited.environment().put("DIRECT", "");
    Map<String, Answers> direct = run(edited);

    for (Case each : cases) {
      String name = each.name;
      assertThat(unedited.get(name).values)
          .as("%s %s", packaging, each)
          .isEqualTo(cold.get(name).values);
      assertThat(warm.get(name).values)
          .as("%s %s", packaging, each)
          .isEqualTo(direct.get(name).values);
      CASES.incrementAndGet();
      CHANGED.addAndGet(direct.get(name).values.equals(cold.get(name).values) ? 0 : 1);
      if (!each.readsWorld()) {
        WITHOUT_IO.incrementAndGet();
        if (unedited.get(name).executed > 0) {
          RUN_AGAIN.add(packaging + " " + each);
        }
      }
    }
  }

  @AfterAll
  static void mostEditsMatteredAndMostCasesWereCached() {
    System.out.printf(
        "%s cases, of which an edit changed %s; with no edit, %d of the %s without I/O ran again%n",
        CASES, CHANGED, RUN_AGAIN.size(), WITHOUT_IO);
    RUN_AGAIN.forEach(System.out::println);
    assertThat(CHANGED.get()).isGreaterThan(CASES.get() / 2);
    assertThat(RUN_AGAIN).hasSizeLessThanOrEqualTo((WITHOUT_IO.get() + 19) / 20);
  }

  private ProcessBuilder build(List<Case> cases, Packaging packaging, boolean isAbroad)
      throws Exception {
    Map<String, String> sources = new HashMap<>();
    cases.forEach(each -> sources.putAll(each.sources()));
    String calls = cases.stream().map(each -> each.name + ".run();").collect(Collectors.joining());
    sources.put("com/acme/app/Main.java", MAIN.formatted(calls));
    sources.put("com/acme/app/Inputs.java", INPUTS);
    Path classes = folder.resolve("classes");
    Jvm.compile(classes, sources);

    List<String> flags = new ArrayList<>();
    flags.add(isAbroad ? "-Duser.language=de" : "-Duser.language=en");
    flags.add(isAbroad ? "-Duser.timezone=Asia/Tokyo" : "-Duser.timezone=UTC");
    Map<String, String> variables = new HashMap<>();
    for (Case.Use use : cases.stream().flatMap(each -> each.uses.stream()).toList()) {
      String number = Integer.toString(use.number);
      switch (use.idiom.input()) {
        case FILE -> Files.writeString(folder.resolve(use.suffix + ".txt"), number);
        case RESOURCE ->
            Files.writeString(
                Files.createDirectories(classes.resolve("data")).resolve(use.suffix + ".txt"),
                number);
        case VARIABLE -> variables.put("V" + use.suffix, number);
        case PROPERTY -> flags.add("-Dp" + use.suffix + ".n=" + number);
        case CODE, DEFAULTS -> {}
      }
    }
    ProcessBuilder command =
        packaging.build(classes, Files.createDirectories(folder.resolve("out")), flags);
    command.environment().putAll(variables);
    return command.directory(folder.toFile());
  }

  private static Map<String, Answers> run(ProcessBuilder command) throws Exception {
    Map<String, Answers> answers = new HashMap<>();
    for (String line : Exit.of(command).output().lines().toList()) {
      String[] fields = line.split("\t", -1);
      answers.merge(
          fields[0],
          new Answers(List.of(fields[1]), Long.parseLong(fields[2])),
          (first, second) ->
              new Answers(
                  List.of(first.values.get(0), second.values.get(0)),
                  first.executed + second.executed));
    }
    return answers;
  }
}
