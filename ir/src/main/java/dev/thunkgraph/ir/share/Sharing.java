package dev.thunkgraph.ir.share;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.ir.hash.Summary;
import dev.thunkgraph.ir.share.Edit.Fate;
import dev.thunkgraph.ir.text.Packed;
import dev.thunkgraph.ir.threads.Aside;
import dev.thunkgraph.ir.threads.Parallel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * How a set of modules share their functions.
 *
 * @param listing all their functions, by hash
 * @param edits for each module, what a {@link Rewriter} is to do
 * @param bodies how many definitions are left that are no forwarders
 * @param conflict why the modules are not one program, so that each shares only within itself
 */
public record Sharing(
    Blob listing, List<Blob> edits, int bodies, int forwarders, Optional<String> conflict) {

  /** From stored {@link Summary summaries}, in the order in which their modules are linked. */
  public static Sharing of(List<Blob> summaries, Content content) throws IOException {
    List<Summary> modules =
        Parallel.map(summaries, Blob::size, summary -> Summary.read(summary, content));
    Program whole = new Program(modules);
    Optional<String> conflict = whole.conflict();
    // The listing reads nothing that the planner changes.
    try (Aside<Blob> listing = new Aside<>(() -> whole.listing().store(content))) {
      List<Mention[]> planned = new ArrayList<>();
      for (Program program :
          conflict.isEmpty()
              ? List.of(whole)
              : modules.stream().map(module -> new Program(List.of(module))).toList()) {
        Planner.plan(program);
        planned.addAll(Arrays.asList(program.mentions));
      }
      List<Blob> edits =
          Parallel.map(planned, module -> module.length, module -> store(module, content));
      int bodies = 0;
      int forwarders = 0;
      for (Mention[] module : planned) {
        for (Mention mention : module) {
          bodies += mention.keepsBody() ? 1 : 0;
          forwarders += mention.edit != null && mention.edit.fate == Fate.FORWARD ? 1 : 0;
        }
      }
      return new Sharing(listing.result(), edits, bodies, forwarders, conflict);
    }
  }

  private static Blob store(Mention[] module, Content content) {
    ByteWriter out = new ByteWriter(1 << 12);
    for (Mention mention : module) {
      if (mention.edit != null) {
        mention.edit.write(out);
      }
    }
    return Packed.put(out, content);
  }
}
