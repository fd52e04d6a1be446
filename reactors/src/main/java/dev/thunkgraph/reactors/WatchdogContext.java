package dev.thunkgraph.reactors;

import dev.thunkgraph.reactors.runtime.DefinedInstance;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * What the handler of a watchdog sees. It may run during an earlier tag, on another thread, so it
 * has the tag of the expiry, and only notes what it asks for.
 */
final class WatchdogContext extends Context {
  /** In the form that {@code WatchdogSource} applies. */
  final List<Object> requests = new ArrayList<>();

  private final Tag expiry;

  WatchdogContext(DefinedInstance instance, Reaction<?> handler, Tag expiry) {
    super(instance, handler, null);
    this.expiry = expiry;
  }

  @Override
  public <T> void scheduleIn(Action<T> action, long ticks, T value) {
    toWrite(action);
    if (action.isPhysical) {
      inlet(action).schedule(Duration.ofNanos(ticks), value);
    } else {
      requests.add(
          List.of(action.name, action.checkDelay(ticks), action.checked(value, action.type)));
    }
  }

  @Override
  void requestMode(Mode mode, boolean byReset) {
    requests.add(List.of(mode.name, byReset));
  }

  @Override
  public Tag tag() {
    return expiry;
  }

  @Override
  public Duration elapsed() {
    return Duration.ofNanos(expiry.time());
  }

  @Override
  public long microstep() {
    return expiry.microstep();
  }
}
