package dev.thunkgraph.strategies;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One of the processes of {@link ManyProcessesTest}. For each number that it reads, it does a round
 * of work, says what that gave, and then says "done".
 */
final class SharingProcess {
  static final long CAP = 40 << 20;

  /** The graphs of a round are over so many numbers, of which so many are new. */
  private static final int WINDOW = 12;

  private static final int STEP = 4;

  private static final Operator1<Integer, Blob> MAKE =
      Operator.of(
              "make",
              (Integer number) -> {
                System.out.println("ran " + number);
                Thread.sleep(5);
                return Content.current().put(bytesOf(number));
              })
          .version("1");

  private static final Operator1<Blob, Integer> SUM =
      Operator.of("sum", (Blob blob) -> Arrays.hashCode(Content.current().read(blob)));

  /** Each process favours another arm. */
  private static final Operator2<Integer, Integer, Integer> ARM =
      Operator.of(
              "arm",
              (Integer race, Integer arm) -> {
                Thread.sleep(ThreadLocalRandom.current().nextInt(10));
                return arm;
              })
          .version("1");

  private static final Operator2<Integer, Integer, List<Integer>> PAIR =
      Operator.of("pair", (Integer winner, Integer sum) -> List.of(winner, sum));

  private SharingProcess() {}

  /** Pinned blobs are small, but for one. A few of the others have files of their own. */
  static byte[] bytesOf(int number) {
    boolean isLarge = number == 10 || (number % 23 == 3 && !isPinned(number));
    int size = isLarge ? 4 << 20 : isPinned(number) ? 20_000 : 1 + number * 7919 % 300_000;
    byte[] bytes = new byte[size];
    new SplittableRandom(number).nextBytes(bytes);
    return bytes;
  }

  private static boolean isPinned(int number) {
    return number % 5 == 0;
  }

  /** The arguments are the store, and "gc" or "force". */
  public static void main(String[] arguments) throws IOException {
    Engine.Builder builder = Engine.builder().store(Path.of(arguments[0])).maxSize(CAP).threads(2);
    Random random = new Random();
    Engine engine = builder.build();
    BufferedReader rounds = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String round; (round = rounds.readLine()) != null; ) {
      if (random.nextInt(8) == 0) {
        engine.close();
        engine = builder.build();
      }
      if (arguments[1].equals("gc")) {
        System.out.println("collected " + engine.collect(CAP * 3 / 4).objects());
      }
      force(engine, STEP * Integer.parseInt(round), random);
      System.out.println("done");
    }
    engine.close();
  }

  private static void force(Engine engine, int first, Random random) {
    List<Integer> numbers = random.ints(WINDOW / 2, first, first + WINDOW).boxed().toList();
    List<Thunk<List<Integer>>> pairs = new ArrayList<>();
    for (int number : numbers) {
      Thunk<Integer> race =
          Thunk.any(List.of(ARM.call(number, 0), ARM.call(number, 1), ARM.call(number, 2)));
      pairs.add(PAIR.apply(race, SUM.apply(MAKE.call(number))));
    }
    List<List<Integer>> answers = engine.force(Thunk.all(pairs));
    for (int at = 0; at < numbers.size(); at++) {
      int number = numbers.get(at);
      System.out.println(
          "got " + number + " " + answers.get(at).get(0) + " " + answers.get(at).get(1));
      if (isPinned(number)) {
        engine.store().pins().put("pin " + number, engine.force(MAKE.call(number)));
        System.out.println("pinned " + number);
      }
    }
  }
}
