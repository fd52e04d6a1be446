package dev.thunkgraph.ir.link;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.ir.link.LoadedFile.Resolution;
import dev.thunkgraph.ir.link.StaticArchive.Member;
import dev.thunkgraph.ir.tools.Bitcode;
import dev.thunkgraph.ir.tools.Subprocess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs a linker as far as its resolution of symbols, so that none of its rules is repeated here.
 *
 * <p>{@code --trace} lists the native files that it loads, and LTO's {@code save-temps} lists the
 * bitcode with its resolutions. Neither lld nor gold has an option to stop there for bitcode that
 * lacks a summary. But the next thing that LTO does is to save its first module, and a folder of
 * that name ends the run.
 */
public final class LinkerProbe {
  private static final String FIRST_SAVED = "probe.0.0.preopt.bc";
  private static final Pattern LLD_MEMBER = Pattern.compile("\\(.* at (\\d+)\\)");
  private static final Pattern GOLD_MEMBER = Pattern.compile("(.*?)\\.llvm\\.(\\d+)\\..*");
  private static final Pattern SYSTEM = Pattern.compile("(/usr)?/lib(32|64)?/");

  /** A file with the index of the argument that names it, or -1, and its offset in an archive. */
  private record Placed(LoadedFile file, int argument, long offset) {}

  private final LinkerLine line;
  private final Path scratch;
  private final Map<String, StaticArchive> archives = new HashMap<>();

  private LinkerProbe(LinkerLine line, Path scratch) {
    this.line = line;
    this.scratch = scratch;
  }

  /**
   * The files that a link loads, in its order, but for those that close the C runtime's sections.
   * Members are extracted beneath {@code scratch}.
   *
   * @throws UnsupportedLinkException also if the link fails, or loads no bitcode
   */
  public static List<LoadedFile> load(LinkerLine line, Path scratch)
      throws IOException, UnsupportedLinkException {
    return new LinkerProbe(line, Files.createTempDirectory(scratch, "")).run();
  }

  /** Whether it is a member of one of the system's archives, such as the C library. */
  public static boolean isSystemMember(LoadedFile file) {
    return file.isMember() && isSystem(file.name());
  }

  private static boolean isSystem(String path) {
    return SYSTEM.matcher(Path.of(path).normalize().toString()).lookingAt();
  }

  private List<LoadedFile> run() throws IOException, UnsupportedLinkException {
    Files.createDirectory(scratch.resolve(FIRST_SAVED));
    String output = scratch.resolve("probe").toString();
    List<String> command = line.command(scratch, "-plugin-opt=save-temps", "--trace", "-o", output);
    Subprocess linker = Subprocess.capture(command, line.folder());
    if (linker.exitCode() == 0) {
      throw new UnsupportedLinkException("no input holds bitcode: compile with -flto=thin");
    }
    if (!linker.output().contains(FIRST_SAVED)) {
      throw new UnsupportedLinkException("the linker refuses its inputs");
    }
    Deque<Placed> bitcode = readResolutions(Path.of(output + ".resolution.txt"));
    if (bitcode.isEmpty()) {
      throw new UnsupportedLinkException("no input holds bitcode: compile with -flto=thin");
    }
    List<String> trace = linker.output().lines().toList();
    List<Placed> files = new ArrayList<>();
    Map<String, Integer> seen = new HashMap<>();
    for (String entry : trace) {
      Placed file = traced(entry, seen.merge(entry, 1, Integer::sum) - 1, trace);
      if (file != null && !file.file.isBitcode()) {
        files.add(file);
      } else if (file != null && !line.isGold() && !bitcode.isEmpty()) {
        files.add(bitcode.pop());
      }
    }
    if (!line.isGold() && !bitcode.isEmpty()) {
      throw new UnsupportedLinkException(bitcode.pop().file.name() + " is not plain bitcode");
    }
    return interleave(files, bitcode);
  }

  /** Gold leaves bitcode out of its trace, so that goes where the command line has it. */
  private static List<LoadedFile> interleave(List<Placed> traced, Deque<Placed> untraced) {
    Comparator<Placed> order =
        Comparator.comparingInt(Placed::argument).thenComparingLong(Placed::offset);
    List<LoadedFile> files = new ArrayList<>();
    for (Placed next : traced) {
      while (!untraced.isEmpty() && order.compare(untraced.getFirst(), next) < 0) {
        files.add(untraced.pop().file);
      }
      files.add(next.file);
    }
    untraced.forEach(rest -> files.add(rest.file));
    return files;
  }

  private Deque<Placed> readResolutions(Path file) throws IOException, UnsupportedLinkException {
    Deque<Placed> modules = new ArrayDeque<>();
    List<String> lines = Files.readAllLines(file, ISO_8859_1);
    for (int at = 0; at < lines.size(); ) {
      String name = lines.get(at++);
      String prefix = "-r=" + name + ",";
      List<Resolution> symbols = new ArrayList<>();
      while (at < lines.size() && lines.get(at).startsWith(prefix)) {
        String symbol = lines.get(at++);
        int comma = symbol.lastIndexOf(',');
        symbols.add(
            new Resolution(symbol.substring(prefix.length(), comma), symbol.substring(comma + 1)));
      }
      modules.add(resolved(new String(name.getBytes(ISO_8859_1), UTF_8), symbols));
    }
    return modules;
  }

  /** Finds bitcode by the name that LTO has for it. */
  private Placed resolved(String name, List<Resolution> symbols)
      throws IOException, UnsupportedLinkException {
    if (line.arguments().contains(name)) {
      return new Placed(new LoadedFile(name, name, false, true, symbols), line.indexOf(name), 0);
    }
    String archive = archiveOf(name);
    Matcher lld = LLD_MEMBER.matcher(name.substring(archive.length()));
    Matcher gold = GOLD_MEMBER.matcher(name);
    if (!archive.isEmpty() && lld.matches()) {
      for (Member member : archive(archive).members()) {
        if (member.header() == Long.parseLong(lld.group(1))) {
          return extracted(archive, member, symbols);
        }
      }
    } else if (gold.matches() && StaticArchive.is(path(gold.group(1)))) {
      for (Member member : archive(gold.group(1)).members()) {
        if (member.start() == Long.parseLong(gold.group(2))) {
          return extracted(gold.group(1), member, symbols);
        }
      }
    }
    // Gold calls a thin archive's member by its own path.
    for (String word : line.arguments()) {
      List<Member> members = StaticArchive.is(path(word)) ? membersCalled(word, name) : List.of();
      if (!members.isEmpty() && archive(word).isThin()) {
        return extracted(word, members.get(0), symbols);
      }
    }
    throw new UnsupportedLinkException(name + " is not named on the link line");
  }

  /** The object in one line of the trace, which has come {@code repeat} times before; or null. */
  private @Nullable Placed traced(String entry, int repeat, List<String> trace)
      throws IOException, UnsupportedLinkException {
    String archive = archiveOf(entry);
    if (archive.isEmpty()) {
      String head = StaticArchive.head(path(entry), 18);
      boolean bitcode = isBitcode(path(entry));
      boolean relocatable = head.startsWith("\177ELF") && head.matches("(?s).{16}(\1\0|\0\1)");
      if ((!bitcode && !relocatable) || LinkerLine.isClosing(entry)) {
        return null;
      }
      if (!line.arguments().contains(entry)) {
        throw new UnsupportedLinkException(entry + " is not named on the link line");
      }
      LoadedFile file = new LoadedFile(entry, entry, false, bitcode, List.of());
      return new Placed(file, line.indexOf(entry), 0);
    }
    List<Member> members =
        membersCalled(archive, entry.substring(archive.length() + 1, entry.length() - 1));
    if (members.size() == Collections.frequency(trace, entry)) {
      return extracted(archive, members.get(repeat), List.of());
    }
    boolean allBitcode = !members.isEmpty();
    for (Member member : members) {
      allBitcode &= extracted(archive, member, List.of()).file.isBitcode();
    }
    if (allBitcode) {
      // The resolutions tell which of them it is.
      return extracted(archive, members.get(0), List.of());
    }
    if (isSystem(archive)) {
      // The linker will find it again. Such a member does nothing unless it is called.
      return null;
    }
    throw new UnsupportedLinkException(entry + " may be any of several members of that name");
  }

  private List<Member> membersCalled(String name, String member)
      throws IOException, UnsupportedLinkException {
    StaticArchive archive = archive(name);
    return archive.members().stream()
        .filter(
            each ->
                (archive.isThin() && line.isGold())
                    ? archive.target(each).equals(path(member))
                    : each.name().equals(member))
        .toList();
  }

  private Placed extracted(String archive, Member member, List<Resolution> symbols)
      throws IOException, UnsupportedLinkException {
    Path file = archive(archive).extract(member, scratch);
    String name = archive + "(" + member.name() + ")";
    return new Placed(
        new LoadedFile(name, file.toString(), true, isBitcode(file), symbols),
        line.indexOf(archive),
        member.header());
  }

  private static boolean isBitcode(Path file) throws IOException {
    return Bitcode.is(StaticArchive.head(file, Integer.BYTES).getBytes(ISO_8859_1));
  }

  /** The archive in {@code archive(member)}, or empty. Both names may hold brackets. */
  private String archiveOf(String entry) throws IOException {
    for (int at = entry.indexOf('(');
        at > 0 && entry.endsWith(")");
        at = entry.indexOf('(', at + 1)) {
      if (StaticArchive.is(path(entry.substring(0, at)))) {
        return entry.substring(0, at);
      }
    }
    return "";
  }

  private StaticArchive archive(String name) throws IOException, UnsupportedLinkException {
    StaticArchive archive = archives.get(name);
    if (archive == null) {
      archive = StaticArchive.read(path(name));
      archives.put(name, archive);
    }
    return archive;
  }

  private Path path(String name) {
    return line.folder().resolve(name);
  }
}
