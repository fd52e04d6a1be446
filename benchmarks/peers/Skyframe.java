import com.google.devtools.build.lib.events.NullEventHandler;
import com.google.devtools.build.skyframe.EvaluationContext;
import com.google.devtools.build.skyframe.InMemoryMemoizingEvaluator;
import com.google.devtools.build.skyframe.SequencedRecordingDifferencer;
import com.google.devtools.build.skyframe.SkyFunction;
import com.google.devtools.build.skyframe.SkyFunctionName;
import com.google.devtools.build.skyframe.SkyKey;
import com.google.devtools.build.skyframe.SkyValue;
import com.google.devtools.build.skyframe.SkyframeLookupResult;
import dev.thunkgraph.benchmarks.Peer;
import dev.thunkgraph.benchmarks.Shape;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;

/** Drives Bazel's in-memory evaluator over a shape or a fan. */
public final class Skyframe implements Peer {
  private static final SkyFunctionName NODE = SkyFunctionName.createNonHermetic("NODE");

  /** It logs each slow evaluation. The field keeps the setting from being collected. */
  private static final Logger LOG = Logger.getLogger("com.google.devtools");

  static {
    LOG.setLevel(Level.WARNING);
  }

  private record Key(int node) implements SkyKey {
    @Override
    public SkyFunctionName functionName() {
      return NODE;
    }
  }

  private record Sum(long value) implements SkyValue {}

  private final Map<Integer, Long> changes = new ConcurrentHashMap<>();
  private final LongAdder executed = new LongAdder();
  private SequencedRecordingDifferencer differencer;
  private InMemoryMemoizingEvaluator evaluator;
  private Shape shape;
  private Key root;

  @Override
  public long evaluate(Shape shape) throws InterruptedException {
    this.shape = shape;
    return evaluateAnew(this::compute, shape.size());
  }

  @Override
  public long evaluateFan(int leaves) throws InterruptedException {
    return evaluateAnew(this::computeFan, leaves + 1);
  }

  @Override
  public long executed() {
    return executed.sum();
  }

  private long evaluateAnew(SkyFunction function, int size) throws InterruptedException {
    root = new Key(size - 1);
    changes.clear();
    executed.reset();
    differencer = new SequencedRecordingDifferencer();
    evaluator = new InMemoryMemoizingEvaluator(Map.of(NODE, function), differencer);
    long answer = evaluateRoot();
    if (executed.sum() != size) {
      throw new IllegalStateException(executed + " nodes ran");
    }
    return answer;
  }

  @Override
  public long changeLeaf(int leaf, long amount) throws InterruptedException {
    changes.merge(leaf, amount, Long::sum);
    differencer.invalidate(List.of(new Key(leaf)));
    return evaluateRoot();
  }

  private long evaluateRoot() throws InterruptedException {
    EvaluationContext context =
        EvaluationContext.newBuilder()
            .setParallelism(2)
            .setEventHandler(NullEventHandler.INSTANCE)
            .build();
    return evaluator.<Sum>evaluate(List.of(root), context).get(root).value();
  }

  private SkyValue compute(SkyKey key, SkyFunction.Environment environment)
      throws InterruptedException {
    int node = ((Key) key).node();
    int first = shape.firstInput(node);
    int second = shape.secondInput(node);
    long sum = node;
    if (first == Shape.NONE) {
      sum += changeOf(node);
    } else if (second == Shape.NONE) {
      Sum input = (Sum) environment.getValue(new Key(first));
      if (input == null) {
        return null;
      }
      sum += input.value();
    } else {
      List<Key> inputs = List.of(new Key(first), new Key(second));
      SkyframeLookupResult values = environment.getValuesAndExceptions(inputs);
      if (environment.valuesMissing()) {
        return null;
      }
      sum += ((Sum) values.get(inputs.get(0))).value() + ((Sum) values.get(inputs.get(1))).value();
    }
    executed.increment();
    return new Sum(sum);
  }

  private SkyValue computeFan(SkyKey key, SkyFunction.Environment environment)
      throws InterruptedException {
    int node = ((Key) key).node();
    long sum = 0;
    if (node < root.node()) {
      sum = node + changeOf(node);
    } else {
      List<Key> leaves = IntStream.range(0, node).mapToObj(Key::new).toList();
      SkyframeLookupResult values = environment.getValuesAndExceptions(leaves);
      if (environment.valuesMissing()) {
        return null;
      }
      for (Key leaf : leaves) {
        sum += ((Sum) values.get(leaf)).value();
      }
    }
    executed.increment();
    return new Sum(sum);
  }

  private long changeOf(int leaf) {
    return changes.isEmpty() ? 0 : changes.getOrDefault(leaf, 0L);
  }
}
