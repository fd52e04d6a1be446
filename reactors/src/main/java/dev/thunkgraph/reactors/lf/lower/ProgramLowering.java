package dev.thunkgraph.reactors.lf.lower;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.lf.javac.JavaToolchain;
import dev.thunkgraph.reactors.lf.resolve.ImportedObject;
import dev.thunkgraph.reactors.lf.resolve.ReactorType;
import dev.thunkgraph.reactors.lf.resolve.Specialisation;
import dev.thunkgraph.reactors.lf.resolve.SpecialisationCounter;
import dev.thunkgraph.reactors.lf.syntax.LfLimits;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Gives each reactor class of a program a unique name in the JSON form, and lowers it and all
 * classes that it names. Classes from source go through {@link ClassLowering}, and those from
 * objects are copied.
 */
final class ProgramLowering {
  private final MethodRequests methods;
  private final Tree classPath;
  private final Map<Object, String> names = new LinkedHashMap<>();
  private final Map<String, Integer> timesNamed = new HashMap<>();
  private final Queue<Runnable> pending = new ArrayDeque<>();
  private final List<ClassLowering> fromSource = new ArrayList<>();

  /** The JSON of all classes, by name. */
  final Map<String, Object> classes = new LinkedHashMap<>();

  /** The same, but with only the interfaces of those from objects. */
  final Map<String, Object> interfaces = new LinkedHashMap<>();

  /** A class of an object, which need not be one that the object exports. */
  private record Linked(ImportedObject library, String name) {}

  ProgramLowering(MethodRequests methods, Tree classPath) {
    this.methods = methods;
    this.classPath = classPath;
  }

  /** The name of a class in the program. The first call queues the class for lowering. */
  String nameOf(ReactorType type, SourcePosition usedAt) {
    if (type instanceof ImportedObject.Export export) {
      String name = nameOf(export.library(), export.title(), usedAt);
      interfaces.put(name, export.library().interfaceOf(export.title()));
      return name;
    }
    return enter(
        type,
        type.title(),
        usedAt,
        name -> {
          ClassLowering lowering = new ClassLowering((Specialisation) type, methods, this);
          Map<String, Object> lowered = lowering.lower();
          fromSource.add(lowering);
          classes.put(name, lowered);
          interfaces.put(name, lowered);
        });
  }

  private String nameOf(ImportedObject library, String title, SourcePosition usedAt) {
    return enter(
        new Linked(library, title),
        title,
        usedAt,
        name ->
            classes.put(
                name, library.link(title, inner -> nameOf(library, inner, usedAt), classPath)));
  }

  /** Numbers the names where classes of different files have the same title. */
  private String enter(Object key, String title, SourcePosition usedAt, Consumer<String> lowering) {
    String known = names.get(key);
    if (known != null) {
      return known;
    }
    if (names.size() >= LfLimits.CLASSES) {
      throw SpecialisationCounter.tooManyClasses(usedAt);
    }
    String stem = title.replaceFirst(" \\(\\d+\\)$", "");
    int number = timesNamed.merge(stem, 1, Integer::sum);
    String name = number == 1 ? stem : stem + " (" + number + ")";
    names.put(key, name);
    pending.add(() -> lowering.accept(name));
    return name;
  }

  /** Lowers all that has been named so far, and compiles its Java. */
  void finish(JavaToolchain toolchain) {
    while (!pending.isEmpty()) {
      pending.remove().run();
    }
    methods.compile(toolchain);
    fromSource.forEach(lowering -> lowering.setVersion(classPath));
  }

  boolean linksObjects() {
    return classes.size() > fromSource.size();
  }

  /** The specialisations in the program, by name. */
  Map<String, Specialisation> specialisations() {
    Map<String, Specialisation> all = new LinkedHashMap<>();
    names.forEach(
        (key, name) -> {
          if (key instanceof Specialisation it) {
            all.put(name, it);
          }
        });
    return all;
  }
}
