package dev.thunkgraph.cli.ir;

import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.ir.Deduplication;
import dev.thunkgraph.ir.Llvm;
import dev.thunkgraph.ir.Report;
import dev.thunkgraph.ir.Report.Function;
import dev.thunkgraph.ir.Report.Group;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * {@code thunk ir dedup}: finds and reports duplicate functions in LLVM modules and class files.
 */
@Command(
    name = "dedup",
    description = "Store each function once, and report those that are the same.")
final class IrDedupCommand extends IrSubcommand {
  private static final int GROUPS_SHOWN = 20;
  private static final int FUNCTIONS_SHOWN = 3;
  private static final int NAME_WIDTH = 160;

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "LLVM text or bitcode, a class file, a jar, or a folder of them.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      description = "Write each module there, with its duplicates using one shared body.")
  private @Nullable Path folder;

  @Option(
      names = "--top",
      paramLabel = "N",
      description = "List the N groups that save the most (default: 20; all with --json).")
  private @Nullable Integer top;

  @Override
  String title() {
    return title("dedup", files);
  }

  @Override
  void run(Engine engine, Llvm tools) throws IOException {
    int limit = top != null ? top : json ? Integer.MAX_VALUE : GROUPS_SHOWN;
    if (limit < 0) {
      throw new UsageException("--top needs a number from 0 up, not " + limit);
    }
    Deduplication all = Deduplication.of(engine, files, tools);
    Deduplication.Written written = folder == null ? null : all.write(folder);
    Report report = all.report();
    List<Group> groups = report.groups((int) Math.min(limit, report.duplicated()));
    Map<String, String> plain =
        all.demangle(
            groups.stream().flatMap(group -> shown(group).stream()).map(Function::name).toList());
    result.put("definitions", report.definitions());
    result.put("distinct", report.distinct());
    result.put("bytes", report.bytes());
    result.put("savedBytes", report.savedBytes());
    if (json) {
      result.put("groups", groups.stream().map(group -> describe(group, plain)).toList());
    } else {
      groups.forEach(group -> print(group, plain));
      long more = report.duplicated() - groups.size();
      out.print(more == 0 ? "" : Text.count(more, "more group") + "; --top N lists them\n");
      out.println(
          Text.count(report.definitions(), "definition")
              + (", " + report.distinct() + " distinct: ")
              + (Text.size(report.savedBytes()) + " of " + Text.size(report.bytes()) + " saved"));
    }
    if (written != null && folder != null) {
      report(written, "module", folder);
    }
  }

  /** As text, a few functions of different names; as JSON, all. */
  private List<Function> shown(Group group) {
    if (json) {
      return group.functions();
    }
    Map<String, Function> byName = new LinkedHashMap<>();
    for (Function function : group.functions()) {
      if (byName.size() < FUNCTIONS_SHOWN) {
        byName.putIfAbsent(function.name(), function);
      }
    }
    return List.copyOf(byName.values());
  }

  private void print(Group group, Map<String, String> plain) {
    out.println(
        Text.size(group.savedBytes())
            + (" saved: " + group.functions().size() + " copies of ")
            + group.hash().abbreviated());
    List<Function> shown = shown(group);
    for (Function function : shown) {
      String name = Text.cut(plain.getOrDefault(function.name(), function.name()), NAME_WIDTH);
      out.println("  " + Text.clean(name + "  in " + function.file()));
    }
    int more = group.functions().size() - shown.size();
    out.print(more == 0 ? "" : "  and " + more + " more\n");
  }

  private static Map<String, Object> describe(Group group, Map<String, String> plain) {
    List<Object> functions = new ArrayList<>();
    for (Function function : group.functions()) {
      Map<String, Object> fields = new LinkedHashMap<>();
      fields.put("file", function.file());
      fields.put("name", function.name());
      fields.put("demangled", plain.getOrDefault(function.name(), function.name()));
      fields.put("bytes", function.bytes());
      functions.add(fields);
    }
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("hash", group.hash());
    fields.put("savedBytes", group.savedBytes());
    fields.put("functions", functions);
    return fields;
  }
}
