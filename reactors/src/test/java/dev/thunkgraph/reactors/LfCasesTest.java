package dev.thunkgraph.reactors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.reactors.lf.LfProgram;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The programs of the other tests here, as .lf files. Each ends with its trace, on lines that start
 * with {@code //>}, and is run in the same three ways.
 */
class LfCasesTest {
  private static final Path CASES =
      Path.of(System.getProperty("thunkgraph.root"), "reactors/src/test/resources/cases");
  private static final Engine COMPILER = Engine.inMemory();

  @AfterAll
  static void close() {
    COMPILER.close();
  }

  static List<String> cases() throws IOException {
    try (Stream<Path> files = Files.list(CASES)) {
      return files
          .filter(Files::isRegularFile)
          .map(file -> file.getFileName().toString())
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Rally.lf", "FrozenChildren.lf", "RefusedRing.lf"})
  void oneOfEachKindGivesItsTrace(String name) throws IOException {
    givesItsTrace(name);
  }

  @ParameterizedTest
  @MethodSource("cases")
  @org.junit.jupiter.api.Tag("slow")
  void givesItsTrace(String name) throws IOException {
    Path file = CASES.resolve(name);
    List<String> expected =
        Files.readAllLines(file).stream()
            .filter(line -> line.startsWith("//> "))
            .map(line -> line.substring(4))
            .toList();

    assertThat(traceOf(LfProgram.compile(COMPILER, file, List.of()).load()))
        .as(name)
        .isNotEmpty()
        .isEqualTo(expected);
  }

  private static List<String> traceOf(ProgramFile file) {
    PrintStream standardOutput = System.out;
    System.setOut(
        new PrintStream(OutputStream.nullOutputStream()) {
          @Override
          public void println(String line) {
            Observed.see(line);
          }
        });
    try {
      return Observed.traceOf(file.program(Map.of()).main(), file::configure);
    } catch (CausalityException e) {
      return List.of("a cycle: " + e.ports());
    } finally {
      System.setOut(standardOutput);
    }
  }
}
