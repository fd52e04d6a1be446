package dev.thunkgraph.cluster.ignite;

import dev.thunkgraph.cluster.ClusterException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks that the JVM was started with the {@code --add-opens} flags that Ignite needs. */
final class JvmFlags {
  private static final List<String> OPENED =
      List.of(
          "java.base/java.io",
          "java.base/java.lang",
          "java.base/java.lang.invoke",
          "java.base/java.math",
          "java.base/java.net",
          "java.base/java.nio",
          "java.base/java.time",
          "java.base/java.util",
          "java.base/java.util.concurrent",
          "java.base/java.util.concurrent.atomic",
          "java.base/java.util.concurrent.locks",
          "java.base/jdk.internal.access",
          "java.base/jdk.internal.misc",
          "java.base/sun.nio.ch",
          "java.base/sun.util.calendar",
          "java.management/com.sun.jmx.mbeanserver",
          "jdk.management/com.sun.management.internal");

  private JvmFlags() {}

  /** Also lets this module, if it is a named one, use Ignite on the class path. */
  static void require() {
    Module own = JvmFlags.class.getModule();
    Module ignite = own.getClassLoader().getUnnamedModule();
    own.addReads(ignite);
    List<String> missing = new ArrayList<>();
    for (String opened : OPENED) {
      String[] parts = opened.split("/", 2);
      Optional<Module> module = ModuleLayer.boot().findModule(parts[0]);
      if (module.isPresent() && !module.get().isOpen(parts[1], ignite)) {
        missing.add("--add-opens=" + opened + "=ALL-UNNAMED");
      }
    }
    if (!missing.isEmpty()) {
      throw new ClusterException(
          "a cluster needs java to be started with these flags:\n" + String.join("\n", missing));
    }
  }
}
