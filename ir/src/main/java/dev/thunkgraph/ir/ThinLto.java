package dev.thunkgraph.ir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thunkgraph.commands.Command;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.ir.link.LinkerLine;
import dev.thunkgraph.ir.link.LoadedFile.Resolution;
import dev.thunkgraph.ir.link.ResponseFiles;
import dev.thunkgraph.ir.text.ModuleOrigin;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * LLVM's distributed ThinLTO, with each step a command thunk: a module's early passes and summary,
 * the thin link of all summaries, and a module's back end. No command sees a path of this machine.
 */
final class ThinLto {
  private static final int THRESHOLD = 40;
  private static final int RAISED_THRESHOLD = 125;

  /**
   * A call is inlined if that adds only a few instructions, or somewhat more if the callee is
   * declared inline, or the call runs several times for each run of its caller, as in a loop. Calls
   * on rare paths, such as those of the destructors that an exception runs, stay calls. No
   * threshold is above LLVM's own.
   */
  private static final List<String> INLINING =
      List.of(
          "-inlinedefault-threshold=" + THRESHOLD,
          "-inlinehint-threshold=" + RAISED_THRESHOLD,
          "-inlinecold-threshold=0",
          "-inline-cold-callsite-threshold=0",
          "-locally-hot-callsite-threshold=" + RAISED_THRESHOLD,
          "-hot-callsite-rel-freq=4");

  /** A module with its summary, under a name that is unique in its program. */
  record Summarised(String name, Blob bitcode, List<Resolution> symbols) {}

  private final Engine engine;
  private final Llvm llvm;
  private final int version;
  private final LinkerLine line;

  ThinLto(Engine engine, Llvm llvm, int version, LinkerLine line) {
    this.engine = engine;
    this.llvm = llvm;
    this.version = version;
    this.line = line;
  }

  /** Bitcode with a summary, after the early passes unless the compiler has run them. */
  Thunk<Blob> summarise(String name, Thunk<Blob> text, ModuleOrigin origin) throws IOException {
    List<String> options = new ArrayList<>(List.of("-module-summary", "-module-hash"));
    if (!origin.summarised()) {
      options.add("-passes=thinlto-pre-link<O" + line.level() + ">");
      options.addAll(tuning());
    }
    return llvm.convert(version, "optimise " + name, "opt", options, text);
  }

  /** An object for each module. */
  List<Blob> compile(List<Summarised> modules) throws IOException {
    Tree indexes = engine.force(thinLink(modules));
    Map<String, Blob> bitcode = new LinkedHashMap<>();
    modules.forEach(module -> bitcode.put(module.name, module.bitcode));
    Content content = engine.content();
    Map<String, Blob> files = content.files(indexes);
    List<Thunk<Blob>> objects = new ArrayList<>();
    for (Summarised module : modules) {
      String index = module.name + ".thinlto.bc";
      Command backEnd = llvm.command(version, "clang", backEndOptions(module.name, index));
      backEnd.input(module.name, module.bitcode).input(index, get(files, index)).output("out");
      for (String imported :
          content.readText(get(files, module.name + ".imports")).lines().toList()) {
        backEnd.input(imported, get(bitcode, imported));
      }
      objects.add(Thunk.file(llvm.run(backEnd, "compile " + module.name), "out"));
    }
    return engine.force(Thunk.all(objects));
  }

  private static Blob get(Map<String, Blob> files, String name) {
    return Objects.requireNonNull(files.get(name), name);
  }

  private Thunk<Tree> thinLink(List<Summarised> modules) throws IOException {
    List<String> words = new ArrayList<>(List.of("-O" + line.level(), "-o", "unused"));
    words.add("-thinlto-distributed-indexes");
    if (llvm.installationFor(version).version() > 14) {
      words.add("-thinlto-emit-imports");
    }
    Command command = llvm.command(version, "llvm-lto2", List.of("run", "@arguments"));
    for (Summarised module : modules) {
      words.add(module.name);
      for (Resolution symbol : module.symbols) {
        words.add("-r=" + module.name + "," + symbol.name() + "," + symbol.flags());
      }
      command.input(module.name, module.bitcode);
      command.output(module.name + ".thinlto.bc").output(module.name + ".imports");
    }
    byte[] arguments = ResponseFiles.text(words).getBytes(ISO_8859_1);
    return llvm.run(command.input("arguments", engine.content().put(arguments)), "thin link");
  }

  private List<String> backEndOptions(String module, String index) {
    List<String> options = new ArrayList<>(List.of("-c", "-O" + line.level(), "-w"));
    options.add("--target=" + line.target());
    options.add(line.isPositionIndependent() ? "-fPIC" : "-fno-pic");
    options.addAll(List.of("-ffunction-sections", "-fdata-sections"));
    line.cpu().ifPresent(cpu -> options.addAll(List.of("-Xclang", "-target-cpu", "-Xclang", cpu)));
    tuning().forEach(option -> options.addAll(List.of("-mllvm", option)));
    options.addAll(List.of("-fthinlto-index=" + index, "-x", "ir", module, "-o", "out"));
    return options;
  }

  private List<String> tuning() {
    List<String> options = new ArrayList<>(INLINING);
    if (line.level() == 3) {
      // Level 3 ignores the default. At other levels this would outrank the threshold of -Oz.
      options.add("-inline-threshold=" + THRESHOLD);
    }
    if (line.target().matches("(x86_64|i\\d86)-.*")) {
      // Two bytes, as C++ needs for pointers to members. Loops keep their own alignment.
      options.add("-align-all-functions=1");
    }
    return options;
  }
}
