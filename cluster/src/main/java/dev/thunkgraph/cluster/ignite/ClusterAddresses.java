package dev.thunkgraph.cluster.ignite;

import dev.thunkgraph.cluster.ClusterException;
import dev.thunkgraph.cluster.folder.ClusterFolder;
import dev.thunkgraph.store.threads.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.NoRouteToHostException;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import javax.net.ssl.SSLSocket;

/**
 * The network addresses at which a cluster's workers may listen. It picks this machine's own, and
 * probes the others with a TLS handshake to learn whether a worker of this cluster is there.
 */
public final class ClusterAddresses {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration SHORT_TIMEOUT = Duration.ofSeconds(2);
  private static final long PAUSE_MILLIS = 200;
  private static final int MOST_AT_ONCE = 64;

  private final ClusterFolder folder;
  private final List<InetAddress> hosts = new ArrayList<>();

  /** A host that has no address is passed over, as one that is switched off would be. */
  public ClusterAddresses(ClusterFolder folder) {
    this.folder = folder;
    for (String host : folder.settings.hosts()) {
      try {
        hosts.add(InetAddress.getByName(host));
      } catch (UnknownHostException e) {
        // It is reported below if no other is left.
      }
    }
    if (hosts.isEmpty()) {
      throw new ClusterException(
          "cannot reach the cluster at " + folder.where() + ": no such host is known");
    }
    hosts.forEach(this::check);
  }

  private void check(InetAddress host) {
    if (host.isAnyLocalAddress() || host.isMulticastAddress()) {
      throw new ClusterException(
          "hosts has "
              + host.getHostAddress()
              + ", which is no one machine: list each by its own address");
    }
    // Debian gives a machine's own name the address 127.0.1.1.
    if (host.isLoopbackAddress() && !hosts.stream().allMatch(InetAddress::isLoopbackAddress)) {
      throw new ClusterException(
          "hosts has one that is %s here, which the others cannot reach: list this machine by its address on their network"
              .formatted(host.getHostAddress()));
    }
  }

  List<InetSocketAddress> all() {
    List<InetSocketAddress> all = new ArrayList<>();
    for (InetAddress host : hosts) {
      for (int i = 0; i < folder.settings.workersPerHost(); i++) {
        all.add(new InetSocketAddress(host, folder.settings.port() + i));
      }
    }
    return all;
  }

  boolean lists(InetAddress address) {
    return hosts.contains(address);
  }

  /** The listed host that is this machine, or else the address from which the first is reached. */
  InetAddress own() {
    try {
      for (InetAddress host : hosts) {
        if (host.isLoopbackAddress() || NetworkInterface.getByInetAddress(host) != null) {
          return host;
        }
      }
      // Connecting a datagram socket only consults the routing table.
      try (DatagramSocket socket = new DatagramSocket()) {
        socket.connect(new InetSocketAddress(hosts.get(0), folder.settings.port()));
        return socket.getLocalAddress();
      }
    } catch (IOException | UncheckedIOException e) {
      throw new ClusterException(
          "cannot reach the cluster at " + folder.where() + ": " + e.getMessage(), e);
    }
  }

  /** Returns once a worker of this cluster has answered. */
  void awaitWorker() throws InterruptedException {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (!probe(all(), deadline)) {
      if (deadline - System.nanoTime() <= 0) {
        throw new ClusterException(
            "no worker answers at "
                + folder.where()
                + ": start one with 'thunk worker --cluster "
                + folder.path
                + "'");
      }
      Thread.sleep(PAUSE_MILLIS);
    }
  }

  /**
   * Throws if another cluster's workers have these addresses, before this becomes the first worker.
   */
  void requireNoOtherCluster() throws InterruptedException {
    var unused = probe(all(), System.nanoTime() + SHORT_TIMEOUT.toNanos());
  }

  /** Those at which a worker of this cluster answers. */
  List<InetSocketAddress> workersAmong(List<InetSocketAddress> some) throws InterruptedException {
    return filter(some, at -> probe(at, SHORT_TIMEOUT) == Answer.MEMBER);
  }

  /**
   * All but those of silent hosts, unless every host is. Ignite tries addresses in turn, and would
   * wait out the failure timeout for each port of such a host.
   */
  List<InetSocketAddress> worthTrying() throws InterruptedException {
    List<InetAddress> heard = filter(hosts, host -> host.isLoopbackAddress() || !isSilent(host));
    return all().stream().filter(at -> heard.isEmpty() || heard.contains(at.getAddress())).toList();
  }

  private boolean isSilent(InetAddress host) {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(
          new InetSocketAddress(host, folder.settings.port()), (int) SHORT_TIMEOUT.toMillis());
      return false;
    } catch (IOException e) {
      return e instanceof SocketTimeoutException || e instanceof NoRouteToHostException;
    }
  }

  /** Tests many at once. */
  private static <T> List<T> filter(List<T> all, Predicate<T> test) throws InterruptedException {
    ExecutorService threads = Executors.newFixedThreadPool(MOST_AT_ONCE, Threads.factory("probe"));
    try {
      List<Future<Boolean>> answers =
          all.stream().map(each -> threads.submit(() -> test.test(each))).toList();
      List<T> passed = new ArrayList<>();
      for (int i = 0; i < all.size(); i++) {
        if (answers.get(i).get()) {
          passed.add(all.get(i));
        }
      }
      return passed;
    } catch (ExecutionException e) {
      throw new IllegalStateException(e.getCause());
    } finally {
      threads.shutdownNow();
    }
  }

  private enum Answer {
    NONE,
    MEMBER,
    FOREIGN
  }

  private boolean probe(List<InetSocketAddress> all, long deadline) throws InterruptedException {
    ExecutorService threads =
        Executors.newFixedThreadPool(Math.min(all.size(), MOST_AT_ONCE), Threads.factory("probe"));
    try {
      CompletionService<Answer> answers = new ExecutorCompletionService<>(threads);
      IdentityHashMap<Future<Answer>, InetSocketAddress> asked = new IdentityHashMap<>();
      all.forEach(address -> asked.put(answers.submit(() -> probe(address, TIMEOUT)), address));
      InetSocketAddress foreign = null;
      for (int left = all.size(); left > 0; left--) {
        Future<Answer> answer = answers.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        if (answer == null) {
          break;
        }
        if (answer.get() == Answer.MEMBER) {
          return true;
        }
        foreign = answer.get() == Answer.FOREIGN ? asked.get(answer) : foreign;
      }
      if (foreign != null) {
        throw new ClusterException(
            "%s:%s does not have the certificates in %s: it belongs to another cluster"
                .formatted(foreign.getHostString(), foreign.getPort(), folder.path));
      }
      return false;
    } catch (ExecutionException e) {
      throw new IllegalStateException(e.getCause());
    } finally {
      threads.shutdownNow();
    }
  }

  private Answer probe(InetSocketAddress address, Duration timeout) {
    try (Socket plain = new Socket(Proxy.NO_PROXY)) {
      plain.connect(address, (int) timeout.toMillis());
      plain.setSoTimeout((int) timeout.toMillis());
      try (SSLSocket socket =
          (SSLSocket)
              folder
                  .tls
                  .getSocketFactory()
                  .createSocket(plain, address.getHostString(), address.getPort(), true)) {
        socket.startHandshake();
        return Answer.MEMBER;
      }
    } catch (IOException e) {
      return e.getCause() instanceof CertificateException ? Answer.FOREIGN : Answer.NONE;
    }
  }
}
