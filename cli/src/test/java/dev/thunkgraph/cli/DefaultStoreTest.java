package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Which store a call uses when none is named. That depends on the working folder of a process. */
@Tag("slow")
class DefaultStoreTest extends GraphFolderTest {
  private Exit thunkIn(String workingFolder, String... arguments) throws Exception {
    ProcessBuilder thunk = Jvm.java("-XX:TieredStopAtLevel=1", Main.class.getName());
    thunk.command().addAll(List.of(arguments));
    thunk.environment().remove("THUNK_STORE");
    thunk.environment().remove("XDG_CACHE_HOME");
    thunk.environment().put("HOME", folder.resolve("home").toString());
    Path here = Files.createDirectories(folder.resolve(workingFolder));
    return Exit.of(thunk.directory(here.toFile()));
  }

  @Test
  void itLiesBesideTheGraphFileUnlessTheWorkingFolderHasOne() throws Exception {
    write("project/thunks.yaml", "thunks: {t: {run: echo hi, stdout: o}}");

    thunkIn("project/sub", "run", "..", "-n").output();
    assertThat(folder.resolve("project/.thunk/header")).exists();
    assertThat(folder.resolve("project/sub")).isEmptyDirectory();
    assertThat(folder.resolve("home/.cache/thunkgraph/stores")).isNotEmptyDirectory();

    // The subcommands that have no graph file follow the run.
    thunkIn("project/sub", "put", "../thunks.yaml").output();
    assertThat(Cli.thunk("pin", "--store", folder.resolve("project/.thunk")).out())
        .contains("blob");

    Store.open(folder.resolve("project/sub/.thunk")).close();
    Removal.delete(folder.resolve("project/.thunk"));
    thunkIn("project/sub", "run", "../thunks.yaml", "-n").output();
    assertThat(folder.resolve("project/.thunk")).doesNotExist();
  }
}
