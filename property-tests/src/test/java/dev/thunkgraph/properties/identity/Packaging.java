package dev.thunkgraph.properties.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import dev.thunkgraph.testing.Jvm;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.springframework.boot.loader.launch.JarLauncher;

/** The ways in which a program of two modules and a library is laid out and started. */
enum Packaging {
  FOLDERS,
  SIBLING_JARS,
  SHADED_JAR,
  MODULE_PATH,
  SPRING_BOOT_JAR;

  private static final String MAIN = "com.acme.app.Main";

  /**
   * Lays out the files of {@code classes} in {@code out}, and gives the command that starts them.
   */
  ProcessBuilder build(Path classes, Path out, List<String> flags) throws Exception {
    Map<String, byte[]> all = filesIn(classes);
    Map<String, byte[]> lib = Maps.filterKeys(all, name -> name.startsWith("org/"));
    Map<String, byte[]> core = Maps.filterKeys(all, name -> name.startsWith("com/acme/core/"));
    Map<String, byte[]> app =
        Maps.filterKeys(all, name -> !lib.containsKey(name) && !core.containsKey(name));
    Path library = Files.write(out.resolve("lib.jar"), jarOf(lib));
    Path jar = out.resolve("app.jar");
    List<String> arguments = new ArrayList<>(flags);
    List<Path> entries =
        switch (this) {
          case FOLDERS ->
              List.of(unpack(app, out.resolve("app")), unpack(core, out.resolve("core")), library);
          case SIBLING_JARS ->
              List.of(
                  Files.write(jar, jarOf(app)),
                  Files.write(out.resolve("core.jar"), jarOf(core)),
                  library);
          case SHADED_JAR -> List.of(Files.write(jar, jarOf(all)));
          case MODULE_PATH -> {
            Map<String, byte[]> module = new TreeMap<>(app);
            module.putAll(core);
            module.put("module-info.class", moduleInfo());
            Files.write(jar, jarOf(module));
            arguments.addAll(
                List.of("-p", jar + File.pathSeparator + library, "--add-modules=ALL-DEFAULT"));
            arguments.addAll(List.of("--add-reads=com.acme=ALL-UNNAMED", "-m", "com.acme/" + MAIN));
            yield List.of();
          }
          case SPRING_BOOT_JAR ->
              List.of(Files.write(jar, bootJarOf(app, jarOf(core), jarOf(lib))));
        };
    if (this != MODULE_PATH) {
      arguments.add(this == SPRING_BOOT_JAR ? JarLauncher.class.getName() : MAIN);
    }
    return Jvm.java(entries, arguments.toArray(String[]::new));
  }

  /** It opens nothing, and exports only what reflection must call. */
  private static byte[] moduleInfo() {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(Opcodes.V17, Opcodes.ACC_MODULE, "module-info", null, null, null);
    org.objectweb.asm.ModuleVisitor module = writer.visitModule("com.acme", 0, null);
    module.visitRequire("java.base", Opcodes.ACC_MANDATED, null);
    module.visitRequire("lib", 0, null);
    module.visitExport("com/acme/app", 0);
    module.visitEnd();
    return writer.toByteArray();
  }

  private static byte[] bootJarOf(Map<String, byte[]> app, byte[] core, byte[] lib)
      throws Exception {
    Map<String, byte[]> files = new LinkedHashMap<>();
    files.put(
        "META-INF/MANIFEST.MF",
        ("Manifest-Version: 1.0\nStart-Class: " + MAIN + "\n").getBytes(UTF_8));
    URI loader = JarLauncher.class.getProtectionDomain().getCodeSource().getLocation().toURI();
    try (ZipFile zip = new ZipFile(new File(loader))) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        files.putIfAbsent(entry.getName(), zip.getInputStream(entry).readAllBytes());
      }
    }
    files.put("BOOT-INF/classes/", new byte[0]);
    app.forEach((name, bytes) -> files.put("BOOT-INF/classes/" + name, bytes));
    files.put("BOOT-INF/lib/core.jar", core);
    files.put("BOOT-INF/lib/lib.jar", lib);
    return jarOf(files);
  }

  private static byte[] jarOf(Map<String, byte[]> files) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JarOutputStream jar = new JarOutputStream(bytes)) {
      for (Map.Entry<String, byte[]> file : files.entrySet()) {
        // Spring Boot reads nested jars in place, so nothing is compressed.
        CRC32 checksum = new CRC32();
        checksum.update(file.getValue());
        ZipEntry entry = new ZipEntry(file.getKey());
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(file.getValue().length);
        entry.setCrc(checksum.getValue());
        jar.putNextEntry(entry);
        jar.write(file.getValue());
      }
    }
    return bytes.toByteArray();
  }

  private static Path unpack(Map<String, byte[]> files, Path folder) throws IOException {
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      Files.createDirectories(folder.resolve(file.getKey()).getParent());
      Files.write(folder.resolve(file.getKey()), file.getValue());
    }
    return folder;
  }

  private static Map<String, byte[]> filesIn(Path folder) throws IOException {
    Map<String, byte[]> files = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        files.put(folder.relativize(file).toString(), Files.readAllBytes(file));
      }
    }
    return files;
  }
}
