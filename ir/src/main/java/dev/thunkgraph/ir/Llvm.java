package dev.thunkgraph.ir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.commands.Command;
import dev.thunkgraph.commands.CommandResult;
import dev.thunkgraph.commands.Host;
import dev.thunkgraph.commands.Tool;
import dev.thunkgraph.commands.system.SystemFolders;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * An installation of LLVM's tools, or a rule for choosing one. Tools that make files run as command
 * thunks. Nothing looks for the tools until one is needed.
 */
public final class Llvm {
  private static final String DEBIAN_PREFIX = "llvm-";

  private final @Nullable Path home;
  private @Nullable Host host;

  private Llvm(@Nullable Path home) {
    this.home = home;
  }

  /**
   * For each file, the system's LLVM of the version that wrote it, or else the next newer one, or
   * else the newest.
   */
  public static Llvm installed() {
    return new Llvm(null);
  }

  /**
   * The system's LLVM of one major version.
   *
   * @throws IrException if that is not installed
   */
  public static Llvm version(int major) {
    Path home = versions().get(major);
    if (home == null) {
      throw new IrException("LLVM " + major + " is not installed: its package is llvm-" + major);
    }
    return new Llvm(home);
  }

  /**
   * The LLVM whose tools are in {@code home/bin}.
   *
   * @throws IrException if there is none
   */
  public static Llvm at(Path home) {
    if (!isHome(home)) {
      throw new IrException("there is no LLVM at " + home + ": it has no bin/opt");
    }
    return new Llvm(home.toAbsolutePath().normalize());
  }

  private static boolean isHome(Path home) {
    return Files.isExecutable(home.resolve("bin/opt"));
  }

  private static NavigableMap<Integer, Path> versions() {
    NavigableMap<Integer, Path> versions = new TreeMap<>();
    Path libraries = Path.of("/usr/lib");
    for (String name : Objects.requireNonNullElse(libraries.toFile().list(), new String[0])) {
      if (name.startsWith(DEBIAN_PREFIX)
          && name.matches("llvm-\\d{1,3}")
          && isHome(libraries.resolve(name))) {
        versions.put(
            Integer.parseInt(name.substring(DEBIAN_PREFIX.length())), libraries.resolve(name));
      }
    }
    return versions;
  }

  /**
   * The installation for a file that this major version wrote. The version is 0 if it is unknown.
   */
  private Optional<Path> homeFor(int version) {
    if (home != null) {
      return Optional.of(home);
    }
    NavigableMap<Integer, Path> versions = versions();
    Map.Entry<Integer, Path> fit = version == 0 ? null : versions.ceilingEntry(version);
    return Optional.ofNullable(fit != null ? fit : versions.lastEntry())
        .map(Map.Entry::getValue)
        .or(() -> Optional.of(Path.of("/usr")).filter(Llvm::isHome));
  }

  private synchronized Host host() throws IOException {
    try {
      // Each tool is named by its path, so the user's PATH plays no part.
      host = host == null ? Host.inspect(true, "") : host;
      return host;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  /** Runs a script that reads {@code in}, writes {@code out}, and finds the tools in {@code $L}. */
  private Thunk<Blob> run(int version, String label, String script, Thunk<Blob> in)
      throws IOException {
    Path chosen =
        homeFor(version)
            .orElseThrow(
                () ->
                    new IrException(
                        "this needs LLVM's tools: install them, as with the package llvm-19"));
    Command command = Command.shell(script).env("L", chosen.resolve("bin").toString());
    if (!SystemFolders.contain(chosen)) {
      command.tool(Tool.at(chosen));
    }
    Thunk<CommandResult> ran = command.input("in", in).output("out").on(host()).named(label);
    return Thunk.file(ran.field(CommandResult::files), "out");
  }

  Thunk<Blob> disassemble(Blob bitcode, int version) throws IOException {
    return run(version, "llvm-dis", "\"$L/llvm-dis\" in -o out", Thunk.value(bitcode));
  }

  Thunk<Blob> compile(String name, Thunk<Blob> text, int version, int level) throws IOException {
    String script =
        "\"$L/opt\" '-passes=default<O%d>' in -o optimised && \"$L/llc\" -O%<d -relocation-model=pic -filetype=obj optimised -o out";
    return run(version, "compile " + name, script.formatted(level), text);
  }

  Thunk<Blob> rewriteStatepoints(Thunk<Blob> text, int version) throws IOException {
    String script =
        "\"$L/opt\" '-passes=function(mem2reg),rewrite-statepoints-for-gc' -S in -o out";
    return run(version, "rewrite statepoints", script, text);
  }

  /**
   * Demangles names, or returns them as they are if there is no LLVM. No name may hold a line end.
   * The tool is run directly, since making a command's key would take longer than the tool does.
   */
  List<String> demangle(List<String> names, Path scratch) throws IOException {
    Optional<Path> tool =
        homeFor(0).map(found -> found.resolve("bin/llvm-cxxfilt")).filter(Files::isExecutable);
    if (names.isEmpty() || tool.isEmpty()) {
      return names;
    }
    Path in = Files.write(Files.createTempFile(scratch, "", ".names"), names);
    try {
      Process process =
          new ProcessBuilder(tool.get().toString())
              .redirectInput(in.toFile())
              .redirectError(Redirect.DISCARD)
              .start();
      try (InputStream out = process.getInputStream()) {
        List<String> plain = new String(out.readAllBytes(), UTF_8).lines().toList();
        return plain.size() == names.size() ? plain : names;
      }
    } finally {
      Files.delete(in);
    }
  }
}
