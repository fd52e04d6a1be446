package dev.thunkgraph.commands.ninja.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/**
 * Reads a manifest, expands its commands and walks its targets. What follows a form feed is a
 * second file, which every include, dyndep and depfile leads to. A refusal must name a place.
 */
public final class ManifestFuzz {
  private static final String MAIN = "build.ninja";
  private static final Pattern PLACED = Pattern.compile("(?s).*:\\d+: .+");

  /** Two includes of a file in itself would otherwise be read for ever. */
  private static final int MOST_READS = 300;

  private ManifestFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    int cut = Bytes.indexOf(input, (byte) '\f');
    byte[] main = cut < 0 ? input : Arrays.copyOf(input, cut);
    byte[] other = cut < 0 ? new byte[0] : Arrays.copyOfRange(input, cut + 1, input.length);
    AtomicInteger reads = new AtomicInteger();
    try {
      NinjaManifest manifest =
          NinjaManifest.read(
              MAIN,
              path ->
                  reads.incrementAndGet() > MOST_READS
                      ? new byte[0]
                      : path.equals(MAIN) ? main : other);
      for (String dyndep : List.copyOf(manifest.pendingDyndeps())) {
        manifest.loadDyndep(dyndep);
      }
      Set<BuildEdge> seen = new HashSet<>();
      for (String target : manifest.targets(List.of())) {
        manifest.walk(target, seen::contains, edge -> check(edge, manifest, seen));
      }
      Depfile.inputs("depfile", new String(other, UTF_8));
    } catch (ManifestException refusal) {
      if (!PLACED.matcher(String.valueOf(refusal.getMessage())).matches()) {
        throw new AssertionError("a refusal names no place", refusal);
      }
    }
  }

  private static void check(BuildEdge edge, NinjaManifest manifest, Set<BuildEdge> seen) {
    var unused = edge.command() + edge.text("description") + edge.file("rspfile");
    for (String input : edge.allInputs()) {
      BuildEdge producer = manifest.producerOf(input);
      if (!NinjaManifest.canonical(input).equals(input)
          || (producer != null && !seen.contains(producer))) {
        throw new AssertionError(input + " is not canonical, or comes too late");
      }
    }
    seen.add(edge);
  }
}
