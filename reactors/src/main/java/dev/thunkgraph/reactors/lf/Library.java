package dev.thunkgraph.reactors.lf;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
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

/** An object as a program imports it, and the description of its exports that it is read from. */
final class Library {
  /** A class that an object offers. Its title is its name there. */
  record Export(
      Library library, String title, Map<String, Parameter> parameters, Map<String, Port> ports)
      implements ReactorType {}

  private final String file;
  private final Map<String, Object> classes;
  private final Map<String, Object> interfaces;

  /** By the name that they are declared under, and then by their type arguments. */
  private final Map<String, Map<List<JavaType>, Export>> exports = new LinkedHashMap<>();

  private Library(String file, ObjectFile object) {
    this.file = file;
    this.classes = Json.asObject(Json.read(object.get(ObjectFile.PROGRAM)).get("reactors"));
    this.interfaces = Json.asObject(Json.read(object.get(ObjectFile.INTERFACES)).get("reactors"));
  }

  /**
   * What {@link #read} needs to know of a program.
   *
   * @param classes those to export, by their names in the program
   * @param module what its source offers
   */
  static Map<String, Object> describe(
      Map<String, Specialisation> classes, Modules.Module module, Toolchain toolchain) {
    Map<String, Object> described = Json.object();
    classes.forEach(
        (name, type) -> {
          Map<String, Object> json = Json.member(described, name);
          json.put("name", type.name());
          json.put("typeArguments", type.arguments.stream().map(Library::toJson).toList());
          type.parameters()
              .forEach(
                  (key, it) ->
                      Json.member(json, "parameters")
                          .put(
                              key,
                              Json.object("type", toJson(it.type()), "required", it.isRequired())));
          type.ports()
              .forEach(
                  (key, it) ->
                      Json.member(json, "ports")
                          .put(
                              key,
                              Json.object(
                                  "type",
                                  toJson(it.type()),
                                  "input",
                                  it.isInput(),
                                  "multiport",
                                  it.isMultiport())));
        });
    Map<String, Object> preambles = Json.object();
    toolchain.preambles().forEach(it -> preambles.put(it.name(), List.of()));
    module.preambles().forEach(it -> preambles.put(it.name(), new TreeSet<>(it.members())));
    return Json.object(
        "names", module.classes().keySet(), "classes", described, "preambles", preambles);
  }

  private static Object toJson(JavaType type) {
    return Json.object(
        "name",
        type.name(),
        "binary",
        type.binary(),
        "arguments",
        type.arguments().stream().map(Library::toJson).toList(),
        "dimensions",
        type.dimensions());
  }

  private static JavaType typeOf(@Nullable Object value) {
    Map<String, Object> json = Json.asObject(value);
    return new JavaType(
        Json.text(json, "name"),
        Json.text(json, "binary"),
        typesOf(json.get("arguments")),
        (Integer) requireNonNull(json.get("dimensions")));
  }

  private static List<JavaType> typesOf(@Nullable Object list) {
    return Json.asList(list).stream().map(Library::typeOf).toList();
  }

  /** Reads an object, and makes its class files a part of the program. */
  static Modules.Module read(String file, Blob jar, Place importedAt, Toolchain toolchain) {
    ObjectFile object = ObjectFile.read(importedAt + ": " + file, toolchain.content.read(jar));
    Map<String, Set<String>> preambles = new LinkedHashMap<>();
    Map<String, Template> templates = new LinkedHashMap<>();
    try {
      Library library = new Library(file, object);
      Map<String, Object> json = Json.read(object.get(ObjectFile.EXPORTS));
      Json.asObject(json.get("classes"))
          .forEach((title, it) -> library.add(title, Json.asObject(it)));
      for (Object name : Json.asList(json.get("names"))) {
        templates.put(
            (String) name, (arguments, usedAt) -> library.find((String) name, arguments, usedAt));
      }
      Json.asObject(json.get("preambles"))
          .forEach(
              (name, members) ->
                  preambles.put(
                      name,
                      Json.asList(members).stream()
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
    List<Namespace.Preamble> all = new ArrayList<>();
    preambles.forEach((name, members) -> all.add(new Namespace.Preamble(name, members, classes)));
    toolchain.keep(object.classes(), all);
    return new Modules.Module(templates, all);
  }

  private void add(String title, Map<String, Object> json) {
    Export export = new Export(this, title, new LinkedHashMap<>(), new LinkedHashMap<>());
    Json.asObject(json.get("parameters"))
        .forEach(
            (name, it) ->
                export.parameters.put(
                    name,
                    new ReactorType.Parameter(
                        typeOf(Json.asObject(it).get("type")), isSet(it, "required"))));
    Json.asObject(json.get("ports"))
        .forEach(
            (name, it) ->
                export.ports.put(
                    name,
                    new ReactorType.Port(
                        typeOf(Json.asObject(it).get("type")),
                        isSet(it, "input"),
                        isSet(it, "multiport"))));
    requireNonNull(classes.get(title));
    requireNonNull(interfaces.get(title));
    exports
        .computeIfAbsent(Json.text(json, "name"), unused -> new LinkedHashMap<>())
        .put(typesOf(json.get("typeArguments")), export);
  }

  private static boolean isSet(Object owner, String key) {
    return Json.asObject(owner).getOrDefault(key, false).equals(true);
  }

  private Export find(String name, List<JavaType> arguments, Place usedAt) {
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

  Object interfaceOf(String title) {
    return requireNonNull(interfaces.get(title));
  }

  /** A lowered class for another program, in which the classes that it names have other names. */
  Map<String, Object> link(String title, UnaryOperator<String> renaming, Tree classPath) {
    Map<String, Object> lowered = Json.asObject(requireNonNull(classes.get(title)));
    List<Object> scopes = new ArrayList<>(List.of(lowered));
    scopes.addAll(Json.asObject(lowered.get("modes")).values());
    for (Object scope : scopes) {
      for (Object child : Json.asObject(Json.asObject(scope).get("children")).values()) {
        Json.asObject(child).put("class", renaming.apply(Json.text(Json.asObject(child), "class")));
      }
    }
    for (Object it : Json.asList(lowered.get("reactions"))) {
      Map<String, Object> reaction = Json.asObject(it);
      Set<Object> created = Set.copyOf(Json.asList(reaction.get("creates")));
      for (Object names :
          Arrays.asList(
              reaction.get("creates"),
              reaction.get("with"),
              Json.asObject(reaction.get("deadline")).get("with"))) {
        if (names != null) {
          Json.asList(names)
              .replaceAll(name -> created.contains(name) ? renaming.apply((String) name) : name);
        }
      }
    }
    restamp(lowered, classPath);
    return lowered;
  }

  /** Makes the hashes of an object's classes depend on the class path that they now run with. */
  static void restamp(ObjectFile object, Tree classPath) {
    Map<String, Object> program = Json.read(object.get(ObjectFile.PROGRAM));
    Json.asObject(program.get("reactors"))
        .values()
        .forEach(it -> restamp(Json.asObject(it), classPath));
    object.entries.put(ObjectFile.PROGRAM, Json.write(program));
  }

  private static void restamp(Map<String, Object> lowered, Tree classPath) {
    lowered.put("version", Lowering.versionOf(List.of(Json.text(lowered, "version")), classPath));
  }
}
