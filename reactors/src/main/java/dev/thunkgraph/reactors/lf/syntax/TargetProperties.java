package dev.thunkgraph.reactors.lf.syntax;

import com.google.common.primitives.Ints;
import dev.thunkgraph.reactors.lf.grammar.LfParser;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.antlr.v4.runtime.tree.TerminalNode;

/**
 * Reads the properties after {@code target Java}: each is honoured, ignored with a note, or
 * refused.
 */
final class TargetProperties {
  /** They say how C code is built, where it runs, and what its runtime logs. */
  private static final Set<String> OF_C =
      Set.of(
          "build",
          "build-type",
          "cmake-args",
          "cmake-include",
          "cmake-init-include",
          "compile-definitions",
          "compiler",
          "docker",
          "files",
          "flags",
          "logging",
          "no-compile",
          "no-source-mapping",
          "platform",
          "protobufs",
          "scheduler",
          "trace-plugin",
          "tracing",
          "verify");

  /** They set up the network of a federation in C. */
  private static final Set<String> OF_C_FEDERATIONS =
      Set.of(
          "auth",
          "clock-sync",
          "clock-sync-options",
          "comm-type",
          "coordination-options",
          "DNET",
          "sst");

  private static final int MOST_WORKERS = 1024;

  private final FileSyntaxReader file;
  private final Map<String, Object> settings = new LinkedHashMap<>();
  private boolean isSingleThreaded;

  private TargetProperties(FileSyntaxReader file) {
    this.file = file;
  }

  /** The settings, as members of the JSON form of a program. */
  static Map<String, Object> read(
      FileSyntaxReader file, List<LfParser.PropertyContext> properties) {
    TargetProperties reader = new TargetProperties(file);
    Set<String> keys = new HashSet<>();
    for (LfParser.PropertyContext property : properties) {
      TerminalNode quoted = property.key().STRING();
      SourceText key =
          quoted != null ? file.string(quoted.getSymbol()) : file.excerpt(property.key());
      if (!keys.add(key.text())) {
        throw key.error("the property " + key + " is given twice");
      }
      reader.read(key, property.setting());
    }
    if (reader.isSingleThreaded) {
      reader.settings.put("workers", 1);
    }
    return reader.settings;
  }

  private void read(SourceText key, LfParser.SettingContext setting) {
    switch (key.text()) {
      case "timeout" -> readTimeout(setting);
      case "fast", "keepalive" -> settings.put(key.text(), flag(key, setting));
      case "single-threaded" -> isSingleThreaded |= flag(key, setting);
      case "threading" -> isSingleThreaded |= !flag(key, setting);
      case "workers" -> readWorkers(setting);
      case "coordination" -> readCoordination(key, setting);
      default -> {
        if (OF_C.contains(key.text())) {
          file.note(key.place(), "the target property " + key + " is ignored: it concerns only C");
        } else if (OF_C_FEDERATIONS.contains(key.text())) {
          file.note(
              key.place(),
              "the target property " + key + " is ignored: it concerns only federations in C");
        } else {
          throw key.place()
              .unsupported("the target property " + SyntaxErrors.abbreviate(key.text()), "");
        }
      }
    }
  }

  private void readTimeout(LfParser.SettingContext setting) {
    if (setting.value() != null && file.value(setting.value()) instanceof Syntax.Time time) {
      settings.put("timeout", Ticks.format(time.ticks()));
    } else if (setting.getText().equals("0")) {
      settings.put("timeout", Ticks.format(0));
    } else if (!setting.getText().equals("forever")) {
      throw file.place(setting).error("timeout is a time, such as 2 s");
    }
  }

  private boolean flag(SourceText key, LfParser.SettingContext setting) {
    if (setting.value() == null || setting.value().BOOLEAN() == null) {
      throw file.place(setting).error(key + " is true or false");
    }
    return Boolean.parseBoolean(setting.getText());
  }

  /** 0 leaves the number to the machine. */
  private void readWorkers(LfParser.SettingContext setting) {
    Integer count = Ints.tryParse(setting.getText());
    if (count == null || count < 0 || count > MOST_WORKERS) {
      throw file.place(setting).error("workers is a number from 0 to " + MOST_WORKERS);
    }
    if (count > 0) {
      settings.put("workers", count);
    }
  }

  private void readCoordination(SourceText key, LfParser.SettingContext setting) {
    switch (setting.getText().replace("\"", "").toLowerCase(Locale.ROOT)) {
      case "centralized" -> {}
      case "decentralized" ->
          file.note(
              key.place(),
              "decentralized coordination is ignored: one coordinator grants each tag, so no message is late");
      default -> throw file.place(setting).error("coordination is centralized or decentralized");
    }
  }
}
