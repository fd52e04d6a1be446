package dev.thunkgraph.commands.observe;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.seccomp.Notification;
import dev.thunkgraph.commands.shell.CommandLines;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * What a program does with the times that {@code stat} gives it. No observer sees that, so a
 * program that is not known here is taken to use each time that it asks for, by name or by
 * descriptor.
 */
enum TimeUse {
  NONE,
  /** It uses times only for a source that has {@code __TIMESTAMP__}. */
  COMPILER,
  /** A shell tests files, and also asks for each program that it starts. */
  FILES_NOT_RUN,
  /** It may also use the times of folders, but asks for many only to find its way. */
  FILES,
  FILES_AND_FOLDERS;

  private static final Pattern COMPILERS =
      Pattern.compile("(.*-)?(cc|c\\+\\+|gcc|g\\+\\+|gfortran|cpp|cc1\\w*|f951|clang)(-[\\d.]+)?");

  private static final Pattern TOOLCHAIN =
      Pattern.compile(
          "(.*-)?(collect2|lto1|lto-wrapper|clang-scan-deps|as|ld|ld\\.\\w+|lld|mold|ranlib|nm|"
              + "strip|objcopy|dwp)(-[\\d.]+)?");

  private static final Set<String> WITHOUT_TIMES =
      Set.of(
          ("base64 basename bison cat chmod cmp cut dirname echo env flex grep head ln m4 mawk md5sum"
                  + " mkdir od paste printf readlink realpath rm rmdir sed sha256sum sort tail tee tr"
                  + " true uniq wc xxd")
              .split(" ", -1));

  private static final Set<String> WITH_FOLDERS =
      Set.of("cpio", "date", "du", "find", "ls", "stat", "tar", "zip");

  /** The options with which a file tool compares times, or copies them. */
  private static final Map<String, Pattern> OPTIONS_WITH_TIMES =
      Map.of(
          "cp", Pattern.compile("-[a-zA-Z]*[apu][a-zA-Z]*|--(u|ar|pr).*"),
          "mv", Pattern.compile("-[a-zA-Z]*u[a-zA-Z]*|--u.*"),
          "install", Pattern.compile("-[a-zA-Z]*p[a-zA-Z]*|--pr.*"),
          "touch", Pattern.compile("-[a-z]*r.*|--r.*"));

  private static final Pattern ARCHIVER = Pattern.compile("(.*-)?ar(-[\\d.]+)?");

  /** With u an archiver compares times, and with U it stores them. */
  private static final Pattern ARCHIVER_OPTIONS_WITH_TIMES =
      Pattern.compile("-?[a-zA-Z]*[uU][a-zA-Z]*");

  private static final Pattern CMAKE_TOOL_WITH_TIMES =
      Pattern.compile("tar|\\w+_if_newer|cmake_(autogen|autorcc|depends)");

  /** Whether the times that it takes from an open file count. */
  boolean coversDescriptors() {
    return this == FILES || this == FILES_AND_FOLDERS;
  }

  /** Of the program that makes a call. */
  static TimeUse ofCaller(Notification call) {
    String process = "/proc/" + call.pid();
    String program =
        RelativePaths.name(Objects.requireNonNullElse(call.readLink(process + "/exe"), ""));
    return of(program, () -> argvOf(process));
  }

  static TimeUse of(String program, Supplier<List<String>> arguments) {
    if (ARCHIVER.matcher(program).matches()) {
      return arguments.get().stream()
              .skip(1)
              .anyMatch(ARCHIVER_OPTIONS_WITH_TIMES.asMatchPredicate())
          ? FILES
          : NONE;
    }
    if (WITHOUT_TIMES.contains(program) || TOOLCHAIN.matcher(program).matches()) {
      return NONE;
    }
    if (COMPILERS.matcher(program).matches()) {
      return COMPILER;
    }
    Pattern options = OPTIONS_WITH_TIMES.get(program);
    if (options != null) {
      return arguments.get().stream().anyMatch(options.asMatchPredicate()) ? FILES : NONE;
    }
    if (program.equals("cmake")) {
      List<String> argv = arguments.get();
      boolean isTool = argv.size() > 2 && argv.get(1).equals("-E");
      return isTool && !CMAKE_TOOL_WITH_TIMES.matcher(argv.get(2)).matches() ? NONE : FILES;
    }
    if (CommandLines.isShell(program)) {
      return FILES_NOT_RUN;
    }
    return WITH_FOLDERS.contains(program) ? FILES_AND_FOLDERS : FILES;
  }

  private static List<String> argvOf(String process) {
    try {
      return List.of(Files.readString(Path.of(process, "cmdline"), ISO_8859_1).split("\0", -1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
