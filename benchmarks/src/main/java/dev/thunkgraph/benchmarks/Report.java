package dev.thunkgraph.benchmarks;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Prints the table of docs/performance.md: the sections that the arguments name, or all. */
public final class Report {
  private static final Splitter WORDS = Splitter.on(' ').omitEmptyStrings();

  private Report() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    List<String> names = Arrays.stream(Section.values()).map(Report::nameOf).toList();
    if (!names.containsAll(List.of(args))) {
      System.err.println("usage: benchmarks/run [SECTION...], among " + String.join(" ", names));
      System.exit(2);
    }
    boolean whole = true;
    for (Section section : Section.values()) {
      if (args.length == 0 || List.of(args).contains(nameOf(section))) {
        whole &= print(section);
      }
    }
    System.exit(whole ? 0 : 1);
  }

  private static String nameOf(Section section) {
    return section.name().toLowerCase(Locale.ROOT);
  }

  /** Whether every run succeeded. One that fails, for want of a peer say, stops no other. */
  private static boolean print(Section section) throws IOException, InterruptedException {
    System.out.println("## " + section.title + "\n\n" + Row.HEAD);
    boolean whole = true;
    for (Section.Run run : section.runs) {
      List<String> command = Rounds.java(run.main(), WORDS.splitToList(run.options()));
      command.addAll(WORDS.splitToList(run.arguments()));
      if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
        System.err.println(run.main().getSimpleName() + " failed, so rows are missing");
        whole = false;
      }
    }
    System.out.println();
    return whole;
  }
}
