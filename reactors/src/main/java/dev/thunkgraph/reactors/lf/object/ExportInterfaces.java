package dev.thunkgraph.reactors.lf.object;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.Child;
import dev.thunkgraph.reactors.Expression;
import dev.thunkgraph.reactors.Parameter;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.json.ProgramFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Computes the causality interfaces of the classes that an object exports, so that an importer can
 * be checked without their insides.
 */
public final class ExportInterfaces {
  private ExportInterfaces() {}

  /**
   * Checks a program that has one instance of each exported class. A width that has no default is
   * taken to be 1.
   */
  public static Program check(ObjectFile object, ProgramFile loaded, String name) {
    ReactorClass all = new ReactorClass(name);
    int number = 0;
    for (Map.Entry<String, Object> export : exportsOf(object).entrySet()) {
      ReactorClass type = requireNonNull(loaded.classes().get(export.getKey()));
      String plain = JsonMaps.text(JsonMaps.asObject(export.getValue()), "name");
      Child child = all.child(all.find(plain).isEmpty() ? plain : plain + "$" + ++number, type);
      JsonMaps.asObject(JsonMaps.asObject(export.getValue()).get("parameters"))
          .forEach(
              (parameter, it) -> {
                if (JsonMaps.asObject(it).getOrDefault("required", false).equals(true)) {
                  // Unlike a literal, this is worked out only if a width needs it.
                  child.with(
                      (Parameter<?>) type.find(parameter).orElseThrow(), Expression.fresh(() -> 1));
                }
              });
    }
    return Program.of(all);
  }

  private static Map<String, Object> exportsOf(ObjectFile object) {
    return JsonMaps.asObject(JsonMaps.read(object.get(ObjectFile.EXPORTS)).get("classes"));
  }

  /** The interfaces as JSON, each as an external class. */
  public static byte[] of(ObjectFile object, ProgramFile loaded, Program program) {
    Map<String, Object> lowered =
        JsonMaps.asObject(JsonMaps.read(object.get(ObjectFile.PROGRAM)).get("reactors"));
    Map<String, Object> interfaces = JsonMaps.object();
    for (String export : exportsOf(object).keySet()) {
      Map<String, Object> external = JsonMaps.member(interfaces, export);
      external.putAll(JsonMaps.asObject(lowered.get(export)));
      external.keySet().retainAll(List.of("at", "parameters", "inputs", "outputs"));
      external.put("external", true);
      external.put("dependsOn", program.causality(requireNonNull(loaded.classes().get(export))));
    }
    return JsonMaps.write(JsonMaps.object("reactors", interfaces));
  }

  /**
   * The port orders of each class as JSON: those that it has beneath the exported classes, and
   * beneath the main reactor if that needs no arguments.
   */
  public static byte[] portOrders(ObjectFile object, ProgramFile loaded, Program exports) {
    List<Program> programs = new ArrayList<>(List.of(exports));
    if (loaded.hasMain() && !needsArguments(object, loaded.main())) {
      programs.add(loaded.program(Map.of()));
    }
    Map<ReactorClass, Set<Object>> byClass = new HashMap<>();
    for (Program program : programs) {
      program
          .portOrders()
          .forEach(
              (type, orders) ->
                  byClass.computeIfAbsent(type, unused -> new LinkedHashSet<>()).addAll(orders));
    }
    Map<String, Object> json = JsonMaps.object();
    loaded.classes().forEach((name, type) -> json.put(name, byClass.getOrDefault(type, Set.of())));
    return JsonMaps.write(JsonMaps.object("reactors", json));
  }

  private static boolean needsArguments(ObjectFile object, ReactorClass type) {
    Object lowered =
        JsonMaps.asObject(JsonMaps.read(object.get(ObjectFile.PROGRAM)).get("reactors"))
            .get(type.name());
    return JsonMaps.asObject(JsonMaps.asObject(lowered).get("parameters")).values().stream()
        .anyMatch(it -> !JsonMaps.asObject(it).containsKey("default"));
  }
}
