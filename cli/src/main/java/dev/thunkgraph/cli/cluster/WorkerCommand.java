package dev.thunkgraph.cli.cluster;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.SizeConverter;
import dev.thunkgraph.cli.shared.Subcommand;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cluster.Node;
import dev.thunkgraph.cluster.worker.WorkerServer;
import dev.thunkgraph.hashing.Digest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code thunk worker}: serves a cluster as one of its workers. */
@Command(
    name = "worker",
    description = {
      "Join a cluster, and run what is sent until stopped.",
      "With no --store, it takes the first free one under .thunk-workers."
    })
public final class WorkerCommand extends Subcommand {
  @Option(
      names = "--cluster",
      required = true,
      paramLabel = "DIR",
      description = "The cluster's folder.")
  private Path cluster = Path.of("");

  @Option(
      names = {"-j", "--slots"},
      paramLabel = "N",
      description = "Run N tasks at once (default: one for each core).")
  private int slots = Runtime.getRuntime().availableProcessors();

  @Option(names = "--name", description = "What others call it (default: its address and port).")
  private @Nullable String name;

  @Option(
      names = "--tag",
      paramLabel = "TAG",
      description = "A word by which runs can choose it; repeatable.")
  private List<String> tags = new ArrayList<>();

  @Option(
      names = "--address",
      paramLabel = "HOST",
      description = "Listen here (default: the cluster's host that is this machine).")
  private @Nullable String address;

  @Option(
      names = "--digest",
      description = "sha256 or blake3, for a new store. Submitters must use the same.")
  private @Nullable Digest digest;

  @Option(
      names = "--max-size",
      paramLabel = "SIZE",
      converter = SizeConverter.class,
      description = "Keep its store within SIZE (default: 20G).")
  private long maxSize = WorkerServer.DEFAULT_MAX_SIZE;

  @Override
  public int run() throws IOException, InterruptedException {
    Optional<Path> given = givenStore();
    if (given.isPresent()) {
      return serve(given.get());
    }
    if (!Files.isDirectory(cluster)) {
      throw new NoSuchFileException(cluster.toString());
    }
    // A worker's cap must not collect what the runs from this folder have stored.
    Path stores = Files.createDirectories(Path.of(store() + "-workers"));
    Files.writeString(stores.resolve(".gitignore"), "*\n");
    for (int number = 1; ; number++) {
      try (FileChannel claim =
          FileChannel.open(
              stores.resolve(number + ".lock"),
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE)) {
        if (claim.tryLock() != null) {
          return serve(stores.resolve(Integer.toString(number)));
        }
      }
    }
  }

  @Override
  protected Path defaultStore() {
    return Path.of(".thunk");
  }

  private int serve(Path store) throws InterruptedException {
    WorkerServer worker = new WorkerServer(cluster, store).slots(slots).maxSize(maxSize).tags(tags);
    Optional.ofNullable(name).ifPresent(worker::name);
    Optional.ofNullable(address).ifPresent(worker::address);
    Optional.ofNullable(digest).ifPresent(worker::digest);
    worker.serve(node -> announce(node, store), news -> err.println("thunk: " + news));
    return ExitCode.DONE;
  }

  private void announce(Node node, Path store) {
    try {
      if (json) {
        JsonOutput.print(Map.of("worker", node.name(), "slots", node.slots(), "store", store), out);
      } else {
        out.println(
            "worker "
                + node.name()
                + " has joined, with "
                + Text.count(node.slots(), "slot")
                + " and the store "
                + store);
      }
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
