package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs, collects and imports on a small disk with more and more room, so that one write after
 * another is the first to fail. A collection needs none. {@code thunkgraph.scale} multiplies the
 * steps.
 */
@Tag("slow")
class FullDiskTest {
  private static final int DISK = 32 << 20;

  @TempDir Path folder;

  @Test
  void eachFailureIsAClearErrorAndLosesNothing() throws Exception {
    Tools.require("bwrap");
    Path disk = Files.createDirectory(folder.resolve("disk"));
    List<String> smallDisk =
        List.of(
            "bwrap",
            "--die-with-parent",
            "--dev-bind",
            "/",
            "/",
            "--size",
            "" + DISK,
            "--tmpfs",
            disk.toString());
    ProcessBuilder probe = new ProcessBuilder("true");
    probe.command().addAll(0, smallDisk);
    Tools.require(Exit.of(probe).code() == 0, "bubblewrap cannot mount a small disk here");
    ProcessBuilder child =
        Jvm.java(
            "-XX:TieredStopAtLevel=1",
            FullDiskTest.class.getName(),
            folder.toString(),
            "" + Integer.getInteger("thunkgraph.scale", 1));
    child.command().addAll(0, smallDisk);
    List<String> outcomes = Exit.of(child).output().lines().toList();
    assertThat(outcomes)
        .containsOnly("run failed", "run worked", "gc worked", "import failed", "import worked");
  }

  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    Path disk = folder.resolve("disk");
    double growth = Math.pow(4, 1.0 / Integer.parseInt(arguments[1]));
    Workshop workshop = new Workshop(folder, disk.resolve("store"), 1);
    int seed = 0;
    for (String job : Workshop.JOBS) {
      boolean worked = false;
      for (double room = 0; !worked; room = Math.max(16_000, room * growth)) {
        String[] line = workshop.prepare(job, seed++);
        Path ballast =
            Files.write(
                disk.resolve("ballast"), new byte[(int) (disk.toFile().getUsableSpace() - room)]);
        Exit exit = Cli.thunk((Object[]) line);
        Files.delete(ballast);
        worked = exit.code() == 0;
        if (!worked) {
          assertThat(exit.err())
              .containsAnyOf("the disk is full", "No space left")
              .doesNotContain("\tat ");
        }
        System.out.println(job + (worked ? " worked" : " failed"));
        workshop.check();
      }
    }
  }
}
