package dev.thunkgraph.store.content;

import dev.thunkgraph.store.StoreException;
import java.nio.file.Path;

/**
 * Names in trees are UTF-8. The JVM converts file names by its locale and replaces what it cannot
 * convert, so that two names could become one. Such names are refused here.
 */
public final class FileNames {
  private static final boolean UTF8_LOCALE = "UTF-8".equals(System.getProperty("sun.jnu.encoding"));

  private FileNames() {}

  /** The text of a name or link target that was found at {@code place}. */
  public static String readable(Path name, Path place) {
    String text = name.toString();
    checkLocale(text, place);
    if (text.indexOf('\uFFFD') >= 0 && !Path.of(text).equals(name)) {
      throw new StoreException(
          "cannot store " + place + ": '" + text + "' is not valid UTF-8. Rename it");
    }
    return text;
  }

  /** A name or link target, if it can be written at {@code place}. */
  public static String writable(String text, Path place) {
    checkLocale(text, place);
    return text;
  }

  private static void checkLocale(String text, Path place) {
    for (int at = 0; !UTF8_LOCALE && at < text.length(); at++) {
      if (text.charAt(at) > 127) {
        throw new StoreException(
            "the name '"
                + text
                + "' at "
                + place
                + " is not ASCII, and Java was not started in a UTF-8 locale: set LC_ALL=C.UTF-8");
      }
    }
  }
}
