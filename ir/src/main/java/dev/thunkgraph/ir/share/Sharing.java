package dev.thunkgraph.ir.share;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.ir.hash.ModuleSummary;
import dev.thunkgraph.ir.share.FunctionEdit.Disposition;
import dev.thunkgraph.ir.text.CompressedBlobs;
import dev.thunkgraph.ir.threads.BackgroundTask;
import dev.thunkgraph.ir.threads.ParallelMap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The result of deduplicating a set of modules: the groups of equal functions, and the edits that
 * make the modules share one body for each.
 *
 * @param listing all their functions, by hash
 * @param edits for each module, the edits for a {@link ModuleRewriter}
 * @param bodies how many definitions are left that are no forwarders
 * @param conflict why the modules are not one program, so that each shares only within itself
 */
public record Sharing(
    Blob listing, List<Blob> edits, int bodies, int forwarders, Optional<String> conflict) {

  /**
   * From stored {@link ModuleSummary summaries}, in the order in which their modules are linked.
   */
  public static Sharing of(List<Blob> summaries, SharingRules rules, Content content)
      throws IOException {
    List<ModuleSummary> modules =
        ParallelMap.map(summaries, Blob::size, summary -> ModuleSummary.read(summary, content));
    LinkedProgram whole = new LinkedProgram(modules, rules);
    Optional<String> conflict = whole.conflict();
    // The listing reads nothing that the planner changes.
    try (BackgroundTask<Blob> listing =
        new BackgroundTask<>(() -> whole.listing().store(content))) {
      List<SymbolMention[]> planned = new ArrayList<>();
      for (LinkedProgram program :
          conflict.isEmpty()
              ? List.of(whole)
              : modules.stream()
                  .map(module -> new LinkedProgram(List.of(module), rules))
                  .toList()) {
        SharingPlanner.plan(program);
        planned.addAll(Arrays.asList(program.mentions));
      }
      List<Blob> edits =
          ParallelMap.map(planned, module -> module.length, module -> store(module, content));
      int bodies = 0;
      int forwarders = 0;
      for (SymbolMention[] module : planned) {
        for (SymbolMention mention : module) {
          bodies += mention.keepsBody() ? 1 : 0;
          forwarders +=
              mention.edit != null && mention.edit.disposition == Disposition.FORWARD ? 1 : 0;
        }
      }
      return new Sharing(listing.result(), edits, bodies, forwarders, conflict);
    }
  }

  private static Blob store(SymbolMention[] module, Content content) {
    ByteWriter out = new ByteWriter(1 << 12);
    for (SymbolMention mention : module) {
      if (mention.edit != null) {
        mention.edit.write(out);
      }
    }
    return CompressedBlobs.put(out, content);
  }
}
