package dev.thunkgraph.reactors.lf;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.CausalityException;
import dev.thunkgraph.reactors.Context;
import dev.thunkgraph.reactors.Outline;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.reactors.lf.javac.BodyCompiler;
import dev.thunkgraph.reactors.lf.javac.JavaToolchain;
import dev.thunkgraph.reactors.lf.javac.JavaType;
import dev.thunkgraph.reactors.lf.javac.Javac;
import dev.thunkgraph.reactors.lf.javac.JavacJobs;
import dev.thunkgraph.reactors.lf.javac.PreambleCompiler;
import dev.thunkgraph.reactors.lf.javac.TypeResolver;
import dev.thunkgraph.reactors.lf.lower.ObjectLinker;
import dev.thunkgraph.reactors.lf.object.ExportInterfaces;
import dev.thunkgraph.reactors.lf.object.JsonMaps;
import dev.thunkgraph.reactors.lf.object.ObjectFile;
import dev.thunkgraph.reactors.lf.resolve.SourceFile;
import dev.thunkgraph.reactors.lf.syntax.SourceParser;
import dev.thunkgraph.reactors.lf.syntax.Syntax;
import dev.thunkgraph.strategies.Engine;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Parses, lowers, checks and draws a {@code .lf} file, with a stand-in for the Java compiler. What
 * follows a form feed is a second file, which every import leads to. A refusal must name a place.
 */
public final class LfFuzz {
  private static final String MAIN = "Main.lf";
  private static final String LIBRARY = "Library.lf";
  private static final Pattern PLACED = Pattern.compile("(Main|Library)\\.lf:\\d+:\\d+: ");

  /** A check takes time for each channel, which would leave little for anything else. */
  private static final int WIDEST = 12;

  private static final Content CONTENT = Engine.inMemory().content();
  private static final Tree EMPTY = CONTENT.putTree(Map.of());
  private static final Blob UNREAD = CONTENT.put(new byte[0]);

  private LfFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    try {
      check(lower(input));
    } catch (ProgramException refusal) {
      if (!PLACED.matcher(String.valueOf(refusal.getMessage())).lookingAt()) {
        throw new AssertionError("a refusal names no place", refusal);
      }
    }
  }

  static ObjectFile lower(byte[] input) {
    List<String> texts = Splitter.on('\f').limit(2).splitToList(new String(input, ISO_8859_1));
    Map<String, Syntax.File> parsed = new HashMap<>();
    Map<String, SourceFile> files = new HashMap<>();
    for (String text : texts) {
      String name = files.isEmpty() ? MAIN : LIBRARY;
      Syntax.File syntax = SourceParser.parse(name, text.getBytes(ISO_8859_1));
      Map<String, String> imports = new HashMap<>();
      syntax
          .imports()
          .forEach(it -> imports.put(it.path().text(), texts.size() > 1 ? LIBRARY : MAIN));
      parsed.put(name, syntax);
      files.put(name, new SourceFile(UNREAD, imports));
    }
    return ObjectLinker.link(
            MAIN,
            files,
            EMPTY,
            name -> requireNonNull(parsed.get(name)),
            new JavaToolchain(new Lenient(), CONTENT, EMPTY))
        .object();
  }

  static Program check(ObjectFile object) {
    byte[] json = object.get(ObjectFile.PROGRAM);
    Map<String, Object> program = JsonMaps.read(json);
    if (!Arrays.equals(JsonMaps.write(program), json)) {
      throw new AssertionError("the lowered program does not read back");
    }
    object.entries.put(ObjectFile.PROGRAM, JsonMaps.write(JsonMaps.asObject(withoutJava(program))));
    ProgramFile file =
        ProgramFile.parse(MAIN, object.get(ObjectFile.PROGRAM), LfFuzz.class.getClassLoader());
    try {
      Program checked =
          file.hasMain() ? file.program(Map.of()) : ExportInterfaces.check(object, file, MAIN);
      for (var type : checked.classes()) {
        checked.causality(type);
        Outline.of(type, null);
      }
      return checked;
    } catch (CausalityException cycle) {
      file.classes().values().forEach(type -> Outline.of(type, cycle));
      throw cycle;
    }
  }

  /** Every body does nothing, and every value in Java is 1. */
  private static Object withoutJava(Object json) {
    if (json instanceof Integer number) {
      return Math.min(number, WIDEST);
    }
    if (json instanceof List<?> items) {
      return items.stream().map(LfFuzz::withoutJava).toList();
    }
    if (json instanceof Map) {
      Map<String, Object> object = JsonMaps.asObject(json);
      for (String key : List.of("body", "call")) {
        if (object.get(key) instanceof String) {
          object.put(key, LfFuzz.class.getName() + "#" + key);
          object.remove("with");
        }
      }
      object.replaceAll((key, value) -> withoutJava(value));
    }
    return json;
  }

  static void body(Context unused) {}

  static int call() {
    return 1;
  }

  /** Finds no fault, and takes every type that it is asked about for a list. */
  private static final class Lenient implements JavacJobs {
    private static final Pattern QUESTION = Pattern.compile("\\$\\) \\{}");

    @Override
    public PreambleCompiler.Result preamble(Javac.Job job, boolean isInReactor) {
      return new PreambleCompiler.Result(List.of(), EMPTY, Set.of("log"));
    }

    @Override
    public List<TypeResolver.Result> types(List<Javac.Job> jobs) {
      return jobs.stream()
          .map(job -> QUESTION.matcher(job.source()).results().map(it -> listAt(it.start(), job)))
          .map(types -> new TypeResolver.Result(List.of(), types.toList()))
          .toList();
    }

    /** Of {@code T} if that ends the type and is a variable there, so that types can grow. */
    private static JavaType listAt(int end, Javac.Job job) {
      String question = job.source().substring(job.source().lastIndexOf("}", end) + 1, end);
      boolean isOpen = question.contains("<T> void t") && question.endsWith("T>\n");
      JavaType element = isOpen ? JavaType.variable("T") : JavaType.STRING;
      return new JavaType("java.util.List", "java.util.List", List.of(element), 0);
    }

    @Override
    public List<BodyCompiler.Result> bodies(List<Javac.Job> jobs) {
      return jobs.stream().map(job -> new BodyCompiler.Result(List.of(), EMPTY)).toList();
    }
  }
}
