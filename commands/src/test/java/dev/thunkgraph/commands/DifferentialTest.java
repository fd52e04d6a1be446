package dev.thunkgraph.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Edits a project and a stand-in for the system at random. After each edit, an engine that stays
 * open and one that is opened anew on its store must give what an empty store gives.
 */
class DifferentialTest {
  private static final int EDITS = 8 * Integer.getInteger("thunkgraph.scale", 1);

  private static final String GRAPH =
      """
      defaults: {tools: [SYSTEM], hermetic: true}
      thunks:
        objects:
          foreach: src/*.c
          run: cd src; cc -c -I../first -I../second -ISYSTEM/include ${name} -o ../${stem}.o
          inputs: [.]
          outputs: ${stem}.o
        static: {run: cc -static tool/walk.c -o walk, inputs: [.], outputs: walk}
        walked: {run: cd data; ../walk . SYSTEM/share, inputs: [.], needs: static, stdout: walked}
        linked: {run: cc *.o -o app; ./app, needs: objects, stdout: linked}
        plan:
          run: python3 -S py/plan.py
          inputs: [py/, data/]
          stdout: next.json
          expands: next.json
        all: {needs: [walked, linked, plan]}
      """;

  /** A static program that opens everything relative to a descriptor. */
  private static final String WALK =
      """
      #include <fcntl.h>
      #include <stdio.h>
      #include <sys/stat.h>
      #include <unistd.h>
      int main(int count, char **folders) {
        for (int i = 1; i < count; i++) {
          int folder = open(folders[i], O_RDONLY);
          for (char name[] = "a.h"; *name < 'c'; ++*name) {
            char text[99] = "", link[99] = "";
            struct stat info = {0};
            read(openat(folder, name, O_RDONLY), text, 98);
            readlinkat(folder, name, link, 98);
            fstatat(folder, name, &info, 0);
            printf("%s %s %s %o\\n", name, text, link, info.st_mode & 0100);
          }
        }
      }
      """;

  private static final String PLAN =
      """
      import json, os
      thunks = {name: {'run': 'python3 -S py/job.py ' + name, 'inputs': ['py/', 'data/'],
                       'tools': ['SYSTEM'], 'hermetic': 'true', 'stdout': 'jobs/' + name}
                for name in sorted(os.listdir('data'))}
      print(json.dumps({'thunks': thunks}))
      """;

  private static final String JOB =
      """
      import os, sys
      sys.path.append('SYSTEM/python')
      import helper
      path = 'data/' + sys.argv[1]
      print(helper.N, os.access(path, os.X_OK), os.path.isfile(path) and open(path).read())
      """;

  private static final List<String> FOLDERS =
      List.of("first", "second", "data", "../system/include", "../system/share");

  @TempDir Path temp;
  private final Random random = new Random(Long.getLong("thunkgraph.seed", 18));
  private Project project;

  @ParameterizedTest
  @Tag("slow")
  @EnumSource(names = {"SANDBOX", "FOLDER", "UNOBSERVED_SANDBOX", "UNOBSERVED_FOLDER"})
  void aWarmRunEqualsACleanOne(Mode mode) throws Exception {
    Tools.require("cc");
    Tools.require(Path.of("/usr/bin/python3"));
    int warmRuns = 0;
    int coldRuns = 0;
    try (Project longLived = new Project(temp)) {
      project = longLived;
      project.host = mode.host();
      create();
      for (int i = 0; i < (mode.observed ? EDITS : EDITS / 4); i++) {
        String edit = i == 0 ? "nothing" : edit();
        Map<String, Tree> expected;
        int all;
        try (Project cold = new Project(temp)) {
          cold.host = project.host;
          expected = cold.outcome().targets();
          all = cold.ran().size();
        }
        coldRuns += all;
        assertThat(project.outcome().targets()).as("edit %d: %s", i, edit).isEqualTo(expected);
        warmRuns += project.ran().size();
        try (Project reopened = new Project(temp, Engine.builder().store(temp.resolve("store")))) {
          reopened.host = project.host;
          assertThat(reopened.outcome().targets()).as("edit %d: %s", i, edit).isEqualTo(expected);
          assertThat(reopened.ran()).as("edit %d: %s", i, edit).hasSizeLessThanOrEqualTo(all);
        }
      }
    }
    // Running everything each time would pass too.
    assertThat(warmRuns).isLessThanOrEqualTo(mode.observed ? coldRuns / 2 : coldRuns);
  }

  private void create() throws IOException {
    String system = temp.toRealPath().resolve("system").toString();
    project.graph(GRAPH.replace("SYSTEM", system));
    project.write("tool/walk.c", WALK);
    project.write("py/plan.py", PLAN.replace("SYSTEM", system));
    project.write("py/job.py", JOB.replace("SYSTEM", system));
    project.write("../system/python/helper.py", "N = 0");
    for (String folder : FOLDERS) {
      project.write(folder + "/c.h", "+0\n");
    }
    project.write("second/a.h", "+1\n");
    project.write("../system/include/b.h", "+2\n");
    writeSource("a", 0);
    writeSource("b", 0);
    project.write(
        "src/main.c",
        "int printf(const char*, ...), a(), b(); int main() { printf(\"%d %d\", a(), b()); }");
  }

  private void writeSource(String name, int number) throws IOException {
    String source =
        "int %s() { return %d\n#if __has_include(<%1$s.h>)\n#include <%1$s.h>\n#endif\n; }";
    project.write("src/" + name + ".c", source.formatted(name, number));
  }

  /** Makes up to three edits, and says which. Few values are used, so that states come back. */
  private String edit() throws IOException {
    List<String> edits = new ArrayList<>();
    for (int left = random.nextInt(3); left >= 0; left--) {
      String name = random.nextBoolean() ? "a" : "b";
      Path file =
          project.folder.resolve(FOLDERS.get(random.nextInt(FOLDERS.size()))).resolve(name + ".h");
      int number = random.nextInt(3);
      int kind = random.nextInt(9);
      switch (kind) {
        case 0, 1, 2 -> Files.writeString(file, "+" + number + "\n");
        case 3 -> Files.deleteIfExists(file);
        case 4 -> {
          Files.deleteIfExists(file);
          Files.createSymbolicLink(file, Path.of(number == 0 ? "gone.h" : "c.h"));
        }
        case 5 -> file.toFile().setExecutable(number > 0);
        case 6 -> writeSource(name, number);
        case 7 -> project.write("../system/python/helper.py", "N = " + "1".repeat(number + 1));
        default -> {
          if (!Files.deleteIfExists(project.folder.resolve("py/helper.py"))) {
            project.write("py/helper.py", "N = -" + number);
          }
        }
      }
      edits.add(kind + " " + file + " " + number);
    }
    return edits.toString();
  }
}
