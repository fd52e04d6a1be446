package dev.thunkgraph.benchmarks;

import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.TreeEditor;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Edits in memory under the index of examples/index, on 2,000 files of the JDK's own sources. Each
 * edit adds or moves a declaration of the name that the root searches for, in a file chosen at
 * random. It runs from the project's root.
 */
public final class IndexBenchmark {
  private static final int FILES = 2000;
  private static final int EDITS = 10_000;
  private static final String NAME = "Draft";

  private IndexBenchmark() {}

  public static void main(String[] args) throws Exception {
    Path archive = Path.of(System.getProperty("java.home"), "lib", "src.zip");
    if (!Files.exists(archive)) {
      System.err.println("this JDK has no sources at " + archive + ", so the index is left out");
      return;
    }
    Path classes = Files.createTempDirectory("thunkgraph-benchmark");
    String example = "examples/index/src/main/java/example/";
    Rounds.compile(
        "-d", classes.toString(), example + "SourceIndex.java", example + "SyntaxCodec.java");
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()});
        Engine engine = Engine.builder().maxSize(256L << 20).build()) {
      measure(engine, loader.loadClass("example.SourceIndex"), sourcesIn(archive));
    }
    Removal.delete(classes);
  }

  private static void measure(Engine engine, Class<?> index, Map<String, String> sources)
      throws Exception {
    Method find = index.getMethod("find", Tree.class, String.class);
    Method parse = index.getMethod("parse", String.class);
    TreeEditor all = engine.content().edit(engine.content().putTree(Map.of()));
    sources.forEach(all::putText);
    Tree tree = all.build();
    long began = System.nanoTime();
    Rounds.check(((List<?>) engine.force((Thunk<?>) find.invoke(null, tree, NAME))).size(), 0);
    Row.print(
        "indexing 2,000 files of the JDK", Figure.nanos((double) (System.nanoTime() - began)));

    List<String> paths = List.copyOf(sources.keySet());
    SplittableRandom random = new SplittableRandom(1);
    double[] parses = new double[EDITS];
    double[] rests = new double[EDITS];
    Set<String> edited = new HashSet<>();
    for (int edit = 0; edit < EDITS; edit++) {
      String path = paths.get(random.nextInt(paths.size()));
      String text =
          sources.get(path)
              + "\n".repeat(1 + edit % 16)
              + "class "
              + NAME
              + " { int edit"
              + edit
              + "; }\n";
      began = System.nanoTime();
      Object unit = parse.invoke(null, text);
      parses[edit] = (double) (System.nanoTime() - began);
      // A few files have syntax that the parser does not know.
      Object added = unit.getClass().getMethod("getClassByName", String.class).invoke(unit, NAME);
      if (((Optional<?>) added).isPresent()) {
        edited.add(path);
      }
      began = System.nanoTime();
      tree = engine.content().edit(tree).putText(path, text).build();
      List<?> places = (List<?>) engine.force((Thunk<?>) find.invoke(null, tree, NAME));
      rests[edit] = (double) (System.nanoTime() - began) - parses[edit];
      Rounds.check(places.size(), edited.size());
      if ((edit + 1) % (EDITS / 4) == 0) {
        System.gc();
        long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        Row.print(
            "the heap after " + Figure.count(edit + 1, "edits").text(),
            Figure.bytes((double) heap));
      }
    }
    Arrays.sort(rests);
    Row.print("parsing the edited file, median", Figure.nanos(Rounds.median(parses)));
    Row.printWithLimit(
        "an edit beyond its parse, median", Figure.nanos(rests[EDITS / 2]), Figure.nanos(5e6));
    Row.printWithLimit(
        "an edit beyond its parse, 95th percentile",
        Figure.nanos(rests[EDITS * 95 / 100]),
        Figure.nanos(5e6));
  }

  /** The first files of java.base, by path. */
  private static Map<String, String> sourcesIn(Path archive) throws IOException {
    Map<String, String> sources = new TreeMap<>();
    try (FileSystem zip = FileSystems.newFileSystem(archive);
        Stream<Path> files = Files.walk(zip.getPath("java.base"))) {
      for (Path file :
          files
              .filter(path -> path.toString().matches("[^-]*\\.java"))
              .sorted()
              .limit(FILES)
              .toList()) {
        sources.put(file.toString(), Files.readString(file));
      }
    }
    return sources;
  }
}
