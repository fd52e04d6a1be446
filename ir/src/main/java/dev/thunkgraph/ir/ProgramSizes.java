package dev.thunkgraph.ir;

import dev.thunkgraph.ir.link.GenericNames;
import dev.thunkgraph.ir.tools.Subprocess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The machine code of a linked program, grouped by the template or generic that made it. Functions
 * that share an address count once, and code that was inlined counts for its caller.
 *
 * @param bytes those of all functions
 * @param generics those with more than one copy, the most repeated bytes first
 */
public record ProgramSizes(long bytes, int functions, List<Generic> generics) {
  private static final Pattern FUNCTION = Pattern.compile("(\\d+) (\\d+) [tTW] (.+)");

  /**
   * The copies that are left of one template or generic function.
   *
   * @param name without its arguments, as in {@code std::vector<>::push_back}
   * @param repeatedBytes those of all copies but the largest
   */
  public record Generic(String name, int copies, long bytes, long repeatedBytes) {}

  /**
   * Reads the symbols of an executable or a shared library.
   *
   * @throws IrException if it is none, or is stripped
   */
  public static ProgramSizes of(Path program, Llvm llvm) throws IOException {
    String nm = llvm.tool(0, "llvm-nm").toString();
    Subprocess symbols =
        Subprocess.capture(
            List.of(nm, "--print-size", "--demangle", "--radix=d", program.toRealPath().toString()),
            Path.of("."));
    Set<String> addresses = new HashSet<>();
    Map<String, List<Long>> sizes = new HashMap<>();
    long total = 0;
    for (String line : symbols.output().lines().toList()) {
      Matcher function = FUNCTION.matcher(line);
      long size = function.matches() ? Long.parseLong(function.group(2)) : 0;
      if (size > 0 && addresses.add(function.group(1))) {
        total += size;
        GenericNames.of(function.group(3))
            .ifPresent(name -> sizes.computeIfAbsent(name, absent -> new ArrayList<>()).add(size));
      }
    }
    if (addresses.isEmpty() || addresses.stream().anyMatch(address -> address.matches("0+"))) {
      throw new IrException(program + ": expected a linked program that is not stripped");
    }
    List<Generic> generics = new ArrayList<>();
    sizes.forEach(
        (name, copies) -> {
          var all = copies.stream().mapToLong(size -> size).summaryStatistics();
          if (copies.size() > 1) {
            generics.add(
                new Generic(name, copies.size(), all.getSum(), all.getSum() - all.getMax()));
          }
        });
    generics.sort(
        Comparator.comparingLong(Generic::repeatedBytes).reversed().thenComparing(Generic::name));
    return new ProgramSizes(total, addresses.size(), List.copyOf(generics));
  }
}
