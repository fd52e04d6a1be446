package dev.thunkgraph.commands.graphfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.commands.Project;
import dev.thunkgraph.commands.ProjectTest;
import dev.thunkgraph.testing.Exit;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;

class OutFolderTest extends ProjectTest {
  private void make(String script) throws Exception {
    project.graph("thunks: {a: {run: \"mkdir t; cd t; " + script + "\", outputs: [t]}}").run();
  }

  private String listing() throws Exception {
    return Exit.of(
            new ProcessBuilder("sh", "-c", "find . -mindepth 1 -printf '%P %y %m %l\\n' | sort")
                .directory(project.out.resolve("a/t").toFile()))
        .output()
        .replace(" \n", "\n");
  }

  @Test
  void modesLinksAndEmptyFoldersComeBackFromTheStore() throws Exception {
    make("echo > f; echo > x; chmod +x x; mkdir e; ln -s f r; ln -s no d; ln -s l l");
    String cold = listing();
    assertThat(cold.lines())
        .containsExactly("d l 777 no", "e d 755", "f f 644", "l l 777 l", "r l 777 f", "x f 755");
    Exit.of(new ProcessBuilder("rm", "-r", project.out.toString())).output();
    assertThat(project.run()).isEmpty();
    assertThat(listing()).isEqualTo(cold);
  }

  @Test
  void whatIsNoLongerMadeGoesAndTheUsersFilesStay() throws Exception {
    make("echo a > a; mkdir b c; echo > b/b; echo > c/c");
    project.write("thunk-out/a/t/c/mine", "mine");
    make("echo a > a");
    assertThat(listing().lines().map(line -> line.split(" ", 2)[0]))
        .containsExactly("a", "c", "c/mine");
  }

  @Test
  void anOutputThatWasEditedOrDeletedComesBackWithNoRun() throws Exception {
    make("echo a > a; echo b > b");
    Path a = project.out.resolve("a/t/a");
    FileTime time = Files.getLastModifiedTime(a);
    Files.setLastModifiedTime(Files.writeString(a, "x\n"), time);
    Files.delete(a.resolveSibling("b"));
    assertThat(project.run()).isEmpty();
    assertThat(project.output("a/t/a") + project.output("a/t/b")).isEqualTo("ab");
  }

  @Test
  void anOutputThatIsRightIsLeftAlone() throws Exception {
    make("echo a > a; echo 1 > b");
    Object inode = Files.getAttribute(project.out.resolve("a/t/a"), "unix:ino");
    make("echo a > a; echo 2 > b");
    assertThat(Files.getAttribute(project.out.resolve("a/t/a"), "unix:ino")).isEqualTo(inode);
    assertThat(project.output("a/t/b")).isEqualTo("2");
  }

  @Test
  void aFileAndAFolderMayChangePlaces() throws Exception {
    make("echo > x; mkdir y; echo > y/z");
    make("echo > y; mkdir x; echo > x/z");
    assertThat(listing().lines()).containsExactly("x d 755", "x/z f 644", "y f 644");
  }

  @Test
  void aFileOfTheUsersIsNeverOverwrittenAndNothingElseIsWritten() throws Exception {
    Path mine = project.write("thunk-out/a/t/z", "mine");
    assertThatThrownBy(() -> make("echo > a; echo > z"))
        .isInstanceOf(FileAlreadyExistsException.class)
        .hasMessageContaining("thunk did not write");
    assertThat(mine).hasContent("mine");
    assertThat(mine.resolveSibling("a")).doesNotExist();
  }

  @Test
  void aFileOfTheUsersThatHappensToBeRightStaysTheirs() throws Exception {
    Path mine = project.write("thunk-out/a/t/z", "same\n");
    make("echo same > z");
    make("echo > other");
    assertThat(mine).hasContent("same");
  }

  @Test
  void noLinkIsFollowedOutOfTheFolder() throws Exception {
    Path outside = project.write("../outside/f", "outside").normalize();
    make("ln -s " + outside.getParent() + " d");
    make("mkdir d; echo new > d/f");
    assertThat(project.output("a/t/d/f")).isEqualTo("new");
    Path folder = project.out.resolve("a/t/d");
    Files.move(folder, temp.resolve("moved"));
    Files.createSymbolicLink(folder, outside.getParent());
    make("true");
    assertThat(outside).hasContent("outside");
  }

  @Test
  void ownershipOutlivesTheStore() throws Exception {
    make("echo 1 > a");
    project.close();
    project = new Project(temp);
    make("echo 2 > a");
    assertThat(project.output("a/t/a")).isEqualTo("2");
  }

  @Test
  void aFormerOutputThatTheUserHasEditedStays() throws Exception {
    make("mkdir d; echo > a; echo > b; echo > d/c");
    Path b = project.write("thunk-out/a/t/b", "mine");
    Path c = project.write("thunk-out/a/t/d/c", "mine");

    assertThatThrownBy(() -> make("echo > d")).hasMessageContaining("thunk did not write");
    make("true");

    assertThat(b).hasContent("mine");
    assertThat(c).hasContent("mine");
    assertThat(b.resolveSibling("a")).doesNotExist();
  }

  @Test
  void oneTargetsLinkLeadsNoOtherOutOfTheFolder() throws Exception {
    Path outside = Files.createDirectory(temp.resolve("outside"));
    project.graph(
        "thunks: {a: {run: ln -s %s b, outputs: b}, a/b: {run: echo, stdout: o}}"
            .formatted(outside));

    assertThatThrownBy(project::run).hasMessageContaining("two targets");
    project.run("a");
    assertThatThrownBy(() -> project.run("a/b")).hasMessageContaining("two targets");
    assertThat(outside).isEmptyDirectory();
  }
}
