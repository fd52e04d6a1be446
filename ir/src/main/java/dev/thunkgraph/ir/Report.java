package dev.thunkgraph.ir;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.hash.FunctionListing;
import dev.thunkgraph.ir.text.LlvmNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * Every function and method of the inputs, grouped by canonical hash. Bytes are those of a
 * definition's text, or of a method's instructions.
 */
public final class Report {
  /** A definition. Its name is the linker's, or a method's class, name and descriptor. */
  public record Function(Path file, String name, int bytes) {}

  /**
   * Functions that are the same.
   *
   * @param savedBytes those of all but the first
   */
  public record Group(Hash hash, List<Function> functions, long savedBytes) {}

  /** An encoded listing, and the inputs that it numbers. */
  @SuppressWarnings("ArrayRecordComponent")
  record Part(byte[] listing, List<Path> files) {}

  private final List<Part> parts;

  Report(List<Part> parts) {
    this.parts = parts;
  }

  public long definitions() {
    return sum(FunctionListing.Totals::functions);
  }

  /** How many groups there are. */
  public long distinct() {
    return sum(FunctionListing.Totals::distinct);
  }

  /** How many groups have more than one function. */
  public long duplicated() {
    return sum(FunctionListing.Totals::duplicated);
  }

  public long bytes() {
    return sum(FunctionListing.Totals::bytes);
  }

  public long savedBytes() {
    return sum(FunctionListing.Totals::repeated);
  }

  private long sum(ToLongFunction<FunctionListing.Totals> total) {
    return parts.stream().map(part -> FunctionListing.totals(part.listing)).mapToLong(total).sum();
  }

  /** The groups that save the most, first to last. Those of one function come after all others. */
  public List<Group> groups(int limit) {
    List<Group> groups = new ArrayList<>();
    for (Part part : parts) {
      for (FunctionListing.Group group : FunctionListing.groups(part.listing, limit)) {
        List<Function> functions = new ArrayList<>();
        for (FunctionListing.Entry entry : group.entries()) {
          functions.add(
              new Function(
                  part.files.get(entry.input()), LlvmNames.readable(entry.name()), entry.size()));
        }
        groups.add(new Group(group.hash(), functions, group.repeated()));
      }
    }
    groups.sort(Comparator.comparingLong(group -> -group.savedBytes));
    return groups.subList(0, Math.min(limit, groups.size()));
  }
}
