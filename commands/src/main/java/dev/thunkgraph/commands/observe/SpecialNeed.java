package dev.thunkgraph.commands.observe;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Something that a command needs beyond the defaults, which are one fixed time for all inputs, a
 * fixed working folder, and large inputs that are mounted and not copied. The static methods detect
 * these needs from command lines and scripts.
 */
public enum SpecialNeed {
  /** It decides by the order of its inputs' times. */
  TIMES,
  /** It tells two equal headers apart by their times. */
  SECONDS,
  /** It writes its working folder's path into a program, or finds a profile by that path. */
  PLACE,
  /** It changes an input that was mounted or lent. */
  COPIES,
  /** It makes code for this very processor. */
  PROCESSOR;

  private static final Set<String> BY_TIMES =
      Set.of(
          "make",
          "gmake",
          "bmake",
          "ninja",
          "ninja-build",
          "samu",
          "cmake",
          "meson",
          "cargo",
          "mvn",
          "mvnw",
          "mvnd",
          "ant",
          "rake",
          "scons",
          "jam",
          "b2",
          "redo",
          "snakemake",
          "latexmk",
          "sphinx-build",
          "msbuild",
          "dotnet",
          "rsync",
          "-nt",
          "-ot",
          "-newer");

  private static final Set<String> COVERAGE =
      Set.of(
          "--coverage",
          "-coverage",
          "-fprofile-arcs",
          "-fprofile-generate",
          "-fbranch-probabilities");

  /** The macro that a compiler replaces with the time of the source file. */
  public static final String TIMESTAMP = "__TIMESTAMP__";

  /** No more of a file is searched, unless it is known to be a script. */
  public static final int MAX_SCRIPT = 1 << 18;

  private static final String BETWEEN_WORDS = " \t\r\n;&|()<>`'\"";

  /** The needs that the words of a command line or a script suggest. */
  public static Set<SpecialNeed> inText(String text) {
    Set<SpecialNeed> demands = EnumSet.noneOf(SpecialNeed.class);
    for (StringTokenizer words = new StringTokenizer(text, BETWEEN_WORDS);
        words.hasMoreTokens(); ) {
      String word = words.nextToken();
      if (BY_TIMES.contains(RelativePaths.name(word))) {
        demands.add(TIMES);
      }
      addOfArgument(word, demands);
    }
    return demands;
  }

  public static boolean decidesByTimes(String program) {
    return BY_TIMES.contains(RelativePaths.name(program));
  }

  /** Whether CMake or Meson is called as a small tool within a build, and builds nothing itself. */
  public static boolean runsAsATool(String program, List<String> argv) {
    return program.equals("cmake")
        ? argv.contains("-E") || argv.contains("-P")
        : program.equals("meson") && argv.contains("--internal");
  }

  /** Adds the needs that one argument suggests. The argument may be a whole script. */
  public static void addOfArgument(String argument, Set<SpecialNeed> demands) {
    if (argument.contains("=native") || argument.equals("-xHost")) {
      demands.add(PROCESSOR);
    }
    if (COVERAGE.contains(argument)
        || argument.startsWith("-fprofile-use")
        || argument.endsWith("=--coverage")) {
      demands.add(PLACE);
    }
    if (argument.equals("-newer") || comparesTimes(argument)) {
      demands.add(TIMES);
    }
  }

  /**
   * The needs that the input files which a command has read suggest.
   *
   * @param ran whether it may have run a program of some name
   */
  public static Set<SpecialNeed> ofFiles(
      Map<String, Blob> read, Predicate<String> ran, Content content) {
    Set<SpecialNeed> demands = EnumSet.noneOf(SpecialNeed.class);
    boolean ranGcc = ran.test("cc1") || ran.test("cc1plus");
    Set<Blob> headers = new HashSet<>();
    read.forEach(
        (path, blob) -> {
          if ((path.endsWith(".pyc") && path.contains("__pycache__/"))
              || (path.endsWith(".class") && ran.test("javac"))
              || (mayBeShellScript(path, ran) && comparesTimes(blob, content))) {
            demands.add(TIMES);
          } else if (ranGcc && !headers.add(blob) && isIncludedOnce(blob, content)) {
            demands.add(SECONDS);
          }
        });
    return demands;
  }

  private static boolean mayBeShellScript(String path, Predicate<String> ran) {
    return path.endsWith(".sh") || path.endsWith(".bash") || ran.test(RelativePaths.name(path));
  }

  private static boolean comparesTimes(Blob script, Content content) {
    if (script.size() >= MAX_SCRIPT) {
      return false;
    }
    String text = content.readText(script);
    return text.indexOf('\0') < 0 && comparesTimes(text);
  }

  /** Whether shell code has the test {@code -nt} or {@code -ot}. */
  public static boolean comparesTimes(String script) {
    return script.contains(" -nt ") || script.contains(" -ot ");
  }

  private static boolean isIncludedOnce(Blob header, Content content) {
    return header.size() < 1 << 22
        && Pattern.compile("pragma[ \t]+once").matcher(content.readText(header)).find();
  }
}
