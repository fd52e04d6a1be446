package dev.thunkgraph.hashing.adapters;

import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.access.PrivateAccess;
import dev.thunkgraph.hashing.adapters.Adapter.Kind;
import java.math.MathContext;
import java.net.URI;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Adapters for the JDK's small value types. */
@SuppressWarnings({"JavaUtilDate", "UnnecessaryStringBuilder"})
final class JdkAdapters {
  private JdkAdapters() {}

  static @Nullable Adapter of(Class<?> type) {
    if (Charset.class.isAssignableFrom(type)) {
      return text(Charset.class, Object::toString, Charset::forName);
    }
    return switch (type.getName()) {
      case "java.net.URI" -> text(type, Object::toString, URI::create);
      case "java.util.Locale" ->
          text(type, locale -> ((Locale) locale).toLanguageTag(), Locale::forLanguageTag);
      case "java.util.Currency" -> text(type, Object::toString, Currency::getInstance);
      case "java.math.MathContext" -> text(type, Object::toString, MathContext::new);
      case "java.util.regex.Pattern" ->
          Adapter.of(
              type,
              Kind.IMMUTABLE,
              // flags() also has those that the expression turns on part of the way through.
              pattern -> List.of(pattern.toString(), PrivateAccess.read(type, "flags", pattern)),
              parts -> Pattern.compile((String) item(parts, 0), (Integer) item(parts, 1)));
      case "java.util.Date", "java.sql.Date", "java.sql.Time" ->
          Adapter.of(
              type,
              Kind.MUTABLE,
              date -> Instant.ofEpochMilli(((Date) date).getTime()),
              time -> type.getConstructor(long.class).newInstance(((Instant) time).toEpochMilli()));
      case "java.sql.Timestamp" ->
          Adapter.of(
              type,
              Kind.MUTABLE,
              date -> ((Date) date).toInstant(),
              time -> type.getMethod("from", Instant.class).invoke(null, time));
      case "java.util.BitSet" ->
          Adapter.of(
              type,
              Kind.MUTABLE,
              bits -> ((BitSet) bits).toLongArray(),
              words -> BitSet.valueOf((long[]) words));
      case "java.lang.StringBuilder" ->
          Adapter.of(
              type, Kind.MUTABLE, Object::toString, text -> new StringBuilder((String) text));
      case "java.util.KeyValueHolder" -> entry(type, Kind.SHALLOW_IMMUTABLE, Map::entry);
      case "java.util.AbstractMap$SimpleImmutableEntry" ->
          entry(type, Kind.SHALLOW_IMMUTABLE, AbstractMap.SimpleImmutableEntry::new);
      case "java.util.AbstractMap$SimpleEntry" ->
          entry(type, Kind.MUTABLE, AbstractMap.SimpleEntry::new);
      default -> null;
    };
  }

  /** Some objects, such as an ill-formed locale, cannot be told from their text. */
  private static Adapter text(
      Class<?> type, Function<Object, String> print, Function<String, Object> parse) {
    return Adapter.of(
        type,
        Kind.IMMUTABLE,
        object -> {
          String text = print.apply(object);
          if (!parse.apply(text).equals(object)) {
            throw new UnencodableException(
                "the "
                    + type.getSimpleName()
                    + " "
                    + object
                    + " is not a value: it would come back as "
                    + parse.apply(text));
          }
          return text;
        },
        text -> parse.apply((String) text));
  }

  private static Adapter entry(Class<?> type, Kind kind, BiFunction<Object, Object, Object> make) {
    return Adapter.of(
        type,
        kind,
        entry ->
            Arrays.asList(((Map.Entry<?, ?>) entry).getKey(), ((Map.Entry<?, ?>) entry).getValue()),
        pair -> make.apply(item(pair, 0), item(pair, 1)));
  }

  private static Object item(Object list, int index) {
    return ((List<?>) list).get(index);
  }
}
