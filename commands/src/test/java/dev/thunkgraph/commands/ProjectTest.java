package dev.thunkgraph.commands;

import dev.thunkgraph.store.files.Removal;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a new {@link Project}, which has no sandbox until the test asks for one. */
public abstract class ProjectTest {
  @TempDir protected Path temp;
  protected Project project;

  @BeforeEach
  void open() throws Exception {
    project = new Project(temp);
  }

  @AfterEach
  void close() throws IOException {
    project.close();
    // JUnit warns of each link that leads out of its folder, as a virtual environment's do.
    Removal.delete(temp);
  }
}
