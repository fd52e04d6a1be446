package dev.thunkgraph.ir;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.ir.InputFiles.Source;
import dev.thunkgraph.ir.share.ModuleRewriter;
import dev.thunkgraph.ir.share.Sharing;
import dev.thunkgraph.ir.share.SharingRules;
import dev.thunkgraph.ir.text.CompressedBlobs;
import dev.thunkgraph.ir.text.ModuleOrigin;
import dev.thunkgraph.ir.threads.ParallelMap;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.storage.SideTable;
import dev.thunkgraph.strategies.ComputationException;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A set of files, stored with each body once, and with their equal functions found.
 *
 * <pre>{@code
 * Deduplication program = Deduplication.of(engine, files, Llvm.installed());
 * long saved = program.report().savedBytes();
 * program.write(Path.of("shared"));
 * }</pre>
 *
 * <p>Any method throws {@link IrException} for a fault in an input, and then leaves no output.
 */
public final class Deduplication {
  /**
   * The files of one {@link #write} or {@link #compile}, one for each input.
   *
   * @param changed how many were not as they should be already
   * @param bodies how many function bodies they hold
   * @param forwarders how many functions only call a shared body, and so keep a name or an address
   * @param conflict why the inputs cannot be one program, so that none shares with another
   */
  public record Written(
      List<Path> files, int changed, int bodies, int forwarders, Optional<String> conflict) {}

  private record Unit(Source source, Tree text, long size) {}

  private interface Step<T> {
    T take() throws IOException;
  }

  private final Engine engine;
  private final Content content;
  private final Llvm llvm;
  private final List<Source> sources;
  private final List<Unit> modules = new ArrayList<>();
  private final List<Report.Part> listings = new ArrayList<>();
  private @Nullable Sharing sharing;

  private Deduplication(Engine engine, Llvm llvm, List<Source> sources) {
    this.engine = engine;
    this.content = engine.content();
    this.llvm = llvm;
    this.sources = sources;
  }

  /**
   * Stores and compares LLVM text, bitcode, class files and jars. A folder stands for those in it.
   * Give modules in the order in which they are linked.
   */
  public static Deduplication of(Engine engine, List<Path> files, Llvm llvm) throws IOException {
    Deduplication all = new Deduplication(engine, llvm, InputFiles.of(files));
    return all.retryAfterDamage(() -> all.analyse(true));
  }

  /**
   * Runs a step. If the store has lost some content, it reads the input files again and retries
   * once.
   */
  private <T> T retryAfterDamage(Step<T> step) throws IOException {
    try {
      return step.take();
    } catch (MissingContentException | ComputationException e) {
      if (e instanceof ComputationException && !(e.getCause() instanceof MissingContentException)) {
        throw e;
      }
      analyse(false);
      return step.take();
    }
  }

  private Deduplication analyse(boolean trustsStore) throws IOException {
    InputCatalogue catalogue = new InputCatalogue(engine.store());
    InputReader intake = new InputReader(engine, llvm, trustsStore ? catalogue.inputs : List.of());
    List<StoredInput> inputs =
        ParallelMap.map(
            sources,
            source -> source.path().toFile().length(),
            source -> intake.add(source.path()));
    modules.clear();
    listings.clear();
    List<Thunk<Blob>> methods = new ArrayList<>();
    List<Path> classes = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      StoredInput input = inputs.get(i);
      Source source = sources.get(i);
      if (input.format().isLlvm()) {
        Tree text = InputReader.textOf(input, content);
        modules.add(new Unit(source, text, input.size()));
      } else {
        classes.add(source.path());
        methods.add(DeduplicationOperators.METHODS.call(input.parts()).named(source.stem()));
      }
    }
    if (!modules.isEmpty()) {
      Sharing shared = share(modules.stream().map(Unit::text).toList(), SharingRules.GENERAL);
      List<Path> files = modules.stream().map(module -> module.source.path()).toList();
      listings.add(new Report.Part(CompressedBlobs.read(shared.listing(), content), files));
      sharing = shared;
    }
    if (!classes.isEmpty()) {
      Blob listing = force(DeduplicationOperators.GROUP_METHODS.apply(Thunk.all(methods)));
      listings.add(new Report.Part(CompressedBlobs.read(listing, content), classes));
    }
    catalogue.keep(inputs);
    return this;
  }

  private Sharing share(List<Tree> texts, SharingRules rules) {
    List<String> names = modules.stream().map(module -> nameOf(module.source)).toList();
    return force(DeduplicationOperators.sharing(names, texts, rules));
  }

  private static String nameOf(Source source) {
    return source.stem() + ".ll";
  }

  /**
   * Forces a thunk. Thunks know no paths, so a failure is traced to its input file by the names of
   * the thunks in its chain.
   */
  private <T> T force(Thunk<T> thunk) {
    try {
      return engine.force(thunk);
    } catch (ComputationException e) {
      List<String> labels = e.failures().get(0).chain().stream().map(Application::name).toList();
      for (Source source : sources) {
        if (labels.contains(source.stem())
            || labels.contains(nameOf(source))
            || labels.contains("compile " + nameOf(source))) {
          throw IrException.forFile(source.path(), e);
        }
      }
      throw e;
    }
  }

  public Report report() {
    return new Report(List.copyOf(listings));
  }

  /** For each name from C++ or Rust, the name in its source. Without LLVM's tools, the same. */
  public Map<String, String> demangle(List<String> names) throws IOException {
    List<String> mangled =
        names.stream()
            .filter(name -> name.startsWith("_Z") || name.startsWith("_R"))
            .filter(name -> name.chars().allMatch(c -> c > ' ' && c <= '~'))
            .distinct()
            .toList();
    List<String> plain = llvm.demangle(mangled, content.scratch());
    Map<String, String> demangled = new HashMap<>();
    for (int i = 0; i < mangled.size(); i++) {
      demangled.put(mangled.get(i), plain.get(i));
    }
    return demangled;
  }

  /** Writes {@code NAME.ll} for each input. A file that would not change is not touched. */
  public Written write(Path folder) throws IOException {
    List<Path> files = outputsIn(folder, ".ll");
    return retryAfterDamage(() -> writeAll(files, sharing(), this::writeModule));
  }

  /**
   * Writes {@code NAME.o} for each input, as clang would optimise it. Functions are shared after
   * that, and only where it adds no instruction to any call.
   *
   * @param level as in {@code -O2}
   */
  public Written compile(Path folder, int level) throws IOException {
    if (level < 0 || level > 3) {
      throw new IrException("the optimisation level is from 0 to 3, not " + level);
    }
    List<Path> files = outputsIn(folder, ".o");
    return retryAfterDamage(
        () -> {
          List<ModuleOrigin> origins = origins();
          List<Tree> optimised = optimise(origins, level);
          Sharing shared = share(optimised, SharingRules.OPTIMISED);
          List<Blob> objects = generate(origins, optimised, shared, level);
          return writeAll(
              files,
              shared,
              (index, file, present, outputs) -> {
                boolean changes = !present.equals(Optional.of(objects.get(index).hash()));
                if (changes) {
                  byte[] bytes = content.read(objects.get(index));
                  outputs.write(file, bytes, bytes.length);
                }
                return changes;
              });
        });
  }

  /** The modules that no level can optimise, since clang has marked them {@code optnone}. */
  public List<Path> unoptimisable() {
    List<ModuleOrigin> origins = origins();
    return IntStream.range(0, modules.size())
        .filter(index -> origins.get(index).unoptimisable())
        .mapToObj(index -> modules.get(index).source.path())
        .toList();
  }

  private List<ModuleOrigin> origins() {
    return force(
        Thunk.all(
            modules.stream()
                .map(module -> DeduplicationOperators.ORIGIN.call(module.text))
                .toList()));
  }

  private List<Tree> optimise(List<ModuleOrigin> origins, int level) throws IOException {
    if (level == 0) {
      return modules.stream().map(Unit::text).toList();
    }
    Blob noEdits = CompressedBlobs.put(new ByteWriter(1), content);
    List<Thunk<Tree>> optimised = new ArrayList<>();
    for (int i = 0; i < modules.size(); i++) {
      Thunk<Blob> text = DeduplicationOperators.REWRITE.call(modules.get(i).text, noEdits);
      optimised.add(
          DeduplicationOperators.SPLIT.apply(llvm.optimise(label(i), text, origins.get(i), level)));
    }
    return runTools(optimised, origins);
  }

  private List<Blob> generate(
      List<ModuleOrigin> origins, List<Tree> texts, Sharing shared, int level) throws IOException {
    List<Thunk<Blob>> objects = new ArrayList<>();
    for (int i = 0; i < modules.size(); i++) {
      Thunk<Blob> text = DeduplicationOperators.REWRITE.call(texts.get(i), shared.edits().get(i));
      objects.add(llvm.generate(label(i), text, origins.get(i).clangVersion(), level));
    }
    return runTools(objects, origins);
  }

  private String label(int module) {
    return "compile " + nameOf(modules.get(module).source);
  }

  /** An older LLVM reads most of a newer one's text, so its age is blamed only once it fails. */
  private <T> List<T> runTools(List<Thunk<T>> thunks, List<ModuleOrigin> origins) {
    try {
      return force(Thunk.all(thunks));
    } catch (IrException refused) {
      for (int i = 0; i < modules.size(); i++) {
        Path file = modules.get(i).source.path();
        if (String.valueOf(refused.getMessage()).startsWith(file + ":")) {
          llvm.requireVersion(file, origins.get(i).clangVersion());
        }
      }
      throw refused;
    }
  }

  private Sharing sharing() {
    return Objects.requireNonNull(sharing);
  }

  private List<Path> outputsIn(Path folder, String ending) throws IOException {
    if (modules.size() < sources.size()) {
      throw new IrException(
          "only LLVM modules can be rewritten; class files and jars are reported and stored");
    }
    List<Path> files =
        sources.stream().map(source -> folder.resolve(source.stem() + ending)).toList();
    StagedOutputs.requireFree(files, sources.stream().map(Source::path).toList());
    return files;
  }

  private interface Output {
    /** False if the file, which has the hash {@code present}, is right as it is. */
    boolean write(int index, Path file, Optional<Hash> present, StagedOutputs outputs)
        throws IOException;
  }

  private Written writeAll(List<Path> files, Sharing shared, Output output) throws IOException {
    InputHashes hashes = new InputHashes(engine.store());
    try (StagedOutputs outputs = new StagedOutputs()) {
      List<Boolean> changed =
          ParallelMap.map(
              IntStream.range(0, files.size()).boxed().toList(),
              index -> modules.get(index).size,
              index -> output.write(index, files.get(index), hashes.of(files.get(index)), outputs));
      outputs.publish();
      return new Written(
          files,
          Collections.frequency(changed, true),
          shared.bodies(),
          shared.forwarders(),
          shared.conflict());
    }
  }

  /**
   * Writes one rewritten module. Only the hash of its text is kept, or the store would hold every
   * body a second time.
   */
  private boolean writeModule(int index, Path file, Optional<Hash> present, StagedOutputs outputs)
      throws IOException {
    Tree text = modules.get(index).text;
    Blob edits = sharing().edits().get(index);
    SideTable rewritten = engine.store().table("ir outputs");
    byte[] key =
        (DeduplicationOperators.VERSION + text.hash() + edits.hash())
            .getBytes(StandardCharsets.UTF_8);
    byte[] known = rewritten.get(key);
    if (known != null && present.equals(Optional.of(Hash.read(known, 0)))) {
      return false;
    }
    ByteWriter out = ModuleRewriter.rewrite(text, edits, content);
    Hash hash = content.digest().newHasher().hash(out.array(), 0, out.size());
    rewritten.put(key, hash.toBytes());
    if (present.equals(Optional.of(hash))) {
      return false;
    }
    outputs.write(file, out.array(), out.size());
    return true;
  }
}
