package dev.thunkgraph.store.client;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.content.Holds;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.files.Lease;
import dev.thunkgraph.store.layout.WriterLock;
import dev.thunkgraph.store.owner.LocalStore;
import dev.thunkgraph.store.owner.StoreService;
import dev.thunkgraph.store.protocol.Exchange;
import dev.thunkgraph.store.protocol.Fields;
import dev.thunkgraph.store.protocol.OwnerState;
import dev.thunkgraph.store.protocol.Request;
import dev.thunkgraph.store.protocol.SessionChanges;
import dev.thunkgraph.store.protocol.SocketConnection;
import dev.thunkgraph.store.protocol.SocketFile;
import dev.thunkgraph.store.rocks.OpenMode;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.storage.UseJournal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A client's link to whichever process owns the store. A request outlives the owner: the link finds
 * the next one, tells that all that this client holds, and sends the request again. If it gets the
 * lock first, it opens the database itself, serves the others, and goes on as its own client.
 *
 * <p>Its lock orders the requests of the session. Callers may hold any monitor of the store, so
 * none is taken under it.
 */
final class OwnerLink implements Holds.Owner {
  static final Consumer<ByteWriter> NO_ARGUMENTS = out -> {};

  final Lease lease;
  final HeldItems held = new HeldItems();
  final AtomicInteger winnerHolds = new AtomicInteger();
  final AtomicInteger pauses = new AtomicInteger();
  final StallClock stalls = new StallClock();
  final ReentrantLock lock = new ReentrantLock();
  volatile boolean usesWinners;

  /** How many times the owner has asked that the heap be cleared. */
  volatile int heapClears;

  private final Path folder;
  private final Digest digest;
  private final OpenMode access;
  private final Consumer<String> onWait;
  private final Queue<Hash> uses = new ConcurrentLinkedQueue<>();
  private final List<Long> runs = new ArrayList<>();
  private volatile OwnerState state = new OwnerState(0, 0, 0, 0, 0, false);

  /** SessionChanges with each sweep, and with each join, since sweeps may have come between. */
  private int sweeps;

  /** Null until the first join. */
  private volatile @Nullable UseJournal clock;

  private @Nullable Exchange session;
  private volatile @Nullable LocalStore hosted;
  private volatile boolean closed;

  OwnerLink(Path folder, Digest digest, OpenMode access, Consumer<String> onWait) {
    this.folder = folder;
    this.digest = digest;
    this.access = access;
    this.onWait = onWait;
    lease = Lease.take(folder.resolve(StoreService.CLIENTS));
  }

  /** Joins the owner and returns null, or else gets the lock. An interrupt stops the first call. */
  @Nullable WriterLock joinOrLock() {
    OwnerWait wait = new OwnerWait(folder, onWait, false);
    while (true) {
      SocketConnection connection = SocketFile.connect(folder);
      if (connection != null && join(connection, wait)) {
        return null;
      }
      WriterLock owned = WriterLock.tryAcquire(folder);
      if (owned != null) {
        return owned;
      }
      checkWanted(wait);
      wait.pause();
    }
  }

  /** The owner's state as of its latest reply. */
  OwnerState state() {
    return state;
  }

  UseJournal clock() {
    return Objects.requireNonNull(clock);
  }

  boolean hasUnsentUses() {
    return !uses.isEmpty();
  }

  @Override
  public void hold(Item item) {
    held.add(item);
  }

  @Override
  public int sweeps() {
    lock.lock();
    try {
      if (session == null || !held.areSent()) {
        call(Request.NOTHING, NO_ARGUMENTS);
      }
      return sweeps;
    } finally {
      lock.unlock();
    }
  }

  long beginRun() {
    lock.lock();
    try {
      long run = call(Request.BEGIN_RUN, out -> out.writeVarint(clock().opened())).readVarint();
      runs.add(run);
      return run;
    } finally {
      lock.unlock();
    }
  }

  /** Makes a request of the session, and gives its result. An interrupt stays pending. */
  ByteReader call(Request request, Consumer<ByteWriter> arguments) {
    OwnerWait wait = new OwnerWait(folder, onWait, false);
    lock.lock();
    try {
      stalls.begin();
      while (true) {
        checkWanted(wait);
        if (session == null) {
          rejoin(wait);
        }
        ByteReader result = tryCall(request, arguments, wait);
        if (result != null) {
          return result;
        }
      }
    } finally {
      stalls.end();
      lock.unlock();
    }
  }

  /**
   * Makes a request that may take long, while the session goes on.
   *
   * @param isUpkeep whether an interrupt ends the wait, with a {@link CancellationException}
   */
  ByteReader callAside(Request request, Consumer<ByteWriter> arguments, boolean isUpkeep) {
    ByteWriter message = request.begin();
    arguments.accept(message);
    OwnerWait wait = new OwnerWait(folder, onWait, true);
    Runnable onSilence =
        () -> {
          if (isUpkeep) {
            RecordScan.checkInterrupt();
          }
          checkWanted(wait);
          wait.announceIfDue();
        };
    for (; ; wait.pause()) {
      call(Request.NOTHING, NO_ARGUMENTS);
      LocalStore own = hosted;
      try (Exchange exchange = own != null ? own.connect() : SocketFile.connect(folder)) {
        if (exchange != null) {
          ByteReader reply = new ByteReader(exchange.exchange(message, onSilence));
          if (isUpkeep) {
            RecordScan.checkInterrupt();
          }
          return unlessFailed(reply);
        }
      } catch (IOException ownerHasGone) {
        // The next owner is asked.
      }
    }
  }

  private void rejoin(OwnerWait wait) {
    if (hosted == null) {
      WriterLock owned = joinOrLock();
      if (owned == null) {
        return;
      }
      hosted = LocalStore.own(folder, Optional.of(digest), access, owned);
    }
    join(Objects.requireNonNull(hosted).connect(), wait);
  }

  private boolean join(Exchange exchange, OwnerWait wait) {
    boolean hasJoined = false;
    session = exchange;
    try {
      // From here on, each new owner waits for this client before it collects.
      if (clock == null) {
        Files.createDirectories(lease.folder);
      }
      hasJoined = tryCall(Request.JOIN, this::introduce, wait) != null;
    } catch (IOException e) {
      throw StoreErrors.cannotUse("write to", folder, e);
    } finally {
      if (!hasJoined) {
        disconnect();
      }
    }
    if (hasJoined && clock == null) {
      clock = new UseJournal(state.clock(), uses::add);
    }
    return hasJoined;
  }

  private void introduce(ByteWriter out) {
    Fields.writeText(out, lease.name);
    Fields.writeText(out, digest.toString());
    Fields.writeAll(out, runs, ByteWriter::writeVarint);
  }

  /** Null if the owner has gone. */
  private @Nullable ByteReader tryCall(
      Request request, Consumer<ByteWriter> arguments, OwnerWait wait) {
    boolean isJoin = request == Request.JOIN;
    boolean isDone = false;
    try {
      ByteWriter message = request.begin();
      takeChanges(isJoin).writeTo(message);
      arguments.accept(message);
      Runnable onSilence =
          () -> {
            checkWanted(wait);
            wait.announceIfDue();
          };
      ByteReader reply =
          unlessFailed(
              new ByteReader(Objects.requireNonNull(session).exchange(message, onSilence)));
      noteState(OwnerState.read(reply), isJoin);
      isDone = true;
      return reply;
    } catch (IOException ownerHasGone) {
      return null;
    } finally {
      if (!isDone) {
        // The owner may lack some of the changes, and the next join says all afresh.
        disconnect();
      }
    }
  }

  private SessionChanges takeChanges(boolean isJoin) {
    List<Item> fresh = held.takeNew();
    Collection<Item> released = held.takeReleased();
    List<Hash> used = new ArrayList<>(0);
    for (Hash hash; (hash = uses.poll()) != null; ) {
      used.add(hash);
    }
    UseJournal own = clock;
    return new SessionChanges(
        own == null ? 0 : own.now(),
        winnerHolds.get() > 0,
        usesWinners,
        pauses.get() > 0,
        released,
        isJoin ? held.all() : fresh,
        used);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the lock writes it.
  private void noteState(OwnerState now, boolean isJoin) {
    sweeps += isJoin || now.sweeps() != state.sweeps() ? 1 : 0;
    heapClears += !isJoin && now.heapClears() != state.heapClears() ? 1 : 0;
    UseJournal own = clock;
    if (own != null) {
      own.advanceTo(now.clock());
    }
    state = now;
  }

  private static ByteReader unlessFailed(ByteReader reply) {
    return switch (reply.readByte()) {
      case Request.DONE -> reply;
      case Request.BAD_ARGUMENT -> throw new IllegalArgumentException(reply.readString());
      default -> throw new StoreException(reply.readString());
    };
  }

  private void checkWanted(OwnerWait wait) {
    if (closed) {
      throw StoreErrors.closed();
    }
    if (clock == null) {
      wait.checkInterrupt();
    }
  }

  private void disconnect() {
    if (session != null) {
      session.close();
      session = null;
    }
  }

  /** Ends all waits and the lease. Call it once. It does not wait for the owner. */
  void close() {
    closed = true;
    lock.lock();
    try {
      lease.close();
      disconnect();
      LocalStore own = hosted;
      if (own != null) {
        own.close();
      }
    } finally {
      lock.unlock();
    }
  }
}
