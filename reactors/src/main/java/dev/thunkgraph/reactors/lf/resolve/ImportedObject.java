package dev.thunkgraph.reactors.lf.resolve;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.reactors.lf.javac.JavaScope;
import dev.thunkgraph.reactors.lf.javac.JavaToolchain;
import dev.thunkgraph.reactors.lf.javac.JavaType;
import dev.thunkgraph.reactors.lf.object.ClassVersions;
import dev.thunkgraph.reactors.lf.object.JsonMaps;
import dev.thunkgraph.reactors.lf.object.ObjectFile;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A compiled object that a {@code .lf} file imports, with the classes that it exports. This class
 * also writes the description of exports that it reads.
 */
public final class ImportedObject {
  /** A class that an object exports. Its title is its name in that object. */
  public record Export(
      ImportedObject library,
      String title,
      Map<String, Parameter> parameters,
      Map<String, Port> ports)
      implements ReactorType {}

  private final String file;
  private final Map<String, Object> classes;
  private final Map<String, Object> interfaces;

  /** By the name that they are declared under, and then by their type arguments. */
  private final Map<String, Map<List<JavaType>, Export>> exports = new LinkedHashMap<>();

  private ImportedObject(String file, ObjectFile object) {
    this.file = file;
    this.classes = JsonMaps.asObject(JsonMaps.read(object.get(ObjectFile.PROGRAM)).get("reactors"));
    this.interfaces =
        JsonMaps.asObject(JsonMaps.read(object.get(ObjectFile.INTERFACES)).get("reactors"));
  }

  /**
   * Describes the exports of a program, in the form that {@link #read} takes.
   *
   * @param classes those to export, by their names in the program
   * @param module what its source file offers to importers
   */
  public static Map<String, Object> describe(
      Map<String, Specialisation> classes, ModuleLoader.Module module, JavaToolchain toolchain) {
    Map<String, Object> described = JsonMaps.object();
    classes.forEach(
        (name, type) -> {
          Map<String, Object> json = JsonMaps.member(described, name);
          json.put("name", type.name());
          json.put("typeArguments", type.arguments.stream().map(ImportedObject::toJson).toList());
          type.parameters()
              .forEach(
                  (key, it) ->
                      JsonMaps.member(json, "parameters")
                          .put(
                              key,
                              JsonMaps.object(
                                  "type", toJson(it.type()), "required", it.isRequired())));
          type.ports()
              .forEach(
                  (key, it) ->
                      JsonMaps.member(json, "ports")
                          .put(
                              key,
                              JsonMaps.object(
                                  "type",
                                  toJson(it.type()),
                                  "input",
                                  it.isInput(),
                                  "multiport",
                                  it.isMultiport())));
        });
    Map<String, Object> preambles = JsonMaps.object();
    toolchain.preambles().forEach(it -> preambles.put(it.name(), List.of()));
    module.preambles().forEach(it -> preambles.put(it.name(), new TreeSet<>(it.members())));
    return JsonMaps.object(
        "names", module.classes().keySet(), "classes", described, "preambles", preambles);
  }

  private static Object toJson(JavaType type) {
    return JsonMaps.object(
        "name",
        type.name(),
        "binary",
        type.binary(),
        "arguments",
        type.arguments().stream().map(ImportedObject::toJson).toList(),
        "dimensions",
        type.dimensions());
  }

  private static JavaType typeOf(@Nullable Object value) {
    Map<String, Object> json = JsonMaps.asObject(value);
    return new JavaType(
        JsonMaps.text(json, "name"),
        JsonMaps.text(json, "binary"),
        typesOf(json.get("arguments")),
        (Integer) requireNonNull(json.get("dimensions")));
  }

  private static List<JavaType> typesOf(@Nullable Object list) {
    return JsonMaps.asList(list).stream().map(ImportedObject::typeOf).toList();
  }

  /** Reads an object, and makes its class files a part of the program. */
  static ModuleLoader.Module read(
      String file, Blob jar, SourcePosition importedAt, JavaToolchain toolchain) {
    ObjectFile object = ObjectFile.read(importedAt + ": " + file, toolchain.content.read(jar));
    Map<String, Set<String>> preambles = new LinkedHashMap<>();
    Map<String, ClassTemplate> templates = new LinkedHashMap<>();
    try {
      ImportedObject library = new ImportedObject(file, object);
      Map<String, Object> json = JsonMaps.read(object.get(ObjectFile.EXPORTS));
      JsonMaps.asObject(json.get("classes"))
          .forEach((title, it) -> library.add(title, JsonMaps.asObject(it)));
      for (Object name : JsonMaps.asList(json.get("names"))) {
        templates.put(
            (String) name, (arguments, usedAt) -> library.find((String) name, arguments, usedAt));
      }
      JsonMaps.asObject(json.get("preambles"))
          .forEach(
              (name, members) ->
                  preambles.put(
                      name,
                      JsonMaps.asList(members).stream()
                          .map(String.class::cast)
                          .collect(Collectors.toSet())));
    } catch (RuntimeException e) {
      throw importedAt.error(file + " is damaged: compile it again");
    }
    Map<String, TreeEntry> files = new HashMap<>();
    object
        .classes()
        .forEach(
            (name, bytes) -> {
              if (preambles.containsKey(name.replaceFirst("\\$.*", ""))) {
                files.put(name, new TreeEntry.File(toolchain.content.put(bytes), false));
              }
            });
    List<Tree> classes = List.of(toolchain.content.putTree(files));
    List<JavaScope.Preamble> all = new ArrayList<>();
    preambles.forEach((name, members) -> all.add(new JavaScope.Preamble(name, members, classes)));
    toolchain.keep(object.classes(), all);
    return new ModuleLoader.Module(templates, all);
  }

  private void add(String title, Map<String, Object> json) {
    Export export = new Export(this, title, new LinkedHashMap<>(), new LinkedHashMap<>());
    JsonMaps.asObject(json.get("parameters"))
        .forEach(
            (name, it) ->
                export.parameters.put(
                    name,
                    new ReactorType.Parameter(
                        typeOf(JsonMaps.asObject(it).get("type")), isSet(it, "required"))));
    JsonMaps.asObject(json.get("ports"))
        .forEach(
            (name, it) ->
                export.ports.put(
                    name,
                    new ReactorType.Port(
                        typeOf(JsonMaps.asObject(it).get("type")),
                        isSet(it, "input"),
                        isSet(it, "multiport"))));
    requireNonNull(classes.get(title));
    requireNonNull(interfaces.get(title));
    exports
        .computeIfAbsent(JsonMaps.text(json, "name"), unused -> new LinkedHashMap<>())
        .put(typesOf(json.get("typeArguments")), export);
  }

  private static boolean isSet(Object owner, String key) {
    return JsonMaps.asObject(owner).getOrDefault(key, false).equals(true);
  }

  private Export find(String name, List<JavaType> arguments, SourcePosition usedAt) {
    Map<List<JavaType>, Export> shipped = exports.getOrDefault(name, Map.of());
    Export export = shipped.get(arguments);
    if (export == null) {
      String wanted =
          arguments.isEmpty()
              ? name
              : arguments.stream().map(JavaType::toString).collect(joining(", ", name + "<", ">"));
      throw usedAt.error(
          file
              + " has no "
              + wanted
              + ", only "
              + shipped.values().stream().map(Export::title).toList()
              + ": an object holds the specialisations that its source uses");
    }
    return export;
  }

  public Object interfaceOf(String title) {
    return requireNonNull(interfaces.get(title));
  }

  /** The JSON of one class for the importing program, with the classes that it names renamed. */
  public Map<String, Object> link(String title, UnaryOperator<String> renaming, Tree classPath) {
    Map<String, Object> lowered = JsonMaps.asObject(requireNonNull(classes.get(title)));
    List<Object> scopes = new ArrayList<>(List.of(lowered));
    scopes.addAll(JsonMaps.asObject(lowered.get("modes")).values());
    for (Object scope : scopes) {
      for (Object child : JsonMaps.asObject(JsonMaps.asObject(scope).get("children")).values()) {
        JsonMaps.asObject(child)
            .put("class", renaming.apply(JsonMaps.text(JsonMaps.asObject(child), "class")));
      }
    }
    for (Object it : JsonMaps.asList(lowered.get("reactions"))) {
      Map<String, Object> reaction = JsonMaps.asObject(it);
      Set<Object> created = Set.copyOf(JsonMaps.asList(reaction.get("creates")));
      for (Object names :
          Arrays.asList(
              reaction.get("creates"),
              reaction.get("with"),
              JsonMaps.asObject(reaction.get("deadline")).get("with"))) {
        if (names != null) {
          JsonMaps.asList(names)
              .replaceAll(name -> created.contains(name) ? renaming.apply((String) name) : name);
        }
      }
    }
    ClassVersions.addClassPath(lowered, classPath);
    return lowered;
  }
}
