package dev.thunkgraph.commands.observe;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeUseTest {
  @ParameterizedTest
  @CsvSource({
    "cmake -E copy_if_different a b, NONE",
    "cmake -E copy_if_newer a b, FILES",
    "cmake -E copy_directory_if_newer a b, FILES",
    "cmake -E cmake_autogen AutogenInfo.json Debug, FILES",
    "cmake -E tar cf a.tar a, FILES",
    "cmake -P script.cmake, FILES",
    "ar qc util.a u.o, NONE",
    "ar cru a.a a.o, FILES",
    "llvm-ar-19 -r -U a.a a.o, FILES",
    "cp --upd a b, FILES",
    "cp a b, NONE",
    "cp -a a b, FILES",
    "touch a, NONE",
    "touch -r a b, FILES",
    "clang-19 -c a.c, COMPILER",
    "cp -ru a b, FILES"
  })
  void someProgramsUseTimesOnlyWithCertainArguments(String line, TimeUse use) {
    List<String> argv = List.of(line.split(" ", -1));
    assertThat(TimeUse.of(argv.get(0), () -> argv)).isEqualTo(use);
  }
}
