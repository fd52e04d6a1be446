package dev.thunkgraph.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.testing.CacheServer;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import dev.thunkgraph.testing.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code thunk run --cache}. Each user has a checkout and a store of their own. */
class SharedCacheTest extends GraphFolderTest {
  private String cache;

  @BeforeEach
  void useAFolder() throws Exception {
    requireSandbox();
    cache = folder.resolve("the cache") + CacheKind.PATIENT;
  }

  private void checkOut(String user) throws IOException {
    write(user + "/a", "1");
    write(user + "/b", "2");
    write(user + "/notes of " + user, "");
    write(
        user + "/thunks.yaml",
        """
        thunks:
          parts:
            foreach: [a, b]
            run: seq $(cat ${item})0000
            inputs: [.]
            stdout: ${item}.txt
          whole: {run: cat a.txt b.txt | wc -l; echo counted >&2, needs: parts, stdout: lines}
        """);
  }

  private List<String> words(String user, String... more) {
    List<String> words = new ArrayList<>(List.of("run", folder + "/" + user));
    words.addAll(List.of("--store", store(user), "--out", folder + "/out-" + user));
    words.addAll(List.of(more));
    return words;
  }

  private String store(String user) {
    return folder + "/store-" + user;
  }

  private Exit runAs(String user) {
    return Cli.thunk(words(user, "--cache", cache).toArray());
  }

  private List<String> start(String user) throws IOException {
    checkOut(user);
    return ran(runAs(user));
  }

  private Exit inProcess(String user, Map<String, String> variables) throws Exception {
    ProcessBuilder thunk = Jvm.java("-XX:TieredStopAtLevel=1", Main.class.getName());
    thunk.command().addAll(words(user));
    thunk.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
    thunk.environment().put("HOME", folder.toString());
    thunk.environment().putAll(variables);
    return Exit.of(thunk);
  }

  private static List<Path> filesIn(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  @ParameterizedTest
  @EnumSource
  void anotherCheckoutExecutesNothing(CacheKind kind) throws Exception {
    kind.with(
        folder.resolve("server"),
        variables -> {
          cache = variables.get("THUNK_CACHE");
          for (String user : List.of("ci", "ann")) {
            checkOut(user);
            Exit exit = kind == CacheKind.S3 ? inProcess(user, variables) : runAs(user);
            assertThat(ran(exit)).hasSize(user.equals("ci") ? 3 : 0);
            assertThat(exit.err()).contains("counted").doesNotContain("shared cache", "SLF4J");
            assertThat(folder.resolve("out-" + user + "/whole/lines")).hasContent("30000");
            for (Path file : filesIn(Path.of(store(user)))) {
              assertThat(file).content(ISO_8859_1).doesNotContain(CacheServer.SECRET);
            }
          }
        });
  }

  @Test
  void anEditRunsOnlyWhatNobodyHasBuilt() throws Exception {
    start("ci");
    start("ann");
    write("ann/a", "3");
    assertThat(ran(runAs("ann"))).containsExactly("parts[a]", "whole");
    assertThat(folder.resolve("out-ann/whole/lines")).hasContent("50000");
    write("ci/a", "3");
    assertThat(ran(runAs("ci"))).isEmpty();
    assertThat(start("bob")).isEmpty();
    // What she took is her own now.
    write("ann/unread", "");
    assertThat(ran(Cli.thunk(words("ann", "--cache", "off").toArray()))).isEmpty();
    assertThat(Cli.thunk("show", "whole", "--store", store("bob")).output())
        .contains("from a bundle or a shared cache");
    Cli.thunk("verify", "--store", store("bob")).output();
    for (String command : List.of("why", "graph", "trace", "stats")) {
      Cli.thunk(command, "--store", store("bob")).output();
    }
  }

  @Test
  void whatIsEvictedIsMadeAgain() throws Exception {
    start("ci");
    start("ann");
    Removal.delete(folder.resolve("the cache/cas"));
    write("ann/a", "3");
    assertThat(ran(runAs("ann"))).contains("parts[b]");
    assertThat(folder.resolve("out-ann/whole/lines")).hasContent("50000");
  }

  @Test
  void forgettingHidesOneResultEvenFromACallWithOtherUnreadInputs() throws Exception {
    start("ci");
    start("ann");
    Cli.thunk("forget", "parts[a]", "--store", store("ann")).output();
    write("ann/unread", "");
    assertThat(ran(runAs("ann"))).containsExactly("parts[a]");
    write("ci/a", "3");
    runAs("ci").output();
    write("ann/a", "3");
    assertThat(ran(runAs("ann"))).isEmpty();
  }

  @Test
  void aForcedCommandRunsAndItsResultReplacesTheCaches() throws Exception {
    for (String user : List.of("ci", "ann", "bob")) {
      write(user + "/thunks.yaml", "thunks: {time: {run: date +%N, stdout: o}}");
    }
    runAs("ci").output();
    assertThat(ran(Cli.thunk(words("ann", "--cache", cache, "--force").toArray()))).hasSize(1);
    assertThat(ran(runAs("bob"))).isEmpty();
    assertThat(folder.resolve("out-bob/time/o"))
        .hasSameTextualContentAs(folder.resolve("out-ann/time/o"));
  }

  @Test
  void aCheckOnAnEmptyStoreComparesWithTheCache() throws Exception {
    for (String user : List.of("ci", "ann")) {
      write(user + "/thunks.yaml", "thunks: {time: {run: date +%N, stdout: o}}");
    }
    runAs("ci").output();
    Exit checked = Cli.thunk(words("ann", "--cache", cache, "--check").toArray());
    assertThat(checked.code()).isEqualTo(1);
    assertThat(checked.err()).contains("time is not deterministic");
    assertThat(ran(runAs("ann"))).containsExactly("time");
  }

  @Test
  void aCacheThatIsDownIsOneLine() throws Exception {
    checkOut("ann");
    cache = "http://ann:sesame@127.0.0.1:" + Ports.free(1) + CacheKind.PATIENT;
    Exit exit = runAs("ann");
    assertThat(ran(exit)).hasSize(3);
    assertThat(exit.err()).containsOnlyOnce("thunk: the shared cache").doesNotContain("sesame");
  }

  @Test
  void aBadAddressIsBadUsageAndIsNotQuoted() throws Exception {
    checkOut("ann");
    for (String bad : List.of("host:8080/sesame", "http://ann:open sesame@host", "here?sesame")) {
      cache = bad;
      Exit exit = runAs("ann");
      assertThat(exit.code()).isEqualTo(2);
      assertThat(exit.err()).startsWith("thunk: --cache").doesNotContain("sesame");
    }
    assertThat(Path.of(store("ann"))).doesNotExist();
  }
}
