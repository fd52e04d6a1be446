package dev.thunkgraph.commands.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.store.files.UserCache;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Looks up programs on the user's PATH and the system's, and works out which tool a user must
 * declare to get a program that is not the system's.
 */
public final class Programs {

  private Programs() {}

  /** For each of the system's programs that {@code path} finds elsewhere, the one it finds. */
  public static Map<String, String> shadowedOn(String path) throws IOException {
    Map<String, String> shadowed = new HashMap<>();
    List<Path> system = SystemFolders.programFolders();
    List<Path> passed = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (String entry : new LinkedHashSet<>(List.of(path.split(":", -1)))) {
      String[] names = new File(entry).list();
      if (!entry.startsWith("/") || names == null) {
        continue;
      }
      Path folder = Path.of(entry);
      if (system.contains(folder.toRealPath())) {
        passed.add(folder);
        continue;
      }
      for (String name : names) {
        Optional<Path> systems = find(name, system);
        if (systems.isPresent()
            && find(name, List.of(folder)).isPresent()
            && seen.add(name)
            && find(name, passed).isEmpty()
            && !isAlias(folder.resolve(name), systems.get())) {
          shadowed.put(name, folder.resolve(name).toString());
        }
      }
    }
    return shadowed;
  }

  /** A virtual environment's Python is a link to the system's, but has other packages. */
  private static boolean isAlias(Path program, Path systems) throws IOException {
    return Files.isSameFile(program, systems) && !isEnvironment(prefixOf(program));
  }

  private static Optional<Path> find(String name, List<Path> folders) {
    for (Path folder : folders) {
      File file = new File(folder.toString(), name);
      if (file.isFile() && file.canExecute()) {
        return Optional.of(file.toPath());
      }
    }
    return Optional.empty();
  }

  public static String explainShadow(String name, String usersOwn) {
    return ("your PATH finds %s at %s, but the command would get the system's."
            + " Say which one it should have:\n  tools: [%s]\nor\n  tools: [%s]")
        .formatted(
            name,
            usersOwn,
            toolFor(Path.of(usersOwn)),
            find(name, SystemFolders.programFolders()).orElse(Path.of("/usr/bin", name)));
  }

  /** The tool to declare for a program that only this process's PATH finds. */
  public static Optional<String> toolFor(String name) {
    if (name.contains("/") || find(name, SystemFolders.programFolders()).isPresent()) {
      return Optional.empty();
    }
    String path = System.getenv().getOrDefault("PATH", "");
    List<Path> folders = Pattern.compile(":").splitAsStream(path).map(Path::of).toList();
    return find(name, folders).map(program -> toolFor(program.toAbsolutePath()));
  }

  /** The tool to declare for a hidden file, which for a program is all that it needs. */
  public static String toolAround(Path file) {
    return Files.isRegularFile(file) && Files.isExecutable(file) ? toolFor(file) : file.toString();
  }

  /** Whether a program is rustup, or one of the names under which that starts a toolchain's. */
  public static boolean isRustup(Path program) {
    Path rustup = program.resolveSibling("rustup");
    try {
      return Files.exists(rustup) && Files.isSameFile(program, rustup);
    } catch (IOException dangling) {
      return false;
    }
  }

  public static Path rustupHome() {
    String home = System.getenv().getOrDefault("HOME", "/");
    return Path.of(System.getenv().getOrDefault("RUSTUP_HOME", home + "/.rustup"))
        .toAbsolutePath()
        .normalize();
  }

  /** A program that has libraries beside it needs its whole installation. */
  private static String toolFor(Path program) {
    if (isRustup(program)) {
      // Cargo goes on to start rustc, which lies beside it.
      return program.getParent() + "/";
    }
    Path real = behindLink(behindShim(program));
    Path prefix = prefixOf(real);
    boolean shared =
        prefix.getNameCount() == 0
            || prefix.toString().equals("/usr")
            || prefix.endsWith(".local")
            || prefix.equals(UserCache.home())
            || prefix.equals(Path.of(System.getProperty("user.home")));
    return !shared && real.startsWith(prefix.resolve("bin")) && Files.exists(prefix.resolve("lib"))
        ? prefix + "/"
        : real.toString();
  }

  /** A link into an installation, as Homebrew makes it, stands for the program there. */
  private static Path behindLink(Path program) {
    try {
      Path real = program.toRealPath();
      boolean isInstalled =
          real.getFileName().equals(program.getFileName())
              && real.startsWith(prefixOf(real).resolve("bin"))
              && Files.exists(prefixOf(real).resolve("lib"));
      return isInstalled && !SystemFolders.contain(real) && !isEnvironment(prefixOf(program))
          ? real
          : program;
    } catch (IOException dangling) {
      return program;
    }
  }

  /** Version managers such as pyenv, rbenv and asdf answer {@code which} for their shims. */
  private static Path behindShim(Path program) {
    Path home = prefixOf(program);
    if (!program.startsWith(home.resolve("shims")) || home.getNameCount() == 0) {
      return program;
    }
    String manager = home.getFileName().toString().replace(".", "");
    try {
      // The JDK would search the PATH that the JVM started with, which a server's may not be.
      Process which =
          new ProcessBuilder("/usr/bin/env", manager, "which", program.getFileName().toString())
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      String answer = new String(which.getInputStream().readAllBytes(), UTF_8).strip();
      return answer.startsWith("/") ? Path.of(answer) : program;
    } catch (IOException noSuchManager) {
      return program;
    }
  }

  /** {@code /opt/x} for {@code /opt/x/bin/program}. */
  public static Path prefixOf(Path program) {
    return program.resolve("../..").normalize();
  }

  /** Whether a folder is a Python or conda environment, which works only where it was made. */
  public static boolean isEnvironment(Path folder) {
    return Files.exists(folder.resolve("pyvenv.cfg")) || Files.exists(folder.resolve("conda-meta"));
  }
}
