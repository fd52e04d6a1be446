package dev.thunkgraph.cluster.ignite;

import com.google.common.base.Throwables;
import dev.thunkgraph.cluster.folder.ClusterFolder;
import dev.thunkgraph.cluster.folder.ClusterSettings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.UUID;
import javax.net.ssl.SSLContext;
import org.apache.ignite.IgniteLogger;
import org.apache.ignite.configuration.DataRegionConfiguration;
import org.apache.ignite.configuration.DataStorageConfiguration;
import org.apache.ignite.configuration.IgniteConfiguration;
import org.apache.ignite.configuration.SystemDataRegionConfiguration;
import org.apache.ignite.events.EventType;
import org.apache.ignite.failure.StopNodeFailureHandler;
import org.apache.ignite.logger.NullLogger;
import org.apache.ignite.spi.communication.tcp.TcpCommunicationSpi;
import org.apache.ignite.spi.discovery.tcp.TcpDiscoverySpi;
import org.apache.ignite.spi.discovery.tcp.ipfinder.vm.TcpDiscoveryVmIpFinder;
import org.apache.ignite.spi.failover.jobstealing.JobStealingFailoverSpi;
import org.apache.ignite.spi.metric.noop.NoopMetricExporterSpi;
import org.jspecify.annotations.Nullable;

/**
 * Builds the configuration of an Ignite node. A worker listens on two ports of one address and a
 * submitter on none; both speak only mutual TLS, and connect only to members.
 */
final class IgniteSetup {
  static final int[] EVENTS = {
    EventType.EVT_NODE_JOINED,
    EventType.EVT_NODE_LEFT,
    EventType.EVT_NODE_FAILED,
    EventType.EVT_NODE_SEGMENTED,
    EventType.EVT_CLIENT_NODE_DISCONNECTED,
    EventType.EVT_CLIENT_NODE_RECONNECTED
  };

  /** Idle workers steal by what these updates say of the others' queues. */
  private static final long METRICS_MILLIS = 500;

  static final long JOIN_MILLIS = 60_000;
  private static final int SPARE_THREADS = 8;

  private IgniteSetup() {}

  /**
   * A node's configuration.
   *
   * @param slots 0 for a submitter
   */
  static IgniteConfiguration of(
      ClusterFolder folder, ClusterAddresses addresses, InetAddress own, int slots) {
    String address = own.getHostAddress();
    setProperties(address);
    ClusterSettings settings = folder.settings;
    boolean isWorker = slots > 0;
    long silence = settings.failureTimeout().toMillis();

    TcpDiscoverySpi discovery =
        new PrivateDiscoverySpi()
            .setIpFinder(new AddressFinder(addresses))
            .setLocalAddress(address)
            .setLocalPort(settings.port())
            .setLocalPortRange(settings.workersPerHost())
            .setJoinTimeout(JOIN_MILLIS)
            .setReconnectDelay(200);
    discovery.setConnectionRecoveryTimeout(silence);
    if (!isWorker) {
      // How long it seeks another worker when its own is gone, and waits for one when it leaves.
      discovery.setNetworkTimeout(Math.min(silence, TcpDiscoverySpi.DFLT_NETWORK_TIMEOUT));
    }

    TcpCommunicationSpi communication = new TcpCommunicationSpi();
    communication.setLocalAddress(address);
    communication.setLocalPort(isWorker ? settings.port() + settings.workersPerHost() : -1);
    communication.setLocalPortRange(settings.workersPerHost());
    // A worker would otherwise dial a submitter until it timed out, and turn away its calls
    // meanwhile.
    communication.setForceClientToServerConnections(!isWorker);
    communication.setSelectorsCount(2);
    communication.setSocketSendBuffer(1 << 18);
    communication.setSocketReceiveBuffer(1 << 18);
    communication.setSocketWriteTimeout(silence);
    communication.setIdleConnectionTimeout(Duration.ofDays(1).toMillis());

    SSLContext tls = folder.tls;
    return new IgniteConfiguration()
        .setIgniteInstanceName("thunkgraph-" + UUID.randomUUID())
        .setClientMode(!isWorker)
        .setLocalHost(address)
        .setSslContextFactory(() -> tls)
        .setDiscoverySpi(discovery)
        .setCommunicationSpi(communication)
        // REST, then thin clients, JDBC and ODBC, then JMX.
        .setConnectorConfiguration(null)
        .setClientConnectorConfiguration(null)
        .setMetricExporterSpi(new NoopMetricExporterSpi())
        .setCollisionSpi(new JobQueue(slots))
        .setFailoverSpi(new JobStealingFailoverSpi())
        .setFailureDetectionTimeout(silence)
        .setClientFailureDetectionTimeout(3 * silence)
        .setSystemWorkerBlockedTimeout(0)
        .setFailureHandler(new StopNodeFailureHandler())
        .setMetricsUpdateFrequency(METRICS_MILLIS)
        .setMetricsHistorySize(16)
        .setMetricsLogFrequency(0)
        .setIncludeEventTypes(EVENTS)
        // Jobs and messages share this pool.
        .setPublicThreadPoolSize(JobQueue.STARTED_FOR_A_SLOT * slots + SPARE_THREADS)
        .setStripedPoolSize(1)
        .setDataStreamerThreadPoolSize(1)
        .setDataStorageConfiguration(
            new DataStorageConfiguration()
                .setSystemDataRegionConfiguration(
                    new SystemDataRegionConfiguration().setInitialSize(16 << 20))
                .setDefaultDataRegionConfiguration(
                    new DataRegionConfiguration().setInitialSize(16 << 20).setMaxSize(16 << 20)))
        .setGridLogger(new Log());
  }

  /** These have no place in a configuration. */
  private static void setProperties(String address) {
    // It would otherwise report to the Apache Foundation's site every hour.
    System.setProperty("IGNITE_UPDATE_NOTIFIER", "false");
    // It would otherwise ping each of the machine's interfaces, and look up their names.
    System.setProperty("IGNITE_LOCAL_HOST", address);
    System.setProperty("IGNITE_MBEANS_DISABLED", "true");
    System.setProperty("IGNITE_NO_SHUTDOWN_HOOK", "true");
    System.setProperty("IGNITE_NO_ASCII", "true");
    System.setProperty("IGNITE_QUIET", "false");
    System.setProperty("IGNITE_PERFORMANCE_SUGGESTIONS_DISABLED", "true");
    System.setProperty("IGNITE_DUMP_THREADS_ON_FAILURE", "false");
    // The JVM's one filter for deserialization is the application's to set.
    System.setProperty("IGNITE_ENABLE_OBJECT_INPUT_FILTER_AUTOCONFIGURATION", "false");
  }

  /** Ignite asks it before each round of attempts to join. */
  private static final class AddressFinder extends TcpDiscoveryVmIpFinder {
    private final ClusterAddresses addresses;

    AddressFinder(ClusterAddresses addresses) {
      this.addresses = addresses;
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // It has no state.
    public Collection<InetSocketAddress> getRegisteredAddresses() {
      try {
        return addresses.worthTrying();
      } catch (InterruptedException stopping) {
        Thread.currentThread().interrupt();
        return addresses.all();
      }
    }
  }

  /** Ignite's own log, which is shown only on request. */
  private static final class Log extends NullLogger {
    private static final boolean SHOWN = Boolean.getBoolean("thunkgraph.cluster.log");

    @Override
    public IgniteLogger getLogger(Object category) {
      return this;
    }

    @Override
    public boolean isInfoEnabled() {
      return SHOWN;
    }

    @Override
    public void info(String message) {
      error(message, null);
    }

    @Override
    public void warning(String message) {
      error(message, null);
    }

    @Override
    public void warning(String message, @Nullable Throwable cause) {
      error(message, cause);
    }

    @Override
    public void error(String message) {
      error(message, null);
    }

    @Override
    public void error(String message, @Nullable Throwable cause) {
      if (SHOWN) {
        System.err.println(
            "ignite "
                + Instant.now()
                + ": "
                + message
                + (cause == null ? "" : "\n" + Throwables.getStackTraceAsString(cause)));
      }
    }
  }
}
