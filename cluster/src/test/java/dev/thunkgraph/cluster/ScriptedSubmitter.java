package dev.thunkgraph.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.strategies.Engine;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A submitter on another host, which answers each line of its input with one line. {@code workers}
 * lists them. {@code GATE COUNT} has so many calls pass a gate and make a file, has others read the
 * files, and gives their sizes. Argument: cluster.
 */
final class ScriptedSubmitter {
  static final int FILE_SIZE = 50_000;

  private static final Operator1<String, Blob> MAKE =
      Operator.of(
          "make",
          (String gate) -> {
            Work.pass(gate);
            return Content.current().put(Work.noise(gate.hashCode(), FILE_SIZE));
          });

  private ScriptedSubmitter() {}

  public static void main(String[] arguments) throws Exception {
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (Cluster cluster = Cluster.connect(Path.of(arguments[0]))) {
      for (String line; (line = lines.readLine()) != null; ) {
        if (line.equals("workers")) {
          System.out.println(cluster.workers().stream().map(Node::name).sorted().toList());
        } else {
          submit(cluster, line.split(" ", -1));
        }
      }
    }
  }

  /** With an engine of its own, no earlier call makes these look late. */
  private static void submit(Cluster cluster, String[] words) {
    Engine engine = Engine.builder().cluster(cluster).build();
    List<Thunk<List<Long>>> reads =
        IntStream.range(0, Integer.parseInt(words[1]))
            .mapToObj(i -> Work.READ.apply(MAKE.call(words[0] + "/".repeat(i))))
            .toList();
    var unused =
        engine
            .submit(Thunk.all(reads))
            .future()
            .whenComplete(
                (all, thrown) ->
                    System.out.println(
                        thrown != null ? thrown : all.stream().map(read -> read.get(1)).toList()));
  }
}
