package dev.thunkgraph.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tools that decide by times give what they would in the project's folder. */
@ParameterizedClass
@EnumSource(names = {"SANDBOX", "FOLDER", "UNOBSERVED_SANDBOX"})
class TimesTest extends ProjectTest {
  @Parameter Mode mode;

  private long seconds = 1_700_000_000;

  @BeforeEach
  void isolate() throws Exception {
    project.host = mode.host();
  }

  private void writeLater(String path, String text) throws IOException {
    Files.setLastModifiedTime(
        project.write(path, text), FileTime.from(seconds += 10, TimeUnit.SECONDS));
  }

  @ParameterizedTest
  @ValueSource(strings = {"make -sC lib", "./build", "mv lib src; make -sC src; mv src lib"})
  void makeBuildsJustWhatIsOutOfDate(String build) throws Exception {
    Tools.require("make");
    project.script("build", "make -sC lib");
    writeLater("lib/Makefile", "product: source\n\tcp source product\n");
    writeLater("lib/source", "v1");
    writeLater("lib/product", "v1, by hand");
    project.graph(
        "thunks: {a: {run: '%s; cat lib/product', inputs: [lib/, build], stdout: o}}"
            .formatted(build));
    assertThat(project.result()).isEqualTo("v1, by hand");
    writeLater("lib/product", "v1, by hand");
    assertThat(project.run()).isEmpty();
    writeLater("lib/source", "v1");
    assertThat(project.result()).isEqualTo("v1");
    writeLater("lib/source", "v2");
    assertThat(project.result()).isEqualTo("v2");
  }

  @Test
  void aCommandWithNoProjectGetsTheTimesOfItsSnapshots() throws Exception {
    Tools.require("make");
    List<Function<Tree, Command>> ways =
        List.of(
            tree -> make(".").inputs(tree),
            tree -> make("x/y").input("x/y", tree),
            tree -> make(".").inputs(tree).input("more", project.engine.content().putText("")));
    for (String newer : List.of("product", "source", "product")) {
      for (String folder : List.of("a", "b")) {
        writeLater(folder + "/Makefile", "product: source\n\tcp source product\n");
        writeLater(folder + "/source", "source");
        writeLater(folder + "/product", "product");
      }
      writeLater("a/" + newer, newer);
      for (String folder : List.of("a", "b")) {
        Tree tree = project.engine.snapshot(project.folder.resolve(folder));
        for (Function<Tree, Command> way : ways) {
          Blob out = project.engine.force(way.apply(tree).on(project.host)).out();
          assertThat(project.engine.content().readText(out))
              .isEqualTo(folder.equals("a") ? newer : "product");
        }
      }
    }
  }

  @Test
  void aResultForInputsOfUnknownOriginDoesNotServeOnceTheirFolderIsKnown() throws Exception {
    Tools.require("make");
    Content content = project.engine.content();
    Map<String, TreeEntry> entries = new HashMap<>();
    String rule = "product: source\n\tcp source product\n";
    for (String[] file :
        new String[][] {{"Makefile", rule}, {"product", "old"}, {"source", "new"}}) {
      String text = file[1] + "# " + mode;
      writeLater("top/d/" + file[0], text);
      entries.put(file[0], new TreeEntry.File(content.putText(text), false));
    }
    Thunk<CommandResult> made = make(".").inputs(content.putTree(entries)).on(project.host);
    assertThat(content.readText(project.engine.force(made).out())).startsWith("old");
    project.engine.snapshot(project.folder.resolve("top"));
    assertThat(content.readText(project.engine.force(made).out())).startsWith("new");
  }

  private static Command make(String folder) {
    return Command.shell("make -s; cat product").cwd(folder);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Makefile", "product.d"})
  void aHeaderOutsideTheInputsIsComparedByItsRealTime(String naming) throws Exception {
    Tools.require("make");
    writeLater("../system/header", "");
    Path system = temp.resolve("system").toRealPath();
    String rule = "product:\n\techo made > product\n-include product.d\n";
    writeLater("d/Makefile", rule);
    writeLater(
        "d/" + naming,
        (naming.equals("Makefile") ? rule : "") + "product: " + system + "/header\n");
    writeLater("d/product", "by hand");
    project.graph(
        "thunks: {a: {run: make -sC d; cat d/product, inputs: [d/], tools: [%s], stdout: o}}"
            .formatted(system));
    assertThat(project.result()).isEqualTo("by hand");
    writeLater("../system/header", "");
    assertThat(project.result()).isEqualTo("made");
  }

  @Test
  void whatANeedHasMadeIsNewerThanAnyOldProduct() throws Exception {
    Tools.require("make");
    writeLater("Makefile", "product: source\n\tcp source product\n");
    writeLater("source", "stale");
    writeLater("product", "stale");
    project.graph(
        """
        thunks:
          source: {run: echo fresh, stdout: source}
          a: {run: make -s; cat product, inputs: [Makefile, product], needs: source, stdout: o}
        """);
    assertThat(project.result()).isEqualTo("fresh");
  }

  @Test
  void aNeedsOutputHasTheTimeOfItsOldCopyOnlyWhileTheyAreEqual() throws Exception {
    Tools.require("make");
    writeLater("Makefile", "product: source\n\tcp source product\n");
    writeLater("origin", "1");
    writeLater("source", "1");
    writeLater("product", "by hand");
    project.graph(
        """
        thunks:
          source: {run: cat origin, inputs: origin, stdout: source}
          a: {run: make -s; cat product, inputs: [Makefile, product], needs: source, stdout: o}
        """);
    assertThat(project.result()).isEqualTo("by hand");
    writeLater("origin", "2");
    assertThat(project.result()).isEqualTo("2");
    writeLater("source", "2");
    writeLater("product", "by hand");
    assertThat(project.result()).isEqualTo("by hand");
  }

  @Test
  void aFolderIsNewerOnceAFileIsAdded() throws Exception {
    Tools.require("make");
    writeLater("Makefile", "list: d\n\tls d > list\n");
    writeLater("d/a", "");
    Path folder = project.folder.resolve("d");
    Files.setLastModifiedTime(folder, FileTime.from(seconds, TimeUnit.SECONDS));
    writeLater("list", "by hand");
    project.graph("thunks: {a: {run: make -s; cat list, inputs: [Makefile, list, d/], stdout: o}}");
    assertThat(project.result()).isEqualTo("by hand");
    writeLater("d/b", "");
    Files.setLastModifiedTime(folder, FileTime.from(seconds, TimeUnit.SECONDS));
    assertThat(project.result()).isEqualTo("a\nb");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sh build.sh", "./build"})
  void aScriptThatComparesTimesGetsTheirOrder(String build) throws Exception {
    for (String name : List.of("build.sh", "build")) {
      project.script(name, "if [ d/source -nt d/product ]; then cp d/source d/product; fi");
    }
    writeLater("d/product", "old");
    writeLater("d/source", "new");
    project.graph(
        "thunks: {a: {run: '%s; cat d/product', inputs: [d/, build, build.sh], stdout: o}}"
            .formatted(build));
    assertThat(project.result()).isEqualTo("new");
  }

  @Test
  void ninjaFindsTheTimesThatItHasLogged() throws Exception {
    Tools.require("ninja");
    project.write(
        "b/build.ninja",
        "rule c\n  command = cp $in $out\n  restat = 1\nbuild product: c source\n");
    Path source = project.write("b/source", "v1");
    Exit.of(new ProcessBuilder("ninja").directory(source.getParent().toFile())).output();
    project.graph("thunks: {a: {run: ninja -C b; cat b/product, inputs: [b/], stdout: o}}");
    assertThat(project.result()).contains("no work to do").endsWith("v1");
    FileTime built = Files.getLastModifiedTime(source.resolveSibling("product"));
    Files.setLastModifiedTime(
        project.write("b/source", "v2"), FileTime.from(built.toInstant().plusMillis(1)));
    assertThat(project.result()).endsWith("v2");
  }

  @Test
  void aCommandMaySayThatItDecidesByTimes() throws Exception {
    writeLater("d/b", "");
    writeLater("d/a", "");
    project.graph("thunks: {a: {run: ls -tr d, times: true, inputs: [d/], stdout: o}}");
    assertThat(project.result()).isEqualTo("b\na");
    writeLater("d/b", "");
    assertThat(project.result()).isEqualTo("a\nb");
  }

  @Test
  void gccTellsEqualHeadersApartAsItWould() throws Exception {
    Tools.require("gcc");
    for (String library : List.of("a", "b")) {
      writeLater("inc/" + library + "/all.h", "#pragma once\n#include \"own.h\"\n");
      writeLater("inc/" + library + "/own.h", library + "\n");
    }
    project.write("m.c", "#include <a/all.h>\n#include <b/all.h>\n");
    project.graph("thunks: {a: {run: gcc -Iinc -E -P m.c, inputs: [m.c, inc/], stdout: o}}");
    assertThat(project.result()).isEqualToIgnoringWhitespace("ab");
    Files.setLastModifiedTime(
        project.folder.resolve("inc/b/all.h"),
        Files.getLastModifiedTime(project.folder.resolve("inc/a/all.h")));
    assertThat(project.result()).isEqualTo("a");
  }

  @Test
  void bytecodeThatACommandHasMadeDoesNotHideAnEdit() throws Exception {
    Tools.require(Path.of("/usr/bin/python3"));
    project.write("m.py", "print(2)\n");
    project.graph(
        """
        thunks:
          old: {run: 'echo "print(1)" > m.py; touch -d @946684800 m.py; python3 -S -c "import m"', outputs: __pycache__}
          a: {run: python3 -S -c 'import m', inputs: m.py, needs: old, stdout: o}
        """);
    assertThat(project.result()).isEqualTo("2");
  }

  @Test
  void anOldOutputIsHiddenUnlessItIsNamed() throws Exception {
    project.write("d/log", "old\n");
    String graph = "thunks: {a: {run: echo new >> d/log, inputs: [%s], outputs: [d/log]}}";
    for (String inputs : List.of("d/", "'d/*'", "d/log")) {
      project.graph(graph.formatted(inputs)).run();
      assertThat(project.output("a/d/log")).isEqualTo(inputs.equals("d/log") ? "old\nnew" : "new");
    }
  }
}
