package dev.thunkgraph.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Hosts, each a network namespace, on a switch in one more. None of them can reach the machine's
 * own network. They are numbered from 1.
 */
final class Network implements AutoCloseable {
  /** Each keeps a namespace for as long as its input is open. The first has the switch. */
  private final List<Process> holders = new ArrayList<>();

  Network(int hosts) throws Exception {
    Tools.require("unshare", "nsenter", "ip");
    Exit trial =
        Exit.of(new ProcessBuilder("unshare", "-Urn", "ip", "link", "add", "type", "veth"));
    Tools.require(trial.code() == 0, "no network namespaces: " + trial.err());
    hold(List.of("unshare", "-Urn"));
    run(0, "ip link add name switch up type bridge");
    for (int host = 1; host <= hosts; host++) {
      List<String> inSwitch = new ArrayList<>(enter(0));
      inSwitch.addAll(List.of("unshare", "-n"));
      long pid = hold(inSwitch);
      run(0, "ip link add name port%d up type veth peer name eth0 netns %d".formatted(host, pid));
      run(host, "ip address add %s/24 dev eth0".formatted(addressOf(host)));
      run(host, "ip link set dev eth0 up; ip link set dev lo up");
      connect(host);
    }
  }

  static String addressOf(int host) {
    return "192.0.2." + host;
  }

  private long hold(List<String> wrapper) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(wrapper)).redirectErrorStream(true);
    builder.command().addAll(List.of("sh", "-c", "echo ready; exec cat"));
    Process holder = builder.start();
    holders.add(holder);
    assertThat(holder.inputReader(UTF_8).readLine()).isEqualTo("ready");
    return holder.pid();
  }

  /** The words that run a command on a host. */
  List<String> enter(int host) {
    String pid = Long.toString(holders.get(host).pid());
    return List.of("nsenter", "--preserve-credentials", "-U", "-n", "-t", pid);
  }

  private void run(int host, String script) throws Exception {
    ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(enter(host)));
    builder.command().addAll(List.of("sh", "-ec", script));
    Exit.of(builder).output();
  }

  /** Its link stays up, so its packets vanish and nobody is told. */
  void cut(int host) throws Exception {
    run(0, "ip link set dev port" + host + " nomaster");
  }

  void connect(int host) throws Exception {
    run(0, "ip link set dev port" + host + " master switch");
  }

  @Override
  public void close() {
    holders.forEach(holder -> holder.destroyForcibly().onExit().join());
  }
}
