package dev.thunkgraph.hashing.identity;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytecode.HashBuilder;
import dev.thunkgraph.hashing.bytecode.StringPattern;
import dev.thunkgraph.hashing.effects.Effect;
import dev.thunkgraph.hashing.effects.EffectSet;
import dev.thunkgraph.hashing.state.StateWatch;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.time.zone.ZoneRulesProvider;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Adds to an identity the settings that its code reads: properties, variables, the locale, the time
 * zone and the like.
 */
final class JvmSettings {
  /** Properties that the JDK reads once, and that change what it computes for any caller. */
  private static final List<String> JDK_OPTIONS =
      List.of(
          "java.locale.providers",
          "java.locale.useOldISOCodes",
          "java.util.currency.data",
          "java.util.PropertyResourceBundle.encoding",
          "java.time.zone.DefaultZoneRulesProvider");

  private static final int TZDB_HEADER_SIZE = 16;

  private static volatile @Nullable Hash zoneRules;

  private final Identity identity;

  JvmSettings(Identity identity) {
    this.identity = identity;
  }

  /**
   * {@code strings} are the function's constants, among which may be names that it computes with.
   */
  void add(EffectSet findings, List<String> strings) {
    identity.add(
        "jdk",
        new HashBuilder().add(Runtime.version().feature()).add(System.lineSeparator()).finish());
    for (String option : JDK_OPTIONS) {
      String value = System.getProperty(option);
      if (value != null) {
        identity.add("option " + option, new HashBuilder().add(option).add(value).finish());
      }
    }
    if (findings.has(Effect.ZONE_RULES) || findings.has(Effect.TIME_ZONE)) {
      identity.add("time zone rules", zoneRules());
    }
    if (findings.has(Effect.LOCALE_DATA)
        || findings.has(Effect.SECURITY)
        || findings.has(Effect.STACK_TRACE)) {
      identity.add(
          "jdk build",
          new HashBuilder()
              .add(Runtime.version().toString())
              .add(System.getProperty("java.vendor", ""))
              .finish());
    }
    if (findings.has(Effect.NUMBER_SYMBOLS) && !findings.has(Effect.LOCALE_DATA)) {
      addNumberSymbols(Locale.getDefault(Locale.Category.FORMAT));
    }
    if (findings.has(Effect.SECURITY) || findings.has(Effect.DIGEST)) {
      SecurityProviders providers = new SecurityProviders(findings);
      identity.add(providers.name, providers.hash());
      identity.found.watch.add(providers);
    }
    if (findings.has(Effect.CHARSET)) {
      identity.add("charset", HashBuilder.of(Charset.defaultCharset().name()));
    }
    if (findings.has(Effect.PROCESSORS)) {
      identity.add(
          "processors", new HashBuilder().add(Runtime.getRuntime().availableProcessors()).finish());
    }
    if (findings.has(Effect.LOCALE)) {
      add(new Setting("locale", Effect.LOCALE, ""));
    }
    if (findings.has(Effect.TIME_ZONE)) {
      add(new Setting("time zone", Effect.TIME_ZONE, ""));
    }
    for (Effect kind : List.of(Effect.PROPERTY, Effect.VARIABLE)) {
      SortedSet<String> patterns = new TreeSet<>(findings.of(kind));
      if (patterns.remove(StringPattern.ANY)) {
        patterns.addAll(strings);
        patterns.removeIf(text -> text.isEmpty() || text.equals(StringPattern.ANY));
      }
      if (kind == Effect.PROPERTY && findings.has(Effect.PROVIDERS)) {
        patterns.add("javax.xml." + StringPattern.ANY);
        patterns.add("jdk.xml." + StringPattern.ANY);
      }
      for (String pattern : patterns) {
        String name = (kind == Effect.PROPERTY ? "property " : "variable ") + pattern;
        add(
            new Setting(
                name.replace(StringPattern.ANY, "*"), kind, StringPattern.join(pattern, "")));
      }
    }
  }

  /** Those of plain English never change, and loading the data on a locale takes time. */
  private void addNumberSymbols(Locale locale) {
    if (!List.of(Locale.ROOT, Locale.ENGLISH, Locale.US).contains(locale)) {
      identity.add("number symbols", HashBuilder.of(String.format(locale, "%,.1f", -1234567890.5)));
    }
  }

  /** The file starts with its release, such as 2025b. Asking the JDK for that would load it all. */
  private static Hash zoneRules() {
    Hash known = zoneRules;
    if (known == null) {
      try (InputStream in =
          new FileInputStream(System.getProperty("java.home") + "/lib/tzdb.dat")) {
        known = HashBuilder.of(in.readNBytes(TZDB_HEADER_SIZE));
      } catch (IOException keptElsewhere) {
        known = HashBuilder.of(ZoneRulesProvider.getVersions("UTC").keySet().toString());
      }
      zoneRules = known;
    }
    return known;
  }

  private void add(Setting setting) {
    if (setting.value != null) {
      identity.add(
          setting.name, new HashBuilder().add(setting.name).add(setting.value.toString()).finish());
    }
    if (setting.kind != Effect.VARIABLE) {
      identity.found.watch.add(setting);
    }
  }

  private static final class Setting extends StateWatch.Cell {
    final Effect kind;
    final String pattern;
    final @Nullable Object value;

    Setting(String name, Effect kind, String pattern) {
      super(name);
      this.kind = kind;
      this.pattern = pattern;
      this.value = read();
    }

    @Override
    public boolean isUnchanged() {
      return Objects.equals(value, read());
    }

    @Override
    public long cost() {
      return StringPattern.isExact(pattern) ? 4 : 100;
    }

    private @Nullable Object read() {
      if (kind == Effect.LOCALE) {
        return List.of(
            Locale.getDefault(),
            Locale.getDefault(Locale.Category.FORMAT),
            Locale.getDefault(Locale.Category.DISPLAY));
      }
      if (kind == Effect.TIME_ZONE) {
        TimeZone zone = TimeZone.getDefault();
        return List.of(zone.getID(), zone.getRawOffset());
      }
      if (StringPattern.isExact(pattern)) {
        return kind == Effect.VARIABLE ? System.getenv(pattern) : System.getProperty(pattern);
      }
      SortedMap<String, Hash> matches = new TreeMap<>();
      Map<?, ?> table = kind == Effect.VARIABLE ? System.getenv() : System.getProperties();
      for (Map.Entry<?, ?> entry : table.entrySet()) {
        if (entry.getKey() instanceof String key && StringPattern.matches(pattern, key)) {
          matches.put(key, HashBuilder.of(String.valueOf(entry.getValue())));
        }
      }
      return matches.isEmpty() ? null : matches;
    }
  }
}
