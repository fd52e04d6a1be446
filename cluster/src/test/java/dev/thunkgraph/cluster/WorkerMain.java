package dev.thunkgraph.cluster;

import dev.thunkgraph.cluster.worker.WorkerServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A worker that goes with the test that started it. Arguments: cluster, store, name, slots,
 * address.
 */
final class WorkerMain {
  private WorkerMain() {}

  public static void main(String[] arguments) throws InterruptedException {
    Thread guard = new Thread(WorkerMain::haltAtEndOfInput);
    guard.setDaemon(true);
    guard.start();
    try {
      new WorkerServer(Path.of(arguments[0]), Path.of(arguments[1]))
          .name(arguments[2])
          .slots(Integer.parseInt(arguments[3]))
          .address(arguments[4])
          .tags(List.of("tag-" + arguments[2]))
          .serve(node -> System.out.println("joined"), System.out::println);
    } catch (ClusterException e) {
      System.out.println(e.getMessage());
      System.exit(2);
    }
  }

  private static void haltAtEndOfInput() {
    try {
      System.in.readAllBytes();
    } catch (IOException e) {
      // That is an end too.
    }
    Runtime.getRuntime().halt(0);
  }
}
