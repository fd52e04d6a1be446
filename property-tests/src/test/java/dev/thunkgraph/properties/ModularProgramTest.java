package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.testing.Exit;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.lang.module.FindException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.ZipFile;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The library as a modular or a shaded program takes it. */
@Tag("slow")
class ModularProgramTest {
  private static final List<Path> CLASS_PATH =
      Pattern.compile(File.pathSeparator)
          .splitAsStream(System.getProperty("java.class.path"))
          .filter(entry -> !entry.isEmpty())
          .map(Path::of)
          .toList();

  @TempDir Path folder;

  /** The module and all that it requires, apart from the JDK's. */
  private static String modulePathOf(String module) {
    Map<String, ModuleReference> found = new HashMap<>();
    for (Path entry : CLASS_PATH) {
      try {
        ModuleFinder.of(entry).findAll().forEach(each -> found.put(each.descriptor().name(), each));
      } catch (FindException noModule) {
        // None of ours can require it.
      }
    }
    Map<String, Path> needed = new LinkedHashMap<>();
    Deque<String> pending = new ArrayDeque<>(List.of(module));
    while (!pending.isEmpty()) {
      String name = pending.pop();
      ModuleReference next = found.get(name);
      if (next != null && needed.put(name, Path.of(next.location().orElseThrow())) == null) {
        next.descriptor().requires().stream()
            .map(ModuleDescriptor.Requires::name)
            .forEach(pending::add);
      }
    }
    return needed.values().stream()
        .map(Path::toString)
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Compiles a module that opens nothing, and gives what the compiler said. */
  private String compile(String module, String main) throws IOException {
    Path info =
        Files.writeString(
            folder.resolve("module-info.java"), "module app { requires " + module + "; }");
    Path source = Files.writeString(folder.resolve("Main.java"), "package app;\n" + main);
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    ToolProvider.getSystemJavaCompiler()
        .run(
            null,
            said,
            said,
            "-proc:none",
            "-d",
            folder.resolve("out").toString(),
            "-p",
            modulePathOf(module),
            info.toString(),
            source.toString());
    return said.toString(StandardCharsets.UTF_8);
  }

  private String run(String module) throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String modules = folder.resolve("out") + File.pathSeparator + modulePathOf(module);
    return Exit.of(
            new ProcessBuilder(java, "-XX:TieredStopAtLevel=1", "-p", modules, "-m", "app/app.Main")
                .directory(folder.toFile()))
        .output();
  }

  @Test
  void aModularProgramStartsWithNoFlagAndIsCached() throws Exception {
    String main =
        """
        import dev.thunkgraph.graph.*;
        import dev.thunkgraph.hashing.Digest;
        import dev.thunkgraph.strategies.Engine;

        public class Main {
          record Price(long net, String tag) {}

          static final java.text.DecimalFormat FORMAT = new java.text.DecimalFormat("000");
          static final Operator1<Long, Price> PRICE = Operator.of("price", (Long n) -> new Price(7 * n, FORMAT.format(n)));

          public static void main(String[] args) {
            try (Engine engine = Engine.builder().store(java.nio.file.Path.of("store")).digest(Digest.BLAKE3).build()) {
              Thunk<Price> price = PRICE.call(6L);
              System.out.println(PRICE.name() + " " + engine.force(price.field(Price::net)) + " " + engine.force(price).tag() + ", ran " + engine.stats().executed());
            }
          }
        }
        """;

    assertThat(compile("dev.thunkgraph.strategies", main)).isEmpty();
    assertThat(run("dev.thunkgraph.strategies")).contains("price 42 006, ran 1");
    assertThat(run("dev.thunkgraph.strategies")).contains("price 42 006, ran 0");
  }

  @Test
  void theInnerPackagesAreHidden() throws Exception {
    assertThat(
            compile(
                "dev.thunkgraph.strategies",
                "class Main { dev.thunkgraph.graph.nodes.Edge edge; }"))
        .contains("graph.nodes is not visible");
  }

  /** A shaded jar keeps the signatures of the jars in it, and the JVM then refuses to start it. */
  @Test
  void noJarOfTheLibraryIsSigned() throws IOException {
    List<Path> jars = CLASS_PATH.stream().filter(Files::isRegularFile).toList();
    List<String> signed = new ArrayList<>();
    for (Path jar : jars) {
      try (ZipFile zip = new ZipFile(jar.toFile())) {
        if (zip.stream().anyMatch(entry -> entry.getName().matches("META-INF/[^/]*\\.SF"))) {
          signed.add(jar.getFileName().toString());
        }
      }
    }

    assertThat(jars).anyMatch(jar -> jar.getFileName().toString().startsWith("rocksdbjni"));
    assertThat(signed).isEmpty();
  }
}
