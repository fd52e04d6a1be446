package dev.thunkgraph.commands;

import dev.thunkgraph.commands.files.Signature;
import dev.thunkgraph.commands.files.Stat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure, when a command ends, that an installed tool is as it was. A large tool is surveyed
 * for the first two commands, and after that only when the {@link WriteWatch} leaves a doubt.
 */
final class Recheck {
  /** From this many files on, a survey costs more than asking the watch. */
  static final int LARGE = 100;

  private static final Map<List<String>, Recheck> ALL = new ConcurrentHashMap<>();

  private final List<String> roots;
  private @Nullable Survey latest;

  // What held before the latest survey.
  private long writes = WriteWatch.UNKNOWN;
  private long rootsSignature;
  private long nanoTime;

  private Recheck(List<String> roots) {
    this.roots = roots;
  }

  /** Fails if {@code tool} has been written to since the survey from {@code before}. */
  static void after(Survey before, Tool tool, Path scratch)
      throws IOException, InterruptedException {
    Survey now =
        before.files() < LARGE
            ? Survey.take(tool.installed(), before)
            : ALL.computeIfAbsent(tool.installed(), Recheck::new).survey(before, scratch);
    before.checkUnchanged(tool, now);
  }

  private synchronized Survey survey(Survey before, Path scratch)
      throws IOException, InterruptedException {
    Survey known = latest;
    if (known == null) {
      latest = Survey.take(roots, before);
      return latest;
    }
    long writesNow = WriteWatch.writes(scratch);
    long rootsNow = signatureOfRoots();
    if (writesNow != WriteWatch.UNKNOWN
        && writesNow == writes
        && rootsNow == rootsSignature
        && known.signature() == before.signature()
        && System.nanoTime() - nanoTime < WriteWatch.LIFETIME.toNanos()) {
      return known;
    }
    boolean watching = roots.stream().map(Path::of).allMatch(WriteWatch::canWatch);
    if (watching) {
      WriteWatch.add(known.folders());
    }
    Survey now = Survey.take(roots, before);
    boolean covered = watching && now.settled() && now.folders().equals(known.folders());
    latest = now;
    writes = covered ? writesNow : WriteWatch.UNKNOWN;
    rootsSignature = rootsNow;
    nanoTime = System.nanoTime();
    return now;
  }

  /** No watched folder holds a root, or a link on the way to one. */
  private long signatureOfRoots() throws IOException {
    Signature signature = new Signature();
    for (String root : roots) {
      Path real = Path.of(root).toRealPath();
      Stat stat = Stat.of(real);
      signature.add(real.toString());
      if (stat != null) {
        signature.add(stat.inode()).add(stat.changed());
      }
    }
    return signature.value();
  }
}
