package dev.thunkgraph.cluster.code;

import java.util.Locale;
import java.util.TimeZone;

/**
 * A submitter's default locale and time zone. They are part of an operator's identity, so a worker
 * adopts them before it runs one. They are global to the JVM, so a worker has one set at a time.
 */
public record JvmDefaults(String locale, String format, String display, String zone) {
  private static int holders;

  public static JvmDefaults current() {
    return new JvmDefaults(
        Locale.getDefault().toLanguageTag(),
        Locale.getDefault(Locale.Category.FORMAT).toLanguageTag(),
        Locale.getDefault(Locale.Category.DISPLAY).toLanguageTag(),
        TimeZone.getDefault().getID());
  }

  /** Makes these the JVM's until {@link #release}; false if others are in use. */
  public boolean hold() {
    synchronized (JvmDefaults.class) {
      if (!equals(current())) {
        if (holders > 0) {
          return false;
        }
        Locale.setDefault(Locale.forLanguageTag(locale));
        Locale.setDefault(Locale.Category.FORMAT, Locale.forLanguageTag(format));
        Locale.setDefault(Locale.Category.DISPLAY, Locale.forLanguageTag(display));
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
      }
      holders++;
      return true;
    }
  }

  public static void release() {
    synchronized (JvmDefaults.class) {
      holders--;
    }
  }
}
