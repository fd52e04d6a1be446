package dev.thunkgraph.ir;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Failure;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.ir.link.LinkerLine;
import dev.thunkgraph.ir.link.LinkerProbe;
import dev.thunkgraph.ir.link.LoadedFile;
import dev.thunkgraph.ir.link.LoadedFile.Resolution;
import dev.thunkgraph.ir.link.UnsupportedLinkException;
import dev.thunkgraph.ir.share.Sharing;
import dev.thunkgraph.ir.share.SharingRules;
import dev.thunkgraph.ir.text.ModuleOrigin;
import dev.thunkgraph.ir.tools.Bitcode;
import dev.thunkgraph.ir.tools.Subprocess;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.ComputationException;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A link command of clang's, run with its bitcode deduplicated and then compiled by thunks.
 *
 * <ol>
 *   <li>The linker says which files it loads, and which definitions win.
 *   <li>The bitcode among them is deduplicated, optimised and summarised.
 *   <li>The linker resolves the new modules, and must agree with its first answer.
 *   <li>ThinLTO makes an object of each, and the linker links those.
 * </ol>
 *
 * <p>If a step fails, or could change what the program does, the command runs as it was given.
 */
public final class ProgramLink {
  /**
   * How a link ended.
   *
   * @param obstacle why the command ran as it was given, if it did
   * @param modules how many modules were deduplicated
   * @param unoptimisable those of them that clang has marked {@code optnone}
   */
  public record Linked(
      int exitCode, Optional<String> obstacle, int modules, List<String> unoptimisable) {}

  private static final int MAX_LINES = 5;
  private static final int MAX_NAME = 100;

  /** Options of passes that leave no mark in a module, and no runtime in a shared library. */
  private static final Pattern INSTRUMENTS =
      Pattern.compile("-f(sanitize-coverage=|sanitize=.*(dataflow|fuzzer)|memory-profile).*");

  private final List<String> command;
  private final LinkerLine line;

  private ProgramLink(List<String> command, LinkerLine line) {
    this.command = command;
    this.line = line;
  }

  /** Empty unless the command, which is to run in {@code folder}, is clang's and only links. */
  public static Optional<ProgramLink> of(List<String> command, Path folder) throws IOException {
    return LinkerLine.of(command, folder.toAbsolutePath())
        .map(line -> new ProgramLink(List.copyOf(command), line));
  }

  /** Runs any command on this process's streams, and returns its exit code. */
  public static int runAsGiven(List<String> command, Path folder) throws IOException {
    return Subprocess.inherit(command, folder.toAbsolutePath());
  }

  /**
   * Links, on this process's streams.
   *
   * @param messages is given what the linker says of a deduplicated link that succeeds, and why a
   *     link is refused
   */
  public Linked run(Engine engine, Llvm llvm, Consumer<String> messages) throws IOException {
    String obstacle;
    try {
      Path scratch = Files.createTempDirectory(engine.content().scratch(), "link");
      try {
        return deduplicate(engine, llvm, scratch.toRealPath(), messages);
      } finally {
        Removal.discard(scratch);
      }
    } catch (UnsupportedLinkException | IrException | StoreException | MissingContentException e) {
      obstacle = String.valueOf(e.getMessage());
    } catch (ComputationException e) {
      obstacle = describe(e.failures().get(0));
    } catch (IOException | UncheckedIOException e) {
      obstacle = "a file cannot be read or written: " + e.getMessage();
    }
    int exitCode = runAsGiven(command, line.folder());
    return new Linked(exitCode, Optional.of(obstacle), 0, List.of());
  }

  /** The step that has failed, and the start of what it says. */
  private static String describe(Failure.Cause failure) {
    return failure.chain().get(failure.chain().size() - 1).name()
        + " failed: "
        + Objects.requireNonNullElse(failure.thrown().getMessage(), failure.thrown().toString())
            .lines()
            .limit(MAX_LINES)
            .collect(Collectors.joining("\n"));
  }

  private Linked deduplicate(Engine engine, Llvm llvm, Path scratch, Consumer<String> messages)
      throws IOException, UnsupportedLinkException {
    line.requireSupported();
    Content content = engine.content();
    List<LoadedFile> loaded = LinkerProbe.load(line, scratch);
    List<LoadedFile> modules = loaded.stream().filter(LoadedFile::isBitcode).toList();
    List<String> names = namesOf(modules);

    int version = 0;
    List<Thunk<Tree>> reading = new ArrayList<>();
    for (LoadedFile module : modules) {
      byte[] bitcode = Files.readAllBytes(line.folder().resolve(module.path()));
      int own = Bitcode.version(bitcode);
      llvm.requireVersion(module.name(), own);
      version = Math.max(version, own);
      reading.add(DeduplicationOperators.SPLIT.apply(llvm.disassemble(content.put(bitcode), own)));
    }
    List<Tree> texts = engine.force(Thunk.all(reading));
    List<ModuleOrigin> origins =
        engine.force(Thunk.all(texts.stream().map(DeduplicationOperators.ORIGIN::call).toList()));
    boolean instrumented =
        line.isInstrumented() || command.stream().anyMatch(INSTRUMENTS.asMatchPredicate());
    List<String> unoptimisable = new ArrayList<>();
    for (int i = 0; i < modules.size(); i++) {
      if (origins.get(i).wholeProgram()) {
        throw new UnsupportedLinkException(
            modules.get(i).name() + " asks for full LTO, CFI or whole-program vtables");
      }
      if ((origins.get(i).instrumented() || instrumented) && !origins.get(i).summarised()) {
        messages.accept(
            "thunk: "
                + modules.get(i).name()
                + " lacks the checks or counters that this build asks for:"
                + " compile it without -disable-llvm-passes");
        return new Linked(1, Optional.empty(), 0, List.of());
      }
      if (origins.get(i).unoptimisable() && line.level() > 0) {
        unoptimisable.add(modules.get(i).name());
      }
    }

    SharingRules rules = new SharingRules(SharingRules.Next.THIN_LTO, seenOutside(modules));
    Sharing shared = engine.force(DeduplicationOperators.sharing(names, texts, rules));
    if (shared.conflict().isPresent()) {
      throw new UnsupportedLinkException(shared.conflict().get());
    }
    ThinLto lto = new ThinLto(engine, llvm, version, line);
    List<Thunk<Blob>> summarising = new ArrayList<>();
    for (int i = 0; i < modules.size(); i++) {
      Thunk<Blob> text = DeduplicationOperators.REWRITE.call(texts.get(i), shared.edits().get(i));
      summarising.add(lto.summarise(names.get(i), text, origins.get(i)));
    }
    List<Blob> bitcode = engine.force(Thunk.all(summarising));

    List<LoadedFile> again = LinkerProbe.load(with(loaded, bitcode, content, scratch), scratch);
    List<LoadedFile> resolved = requireSameChoices(modules, again);
    List<ThinLto.Summarised> summarised = new ArrayList<>();
    for (int i = 0; i < modules.size(); i++) {
      summarised.add(
          new ThinLto.Summarised(names.get(i), bitcode.get(i), resolved.get(i).symbols()));
    }
    LinkerLine last = with(loaded, lto.compile(summarised), content, scratch);
    Subprocess linker = Subprocess.captureErrors(last.command(scratch), line.folder());
    if (linker.exitCode() != 0) {
      throw new UnsupportedLinkException(linker.output().lines().findFirst().orElse("it fails"));
    }
    mendDependencies(loaded, scratch);
    linker.output().lines().forEach(messages);
    return new Linked(0, Optional.empty(), modules.size(), unoptimisable);
  }

  /** Names that do not depend on where the build is, so that its results serve other builds. */
  private static List<String> namesOf(List<LoadedFile> modules) {
    List<String> names = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (LoadedFile module : modules) {
      String stem = module.name().replaceAll(".*[/(]|\\)$", "").replaceAll("[^\\w.]", "_");
      stem = stem.substring(0, Math.min(stem.length(), MAX_NAME));
      String name = stem + ".bc";
      for (int number = 2; !taken.add(name); number++) {
        name = stem + "-" + number + ".bc";
      }
      names.add(name);
    }
    return names;
  }

  private static Stream<Resolution> symbolsOf(List<LoadedFile> modules) {
    return modules.stream().flatMap(module -> module.symbols().stream());
  }

  private static Set<String> namesThat(List<LoadedFile> modules, boolean win) {
    return symbolsOf(modules)
        .filter(symbol -> symbol.wins() == win)
        .map(Resolution::name)
        .collect(Collectors.toSet());
  }

  private static List<String> seenOutside(List<LoadedFile> modules) {
    Set<String> winners = namesThat(modules, true);
    return symbolsOf(modules)
        .filter(symbol -> symbol.isSeenOutside() || !winners.contains(symbol.name()))
        .map(Resolution::name)
        .distinct()
        .sorted()
        .toList();
  }

  /** The link of all that was loaded, with a new file for each module. */
  private LinkerLine with(List<LoadedFile> loaded, List<Blob> made, Content content, Path scratch)
      throws IOException {
    Path folder = Files.createTempDirectory(scratch, "");
    Iterator<Blob> next = made.iterator();
    List<String> files = new ArrayList<>();
    for (LoadedFile file : loaded) {
      Path path = folder.resolve(files.size() + ".o");
      if (file.isBitcode()) {
        content.copy(next.next(), path);
      }
      files.add(file.isBitcode() ? path.toString() : file.path());
    }
    return line.replacing(loaded, files);
  }

  /**
   * The new modules, if the linker loads nothing else for them, and chooses between bitcode and
   * native code as it did before.
   */
  private static List<LoadedFile> requireSameChoices(List<LoadedFile> before, List<LoadedFile> all)
      throws UnsupportedLinkException {
    for (LoadedFile file : all) {
      if (file.isMember() && (file.isBitcode() || !LinkerProbe.isSystemMember(file))) {
        throw new UnsupportedLinkException(file.name() + " would be linked in as well");
      }
    }
    List<LoadedFile> after = all.stream().filter(LoadedFile::isBitcode).toList();
    Set<String> won = namesThat(before, true);
    Set<String> wins = namesThat(after, true);
    Set<String> changed = new HashSet<>(namesThat(before, false));
    changed.removeAll(won);
    changed.retainAll(wins);
    for (int i = 0; i < before.size(); i++) {
      Set<String> lost = new HashSet<>(namesThat(List.of(before.get(i)), true));
      lost.retainAll(namesThat(List.of(after.get(i)), false));
      lost.removeAll(wins);
      changed.addAll(lost);
    }
    if (!changed.isEmpty()) {
      throw new UnsupportedLinkException(
          "another definition of " + changed.iterator().next() + " would win");
    }
    return after;
  }

  /** A dependency file must name the link's own inputs, and not files that are about to go. */
  private void mendDependencies(List<LoadedFile> loaded, Path scratch) throws IOException {
    Optional<Path> file = line.dependencyFile();
    if (file.isPresent()) {
      List<String> objects = new ArrayList<>(List.of(escape(line.linker())));
      loaded.stream()
          .filter(each -> each.isBitcode() && !Path.of(each.path()).startsWith(scratch))
          .forEach(each -> objects.add(escape(each.path())));
      Pattern temporary = Pattern.compile(Pattern.quote(escape(scratch.toString())) + "[\\w/.]*");
      String text = Files.readString(file.get());
      text =
          temporary.matcher(text).replaceFirst(Matcher.quoteReplacement(String.join(" ", objects)));
      Files.writeString(
          file.get(), temporary.matcher(text).replaceAll(Matcher.quoteReplacement(objects.get(0))));
    }
  }

  private static String escape(String path) {
    return path.replace(" ", "\\ ").replace("#", "\\#").replace("$", "$$");
  }
}
