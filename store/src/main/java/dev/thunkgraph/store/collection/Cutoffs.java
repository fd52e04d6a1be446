package dev.thunkgraph.store.collection;

import dev.thunkgraph.store.runs.Runs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a collection keeps in order to fit a size budget, as the oldest age for each kind of record.
 * Run records, the journal of uses and the rows of side tables are cut first, each down to its
 * share of the space that the roots leave. Results are cut last.
 *
 * @param results the oldest age to keep of objects and reductions; and so on
 * @param runs the runs to drop
 * @param bytes roughly how much stays
 * @param isShort whether the budget costs anything that is of use
 */
public record Cutoffs(
    char results, char journal, char rows, List<Long> runs, long bytes, boolean isShort) {
  private static final int SHARE_OF_RUNS = 4;
  private static final int SHARE_OF_ROWS = 8;
  private static final int SHARE_OF_JOURNAL = 16;

  /** Roughly what the records of a run take beyond their contents, and again for each chunk. */
  private static final int RUN_FRAMING = 48;

  public static Cutoffs of(MarkPhase marked, Runs runs, long budget) {
    Map<Long, Long> sizes = new LinkedHashMap<>();
    long ofRuns = 0;
    for (long run : runs.numbers()) {
      Runs.Head head = runs.head(run);
      if (head != null) {
        long size = head.bytes() + head.toBytes().length + RUN_FRAMING * (1L + head.chunks());
        sizes.put(run, size);
        ofRuns += size;
      }
    }
    long ofJournal = marked.journal.upTo(AgeHistogram.OLDEST);
    long ofRows = marked.rows.upTo(AgeHistogram.OLDEST);
    long ofResults = marked.results.upTo(AgeHistogram.OLDEST);
    boolean isShort = ofResults + ofRuns + ofJournal + ofRows > budget;
    long room = Math.max(0, budget - marked.results.upTo(AgeHistogram.WINNER));

    long forRuns = Math.max(room / SHARE_OF_RUNS, budget - ofResults - ofJournal - ofRows);
    List<Long> dropped = new ArrayList<>();
    for (Map.Entry<Long, Long> run : sizes.entrySet()) {
      if (ofRuns > forRuns && !runs.isLive(run.getKey())) {
        dropped.add(run.getKey());
        ofRuns -= run.getValue();
      }
    }
    long left = budget - ofRuns;
    char journal =
        marked.journal.cutoff(Math.max(room / SHARE_OF_JOURNAL, left - ofResults - ofRows));
    left -= marked.journal.upTo(journal);
    char rows = marked.rows.cutoff(Math.max(room / SHARE_OF_ROWS, left - ofResults));
    left -= marked.rows.upTo(rows);
    char results = marked.results.cutoff(left);
    left -= marked.results.upTo(results);
    return new Cutoffs(results, journal, rows, dropped, budget - left, isShort);
  }
}
