package dev.thunkgraph.reactors;

import dev.thunkgraph.reactors.time.Ticks;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A logical instant: a time in ticks, and a microstep within it. */
public record Tag(long time, long microstep) implements Comparable<Tag> {
  /** Where every program starts. */
  public static final Tag ZERO = new Tag(0, 0);

  public Tag {
    if (time < 0 || microstep < 0) {
      throw new IllegalArgumentException("(" + time + ", " + microstep + ") is before the start");
    }
  }

  /** The first tag at an elapsed time, at one tick a nanosecond. */
  public static Tag at(Duration elapsed) {
    return new Tag(elapsed.toNanos(), 0);
  }

  /** The last tag at an elapsed time, which follows all of its microsteps. */
  public static Tag endOf(Duration elapsed) {
    return new Tag(elapsed.toNanos(), Long.MAX_VALUE);
  }

  @Override
  public int compareTo(Tag other) {
    return time != other.time
        ? Long.compare(time, other.time)
        : Long.compare(microstep, other.microstep);
  }

  // Written out, since linking a record's generated equals and hashCode slows the start of a JVM.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Tag tag && time == tag.time && microstep == tag.microstep;
  }

  @Override
  public int hashCode() {
    return 31 * Long.hashCode(time) + Long.hashCode(microstep);
  }

  @Override
  public String toString() {
    return "(" + Ticks.format(time) + ", " + microstep + ")";
  }
}
