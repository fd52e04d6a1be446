package dev.thunkgraph.ir;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import dev.thunkgraph.commands.Command;
import dev.thunkgraph.commands.CommandResult;
import dev.thunkgraph.commands.Host;
import dev.thunkgraph.commands.Tool;
import dev.thunkgraph.commands.system.SystemFolders;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.ir.text.ModuleOrigin;
import dev.thunkgraph.ir.tools.LlvmBinaries;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An installation of LLVM's tools, or a rule for choosing one. Tools that make files run as command
 * thunks. Nothing looks for the tools until one is needed.
 */
public final class Llvm {
  private final Supplier<NavigableMap<Integer, LlvmBinaries>> choices;
  private final Map<Path, Tool> tools = new HashMap<>();
  private @Nullable Host host;

  private Llvm(Supplier<NavigableMap<Integer, LlvmBinaries>> choices) {
    this.choices = choices;
  }

  /**
   * For each file, the LLVM of the version that wrote it, or else the next newer one, or else the
   * newest. They are found on PATH, in the active conda environment, and in {@code /usr/lib}.
   */
  public static Llvm installed() {
    return new Llvm(Suppliers.memoize(() -> LlvmBinaries.findAll(System.getenv())));
  }

  /**
   * The installed LLVM of one major version.
   *
   * @throws IrException if that is not installed
   */
  public static Llvm version(int major) {
    NavigableMap<Integer, LlvmBinaries> found =
        LlvmBinaries.findAll(System.getenv()).subMap(major, true, major, true);
    if (found.isEmpty()) {
      throw new IrException("LLVM " + major + " is not installed: its package is llvm-" + major);
    }
    return new Llvm(() -> found);
  }

  /**
   * The LLVM whose tools are in {@code home/bin}.
   *
   * @throws IrException if there is none
   */
  public static Llvm at(Path home) {
    NavigableMap<Integer, LlvmBinaries> found = LlvmBinaries.findIn(List.of(home.resolve("bin")));
    if (found.isEmpty()) {
      throw new IrException("there is no LLVM at " + home + ": it has no bin/opt");
    }
    return new Llvm(() -> found);
  }

  private Optional<LlvmBinaries> find(int version) {
    NavigableMap<Integer, LlvmBinaries> all = choices.get();
    Map.Entry<Integer, LlvmBinaries> fit = version == 0 ? null : all.ceilingEntry(version);
    return Optional.ofNullable(fit != null ? fit : all.lastEntry()).map(Map.Entry::getValue);
  }

  /** The installation for a file that this major version wrote, which is 0 if it is unknown. */
  LlvmBinaries installationFor(int version) {
    return find(version)
        .orElseThrow(
            () ->
                new IrException(
                    "this needs LLVM's tools: install them, as with the package llvm-19"));
  }

  /** Names the file and both versions, if the tools are older than what wrote the file. */
  void requireVersion(Object file, int version) {
    LlvmBinaries chosen = installationFor(version);
    if (chosen.version() < version) {
      throw new IrException(
          "%s: LLVM %d wrote it, and LLVM %d in %s is too old to read it: use LLVM %d or newer"
              .formatted(file, version, chosen.version(), chosen.bin(), version));
    }
  }

  Path tool(int version, String name) {
    LlvmBinaries chosen = installationFor(version);
    if (!chosen.has(name)) {
      throw new IrException(
          "this needs %s, which LLVM %d in %s lacks"
              .formatted(name, chosen.version(), chosen.bin()));
    }
    return chosen.tool(name);
  }

  /** A tool with its arguments, to which the caller adds inputs and outputs. */
  synchronized Command command(int version, String name, List<String> arguments)
      throws IOException {
    List<String> words = new ArrayList<>(List.of(tool(version, name).toString()));
    words.addAll(arguments);
    Command command = Command.of(words);
    Path home = installationFor(version).bin().resolveSibling("");
    if (!SystemFolders.contain(home)) {
      Tool tool = tools.get(home);
      tool = tool != null ? tool : Tool.at(home);
      tools.put(home, tool);
      command.tool(tool);
    }
    return command;
  }

  /** The files that a command makes. */
  synchronized Thunk<Tree> run(Command command, String label) throws IOException {
    try {
      // Each tool is named by its path, so the user's PATH plays no part.
      host = host == null ? Host.inspect(true, "") : host;
      return command.on(host).named(label).field(CommandResult::files);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  /** Runs a tool that makes one file from another. */
  Thunk<Blob> convert(int version, String label, String tool, List<String> options, Thunk<Blob> in)
      throws IOException {
    List<String> arguments = new ArrayList<>(options);
    arguments.addAll(List.of("in", "-o", "out"));
    Command command = command(version, tool, arguments).input("in", in).output("out");
    return Thunk.file(run(command, label), "out");
  }

  Thunk<Blob> disassemble(Blob bitcode, int version) throws IOException {
    return convert(version, "llvm-dis", "llvm-dis", List.of(), Thunk.value(bitcode));
  }

  /** Text from text. Clang is preferred, since opt's own pipeline lacks the SLP vectoriser. */
  Thunk<Blob> optimise(String label, Thunk<Blob> text, ModuleOrigin origin, int level)
      throws IOException {
    int version = origin.clangVersion();
    if (!installationFor(version).has("clang")) {
      String passes = "-passes=default<O" + level + ">,function(slp-vectorizer,instcombine)";
      return convert(version, label, "opt", List.of(passes, "-S"), text);
    }
    List<String> options = new ArrayList<>(List.of("-O" + level, "-w", "-S", "-emit-llvm"));
    if (!origin.target().isEmpty()) {
      options.add("--target=" + origin.target());
    }
    options.addAll(List.of("-x", "ir"));
    return convert(version, label, "clang", options, text);
  }

  /** An object from text, with all that a linker needs to drop and fold its functions. */
  Thunk<Blob> generate(String label, Thunk<Blob> text, int version, int level) throws IOException {
    String options = " -relocation-model=pic -filetype=obj -function-sections -addrsig";
    return convert(version, label, "llc", List.of(("-O" + level + options).split(" ", -1)), text);
  }

  Thunk<Blob> rewriteStatepoints(Thunk<Blob> text, int version) throws IOException {
    List<String> options = List.of("-passes=function(mem2reg),rewrite-statepoints-for-gc", "-S");
    return convert(version, "rewrite statepoints", "opt", options, text);
  }

  /**
   * Demangles names, or returns them as they are if there is no LLVM. No name may hold a line end.
   * The tool is run directly, since making a command's key would take longer than the tool does.
   */
  List<String> demangle(List<String> names, Path scratch) throws IOException {
    Optional<Path> tool =
        names.isEmpty()
            ? Optional.empty()
            : find(0).map(found -> found.tool("llvm-cxxfilt")).filter(Files::isExecutable);
    if (tool.isEmpty()) {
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
