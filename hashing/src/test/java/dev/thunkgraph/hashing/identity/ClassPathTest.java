package dev.thunkgraph.hashing.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.libraries.AnalysisCache;
import dev.thunkgraph.hashing.state.Code;
import dev.thunkgraph.hashing.state.Lambdas;
import dev.thunkgraph.testing.Jvm;
import java.io.IOException;
import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.jshell.JShell;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodNode;

class ClassPathTest {
  private static final String PROGRAM =
      """
      static class Direct { static int f() { return Indirect.f(); } }
      static class Indirect { static int f() { return %d; } }
      static class Unused { static int f() { return %d; } }
      public static void main(String[] args) { System.out.println(%d); }
      static final Op OP = Op.of(x -> Direct.f());
      """;

  @TempDir Path folder;

  @Test
  void aLibraryCountsByItsContentAndThatOfWhatItNeeds() throws Exception {
    Fingerprint first = withLibraries(1, 1);

    assertThat(first.parts())
        .containsKeys("jar direct", "jar indirect")
        .doesNotContainKey("jar unused");
    assertThat(withLibraries(1, 2)).isEqualTo(first);
    assertThat(withLibraries(2, 1)).isNotEqualTo(first);
  }

  @Test
  void aClassThatTakesThePlaceOfALibrarysCounts() throws Exception {
    String source =
        """
        static final Op OP = Op.of(x -> Lib.f()); }
        interface Lib { static int f() { return Lib2.f(); } }
        interface Lib2 { static int f() { return %d; }
        """;
    Path classes = Programs.compile(folder, source.formatted(1));
    Path library = Programs.moveToJar(classes, "Lib", "lib.jar");
    Path patch =
        Programs.moveToJar(Programs.compile(folder, source.formatted(2)), "Lib2", "patch.jar");
    assertThat(Programs.fingerprint(classes, patch, library))
        .isNotEqualTo(Programs.fingerprint(classes, library));
  }

  private Fingerprint withLibraries(int indirect, int unused) throws Exception {
    Path classes = Files.createTempDirectory(folder, "classes");
    Jvm.compile(
        classes,
        Map.of(
            "Main.java",
            Programs.main("static final Op OP = Op.of(x -> Direct.f());"),
            "Direct.java",
            "class Direct { static int f() { return Indirect.f(); } }",
            "Indirect.java",
            "class Indirect { static int f() { return " + indirect + "; } }",
            "Unused.java",
            "class Unused { static int f() { return " + unused + "; } }"));
    return Programs.fingerprint(
        classes,
        Programs.moveToJar(classes, "Direct", "direct-1.0.jar"),
        Programs.moveToJar(classes, "Indirect", "indirect.jar"),
        Programs.moveToJar(classes, "Unused", "unused.jar"));
  }

  @Test
  void ownCodeInAJarIsFollowedAsInAFolder() throws Exception {
    Fingerprint unpacked =
        Programs.fingerprint(Programs.compile(folder, PROGRAM.formatted(1, 1, 1)));

    assertThat(packed(PROGRAM.formatted(1, 2, 2))).isEqualTo(unpacked);
    assertThat(packed(PROGRAM.formatted(2, 1, 1))).isNotEqualTo(unpacked);
  }

  @Test
  void aLibraryThatIsBundledInTheOwnJarStaysALibrary() throws Exception {
    assertThat(bundling(1, 1)).isEqualTo(bundling(1, 2)).isNotEqualTo(bundling(2, 1));
  }

  private Fingerprint bundling(int library, int main) throws Exception {
    Path classes = Files.createTempDirectory(folder, "classes");
    String members =
        "static final Op OP = Op.of(x -> org.example.Lazy.get()); static int main() { return %d; }";
    String lazy =
        "package org.example; public class Lazy { static Integer n; public static int get() { if (n == null) n = %d; return n; } }";
    Jvm.compile(
        classes,
        Map.of(
            "Main.java",
            Programs.main(members.formatted(main)),
            "Lazy.java",
            lazy.formatted(library)));
    return Programs.fingerprint(Programs.moveToJar(classes, "", "app.jar"));
  }

  @Test
  void aServiceCountsWithTheLibraryThatDeclaresIt() throws Exception {
    assertThat(withProvider(1)).isEqualTo(withProvider(1)).isNotEqualTo(withProvider(2));
  }

  private Fingerprint withProvider(int answer) throws Exception {
    Path classes = Files.createTempDirectory(folder, "classes");
    Jvm.compile(
        classes,
        Map.of(
            "Main.java",
            Programs.main("static final Op OP = Op.of(x -> Api.find());"),
            "Api.java",
            "interface Api { int f(); static int find() { return java.util.ServiceLoader.load(Api.class).iterator().next().f(); } }",
            "Provider.java",
            "public class Provider implements Api { public int f() { return " + answer + "; } }"));
    Files.writeString(
        Files.createDirectories(classes.resolve("META-INF/services")).resolve("Api"), "Provider");
    Path main = Files.createTempDirectory(folder, "main");
    Files.move(classes.resolve("Main.class"), main.resolve("Main.class"));
    return Programs.fingerprint(
        main,
        Programs.moveToJar(classes, "Api", "api.jar"),
        Programs.moveToJar(classes, "", "provider.jar"));
  }

  private Fingerprint packed(String source) throws Exception {
    return Programs.fingerprint(
        Programs.moveToJar(Programs.compile(folder, source), "", "app.jar"));
  }

  @Test
  void aLibraryThatReflectsSeesTheMembersOfOwnClasses() throws Exception {
    assertThat(withMapper(1, 1)).isEqualTo(withMapper(1, 2)).isNotEqualTo(withMapper(2, 1));
  }

  private Fingerprint withMapper(int getter, int main) throws Exception {
    Path classes = Files.createTempDirectory(folder, "classes");
    String members =
        """
        public int getSize() { return %d; }
        public static void main(String[] args) { System.out.println(%d); }
        static final Op OP = Op.of(x -> Mapper.map(new Main()));
        """;
    String mapper =
        "class Mapper { static Object map(Object o) throws Exception { return o.getClass().getMethod(\"getSize\").invoke(o); } }";
    Jvm.compile(
        classes,
        Map.of("Main.java", Programs.main(members.formatted(getter, main)), "Mapper.java", mapper));
    return Programs.fingerprint(classes, Programs.moveToJar(classes, "Mapper", "mapper.jar"));
  }

  @Test
  void aResourceCountsInWhicheverFolderItLies() throws Exception {
    Path classes =
        Programs.compile(
            folder, "static final Op OP = Op.of(x -> Main.class.getResource(\"words.txt\"));");
    Path resources = Files.createDirectory(folder.resolve("resources"));
    Files.writeString(resources.resolve("words.txt"), "a");
    Fingerprint first = Programs.fingerprint(classes, resources);

    Files.writeString(Files.createDirectory(resources.resolve(".thunk")).resolve("LOG"), "a");
    assertThat(Programs.fingerprint(classes, resources)).isEqualTo(first);
    Files.writeString(resources.resolve("words.txt"), "b");
    assertThat(Programs.fingerprint(classes, resources)).isNotEqualTo(first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"words.txt", "META-INF/maven/a/b/pom.properties", "META-INF/MANIFEST.MF"})
  void aResourceThatIsReadThroughItsUrlCounts(String name) throws Exception {
    String members =
        """
        static final Op OP = Op.of(x -> com.google.common.io.Resources.toString(
            com.google.common.io.Resources.getResource("%s"), java.nio.charset.StandardCharsets.UTF_8));
        """;
    Path classes = Programs.compile(folder, members.formatted(name));
    Fingerprint first = Programs.fingerprint(classes, jarWith(name, "Version: 1\n"));

    assertThat(first.whyUncached()).isEmpty();
    assertThat(Programs.fingerprint(classes, jarWith(name, "Version: 1\n"))).isEqualTo(first);
    assertThat(Programs.fingerprint(classes, jarWith(name, "Version: 2\n"))).isNotEqualTo(first);
  }

  @Test
  void theFactsOfABuildCountIfTheyAreAskedFor() throws Exception {
    String name = "META-INF/maven/1/pom.properties";
    Path classes =
        Programs.compile(
            folder,
            "static final Op OP = Op.of(x -> Main.class.getResource(\"/META-INF/maven/\" + x + \"/pom.properties\"));");

    assertThat(Programs.fingerprint(classes, jarWith(name, "1")))
        .isNotEqualTo(Programs.fingerprint(classes, jarWith(name, "2")));
  }

  private Path jarWith(String name, String text) throws IOException {
    Path files = Files.createTempDirectory(folder, "files");
    Files.createDirectories(files.resolve(name).getParent());
    Files.writeString(files.resolve(name), text);
    return Programs.moveToJar(files, "", "files.jar");
  }

  @Test
  void aJarThatAManifestNamesComesBeforeTheRestOfTheClassPath() throws Exception {
    String source =
        "static final Op OP = Op.of(x -> Lib.f()); } interface Lib { static int f() { return %d; }";
    Path classes = Programs.compile(folder, source.formatted(0));
    Path hidden = Programs.moveToJar(classes, "Lib", "lib.jar");
    List<Fingerprint> found = new ArrayList<>();
    for (int answer : List.of(1, 2)) {
      Path named =
          Programs.moveToJar(Programs.compile(folder, source.formatted(answer)), "Lib", "lib.jar");
      String reference = "Class-Path: ../" + folder.relativize(named) + "\n";
      found.add(Programs.fingerprint(classes, jarWith("META-INF/MANIFEST.MF", reference), hidden));
    }

    assertThat(found).doesNotHaveDuplicates();
  }

  @Test
  void onlyTheResourceThatIsReadCountsAndIsNamed() throws Exception {
    Path classes =
        Programs.compile(
            folder,
            """
            static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger(Main.class);
            static final Op OP = Op.of(x -> {
              LOG.trace("a");
              return com.google.common.base.Splitter.on(',').splitToList("" + Main.class.getResource("/rate.txt"));
            });
            """);
    Files.writeString(classes.resolve("rate.txt"), "7");
    Fingerprint first = Programs.fingerprint(classes);

    Files.writeString(classes.resolve("git.properties"), "commit=b");
    Files.copy(classes.resolve("Main.class"), classes.resolve("Unused.class"));
    assertThat(first.isCurrent()).isTrue();
    assertThat(Programs.fingerprint(classes)).isEqualTo(first);

    Files.writeString(classes.resolve("rate.txt"), "9");
    assertThat(first.isCurrent()).isFalse();
    assertThat(Programs.fingerprint(classes).parts().get("resource rate.txt"))
        .isNotNull()
        .isNotEqualTo(first.parts().get("resource rate.txt"));
  }

  @Test
  void theAnalysisOfALibraryIsKeptUntilItsJarChanges() throws Exception {
    Map<Hash, List<List<String>>> kept = new HashMap<>();
    List<Hash> saved = new ArrayList<>();
    AnalysisCache cache =
        new AnalysisCache() {
          @Override
          public List<List<String>> get(Hash key) {
            return kept.get(key);
          }

          @Override
          public void put(Hash key, List<List<String>> value) {
            saved.add(key);
            kept.put(key, value);
          }
        };
    String source =
        "static final Op OP = Op.of(x -> Lib.f()); } interface Lib { static long f() { return %s; }";
    Path classes = Programs.compile(folder, source.formatted("1"));
    Path jar = Programs.moveToJar(classes, "Lib", "lib.jar");
    Path later =
        Programs.moveToJar(
            Programs.compile(folder, source.formatted("System.nanoTime()")), "Lib", "lib.jar");
    Fingerprints.addCache(cache);
    try {
      assertThat(Programs.fingerprint(classes, jar)).isEqualTo(Programs.fingerprint(classes, jar));
      assertThat(saved).hasSize(1);

      Files.move(later, jar, StandardCopyOption.REPLACE_EXISTING);

      assertThat(Programs.fingerprint(classes, jar).whyUncached()).isPresent();
    } finally {
      Fingerprints.removeCache(cache);
    }
  }

  @Test
  void aStaticThatAnotherClassAssignsIsWatched() throws Exception {
    Path classes =
        Programs.compile(
            folder,
            "static int n; static final Op OP = Op.of(x -> n); } class Other { void f() { Main.n++; }");

    assertThat(Programs.fingerprint(classes).isSettled()).isFalse();
  }

  @Test
  void aClassThatWasRecompiledAfterLoadingIsRefused() throws Exception {
    String source = "static int f(int x) { return «1¦2»; } static final Op OP = Op.of(Main::f);";
    Path classes = Programs.compile(folder, Programs.before(source));
    Code loaded = (Code) Programs.subject(Programs.load(classes));
    assertThat(Lambdas.describe(loaded.body())).isPresent();
    Jvm.compile(classes, Map.of("Main.java", Programs.main(Programs.after(source))));

    assertThatThrownBy(() -> Fingerprints.of(loaded))
        .hasMessageContainingAll("Main.class", "changed on disk");
  }

  @Test
  void aDynamicConstantReachesItsBootstrapMethod() throws Exception {
    assertThat(withConstant(1)).isEqualTo(withConstant(1)).isNotEqualTo(withConstant(2));
  }

  /** javac 17 writes no dynamic constants, so this replaces a string with one. */
  private Fingerprint withConstant(int value) throws Exception {
    Path classes =
        Programs.compile(
            folder,
            "static String make() { return \""
                + value
                + "\"; } static final Op OP = Op.of(x -> \"here\");");
    Handle invoke =
        new Handle(
            Opcodes.H_INVOKESTATIC,
            "java/lang/invoke/ConstantBootstraps",
            "invoke",
            Type.getMethodDescriptor(
                ConstantBootstraps.class.getMethod(
                    "invoke",
                    MethodHandles.Lookup.class,
                    String.class,
                    Class.class,
                    MethodHandle.class,
                    Object[].class)),
            false);
    Handle make = new Handle(Opcodes.H_INVOKESTATIC, "Main", "make", "()Ljava/lang/String;", false);
    ClassNode main = new ClassNode();
    new ClassReader(Files.readAllBytes(classes.resolve("Main.class"))).accept(main, 0);
    for (MethodNode method : main.methods) {
      for (AbstractInsnNode instruction : method.instructions) {
        if (instruction instanceof LdcInsnNode load && load.cst.equals("here")) {
          load.cst = new ConstantDynamic("c", "Ljava/lang/String;", invoke, make);
        }
      }
    }
    ClassWriter writer = new ClassWriter(0);
    main.accept(writer);
    Files.write(classes.resolve("Main.class"), writer.toByteArray());
    return Programs.fingerprint(classes);
  }

  @Test
  void anOperatorFromJShellIsUncached() {
    try (JShell shell = JShell.builder().executionEngine("local").build()) {
      shell.eval("import dev.thunkgraph.hashing.identity.*;");

      assertThat(shell.eval("Fingerprints.of(Op.of(x -> x)).whyUncached()").get(0).value())
          .contains("no bytecode", "version");
    }
  }

  @Test
  void aClassWithoutAClassFileIsUncached() throws Exception {
    Path classes = Programs.compile(folder, "static final Op OP = Op.of(x -> x);");
    Code loaded = (Code) Programs.subject(Programs.load(classes));
    Files.delete(classes.resolve("Main.class"));

    assertThat(Fingerprints.of(loaded).whyUncached().orElseThrow())
        .contains("no bytecode", "Main", "version");
  }
}
