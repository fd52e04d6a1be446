package dev.thunkgraph.cluster.tasks;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.thunkgraph.cluster.session.Session;
import dev.thunkgraph.cluster.session.WorkerGroup;
import dev.thunkgraph.cluster.transfer.ContentFetcher;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.store.Contents;
import dev.thunkgraph.store.threads.Threads;
import dev.thunkgraph.strategies.remote.Remote;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Connects one engine to a cluster. It passes the engine's requests to a {@link TaskSender} on a
 * thread of its own, and fetches missing content from the workers.
 */
public final class ClusterLink implements Remote.Link {
  private static final long TICK_MILLIS = 100;

  private final WorkerGroup group;
  private final boolean sendsQuickTasks;
  private final Contents contents;
  private final Runnable onClose;
  private final ContentFetcher fetcher;
  private final TaskSender sender;
  private final BlockingQueue<Runnable> events = new LinkedBlockingQueue<>();
  private final Runnable wake = this::wake;
  private final Thread thread = Threads.create("task-sender", this::run);
  private volatile boolean closed;

  public ClusterLink(
      WorkerGroup group, boolean sendsQuickTasks, Remote.Home home, Runnable onClose) {
    Session session = group.session();
    this.group = group;
    this.sendsQuickTasks = sendsQuickTasks;
    this.contents = home.store().contents();
    this.onClose = onClose;
    this.fetcher = session.fetcherInto(contents);
    this.sender = new TaskSender(group, home, events::add);
    session.contentServer().add(contents);
    session.grid().watch(wake);
    thread.start();
  }

  private void wake() {
    events.add(() -> {});
  }

  private void run() {
    while (!closed) {
      try {
        for (Runnable event = events.poll(TICK_MILLIS, TimeUnit.MILLISECONDS);
            event != null;
            event = events.poll()) {
          event.run();
        }
        if (!closed) {
          sender.step();
        }
      } catch (InterruptedException | RuntimeException | Error e) {
        sender.abandonAll(e);
      }
    }
    sender.abandonAll(new CancellationException("the engine was closed"));
  }

  @Override
  public boolean wants(Task task, boolean isQuick) {
    return (!isQuick || sendsQuickTasks) && sender.canRunRemotely(task.operator());
  }

  @Override
  public void offered() {
    events.add(sender::onOffered);
  }

  @Override
  public void cancel(Task task) {
    events.add(() -> sender.cancel(task));
  }

  @Override
  public void fetch(List<Ref> refs, boolean whole) {
    fetcher.fetch(refs, whole, null);
  }

  @Override
  public boolean finds(Ref ref) {
    try {
      return fetcher.finds(ref);
    } catch (CancellationException interrupted) {
      // The graph is in the middle of a rewrite, and making the content again is always right.
      return false;
    }
  }

  @Override
  public void close() {
    closed = true;
    wake();
    Uninterruptibles.joinUninterruptibly(thread);
    group.session().grid().unwatch(wake);
    group.session().contentServer().remove(contents);
    onClose.run();
  }
}
