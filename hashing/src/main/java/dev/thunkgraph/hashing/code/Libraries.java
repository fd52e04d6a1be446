package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Hash;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The entries that count as a whole, because what runs in them is not followed. */
final class Libraries {
  private final Numbering<Entry> used = new Numbering<>();
  private final Numbering<Class<?>> reflecting = new Numbering<>();
  private final OwnCode own;
  private final Set<Lookup> lookups = new HashSet<>();

  /** A class of a library that is bundled in the function's own jar, if any is reached. */
  private @Nullable Class<?> bundled;

  Libraries(OwnCode own) {
    this.own = own;
  }

  /** Adds the jar of a class, and each entry that it needs in turn. */
  void add(Class<?> type) {
    Entry jar = Origin.of(type).entry;
    if (jar == own.home) {
      bundled = type;
      lookups.add(Lookup.CODE);
    } else if (jar != null) {
      add(jar, type);
    }
  }

  /** Adds the entries that offer the JDK a parser or codec. */
  void addProviders(Class<?> type) {
    for (Entry entry : Loader.classPath(type)) {
      if (entry.services().stream().anyMatch(JdkCalls::isPluggable)) {
        add(entry, type);
      }
    }
  }

  private void add(Entry first, Class<?> type) {
    int next = used.items().size();
    if (used.numberOf(first) < next) {
      return;
    }
    List<Entry> classPath = Loader.classPath(type);
    for (; next < used.items().size(); next++) {
      Entry entry = used.items().get(next);
      Contents contents = entry.contents();
      lookups.addAll(contents.lookups);
      if (!entry.isJar || entry == own.home) {
        // A library that was compiled against the program can read its fields.
        lookups.add(Lookup.CODE);
      }
      for (Entry other : classPath) {
        if (other != entry && contents.needs(other)) {
          used.add(other);
        }
      }
    }
  }

  /** Adds all that a class can find by name. */
  void addClassPath(Class<?> type) {
    reflecting.add(type);
  }

  /** Whether any of the libraries uses reflection. */
  boolean reflect() {
    return Lookup.reflects(lookups);
  }

  /** The {@code strings} are the constants of the code, among which are its resources' names. */
  void write(List<String> strings, Sum sum, Parts parts) {
    for (Entry entry : used.items()) {
      write(entry.label(), entry.contents().hash, sum, parts);
    }
    if (bundled != null) {
      writeBundled(bundled, sum, parts);
    }
    if (lookups.contains(Lookup.RESOURCES)) {
      new Resources(own, strings).write(sum, parts);
    }
    Numbering<Entry> searched = new Numbering<>();
    for (Class<?> type : reflecting.items()) {
      Loader.classPath(type).forEach(searched::add);
      if (!Origin.isFixed(type) && Origin.of(type).entry == null) {
        write("source file", hashOfSource(type, strings), sum, parts);
      }
    }
    for (Entry entry : searched.items()) {
      if (!entry.files().isEmpty()) {
        boolean holdsCaller = false;
        for (Class<?> type : reflecting.items()) {
          holdsCaller |= Origin.of(type).entry == entry;
        }
        write(
            entry.label(),
            entry.isJar && !holdsCaller ? entry.checksums() : entry.contents().hash,
            sum,
            parts);
      }
    }
  }

  /** Nothing tells where one bundled library ends, or what it needs, so all of them count. */
  private void writeBundled(Class<?> type, Sum sum, Parts parts) {
    for (Entry entry : Loader.classPath(type)) {
      if (entry == own.home) {
        List<String> files = new ArrayList<>(entry.files());
        files.removeIf(
            name ->
                name.endsWith(".class")
                    && !own.isBundled(name.substring(0, name.lastIndexOf('.')).replace('/', '.')));
        write("bundled libraries", entry.checksums(files), sum, parts);
      } else if (entry.isJar && !entry.files().isEmpty()) {
        write(entry.label(), entry.checksums(), sum, parts);
      }
    }
  }

  private static void write(String label, Hash hash, Sum sum, Parts parts) {
    sum.add(hash);
    parts.add(label, hash);
  }

  private static Hash hashOfSource(Class<?> type, List<String> strings) {
    Path source = Origin.of(type).source;
    if (source == null) {
      throw new FingerprintException(
          type.getName() + " uses reflection or resources, and its class loader cannot be listed");
    }
    try {
      Sum sum = new Sum().add(Sum.of(Files.readAllBytes(source)));
      Loader.of(type).requireUnchanged(source);
      Class<?> host = type.getNestHost();
      for (Class<?> beside : Users.classesInMemory(host)) {
        sum.add(Sum.of(ClassFile.of(beside).bytes));
      }
      // Newer launchers find resources, and more sources, beside the file.
      for (String name : strings) {
        if (name.matches("[\\w/$-][\\w./$-]*")) {
          for (String resource :
              List.of(name, "/" + name, "/" + name.replace('.', '/') + ".java")) {
            try (InputStream in = host.getResourceAsStream(resource)) {
              if (in != null && !resource.endsWith("/")) {
                sum.add(resource).add(Sum.of(in.readAllBytes()));
              }
            }
          }
        }
      }
      return sum.finish();
    } catch (IOException e) {
      throw new FingerprintException("cannot read " + source + " or a resource beside it: " + e, e);
    }
  }
}
