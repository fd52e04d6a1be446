package dev.thunkgraph.ir.tools;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The folder that holds the tools of one major version of LLVM. */
public record LlvmBinaries(Path bin, int version) {
  private static final Pattern IN_PATH =
      Pattern.compile("/opt-(\\d{1,3})$|/llvm-(\\d{1,3})/bin/opt$");
  private static final Pattern PRINTED = Pattern.compile("LLVM version (\\d{1,3})");

  /** By version. Of two, the first wins: on PATH, in the conda environment, in Debian's layout. */
  public static NavigableMap<Integer, LlvmBinaries> findAll(Map<String, String> environment) {
    List<Path> folders = new ArrayList<>();
    for (String folder : environment.getOrDefault("PATH", "").split(":", -1)) {
      folders.add(Path.of(folder));
    }
    folders.add(Path.of(environment.getOrDefault("CONDA_PREFIX", ""), "bin"));
    folders.removeIf(folder -> !folder.isAbsolute());
    entries(Path.of("/usr/lib"), "llvm-").forEach(home -> folders.add(home.resolve("bin")));
    folders.add(Path.of("/usr/bin"));
    return findIn(folders.stream().distinct().toList());
  }

  /** Those to which an {@code opt} or {@code opt-N} in one of these folders belongs. */
  public static NavigableMap<Integer, LlvmBinaries> findIn(List<Path> folders) {
    NavigableMap<Integer, LlvmBinaries> found = new TreeMap<>();
    for (Path folder : folders) {
      for (Path opt : entries(folder, "opt")) {
        if (opt.toFile().getName().matches("opt(-\\d{1,3})?") && Files.isRegularFile(opt)) {
          try {
            Path real = opt.toRealPath();
            int version = versionOf(real);
            found.putIfAbsent(version, new LlvmBinaries(real.resolveSibling(""), version));
          } catch (IOException notLlvm) {
            // Another program may have this name.
          }
        }
      }
    }
    return found;
  }

  private static List<Path> entries(Path folder, String prefix) {
    return Arrays.stream(Objects.requireNonNullElse(folder.toFile().list(), new String[0]))
        .filter(name -> name.startsWith(prefix))
        .sorted()
        .map(folder::resolve)
        .toList();
  }

  private static int versionOf(Path opt) throws IOException {
    Matcher named = IN_PATH.matcher(opt.toString());
    if (named.find()) {
      return Integer.parseInt(Objects.requireNonNullElse(named.group(1), named.group(2)));
    }
    List<String> ask = List.of(opt.toString(), "--version");
    Matcher printed = PRINTED.matcher(Subprocess.capture(ask, Path.of(".")).output());
    if (!printed.find()) {
      throw new IOException(opt + " is not LLVM's");
    }
    return Integer.parseInt(printed.group(1));
  }

  /** A conda environment may hold several versions, each under names such as {@code opt-19}. */
  public Path tool(String name) {
    Path versioned = bin.resolve(name + "-" + version);
    return Files.isExecutable(versioned) ? versioned : bin.resolve(name);
  }

  public boolean has(String name) {
    return Files.isExecutable(tool(name));
  }
}
