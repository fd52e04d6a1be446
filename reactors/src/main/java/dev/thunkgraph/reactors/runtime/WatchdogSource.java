package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.Reaction;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.EventModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The {@link EventSource} of a watchdog. Starting it puts an event at its expiry, in the place of
 * the one before. The handler runs when the program reaches that event or, if the program lags,
 * when the {@link WatchdogTimer} sees its time pass. From then on the event cannot be cancelled.
 *
 * <p>The instance's monitor guards its state and each {@link Expiry}. Only the thread that runs a
 * tag touches the events.
 */
final class WatchdogSource extends EventSource {
  /**
   * The payload of an event. A checkpoint holds its requests or, if there are none yet, its tag.
   */
  final class Expiry {
    /** In the program's time. */
    final Tag tag;

    /**
     * What the handler has asked for: actions with delay and payload, and modes. Null until it has
     * run.
     */
    private @Nullable List<?> requests;

    private @Nullable RuntimeException failure;

    private Expiry(Tag tag) {
      this.tag = tag;
    }

    /** Runs the handler, unless that has run or the watchdog has been stopped. */
    @SuppressWarnings("ReferenceEquality")
    void handleEarly() {
      synchronized (instance) {
        if (armed == this && !instance.run.hasEnded) {
          handle();
        }
      }
    }

    private void handle() {
      Reaction<?> handler = requireNonNull(((EventModel.OfAction) origin).handler());
      disarm();
      try {
        requests = instance.run.program.handle(instance, handler, tag);
      } catch (Throwable thrown) {
        failure = instance.run.failure(instance, handler, thrown);
      }
    }
  }

  private final DefinedInstance instance;

  /** The one whose handler is still to run. */
  private @Nullable Expiry armed;

  WatchdogSource(
      int id,
      EventQueue queue,
      EventModel.OfAction action,
      long timeout,
      DefinedInstance instance) {
    super(id, action.mode(), queue, action, timeout);
    this.instance = instance;
  }

  /** Once this returns, no handler of the instance runs. */
  static void stopAll(DefinedInstance instance) {
    for (EventSource source : instance.eventSources) {
      if (source instanceof WatchdogSource watchdog) {
        watchdog.disarm();
      }
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void schedule(long due, long now, long nowMicrostep, Object payload) {
    synchronized (instance) {
      super.events()
          .forEach(
              (tag, expiry) -> {
                if (expiry == armed) {
                  remove(tag);
                }
              });
      disarm();
      long time = due == Ticks.NEVER ? due : Ticks.sum(instance.run.time, due - now);
      super.schedule(due, now, nowMicrostep, new Tag(time, due == now ? nowMicrostep + 1 : 0));
    }
  }

  /** Takes an {@link Expiry}, or a payload as a checkpoint holds it. */
  @Override
  public void add(long at, long atMicrostep, Object payload) {
    if (payload instanceof Expiry) {
      super.add(at, atMicrostep, payload);
      return;
    }
    Expiry expiry = new Expiry(payload instanceof Tag tag ? tag : Tag.ZERO);
    super.add(at, atMicrostep, expiry);
    synchronized (instance) {
      if (payload instanceof List<?> requests) {
        expiry.requests = requests;
      } else {
        armed = expiry;
        instance.run.watchdogs.add(expiry);
      }
    }
  }

  /** Takes the event that is due, at this time of its mode. */
  void expire(long now) {
    Expiry expiry = (Expiry) takeDue(now, instance.run.microstep);
    List<?> requests;
    synchronized (instance) {
      if (expiry.requests == null && expiry.failure == null) {
        expiry.handle();
      }
      if (expiry.failure != null) {
        throw expiry.failure;
      }
      requests = requireNonNull(expiry.requests);
    }
    requests.forEach(request -> apply((List<?>) request));
    if (instance.run.recorder != null) {
      instance.run.recorder.handled(instance, (EventModel) origin);
    }
    instance.fire(InstanceEvents.eventOf(id), true, now);
  }

  private void apply(List<?> request) {
    for (ModeModel target : instance.layout.type.modes) {
      if (target.name().equals(request.get(0))) {
        instance.requestMode(target.index(), (Boolean) request.get(1));
      }
    }
    for (EventSource source : instance.eventSources) {
      if (source.origin instanceof EventModel action && action.name().equals(request.get(0))) {
        long wait = Ticks.sum(source.delay, (Long) request.get(1));
        instance.scheduleAction(
            source, Ticks.sum(instance.timeIn(source.mode), wait), request.get(2));
      }
    }
  }

  private void disarm() {
    synchronized (instance) {
      if (armed != null) {
        instance.run.watchdogs.remove(armed);
        armed = null;
      }
    }
  }

  @Override
  void clear() {
    disarm();
    super.clear();
  }

  /** The caller holds the instance's monitor, so that its state agrees with these. */
  @Override
  public Map<Tag, Object> events() {
    Map<Tag, Object> all = super.events();
    all.replaceAll(
        (tag, it) -> Objects.<Object>requireNonNullElse(((Expiry) it).requests, ((Expiry) it).tag));
    return all;
  }
}
