package dev.thunkgraph.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.thunkgraph.cluster.folder.ClusterFolder;
import dev.thunkgraph.cluster.folder.ClusterSettings;
import dev.thunkgraph.cluster.ignite.Grid;
import dev.thunkgraph.cluster.worker.WorkerServer;
import dev.thunkgraph.testing.Jvm;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedKeyManager;
import org.apache.ignite.Ignite;
import org.apache.ignite.internal.IgniteEx;
import org.apache.ignite.spi.communication.tcp.TcpCommunicationSpi;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who can get in, and what is said to those who cannot. */
@Tag("slow")
class AccessTest {

  @TempDir Path folder;

  /** The TCP sockets on which a process listens, and all of its UDP sockets. */
  private static List<String> listening(long pid) throws IOException {
    Tools.require(Path.of("/proc/self/net/tcp"));
    Set<String> own = new HashSet<>();
    try (Stream<Path> files = Files.list(Path.of("/proc/" + pid + "/fd"))) {
      for (Path file : files.toList()) {
        try {
          own.add(Files.readSymbolicLink(file).toString());
        } catch (NoSuchFileException closedMeanwhile) {
          // It is no listener.
        }
      }
    }
    List<String> found = new ArrayList<>();
    for (String table : List.of("tcp", "tcp6", "udp", "udp6")) {
      Path file = Path.of("/proc/self/net", table);
      for (String line : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
        List<String> cells = Splitter.on(' ').omitEmptyStrings().splitToList(line);
        if (own.contains("socket:[" + cells.get(9) + "]")
            && (table.startsWith("udp") || cells.get(3).equals("0A"))) {
          String[] address = cells.get(1).split(":", 2);
          int ip = Integer.parseUnsignedInt(address[0].substring(address[0].length() - 8), 16);
          found.add(
              (ip & 255)
                  + "."
                  + ((ip >> 8) & 255)
                  + "."
                  + ((ip >> 16) & 255)
                  + "."
                  + (ip >>> 24)
                  + ":"
                  + Integer.parseInt(address[1], 16));
        }
      }
    }
    return found;
  }

  @Test
  void aWorkerListensOnItsTwoPortsAndASubmitterOnNone() throws Exception {
    Lab lab = Lab.shared();
    assertThat(listening(lab.pid("a")))
        .containsExactlyInAnyOrder(
            "127.0.0.1:" + lab.port, "127.0.0.1:" + (lab.port + Lab.WORKERS_PER_HOST));
    assertThat(listening(Work.pid())).isEmpty();
  }

  @Test
  void workersAreToldNotToDialASubmitter() throws Exception {
    Ignite ignite = Lab.shared().cluster().group.session().grid().ignite;
    assertThat(ignite.cluster().forClients().nodes())
        .isNotEmpty()
        .allSatisfy(
            node ->
                assertThat(node.attributes())
                    .containsEntry(
                        "TcpCommunicationSpi."
                            + TcpCommunicationSpi.ATTR_FORCE_CLIENT_SERVER_CONNECTIONS,
                        true));
  }

  @Test
  void noNodeCallsHomeOrTellsItsArgumentsPropertiesOrEnvironment() throws Exception {
    Ignite ignite = Lab.shared().cluster().group.session().grid().ignite;
    assertThat(((IgniteEx) ignite).context().cluster().updateNotifierEnabled()).isFalse();
    assertThat(ignite.cluster().nodes())
        .hasSizeGreaterThan(2)
        .allSatisfy(
            node ->
                assertThat(node.attributes())
                    .doesNotContainKeys("PATH", "user.home", "user.name", "os.name")
                    .allSatisfy(
                        (name, value) ->
                            assertThat(
                                    value instanceof byte[] bytes
                                        ? new String(bytes, StandardCharsets.ISO_8859_1)
                                        : Arrays.deepToString(new Object[] {value}))
                                .as(name)
                                .doesNotContain(Lab.SECRET, "--add-opens")));
  }

  @Test
  void anotherClustersFolderIsRefusedByAddress() throws Exception {
    Lab lab = Lab.shared();
    ClusterFolder.create(
        folder,
        new ClusterSettings(
            List.of("127.0.0.1"), lab.port, Lab.WORKERS_PER_HOST, Duration.ofSeconds(10)));
    assertThatThrownBy(() -> Cluster.connect(folder))
        .isInstanceOf(ClusterException.class)
        .hasMessageContaining("127.0.0.1:" + lab.port)
        .hasMessageContaining("another cluster");
    assertThatThrownBy(
            () -> new WorkerServer(folder, folder.resolve("store")).serve(node -> {}, news -> {}))
        .hasMessageContaining("another cluster");
  }

  @Test
  void aWorkerTalksOnlyToItsOwnClustersCertificate() throws Exception {
    Lab lab = Lab.shared();
    ClusterFolder.create(folder, ClusterSettings.DEFAULT);
    for (int port : List.of(lab.port, lab.port + Lab.WORKERS_PER_HOST)) {
      assertThat(isHeard(lab, port, new Presenter(lab.folder))).isTrue();
      assertThat(isHeard(lab, port, new Presenter(folder))).isFalse();
      assertThat(isHeard(lab, port)).isFalse();
    }
  }

  /**
   * The client trusts the worker, so any refusal is the worker's. Under TLS 1.2, unlike 1.3, its
   * handshake ends only once the server has accepted it.
   */
  private static boolean isHeard(Lab lab, int port, KeyManager... keys) throws Exception {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setCertificateEntry("ca", ClusterFolder.certificate(lab.folder.resolve("ca.pem")));
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext tls = SSLContext.getInstance("TLSv1.2");
    tls.init(keys, trust.getTrustManagers(), null);
    try (SSLSocket socket = (SSLSocket) tls.getSocketFactory().createSocket("127.0.0.1", port)) {
      try {
        socket.startHandshake();
        return true;
      } catch (IOException refused) {
        return false;
      }
    }
  }

  /** Shows a folder's certificate, even to a server that names another authority. */
  private static final class Presenter extends X509ExtendedKeyManager {
    private final X509Certificate certificate;
    private final PrivateKey key;

    Presenter(Path folder) throws Exception {
      certificate = ClusterFolder.certificate(folder.resolve("member.pem"));
      key = ClusterFolder.key(folder.resolve("member.key"));
    }

    @Override
    public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
      return "member";
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
      return new X509Certificate[] {certificate};
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
      return key;
    }

    @Override
    public String[] getClientAliases(String type, Principal[] issuers) {
      return new String[] {"member"};
    }

    @Override
    public String[] getServerAliases(String type, Principal[] issuers) {
      return null;
    }

    @Override
    public String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
      return null;
    }
  }

  @Test
  void anotherVersionIsRefusedByName() throws Exception {
    Lab lab = Lab.shared();
    Files.writeString(
        Files.createDirectories(folder.resolve("dev/thunkgraph/cluster")).resolve("version"),
        "0.0.9");
    Process old = lab.launch("old", 1, "127.0.0.1", List.of(), List.of(folder));
    assertThat(lab.nextLine("old"))
        .startsWith(
            "this is Thunkgraph 0.0.9, but the worker at 127.0.0.1:"
                + lab.port
                + " runs "
                + Grid.VERSION);
    assertThat(old.waitFor()).isEqualTo(2);
  }

  @Test
  void aJvmWithoutTheFlagsIsToldThem() throws Exception {
    Lab lab = Lab.shared();
    Process process =
        Jvm.java(
                WorkerMain.class.getName(),
                lab.folder.toString(),
                folder.toString(),
                "bare",
                "1",
                "127.0.0.1")
            .start();
    try {
      assertThat(process.inputReader(UTF_8).lines().filter(line -> line.startsWith("--")))
          .isNotEmpty()
          .containsExactlyElementsOf(
              Files.readAllLines(Tools.projectRoot().resolve("bin/cluster.options")).stream()
                  .filter(line -> line.startsWith("--add-opens"))
                  .toList());
    } finally {
      process.destroyForcibly();
    }
  }
}
