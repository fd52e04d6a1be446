package dev.thunkgraph.store.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The file {@code socket} of a store, at which its owner listens once there is a client. */
public final class SocketFile {
  private static final String NAME = "socket";

  /** A socket's address has room for a few more bytes than this on every system. */
  private static final int LONGEST_PATH = 100;

  private static final int BACKLOG = 1024;

  private interface Use {
    void at(UnixDomainSocketAddress address) throws IOException;
  }

  private SocketFile() {}

  public static Path of(Path store) {
    return store.resolve(NAME);
  }

  /** For the owner. Whoever cannot write to the store's folder cannot connect. */
  public static ServerSocketChannel listen(Path store) throws IOException {
    ServerSocketChannel channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      Files.deleteIfExists(of(store));
      withAddress(store, address -> channel.bind(address, BACKLOG));
      Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(of(store));
      if (permissions.retainAll(Files.getPosixFilePermissions(store))) {
        Files.setPosixFilePermissions(of(store), permissions);
      }
      channel.configureBlocking(false);
      return channel;
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  /** Null if nobody listens, or the owner cannot be reached from here. */
  public static @Nullable SocketConnection connect(Path store) {
    if (!of(store).toFile().exists()) {
      return null;
    }
    try {
      SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
      try {
        channel.configureBlocking(false);
        withAddress(store, channel::connect);
        if (channel.finishConnect()) {
          return SocketConnection.ofClient(channel);
        }
      } catch (IOException | RuntimeException e) {
        channel.close();
        throw e;
      }
      channel.close();
      return null;
    } catch (IOException refused) {
      return null;
    }
  }

  /** A path that is too long for an address is reached through a passing link to the store. */
  private static void withAddress(Path store, Use use) throws IOException {
    if (fits(of(store))) {
      use.at(UnixDomainSocketAddress.of(of(store)));
      return;
    }
    String name = "thunkgraph-" + UUID.randomUUID();
    Path link = Path.of(System.getProperty("java.io.tmpdir"), name);
    link = Files.createSymbolicLink(fits(of(link)) ? link : Path.of("/tmp", name), store);
    try {
      use.at(UnixDomainSocketAddress.of(of(link)));
    } finally {
      Files.delete(link);
    }
  }

  private static boolean fits(Path socket) {
    return socket.toString().getBytes(UTF_8).length <= LONGEST_PATH;
  }
}
