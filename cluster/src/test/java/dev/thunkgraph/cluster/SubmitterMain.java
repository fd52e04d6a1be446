package dev.thunkgraph.cluster;

import dev.thunkgraph.strategies.Engine;
import java.nio.file.Path;

/** A submitter that a test can suspend. It passes one gate. Arguments: cluster, gate. */
final class SubmitterMain {
  private SubmitterMain() {}

  public static void main(String[] arguments) throws InterruptedException {
    try (Cluster cluster = Cluster.connect(Path.of(arguments[0]));
        Engine engine = Engine.builder().cluster(cluster).build()) {
      System.out.println(engine.force(Work.GATE.call(arguments[1])));
    }
  }
}
