package dev.thunkgraph.properties;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.graph.CycleException;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.hashing.NotInput;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * An asking program whose files say what it asks. Each word of a module's file is a verb and a
 * number. Results are small, so that an edit often leaves one as it was.
 */
final class Script {
  static final int COUNT = 8;

  /**
   * Add; get one; get two; get one that the sum so far picks; exists; list; read another's file.
   */
  static final List<Character> VERBS = List.of('+', 'g', 'a', 'p', 'e', 'l', 'r');

  /** Read the outside; get a thunk that does; get an uncached thunk; ask an uncached operator. */
  static final List<Character> LOOKING_VERBS = List.of('o', 't', 'u', 'q');

  @NotInput final World world = World.create();

  /** The modules whose bodies have run to their end. */
  @NotInput final Queue<Integer> finished = new ConcurrentLinkedQueue<>();

  @NotInput volatile boolean hasCaughtCycle;

  private final boolean hasCycles;

  @NotInput
  private final Asking<Integer, Integer> low = Operator.asking("low", this::run).version("1");

  @NotInput
  private final Asking<Integer, Integer> high = Operator.asking("high", this::run).version("1");

  @NotInput
  private final Operator1<Integer, Integer> read =
      Operator.of("read", (Integer cell) -> world.see(World.Look.READ, cell)).version("1");

  @NotInput
  private final Operator1<Integer, Integer> sample =
      Operator.of("sample", (Integer cell) -> world.cell(cell)).version("1").uncached();

  @NotInput
  private final Asking<Integer, Integer> survey =
      Operator.asking("survey", (Context context, Integer cell) -> world.cell(cell))
          .version("1")
          .uncached();

  Script(boolean hasCycles) {
    this.hasCycles = hasCycles;
  }

  static String path(int module) {
    return module / 2 + "/" + module % 2;
  }

  Asking<Integer, Integer> operator(int module) {
    return module < COUNT / 2 ? low : high;
  }

  /** How a body reads a cell of the world. */
  interface Looks {
    int see(char verb, int cell) throws Exception;
  }

  private int run(Context context, int module) throws Exception {
    int result = body(context, (verb, cell) -> see(context, verb, cell), module);
    finished.add(module);
    return result;
  }

  private int see(Context context, char verb, int cell) throws Exception {
    return switch (verb) {
      case 'o' -> world.see(World.Look.READ, cell);
      case 't' -> context.get(read.call(cell));
      case 'u' -> context.get(sample.call(cell));
      default -> context.get(survey, cell);
    };
  }

  int body(Context context, Looks looks, int module) throws Exception {
    int sum = 0;
    // A module with no file passes the question on, so that most of them are reached.
    for (String word : context.readText(path(module)).orElse("g0").split(" ", -1)) {
      int number = word.charAt(1) - '0';
      try {
        sum +=
            switch (word.charAt(0)) {
              case 'g' -> get(context, target(module, number));
              case 'a' -> getTwo(context, target(module, number));
              case 'p' -> get(context, target(module, sum % 3));
              case 'e' -> context.exists(path(2 * number)) ? 1 : 0;
              case 'l' -> context.list("" + number).map(List::size).orElse(0);
              case 'r' -> context.readText(path(2 * number + 1)).orElse("").length();
              case '+' -> number;
              default -> looks.see(word.charAt(0), number % World.CELLS);
            };
      } catch (CycleException cycle) {
        hasCaughtCycle = true;
        sum++;
      }
    }
    return sum % 3;
  }

  private int target(int module, int number) {
    return hasCycles && number == 3 ? module / 2 : module + 1 + number;
  }

  private int get(Context context, int module) {
    return module < COUNT ? context.get(operator(module), module) : 0;
  }

  /** Both are of one operator. */
  private int getTwo(Context context, int module) {
    int first = module | 1;
    return first < COUNT && (hasCycles || module % 2 == 0)
        ? context.getAll(operator(first), List.of(first, first - 1)).stream()
            .reduce(0, Integer::sum)
        : get(context, module);
  }
}
