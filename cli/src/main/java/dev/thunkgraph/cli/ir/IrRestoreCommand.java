package dev.thunkgraph.cli.ir;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Subcommand;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.TextTable;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.ir.Inputs;
import dev.thunkgraph.ir.StoredInput;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk ir restore}: writes out a file that an earlier {@code thunk ir} stored. */
@Command(
    name = "restore",
    description = "Give a stored input back byte for byte, or list them all.")
final class IrRestoreCommand extends Subcommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "INPUT",
      description = "Its path, for the latest version, or the start of its hash.")
  private @Nullable String input;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "OUT",
      description = "The file to write, or its folder (default: standard output).")
  private @Nullable Path output;

  @Override
  public int run() throws IOException {
    if (input == null && output != null) {
      throw new UsageException("-o needs an input to restore; 'thunk ir restore' lists them");
    }
    if (input != null && output == null && json) {
      throw new UsageException("--json needs -o, since the file would go to standard output too");
    }
    if (!Files.isDirectory(store())) {
      throw new UsageException("there is no store at " + store());
    }
    try (Engine engine =
        Engine.builder()
            .store(store())
            .title("ir restore")
            .onWait(message -> err.println("thunk: " + message))
            .build()) {
      Inputs inputs = Inputs.in(engine);
      if (input == null) {
        list(inputs.all());
      } else if (output == null) {
        out.writeBytes(inputs.restore(inputs.find(input)));
      } else {
        StoredInput found = inputs.find(input);
        Path file =
            Files.isDirectory(output) ? output.resolve("" + found.path().getFileName()) : output;
        inputs.restore(found, file);
        if (json) {
          JsonOutput.print(describe(found, file), out);
        }
      }
    }
    return ExitCode.DONE;
  }

  private void list(List<StoredInput> inputs) throws IOException {
    if (json) {
      JsonOutput.print(inputs.stream().map(each -> describe(each, each.path())).toList(), out);
      return;
    }
    TextTable columns = new TextTable("lrl");
    inputs.forEach(
        each -> columns.add(each.hash().abbreviated(), Text.size(each.size()), each.path()));
    columns.print(out, "");
  }

  private static Map<String, Object> describe(StoredInput stored, Path file) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("file", file);
    fields.put("hash", stored.hash());
    fields.put("bytes", stored.size());
    return fields;
  }
}
