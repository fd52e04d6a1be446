package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** JDK types that are encoded as a line of standard text. Their order is part of the format. */
@SuppressWarnings("EnumOrdinal")
enum TextualType {
  INSTANT(Instant.class),
  DURATION(Duration.class),
  PERIOD(Period.class),
  LOCAL_DATE(LocalDate.class),
  LOCAL_TIME(LocalTime.class),
  LOCAL_DATE_TIME(LocalDateTime.class),
  OFFSET_TIME(OffsetTime.class),
  OFFSET_DATE_TIME(OffsetDateTime.class),
  ZONED_DATE_TIME(ZonedDateTime.class),
  YEAR(Year.class),
  YEAR_MONTH(YearMonth.class),
  MONTH_DAY(MonthDay.class),
  ZONE(ZoneId.class),
  ID(UUID.class),
  OPTIONAL_INT(OptionalInt.class),
  OPTIONAL_LONG(OptionalLong.class),
  OPTIONAL_DOUBLE(OptionalDouble.class);

  private static final List<TextualType> ALL = List.of(values());

  private final Class<?> type;

  TextualType(Class<?> type) {
    this.type = type;
  }

  static @Nullable TextualType of(Class<?> type) {
    for (TextualType textual : ALL) {
      if (textual.type.isAssignableFrom(type)) {
        return textual;
      }
    }
    return null;
  }

  void write(Object value, ByteWriter out) {
    out.writeByte(ordinal());
    out.writeString(text(value));
  }

  static Object read(ByteReader in) {
    int kind = in.readByte();
    String text = in.readString();
    try {
      return ALL.get(kind).parse(text);
    } catch (RuntimeException e) {
      throw new MalformedDataException("'" + text + "' is not a value of textual kind " + kind, e);
    }
  }

  private static String text(Object value) {
    if (value instanceof OptionalInt number) {
      return number.isPresent() ? Integer.toString(number.getAsInt()) : "";
    } else if (value instanceof OptionalLong number) {
      return number.isPresent() ? Long.toString(number.getAsLong()) : "";
    } else if (value instanceof OptionalDouble number) {
      return number.isPresent() ? Double.toHexString(number.getAsDouble()) : "";
    }
    return value.toString();
  }

  private Object parse(String text) {
    return switch (this) {
      case INSTANT -> Instant.parse(text);
      case DURATION -> Duration.parse(text);
      case PERIOD -> Period.parse(text);
      case LOCAL_DATE -> LocalDate.parse(text);
      case LOCAL_TIME -> LocalTime.parse(text);
      case LOCAL_DATE_TIME -> LocalDateTime.parse(text);
      case OFFSET_TIME -> OffsetTime.parse(text);
      case OFFSET_DATE_TIME -> OffsetDateTime.parse(text);
      case ZONED_DATE_TIME -> ZonedDateTime.parse(text);
      // These two cannot parse what they print for a year that is not of four digits.
      case YEAR -> Year.of(Integer.parseInt(text));
      case YEAR_MONTH ->
          YearMonth.of(
              Integer.parseInt(text, 0, text.length() - 3, 10),
              Integer.parseInt(text, text.length() - 2, text.length(), 10));
      case MONTH_DAY -> MonthDay.parse(text);
      case ZONE -> ZoneId.of(text);
      case ID -> UUID.fromString(text);
      case OPTIONAL_INT ->
          text.isEmpty() ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(text));
      case OPTIONAL_LONG ->
          text.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(text));
      case OPTIONAL_DOUBLE ->
          text.isEmpty() ? OptionalDouble.empty() : OptionalDouble.of(Double.parseDouble(text));
    };
  }
}
