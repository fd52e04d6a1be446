package dev.thunkgraph.commands.files;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses a size such as {@code 10G} as {@code du} and {@code dd} do: K, Ki and KiB are 1024, and KB
 * is 1000.
 */
public final class ByteSizes {
  private static final String UNITS = "KMGT";
  private static final Pattern SIZE =
      Pattern.compile("([0-9]{1,30}(?:\\.[0-9]{1,30})?) ?(?:B?|([KMGT])(|I|IB|B))");

  private ByteSizes() {}

  /** Empty if the text is no size. */
  public static OptionalLong parse(String text) {
    Matcher size = SIZE.matcher(text.strip().toUpperCase(Locale.ROOT));
    if (!size.matches()) {
      return OptionalLong.empty();
    }
    int power = size.group(2) == null ? 0 : 1 + UNITS.indexOf(size.group(2));
    BigDecimal unit = BigDecimal.valueOf("B".equals(size.group(3)) ? 1000 : 1024).pow(power);
    return OptionalLong.of(
        new BigDecimal(size.group(1))
            .multiply(unit)
            .min(BigDecimal.valueOf(Long.MAX_VALUE))
            .longValue());
  }
}
