package dev.thunkgraph.cli.ir;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Subcommand;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.TextTable;
import dev.thunkgraph.ir.Llvm;
import dev.thunkgraph.ir.ProgramSizes;
import dev.thunkgraph.ir.ProgramSizes.Generic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk ir size}: lists the templates and generics whose copies fill a linked program. */
@Command(name = "size", description = "List the templates whose copies take most of a program.")
final class IrSizeCommand extends Subcommand {
  private static final int SHOWN = 20;
  private static final int NAME_WIDTH = 160;

  @Parameters(paramLabel = "PROGRAM", description = "An executable or shared library, unstripped.")
  private Path program = Path.of("");

  @Option(
      names = "--top",
      paramLabel = "N",
      description = "List the first N (default: 20; all with --json).")
  private @Nullable Integer top;

  @Override
  public int run() throws IOException {
    int limit = atLeast(0, top != null ? top : json ? Integer.MAX_VALUE : SHOWN, "--top");
    ProgramSizes sizes = ProgramSizes.of(program, Llvm.installed());
    List<Generic> shown = sizes.generics().stream().limit(limit).toList();
    long repeated = sizes.generics().stream().mapToLong(Generic::repeatedBytes).sum();
    if (json) {
      Map<String, Object> result = new LinkedHashMap<>();
      result.put("functions", sizes.functions());
      result.put("bytes", sizes.bytes());
      result.put("repeatedBytes", repeated);
      result.put("generics", shown.stream().map(IrSizeCommand::describe).toList());
      JsonOutput.print(result, out);
      return ExitCode.DONE;
    }
    if (!shown.isEmpty()) {
      TextTable table = new TextTable("rrrl").add("repeated", "in all", "copies", "of");
      for (Generic each : shown) {
        String name = Text.clean(Text.cut(each.name(), NAME_WIDTH));
        table.add(Text.size(each.repeatedBytes()), Text.size(each.bytes()), each.copies(), name);
      }
      table.print(out, "");
    }
    out.println(
        (Text.size(sizes.bytes()) + " of code in " + Text.count(sizes.functions(), "function"))
            + (", of which further copies take " + Text.size(repeated)));
    return ExitCode.DONE;
  }

  private static Map<String, Object> describe(Generic generic) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("name", generic.name());
    fields.put("copies", generic.copies());
    fields.put("bytes", generic.bytes());
    fields.put("repeatedBytes", generic.repeatedBytes());
    return fields;
  }
}
