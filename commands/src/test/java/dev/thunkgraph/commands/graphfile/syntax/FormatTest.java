package dev.thunkgraph.commands.graphfile.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.commands.ProjectTest;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.model.CommandOptions;
import dev.thunkgraph.commands.graphfile.model.GraphReader;
import dev.thunkgraph.testing.Tools;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatTest extends ProjectTest {
  private static final String GRAPH =
      """
      # A comment.
      thunks:
        a:
          run: [echo, true, 010, 1.50, no, ~, null, 1e3, 2027-01-01]  # Another.
          stdout: o
      """;
  private static final String PRINTED = "true 010 1.50 no ~ null 1e3 2027-01-01";

  @Test
  void scalarsStayAsWrittenHoweverTheFileIsSaved() throws Exception {
    for (String text :
        List.of(GRAPH, "\uFEFF" + GRAPH, GRAPH.replace("\n", "\r\n"), "---\n" + GRAPH + "...\n")) {
      assertThat(project.graph(text).result()).isEqualTo(PRINTED);
    }
    Files.writeString(project.folder.resolve(project.file), GRAPH, StandardCharsets.UTF_16);
    assertThat(project.result()).isEqualTo(PRINTED);
  }

  @Test
  void aScriptFromAFileWithCarriageReturnsHasNone() throws Exception {
    project.graph(
        "thunks:\r\n  a:\r\n    stdout: o\r\n    run: |\r\n      echo 1\r\n      echo 2\r\n");
    assertThat(project.result()).isEqualTo("1\n2");
  }

  @Test
  void jsonMayHaveTabsCommentsAndTrailingCommas() throws Exception {
    project.file = "g.json";
    project.graph(
        "\uFEFF{\n\t// A comment.\n\t\"thunks\": {\"a\": {\"run\": [\"echo\", 1.50, true,],"
            + " \"stdout\": \"o\"}}}");
    assertThat(project.result()).isEqualTo("1.50 true");
    project.graph("{\"thunks\": {\n\"a\": {\"run\": \"ls\"}\n\"b\": {}}}");
    assertThatThrownBy(project::run).hasMessageContaining("g.json:3: bad JSON");
  }

  @Test
  void anchorsAndMergeKeysWork() throws Exception {
    project.graph(
        """
        vars: {x: &words [1, 2]}
        thunks:
          b: &base {run: [echo, *words], stdout: other}
          a: {<<: *base, stdout: o}
        """);
    assertThat(project.result()).isEqualTo("1 2");
  }

  @Test
  void textThatIsNotUtf8IsRefusedWithItsLine() throws Exception {
    Files.writeString(
        project.folder.resolve(project.file),
        "thunks:\n  é: {run: ls}",
        StandardCharsets.ISO_8859_1);
    assertThatThrownBy(project::run).hasMessageContaining(":2: this is not UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a:;  run: ls;  input: [x]             | 4 | unknown key 'input' (did you mean 'inputs'?)
          a: {run: ls};b: {needs: [c]}          | 3 | no thunk named 'c'
          a: {run: ls};a: {run: pwd}            | 3 | duplicate name 'a': it is on line 2
          a: {needs: b};b: {needs: a}           | 3 | cycle: a -> b -> a
          a:;  run: ls;  inputs: [absent]       | 4 | 'absent' does not exist
          a: {run: ls, inputs: ['*.c']}         | 2 | '*.c' matches no file
          a: {run: ls, inputs: ['[c']}          | 2 | no glob
          a: {run: ls, inputs: [*.c]}           | 2 | quotes around a glob
          a: {run: ls, inputs: [../x]}          | 2 | leaves its folder
          a: {run: ls, outputs: [/tmp/x]}       | 2 | leaves its folder
          a: {run: ls, stdout: a/../../x}       | 2 | leaves its folder
          a: {run: ls, outputs: ['*.o']}        | 2 | cannot be a glob
          ../a: {run: ls}                       | 2 | cannot name a thunk
          a: {run: ls, tools: [absent]}         | 2 | the tool 'absent' does not exist
          a: {run: ls, timeout: soon}           | 2 | 'soon' is no timeout
          a: {run: ls, env: {a-b: c}}           | 2 | cannot name a variable
          a: {run: ls, retries: -1}             | 2 | 'retries' is a whole number from 0 up
          a: {run: ls, resources: {cpus: 0.5}}  | 2 | 'cpus' is a whole number from 1 up
          a: {run: ls, resources: {memory: 4000}} | 2 | '4000' is no amount of memory
          a: {run: ls, resources: {cpu: 1}}     | 2 | did you mean 'cpus'
          a: {run: ls, cache: never}            | 2 | 'cache' is true or false
          a: {run: ls, secrets: A=b}            | 2 | by the name of its variable alone
          a: {run: ls, secrets: A, env: {A: b}} | 2 | both a secret and in 'env'
          a: {run: ls, inputs: ['!x', .]}       | 2 | the inputs before it, and there are none
          a: {run: ls, inputs: [., !x]}         | 2 | put quotes around the text
          a: {run: ls, inputs: [., '![x']}      | 2 | '[x' is no glob
          a: {run: ls, inputs: ['*.yaml', '!t*']} | 2 | none that the '!' after it leaves
          a: {run: ls, matrix: [x]}             | 2 | 'matrix' must be a map
          a: {run: ls, matrix: {x: []}}         | 2 | 'x' of 'matrix' has no value
          a: {run: 'ls ${x}', matrix: {x: 1}}   | 2 | the item's is ${item.x}
          a: {run: 'ls ${item.y}', matrix: {x: 1}} | 2 | has no key 'y': it has x
          a: {run: ls, foreach: [x], needs: '${item}'} | 2 | no thunk named 'x'
          a: {run: ls, foreach: [x]};b: {needs: 'a[y]'} | 3 | 'a' has no item [y]: it has [x]
          a: {run: ls};b: {needs: 'a[y]'}       | 3 | 'a' has no items
          a: {run: []}                          | 2 | needs a program
          a: {inputs: [x]}                      | 2 | has 'inputs' but no 'run'
          a: {run: ls, any: [a]}                | 2 | cannot go with 'run'
          a: ls                                 | 2 | must be a map
          a:;  run: echo ${flags}               | 3 | no variable 'flags'
          a:;  run: echo ${item}                | 3 | comes from 'foreach'
          a:;  run: [echo, ${x}]                | 3 | put quotes around
          x: {run: ls};a:;  foreach: x;  run: echo ${nam} | 5 | no variable 'nam'
          a:;  foreach: [x];  run: dir=/tmp && ls ${dir} | 4 | the script sets dir too
          a:;  run:\u00A0ls | 3 | no-break space
          a:;  run: echo a: b                   | 3 | put quotes around
          a:;  run: ! false                     | 3 | for a tag
          a: {foreach: [x, y], run: ls, stdout: o} | 2 | 'a[x]' and 'a[y]' both write 'o'
          x: {run: ls, stdout: o};y: {run: pwd, stdout: o};g: {needs: x};a:;  run: ls;  needs: [g, y] | 7 | 'a' needs 'x' and 'y', which both write 'o'
          """)
  void aMistakeIsNamedWithItsLineAndNothingRuns(String thunks, int line, String message)
      throws Exception {
    project.graph("thunks:\n  " + thunks.replace(";", "\n  ") + "\n  fine: {run: echo}\n");
    assertThatThrownBy(project::run)
        .isInstanceOf(GraphFileException.class)
        .hasMessageContainingAll("thunks.yaml:" + line + ": ", message);
    assertThat(project.engine.stats().executed()).isZero();
  }

  @Test
  void variablesThatMultiplyAreRefused() throws Exception {
    StringBuilder graph = new StringBuilder("thunks: {}\nvars:\n  v0: xxxxxxxx\n");
    for (int i = 1; i < 60; i++) {
      graph.append("  v%d: ${v%d}${v%d}\n".formatted(i, i - 1, i - 1));
    }
    assertThatThrownBy(project.graph(graph.toString())::run).hasMessageContaining("more than");
  }

  @Test
  void aVariableThatUsesItselfIsRefused() throws Exception {
    project.graph("thunks: {}\nvars: {a: '${b.c}', b: {c: 'x${a}'}}");
    assertThatThrownBy(project::run)
        .hasMessageContaining(":2: a variable cannot use itself: a -> b.c -> a");
  }

  @Test
  void theSchemaHasTheKeysThatAreRead() throws Exception {
    DocumentName origin = new DocumentName("schema.json", false);
    byte[] bytes = Files.readAllBytes(Tools.projectRoot().resolve("docs/graph-file.schema.json"));
    DocumentMap schema = new DocumentMap(Documents.read(bytes, origin), "", origin);
    DocumentMap file = schema.section("properties");
    assertThat(file.fields()).containsOnlyKeys(GraphReader.FILE_KEYS);
    assertThat(file.section("defaults").section("properties").fields())
        .containsOnlyKeys(GraphReader.DEFAULT_KEYS);
    assertThat(schema.section("definitions").section("thunk").section("properties").fields())
        .containsOnlyKeys(GraphReader.THUNK_KEYS);
    assertThat(
            schema
                .section("definitions")
                .section("thunk")
                .section("properties")
                .section("resources")
                .section("properties")
                .fields())
        .containsOnlyKeys(CommandOptions.RESOURCE_KEYS);
  }
}
