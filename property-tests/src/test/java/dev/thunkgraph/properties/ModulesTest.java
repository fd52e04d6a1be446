package dev.thunkgraph.properties;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSet;
import com.google.common.graph.SuccessorsFunction;
import com.google.common.graph.Traverser;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;

/** Which module may import which, and what a user of the library has to take with it. */
@Tag("slow")
class ModulesTest {
  private static final Path ROOT = Path.of(System.getProperty("thunkgraph.root"));

  /** Each module may import these, and what they may. The command may import anything. */
  private static final Map<String, List<String>> ARROWS =
      Map.of(
          "hashing", List.of(),
          "store", List.of("hashing"),
          "graph", List.of("store"),
          "history", List.of("graph"),
          "strategies", List.of("history"),
          "commands", List.of("strategies"),
          "ir", List.of("commands"),
          "reactors", List.of("strategies"),
          "cluster", List.of("commands", "reactors"));

  private static final List<String> NOT_FOR_THE_LIBRARY =
      List.of("com.fasterxml.jackson", "picocli", "org.apache.ignite");

  @Test
  void modulesImportOnlyAlongTheirArrows() {
    for (String module : ARROWS.keySet()) {
      if (Files.isDirectory(ROOT.resolve(module).resolve("src/main"))) {
        JavaClasses classes =
            new ClassFileImporter().importPath(ROOT.resolve(module).resolve("target/classes"));
        classes().should().resideInAPackage(packageOf(module)).check(classes);
        String[] allowed =
            beneath(module).stream().map(ModulesTest::packageOf).toArray(String[]::new);
        noClasses()
            .should()
            .dependOnClassesThat(
                resideInAPackage("dev.thunkgraph..").and(resideOutsideOfPackages(allowed)))
            .check(classes);
      }
    }
  }

  /** The compiler then sees to it that no class imports them. */
  @Test
  void theLibraryBringsNoJacksonPicocliOrIgnite() throws Exception {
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

  private static String packageOf(String module) {
    return switch (module) {
      case "graph" -> "dev.thunkgraph.graph..";
      case "history" -> "dev.thunkgraph.graph.history..";
      default -> "dev.thunkgraph." + module + "..";
    };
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
