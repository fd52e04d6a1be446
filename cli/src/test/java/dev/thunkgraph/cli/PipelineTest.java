package dev.thunkgraph.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Downloads, forcing and live output, as the command has them. */
class PipelineTest extends GraphFolderTest {
  /** The build sets it for the tests. */
  private static final String SECRET = "THUNK_TEST_SECRET";

  @Test
  void theExamplesReportFollowsTheServersDataAndOtherwiseOnlyTheDownloadRuns() throws Exception {
    Path python = Tools.require(Path.of("/usr/bin/python3"));
    Tools.require(System.getenv(SECRET) != null, SECRET + " is not set");
    copy(Tools.projectRoot().resolve("examples/pipeline"), folder);
    for (String file : List.of("thunks.yaml", "download.py", "server/serve.py")) {
      write(file, Files.readString(folder.resolve(file)).replace("API_TOKEN", SECRET));
    }
    Process server =
        new ProcessBuilder(python.toString(), folder + "/server/serve.py", "0").start();
    try {
      String url = "--var=url=" + server.inputReader().readLine();
      Path report = folder.resolve("out/report/report.csv");
      assertThat(ran(run(url))).hasSize(8);
      assertThat(Files.readAllLines(report))
          .hasSize(7)
          .startsWith("error,window,method", "1.50,4,median");
      assertThat(ran(run(url))).containsExactly("download");
      write("server/readings.csv", "day,level_cm\n1,1\n2,2\n3,3\n4,4\n5,5\n");
      assertThat(ran(run(url))).hasSize(8);
      assertThat(Files.readAllLines(report)).contains("1.50,2,mean", "2.50,4,median");
    } finally {
      server.destroyForcibly().waitFor();
    }
  }

  @Test
  void onlyTheStepThatAsksHasTheNetworkAndTheManualsDownloadIsRetried() throws Exception {
    requireSandbox();
    Tools.require(Path.of("/usr/bin/curl"));
    Tools.require(System.getenv(SECRET) != null, SECRET + " is not set");
    List<String> tokens = new CopyOnWriteArrayList<>();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          tokens.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
          exchange.sendResponseHeaders(tokens.size() == 1 ? 503 : 200, 0);
          exchange.getResponseBody().write("data".getBytes(UTF_8));
          exchange.close();
        });
    server.start();
    try {
      graph(
          """
          vars: {url: 'http://localhost:%d/'}
          defaults: {tools: /usr/bin/curl}
          thunks:
            pinned: {run: 'curl -fsS ${url}', network: true, cache: true, stdout: o}
            offline: {run: 'curl -fsS ${url}', needs: pinned}
          """
                  .formatted(server.getAddress().getPort())
              + RunningDocsTest.blocks("graph-files.md", "yaml")
                  .get(2)
                  .replace("TOKEN", SECRET)
                  .indent(2));
      assertThat(run("fetch").err())
          .containsOnlyOnce("retrying fetch after: exit code 22")
          .contains("503");
      assertThat(folder.resolve("out/fetch/data.csv")).hasContent("data");
      assertThat(tokens).hasSize(2).containsOnly("Bearer " + System.getenv(SECRET));
      assertThat(run("offline", "-j1").err()).contains("offline failed", "'network: true'");
      assertThat(ran(run("pinned"))).isEmpty();
      assertThat(ran(run("pinned", "--no-sandbox"))).containsExactly("pinned");
      assertThat(ran(run("pinned", "--no-sandbox"))).isEmpty();
      assertThat(tokens).hasSize(4);
    } finally {
      server.stop(0);
    }
  }

  @Test
  void forceTakesANameOrNoneAndADryRunForgetsNothing() throws Exception {
    graph("thunks: {a: {run: echo a, needs: b}, b: {run: echo b}}");
    run().output();
    assertThat(run("-n", "--force", "b").output()).isEqualTo("b");
    assertThat(ran(run())).isEmpty();
    assertThat(ran(run("--force", "b"))).containsExactly("b");
    assertThat(Cli.thunk("why", "b", "--store", folder + "/store").output())
        .contains("--force was given");
    List<String> beforeFile = arguments();
    beforeFile.add(1, "--force");
    assertThat(ran(Cli.thunk(beforeFile.toArray()))).containsExactly("b", "a");
    for (String mistake :
        List.of("--force=c", "--force=a[x]", "--var=x", "--var=x=1", "--memory=0")) {
      assertThat(run(mistake).code()).as(mistake).isEqualTo(2);
    }
  }

  @Test
  void keepingGoingReportsOnlyTheItemThatFailed() throws Exception {
    graph(
        """
        thunks:
          files: {run: touch a b, outputs: [a, b]}
          s: {foreach: files, run: 'test ${item} = a', stdout: '${item}.txt'}
        """);
    Exit exit = run("-k");
    assertThat(exit.err())
        .containsOnlyOnce(" failed:")
        .contains("s[b] failed", "2 executed, 0 cached, 1 failed");
    assertThat(folder.resolve("out/s/a.txt")).exists();
  }

  @Test
  @Timeout(60)
  void aLongCommandsLinesShowBeforeItEndsAndOnlyOnce() throws Exception {
    Path seen = folder.resolve("seen");
    graph(
        "thunks: {a: {run: 'echo out1; echo err1 >&2; until [ -e %s ]; do sleep 0.05; done; echo out2; echo err2 >&2'}}"
            .formatted(seen));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    CompletableFuture<Integer> run =
        CompletableFuture.supplyAsync(
            () ->
                Main.run(
                    new PrintStream(out, true, UTF_8),
                    new PrintStream(err, true, UTF_8),
                    arguments("--no-sandbox").toArray(String[]::new)));
    while (!run.isDone()
        && !(err.toString(UTF_8).contains("err1") && (out + " " + err).contains("out1"))) {
      Thread.sleep(10);
    }
    Files.createFile(seen);
    assertThat(run.get()).isZero();
    assertThat(out.toString(UTF_8)).isEqualTo("out1\nout2\n");
    assertThat(err.toString(UTF_8))
        .startsWith("-- a\n")
        .containsOnlyOnce("err1\n")
        .containsOnlyOnce("err2\n");
  }
}
