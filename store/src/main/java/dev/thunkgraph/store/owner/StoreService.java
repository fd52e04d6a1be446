package dev.thunkgraph.store.owner;

import dev.thunkgraph.store.disk.DiskStorage;
import dev.thunkgraph.store.files.Lease;
import dev.thunkgraph.store.protocol.Exchange;
import dev.thunkgraph.store.protocol.SocketConnection;
import dev.thunkgraph.store.protocol.SocketFile;
import dev.thunkgraph.store.records.OperatorSet;
import dev.thunkgraph.store.threads.BackgroundTasks;
import dev.thunkgraph.store.threads.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Serves a store to its clients. It has no socket and no thread until a client has taken a {@link
 * Lease} in the folder {@code clients}, so a process that is alone pays only for a look there now
 * and then, which {@link #run} takes.
 *
 * <p>A {@link ClientSession} lasts as long as its lease, connected or not. A new owner begins with
 * one for each client of the last, and collects nothing until they have all joined again.
 */
public final class StoreService implements Runnable {
  public static final String CLIENTS = "clients";

  private static final long TICK_MILLIS = 100;

  final Path clients;
  final LocalStore store;
  final DiskStorage disk;
  private final Path folder;
  private final Map<String, ClientSession> sessions = new ConcurrentHashMap<>();
  private final Map<SocketConnection, Thread> connections = new ConcurrentHashMap<>();
  private @Nullable Thread listener;
  private @Nullable Selector selector;
  private volatile boolean stopped;

  StoreService(Path folder, LocalStore store, DiskStorage disk) {
    this.folder = folder;
    this.store = store;
    this.disk = disk;
    clients = folder.resolve(CLIENTS);
  }

  /** Takes on the clients of the last owner. Call it before anything is collected or dropped. */
  void start() {
    if (!clients.toFile().exists()) {
      return;
    }
    boolean unused = SocketFile.of(folder).toFile().delete();
    for (String name : Lease.prune(clients)) {
      // A client makes its folder before it first joins. Until then it holds nothing.
      if (Files.isDirectory(clients.resolve(name))) {
        session(name);
      }
    }
    if (!sessions.isEmpty() && !disk.losses().all().isEmpty()) {
      // A salvage may have taken the winners that those clients build on.
      store.winners.dropNow(true);
    }
    run();
  }

  /** Begins to listen if a client is waiting for that. */
  @Override
  public synchronized void run() {
    if (listener != null || stopped) {
      return;
    }
    String[] leases = clients.toFile().list();
    if (leases != null && leases.length > 0) {
      try {
        Selector ready = Selector.open();
        selector = ready;
        listener = disk.background().start("store-service", () -> listen(ready));
      } catch (IOException tooManyOpenFiles) {
        // The next look tries again.
      }
    }
  }

  private void listen(Selector ready) {
    ServerSocketChannel socket = null;
    while (!stopped) {
      try {
        if (socket == null || !SocketFile.of(folder).toFile().exists()) {
          closeQuietly(socket);
          socket = null;
          socket = SocketFile.listen(folder);
          socket.register(ready, SelectionKey.OP_ACCEPT);
        }
        ready.select(key -> {}, TICK_MILLIS);
        for (SocketChannel accepted; (accepted = socket.accept()) != null; ) {
          serveOnNewThread(accepted);
        }
        endLapsedSessions();
      } catch (IOException | RuntimeException | OutOfMemoryError e) {
        // As on a file system with no sockets. Clients then wait until this owner has ended.
        Threads.pause(TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS));
      }
    }
    closeQuietly(socket);
    closeQuietly(ready);
    boolean unused = SocketFile.of(folder).toFile().delete();
  }

  private void serveOnNewThread(SocketChannel accepted) throws IOException {
    try {
      SocketConnection connection = SocketConnection.ofOwner(accepted);
      // The thread takes this monitor before it removes its entry.
      synchronized (connections) {
        connections.put(
            connection, disk.background().start("store-client", () -> serve(connection)));
      }
    } catch (RuntimeException | Error e) {
      accepted.close();
      throw e;
    }
  }

  private void serve(SocketConnection connection) {
    try (connection;
        RequestHandler handler = new RequestHandler(this)) {
      while (true) {
        connection.send(handler.answer(connection.receive(() -> {})), () -> {});
      }
    } catch (IOException | OutOfMemoryError e) {
      // A client that is still there connects again, and repeats its request.
    } finally {
      synchronized (connections) {
        connections.remove(connection);
      }
    }
  }

  Exchange connect() {
    return new RequestHandler(this);
  }

  /** The session of a lease, which begins if there is none. */
  ClientSession session(String name) {
    disk.noteShared();
    synchronized (sessions) {
      ClientSession session = sessions.get(name);
      if (session == null) {
        session = new ClientSession(store, disk, clients.resolve(name));
        sessions.put(name, session);
        // Only now does it hear of new ones, and so none is missed.
        session.noteOperators(disk.operators());
      }
      return session;
    }
  }

  /** Tells all the others that a client is writing reductions of these operators. */
  void noteOperators(ClientSession writer, OperatorSet operators) {
    disk.inherit(operators);
    for (ClientSession session : sessions.values()) {
      if (!session.equals(writer)) {
        session.noteOperators(operators);
      }
    }
  }

  /** For a caller that holds the upkeep lock. */
  boolean allowsCollection() {
    endLapsedSessions();
    return sessions.values().stream().allMatch(ClientSession::allowsCollection);
  }

  private void endLapsedSessions() {
    sessions.forEach(
        (name, session) -> {
          if (!session.isConnected()
              && Lease.deleteIfEnded(clients, name)
              && sessions.remove(name, session)) {
            session.end();
          }
        });
  }

  /** The clients keep their leases, and turn to the next owner. */
  void stop() {
    Thread thread;
    synchronized (this) {
      stopped = true;
      thread = listener;
      if (selector != null) {
        selector.wakeup();
      }
    }
    if (thread == null) {
      return;
    }
    BackgroundTasks.join(thread);
    // Closed first, so that no client takes the end of its request for the answer.
    Map<SocketConnection, Thread> open = new HashMap<>(connections);
    open.keySet().forEach(SocketConnection::close);
    open.values().forEach(Thread::interrupt);
    open.values().forEach(BackgroundTasks::join);
  }

  private static void closeQuietly(@Nullable Closeable resource) {
    try {
      if (resource != null) {
        resource.close();
      }
    } catch (IOException e) {
      // It is not used again.
    }
  }
}
