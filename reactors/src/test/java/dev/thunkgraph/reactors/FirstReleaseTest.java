package dev.thunkgraph.reactors;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.reactors.lf.LfProgram;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * An object, and two checkpoints of it at 20 ms, as the first release wrote them. In the checkpoint
 * {@code hosted}, the main reactor's children are behind the ABI. The zip has the source too.
 */
class FirstReleaseTest {
  private static final List<String> OUTPUTS =
      List.of(
          "(25 ms, 0) 10",
          "(27 ms, 0) [null, 0, 0] then 1",
          "(35 ms, 0) 20",
          "(45 ms, 0) 30",
          "(55 ms, 0) 40",
          "(57 ms, 0) [null, 0, 0, 2] then 3");

  @TempDir Path folder;
  private final Engine engine = Engine.inMemory();
  private final List<String> outputs = new ArrayList<>();

  @BeforeEach
  void unpack() throws IOException {
    try (FileSystem zip =
            FileSystems.newFileSystem(Path.of("src/test/resources/first-release.zip"));
        Stream<Path> paths = Files.walk(zip.getPath("/"))) {
      for (Path path : paths.skip(1).toList()) {
        Files.copy(path, folder.resolve(path.toString().substring(1)));
      }
    }
  }

  @AfterEach
  void close() {
    engine.close();
  }

  private Launch launch(boolean isHosted) throws IOException {
    ProgramFile file = LfProgram.compile(engine, folder.resolve("Released.jar"), List.of()).load();
    Program program = file.program(Map.of());
    Launch launch =
        file.configure(program.on(engine))
            .fast()
            .onOutput(it -> outputs.add(it.tag() + " " + it.value()));
    return isHosted ? launch.childrenBy(host -> program.host(engine, host)) : launch;
  }

  @Test
  void itsObjectRuns() throws IOException {
    launch(false).run();
    assertThat(outputs).isEqualTo(OUTPUTS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "hosted"})
  void itsCheckpointResumes(String name) throws IOException {
    Tree checkpoint = engine.snapshot(folder.resolve(name));
    try (Execution execution = launch(name.equals("hosted")).resume(checkpoint)) {
      assertThat(execution.tag()).isEqualTo(Tag.at(Observed.ms(20)));
      execution.run();
    }
    assertThat(outputs).isEqualTo(OUTPUTS);
  }

  /** Whoever renames one of these must have {@code SnapshotFormat} map its present name. */
  @Test
  void theClassNamesInCheckpointsStayTheSame() throws IOException {
    Pattern className = Pattern.compile("dev\\.thunkgraph\\.reactors\\.([a-zA-Z.$]+)");
    Set<String> names = new HashSet<>();
    try (Execution execution = launch(true).start()) {
      execution.advanceTo(Tag.endOf(Observed.ms(20)));
      for (Blob file : engine.content().files(execution.checkpoint()).values()) {
        String bytes = new String(engine.content().read(file), ISO_8859_1);
        className.matcher(bytes).results().forEach(match -> names.add(match.group(1)));
      }
    }
    assertThat(names)
        .containsExactlyInAnyOrder(
            "Tag",
            "snapshot.SnapshotFormat$Event",
            "snapshot.SnapshotFormat$HostedPosition",
            "snapshot.SnapshotFormat$Link",
            "snapshot.SnapshotFormat$ModeState",
            "snapshot.SnapshotFormat$Native",
            "snapshot.SnapshotFormat$Origin",
            "snapshot.SnapshotFormat$ProgramPosition",
            "snapshot.SnapshotFormat$Schedule",
            "snapshot.SnapshotFormat$Wiring",
            "state.MutableValues$Frozen",
            "state.MutableValues$Nothing");
  }
}
