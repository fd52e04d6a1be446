package dev.thunkgraph.reactors.lf.lower;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.lf.javac.JavaScope;
import dev.thunkgraph.reactors.lf.javac.JavaToolchain;
import dev.thunkgraph.reactors.lf.object.JsonMaps;
import dev.thunkgraph.reactors.lf.object.ObjectFile;
import dev.thunkgraph.reactors.lf.resolve.ClassDefinition;
import dev.thunkgraph.reactors.lf.resolve.ImportedObject;
import dev.thunkgraph.reactors.lf.resolve.ModuleLoader;
import dev.thunkgraph.reactors.lf.resolve.SourceFile;
import dev.thunkgraph.reactors.lf.resolve.Specialisation;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import dev.thunkgraph.reactors.lf.syntax.Syntax;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Runs the whole compilation of a {@code .lf} program: resolves and lowers its classes, and puts
 * their JSON, class files and exports into one {@link ObjectFile}.
 */
public final class ObjectLinker {
  /** The object, which lacks only the causality interfaces, and counts of what went into it. */
  public record Linked(
      ObjectFile object, int classes, int bodies, int distinctBodies, List<String> notes) {}

  private ObjectLinker() {}

  public static Linked link(
      String file,
      Map<String, SourceFile> files,
      Tree classPath,
      Function<String, Syntax.File> parser,
      JavaToolchain toolchain) {
    ModuleLoader modules = new ModuleLoader(files, parser, toolchain);
    ModuleLoader.Module root = modules.load(file);
    MethodRequests methods = new MethodRequests();
    ProgramLowering lowering = new ProgramLowering(methods, classPath);
    Map<String, Object> program = JsonMaps.object("at", SourcePosition.startOf(file).toString());
    for (ClassDefinition definition : modules.definitionsOf(file)) {
      SourcePosition place = definition.syntax.name().place();
      if (definition.syntax.variables().isEmpty()) {
        String name = lowering.nameOf(definition.specialise(List.of(), place), place);
        if (definition.syntax.isMain()) {
          program.put("main", name);
        }
      }
    }
    lowering.finish(toolchain);
    Syntax.File syntax = parser.apply(file);
    program.putAll(syntax.settings());

    ObjectFile object = new ObjectFile();
    toolchain.link().forEach(object::putClass);
    object.addInitialiserHooks();
    object.listPreambles(toolchain.preambles().stream().map(JavaScope.Preamble::name).toList());
    program.put("reactors", lowering.classes);
    object.entries.put(ObjectFile.PROGRAM, JsonMaps.write(program));
    if (lowering.linksObjects()) {
      program.put("reactors", lowering.interfaces);
      object.entries.put(ObjectFile.CHECKED, JsonMaps.write(program));
    }
    Map<String, Specialisation> exports = lowering.specialisations();
    exports.values().removeIf(type -> root.classes().get(type.name()) != type.definition);
    object.entries.put(
        ObjectFile.EXPORTS, JsonMaps.write(ImportedObject.describe(exports, root, toolchain)));
    return new Linked(
        object, lowering.classes.size(), methods.uses(), methods.distinct(), syntax.notes());
  }
}
