package dev.thunkgraph.commands.inplace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thunkgraph.commands.observe.CommandTrace;
import dev.thunkgraph.commands.observe.SpecialNeed;
import dev.thunkgraph.commands.system.SystemFolders;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * Searches the scripts and sources that a command in place has read for dependencies that no system
 * call shows: on times, and on variables that are in no key.
 */
record SourceScan(CommandTrace trace, UserEnvironment environment, boolean hasCompiled) {
  private static final Pattern SCRIPT_NAME = Pattern.compile(".*\\.(sh|bash|cmake|py|pl)");

  private static final Pattern SOURCE_NAME =
      Pattern.compile("(?i).*\\.([ch](|c|h|pp|xx|\\+\\+)|in[cl]|[it]pp|tcc|def|mm?|s|cuh?|f\\d*)");

  /** A file is binary if it has a zero among this many first bytes. */
  private static final int HEAD = 256;

  private static final int MAX_SOURCE = 64 << 20;

  void run() {
    for (Path file : trace.systemFilesRead()) {
      String text = textOf(file);
      if (hasCompiled && text.contains(SpecialNeed.TIMESTAMP)) {
        trace.askAllTimes();
      }
      if (!hasCompiled || !isCompiledSource(file, text)) {
        scanScript(file, text);
      }
    }
  }

  private static boolean isCompiledSource(Path file, String text) {
    return !isScript(file, text)
        && (SystemFolders.contain(file) || SOURCE_NAME.matcher(file.toString()).matches());
  }

  private static boolean isScript(Path file, String start) {
    return start.startsWith("#!") || SCRIPT_NAME.matcher(file.toString()).matches();
  }

  private void scanScript(Path file, String text) {
    if (SpecialNeed.comparesTimes(text)) {
      trace.askFolderTimes(file);
    }
    // Their libraries ask about the terminal, whatever the program does.
    if (!SystemFolders.contain(file) && !file.toString().contains("/lib/python")) {
      environment
          .unkeyedNameIn(text)
          .ifPresent(name -> trace.markUnstorable(file + " uses " + name + ", which is in no key"));
    }
  }

  /** Empty if it is binary, or could not be read by the command either. */
  private String textOf(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      String head = new String(in.readNBytes(HEAD), ISO_8859_1);
      int most = hasCompiled || isScript(file, head) ? MAX_SOURCE : SpecialNeed.MAX_SCRIPT;
      return head.indexOf('\0') >= 0
          ? ""
          : head.concat(new String(in.readNBytes(most), ISO_8859_1));
    } catch (IOException unreadable) {
      return "";
    }
  }
}
