package dev.thunkgraph.reactors.lf;

import dev.thunkgraph.reactors.Ticks;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Makes one object of the files of a program: their lowered classes, bytecode and exports. */
final class Linker {
  /** The object is whole but for its interfaces. */
  record Linked(ObjectFile object, int classes, int bodies, int distinctBodies) {}

  private Linker() {}

  static Linked link(
      Build.Request request, Function<String, Syntax.File> parser, Toolchain toolchain) {
    Modules modules = new Modules(request.files(), parser, toolchain);
    Modules.Module root = modules.load(request.root());
    Routines routines = new Routines();
    Lowering lowering = new Lowering(routines, request.classPath());
    Map<String, Object> program = Json.object("at", Place.startOf(request.root()).toString());
    for (Definition definition : modules.definitionsOf(request.root())) {
      Place place = definition.syntax.name().place();
      if (definition.syntax.variables().isEmpty()) {
        String name = lowering.nameOf(definition.specialise(List.of(), place), place);
        if (definition.syntax.isMain()) {
          program.put("main", name);
        }
      }
    }
    lowering.finish(toolchain);
    Syntax.File syntax = parser.apply(request.root());
    syntax.timeout().ifPresent(ticks -> program.put("timeout", Ticks.format(ticks)));
    Json.flag(program, "fast", syntax.isFast());

    ObjectFile object = new ObjectFile();
    toolchain.link().forEach(object::putClass);
    program.put("reactors", lowering.classes);
    object.entries.put(ObjectFile.PROGRAM, Json.write(program));
    if (lowering.linksObjects()) {
      program.put("reactors", lowering.interfaces);
      object.entries.put(ObjectFile.CHECKED, Json.write(program));
    }
    Map<String, Specialisation> exports = lowering.specialisations();
    exports.values().removeIf(type -> root.classes().get(type.name()) != type.definition);
    object.entries.put(ObjectFile.EXPORTS, Json.write(Library.describe(exports, root, toolchain)));
    return new Linked(object, lowering.classes.size(), routines.uses(), routines.distinct());
  }
}
