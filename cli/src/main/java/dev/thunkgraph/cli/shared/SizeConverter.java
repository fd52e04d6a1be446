package dev.thunkgraph.cli.shared;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * Parses the size in an option, such as {@code 10G}, as {@code du} and {@code dd} do: K and KiB are
 * 1024, and KB is 1000.
 */
public final class SizeConverter implements ITypeConverter<Long> {
  private static final String UNITS = "KMGT";

  @Override
  public Long convert(String text) {
    Matcher size =
        Pattern.compile("([0-9]{1,30}(?:\\.[0-9]{1,30})?) ?(?:B?|([KMGT])(|IB|B))")
            .matcher(text.strip().toUpperCase(Locale.ROOT));
    if (!size.matches()) {
      throw new TypeConversionException(
          "'" + Text.clean(text) + "' is no size: write one as 500M, 1.5G or 2000000");
    }
    int power = size.group(2) == null ? 0 : 1 + UNITS.indexOf(size.group(2));
    BigDecimal unit = BigDecimal.valueOf("B".equals(size.group(3)) ? 1000 : 1024).pow(power);
    return new BigDecimal(size.group(1))
        .multiply(unit)
        .min(BigDecimal.valueOf(Long.MAX_VALUE))
        .longValue();
  }
}
