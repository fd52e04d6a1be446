package dev.thunkgraph.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Programs as LLVM text. Clang takes minutes over them, so they are kept in the build's folder. */
enum IrCorpus {
  /** The example of the manual. */
  TINY("examples/ir", "main|words"),

  /** Googletest with its samples 1 to 8. */
  USUAL("/usr/src/googletest", "googletest/(src/gtest(?!-all).*|samples/sample[1-8](_unittest)?)"),

  /** Googletest and googlemock with some of their own tests. */
  LARGE(
      "/usr/src/googletest",
      "googletest/src/gtest(?!-all).*|googlemock/src/gmock-(?!all).*|googlemock/src/gmock"
          + "|googlemock/test/gmock-(actions|more-actions|function-mocker|matchers-arithmetic"
          + "|internal-utils|nice-strict|cardinalities)_test"
          + "|googletest/test/(googletest-(printers|port|filepath)-test|gtest_pred_impl_unittest)");

  private static final Path KEPT = Path.of("benchmarks/target/ir-corpus");

  private final String root;
  private final String sources;

  IrCorpus(String root, String sources) {
    this.root = root;
    this.sources = sources;
  }

  /** Compiles those that are not there yet. */
  List<Path> modules() throws IOException, InterruptedException {
    Path folder = Path.of(root);
    List<Path> modules = new ArrayList<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path source : files.sorted().toList()) {
        if (folder.relativize(source).toString().matches("(" + sources + ")\\.cc")) {
          String name = ("" + source.getFileName()).replace(".cc", ".ll");
          modules.add(Files.createDirectories(KEPT).resolve(name));
          if (!Files.exists(KEPT.resolve(name))) {
            compile(source, KEPT.resolve(name));
          }
        }
      }
    }
    return modules;
  }

  private void compile(Path source, Path module) throws IOException, InterruptedException {
    System.err.println("compiling " + source);
    List<String> argv =
        new ArrayList<>(
            List.of(
                "clang++-19", "-w", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"));
    for (String folder :
        List.of("googletest", "googletest/include", "googlemock", "googlemock/include")) {
      argv.add("-I" + Path.of(root, folder));
    }
    argv.addAll(List.of(source.toString(), "-o", module.toString()));
    Rounds.output(argv.toArray(String[]::new));
  }
}
