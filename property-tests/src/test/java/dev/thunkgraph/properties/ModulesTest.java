package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import com.google.common.graph.SuccessorsFunction;
import com.google.common.graph.Traverser;
import com.tngtech.archunit.core.domain.JavaCall;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;

/** The layout of the code, as docs/architecture.md describes it. */
@Tag("slow")
class ModulesTest {
  private static final Path ROOT = Path.of(System.getProperty("thunkgraph.root"));
  private static final String PREFIX = "dev.thunkgraph.";
  private static final int MOST_FILES = 32;

  /** Each module may import these, and what they may. */
  private static final Map<String, List<String>> ARROWS =
      Map.ofEntries(
          Map.entry("hashing", List.of()),
          Map.entry("store", List.of("hashing")),
          Map.entry("sharing", List.of("store")),
          Map.entry("graph", List.of("store")),
          Map.entry("history", List.of("graph")),
          Map.entry("strategies", List.of("history")),
          Map.entry("commands", List.of("strategies")),
          Map.entry("ir", List.of("commands")),
          Map.entry("reactors", List.of("strategies")),
          Map.entry("cluster", List.of("commands", "reactors")),
          Map.entry("cli", List.of("cluster", "ir")));

  private static final List<String> NOT_FOR_THE_LIBRARY =
      List.of("com.fasterxml.jackson", "picocli", "org.apache.ignite", "okhttp", "awssdk");

  /**
   * The packages that have entry points, which lie above inner packages that use their other types.
   */
  private static final Set<String> WITH_ENTRY_POINTS =
      Set.of(
          "hashing",
          "store",
          "graph",
          "graph.history",
          "strategies",
          "commands.graphfile",
          "reactors",
          "cluster");

  /** The docs show two classes of each of these names. */
  private static final Set<String> SHARED_NAMES = Set.of("Context");

  /** Every class of the product, with its module. */
  private static final Map<JavaClass, String> CLASSES = new HashMap<>();

  @BeforeAll
  static void readClasses() {
    List<Path> folders = ARROWS.keySet().stream().map(ModulesTest::classesOf).toList();
    for (JavaClass type : new ClassFileImporter().importPaths(folders)) {
      // ANTLR generates the package of the grammar.
      if (!type.getSimpleName().endsWith("-info") && !type.getPackageName().endsWith(".grammar")) {
        CLASSES.put(
            type,
            ROOT.toAbsolutePath()
                .relativize(Path.of(type.getSource().orElseThrow().getUri()))
                .getName(0)
                .toString());
      }
    }
  }

  private static Path classesOf(String module) {
    return ROOT.resolve(module).resolve("target/classes");
  }

  private static String packageOf(JavaClass type) {
    return type.getPackageName().substring(PREFIX.length());
  }

  private static Stream<JavaClass> usedBy(JavaClass type) {
    return type.getDirectDependenciesFromSelf().stream()
        .map(use -> use.getTargetClass().getBaseComponentType())
        .filter(CLASSES::containsKey);
  }

  private static Stream<JavaClass> topLevel() {
    return CLASSES.keySet().stream().filter(JavaClass::isTopLevelClass);
  }

  @Test
  void modulesImportOnlyAlongTheirArrows() {
    CLASSES.forEach(
        (type, module) ->
            assertThat(usedBy(type).map(CLASSES::get))
                .as(type.getName())
                .isSubsetOf(beneath(module)));
  }

  @Test
  void eachModuleKeepsToItsOwnPackages() {
    CLASSES.forEach(
        (type, module) ->
            assertThat(packageOf(type) + ".")
                .startsWith(module.equals("history") ? "graph.history." : module + "."));
  }

  /** Only the classes of one package may depend on each other in a circle. */
  @Test
  void noCycleLeavesAPackage() {
    MutableGraph<Unit> uses = GraphBuilder.directed().allowsSelfLoops(true).build();
    for (JavaClass type : CLASSES.keySet()) {
      usedBy(type).forEach(used -> uses.putEdge(Unit.of(type), Unit.of(used)));
    }

    // The runtime holds declarations, and those name the types of the contexts that it is given.
    for (String declaration : List.of("Action", "Body", "Reaction", "Scope", "StaticMethods")) {
      for (String context : List.of("Context", "Mutation")) {
        uses.removeEdge(new Unit("reactors", declaration), new Unit("reactors", context));
      }
    }

    assertThat(uses.nodes())
        .contains(new Unit("graph.core", ""), new Unit("graph", "ExecutionGraph"));
    assertThat(uses.edges())
        .filteredOn(edge -> !edge.source().inPackage().equals(edge.target().inPackage()))
        .filteredOn(edge -> Graphs.reachableNodes(uses, edge.target()).contains(edge.source()))
        .isEmpty();
  }

  /** A whole package, or one top-level class of a package that has entry points. */
  private record Unit(String inPackage, String name) {
    static Unit of(JavaClass type) {
      String outermost = type.getName().replaceFirst(".*\\.", "").replaceFirst("\\$.*", "");
      return new Unit(
          packageOf(type), WITH_ENTRY_POINTS.contains(packageOf(type)) ? outermost : "");
    }
  }

  @Test
  void eachPackageUsesOnlyWhatItsPackageInfoAllows() throws IOException {
    Map<String, String> allowed = new HashMap<>();
    for (JavaClass type : CLASSES.keySet()) {
      String module = CLASSES.get(type);
      if (!allowed.containsKey(packageOf(type))) {
        Path info =
            ROOT.resolve(module + "/src/main/java/" + type.getPackageName().replace('.', '/'))
                .resolve("package-info.java");
        String text = Files.readString(info).replaceAll("\\s*\n \\*\\s*", " ");
        assertThat(text).as(info.toString()).contains("May use:");
        allowed.put(packageOf(type), text.substring(text.indexOf("May use:")));
      }
      assertThat(
              usedBy(type)
                  .filter(used -> CLASSES.get(used).equals(module))
                  .map(ModulesTest::packageOf)
                  .filter(used -> !used.equals(packageOf(type))))
          .as(type.getName())
          .allMatch(used -> allowed.get(packageOf(type)).contains("{@code " + used + "}"));
    }
  }

  @Test
  void packagesAreSmallAndNoNameIsUsedTwice() {
    SetMultimap<String, String> byPackage = TreeMultimap.create();
    SetMultimap<String, String> byName = TreeMultimap.create();
    topLevel()
        .forEach(
            type -> {
              byPackage.put(packageOf(type), type.getSimpleName());
              byName.put(type.getSimpleName(), type.getName());
            });

    // The API of reactors is larger, and its names cannot move.
    assertThat(byPackage.keySet())
        .filteredOn(name -> !name.equals("reactors"))
        .allMatch(name -> byPackage.get(name).size() <= MOST_FILES);
    assertThat(byName.keySet())
        .filteredOn(name -> byName.get(name).size() > 1)
        .hasSameElementsAs(SHARED_NAMES);
  }

  @Test
  void everyExportedTypeIsInTheDocs() throws IOException {
    String docs = Files.readString(ROOT.resolve("docs/api.md"));
    for (String module : ARROWS.keySet()) {
      if (!module.equals("cli") && !module.equals("sharing")) {
        ModuleDescriptor descriptor =
            ModuleFinder.of(classesOf(module)).findAll().iterator().next().descriptor();
        List<String> exported =
            descriptor.exports().stream()
                .filter(each -> !each.isQualified())
                .map(ModuleDescriptor.Exports::source)
                .toList();
        assertThat(
                topLevel()
                    .filter(
                        type ->
                            exported.contains(type.getPackageName())
                                && type.getModifiers().contains(JavaModifier.PUBLIC))
                    .map(JavaClass::getSimpleName))
            .isNotEmpty()
            .allMatch(name -> Pattern.compile("`" + name + "\\b").matcher(docs).find());
      }
    }
  }

  /** A subclass of Thread is given its name there too. The JDK's common pool is not ours. */
  @Test
  void threadsAreMadeInOnePackage() {
    assertThat(
            CLASSES.keySet().stream()
                .filter(type -> !type.isAssignableTo(Thread.class))
                .filter(
                    type ->
                        type.getCodeUnitCallsFromSelf().stream()
                            .anyMatch(ModulesTest::makesThreads))
                .map(ModulesTest::packageOf))
        .containsOnly("store.threads");
  }

  private static boolean makesThreads(JavaCall<?> call) {
    JavaClass owner = call.getTargetOwner();
    boolean isConstructor = call.getName().equals("<init>");
    boolean makesPool =
        (isConstructor
                && owner
                    .getName()
                    .matches("java.util.(Timer|concurrent.(.*PoolExecutor|ForkJoinPool))"))
            || (owner.isEquivalentTo(Executors.class) && call.getName().startsWith("new"));
    return (isConstructor && owner.isEquivalentTo(Thread.class))
        || (makesPool
            && call.getTarget().getRawParameterTypes().stream()
                .noneMatch(type -> type.getSimpleName().endsWith("ThreadFactory")));
  }

  /** The compiler then sees to it that no class imports them. */
  @Test
  void theLibraryBringsNoJacksonPicocliIgniteOrHttpClient() throws Exception {
    List<String> dependencies = dependenciesIn(ROOT);
    for (String module : beneath("strategies")) {
      dependencies.addAll(dependenciesIn(ROOT.resolve(module)));
    }

    assertThat(dependencies)
        .contains("org.rocksdb:rocksdbjni")
        .noneMatch(dependency -> NOT_FOR_THE_LIBRARY.stream().anyMatch(dependency::contains))
        .filteredOn(dependency -> dependency.startsWith("dev.thunkgraph:"))
        .isSubsetOf(
            beneath("history").stream()
                .map(module -> "dev.thunkgraph:thunkgraph-" + module)
                .toList());
  }

  private static Set<String> beneath(String module) {
    SuccessorsFunction<String> arrows = ARROWS::get;
    return ImmutableSet.copyOf(Traverser.forGraph(arrows).breadthFirst(module));
  }

  private static List<String> dependenciesIn(Path module) throws Exception {
    XPath path = XPathFactory.newInstance().newXPath();
    Document pom =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(module.resolve("pom.xml").toFile());
    NodeList found =
        (NodeList)
            path.evaluate(
                "/project/dependencies/dependency[not(scope='test')]", pom, XPathConstants.NODESET);
    List<String> dependencies = new ArrayList<>();
    for (int i = 0; i < found.getLength(); i++) {
      dependencies.add(path.evaluate("concat(groupId, ':', artifactId)", found.item(i)));
    }
    return dependencies;
  }
}
