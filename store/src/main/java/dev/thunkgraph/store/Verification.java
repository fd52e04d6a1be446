package dev.thunkgraph.store;

import java.util.List;

/**
 * What a check of a whole store found.
 *
 * @param objects how many blobs, trees and large values were checked; and so on
 * @param bytes how many bytes of objects were hashed
 * @param incomplete how many reductions name content that is absent. That is no fault: it may be on
 *     a cluster's worker, and is otherwise made again when it is needed
 * @param problems the first 1,000
 * @param found how many problems there were in all
 * @param repaired how many of those are gone now
 */
public record Verification(
    long objects,
    long bytes,
    long reductions,
    long runs,
    long pins,
    long incomplete,
    List<Problem> problems,
    long found,
    long repaired) {
  /**
   * One thing that is wrong.
   *
   * @param subject such as {@code blob:HASH}, {@code run:3} or {@code pin NAME}
   * @param fault completes a sentence, such as "is damaged"
   */
  public record Problem(String subject, String fault, boolean repaired) {
    /** The subject of a problem with one of the files of the store. */
    public static final String FILE = "a file of the store";

    /** Whether it is one of the store's files that is at fault, and not something in them. */
    public boolean isOfFile() {
      return subject.equals(FILE);
    }
  }

  /** Whether nothing is wrong, or nothing any more. */
  public boolean isSound() {
    return found == repaired;
  }
}
